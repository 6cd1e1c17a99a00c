"""A propagator of 12 sources with its set-up, on a quenched field.

On a CPU the peer is DDalphaAMG, at 16^4. On a GPU it is Karpos's own BiCGStab, at 32^4.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

from .harness import ComparisonError, Karpos, Row, find_peer, require_agreement, run

EXTENT, KAPPA, CLOVER, RTOL, SOURCES = 16, 0.135, 1.769, 1e-10, 12
GPU_EXTENT = 32
METHODS = ("auto", "multigrid")


@dataclass(frozen=True)
class Setting:
    levels: int
    vectors: int
    setup_rounds: int


SETTINGS = (Setting(2, 24, 3), Setting(3, 24, 3), Setting(3, 24, 2), Setting(3, 16, 3))


def generate(karpos: Karpos, extent: int) -> float:
    """Leaves field.nersc, and returns its plaquette."""
    heatbath = {"beta": 6.0, "thermalization": 60, "overrelaxation": 2}
    gauge = {"extents": [extent] * 4, "heatbath": heatbath}
    summary = karpos.run({"module": "lattice", "gauge": gauge, "output": {"gauge": {"format": "nersc"}}})
    (karpos.scratch / "karpos.out/final.nersc").rename(karpos.scratch / "field.nersc")
    return float(summary["results"]["plaquette"])


def make_field(karpos: Karpos) -> float:
    """Leaves the field in each program's format, and returns its plaquette."""
    plaquette = generate(karpos, EXTENT)
    links = (karpos.scratch / "field.nersc").read_bytes().partition(b"END_HEADER\n")[2]
    # The peer takes little-endian doubles, and a site's links from t down to x.
    with (karpos.scratch / "field.peer").open("wb") as peer:
        peer.write(struct.pack("<4id", *[EXTENT] * 4, 3 * plaquette))
        for site in struct.iter_unpack(">72d", links):
            peer.write(struct.pack("<72d", *site[54:], *site[36:54], *site[18:36], *site[:18]))
    return plaquette


def peer_input(setting: Setting, ranks: int) -> str:
    lines = [
        "configuration: field.peer\nformat: 0\nright hand side: 1\nantiperiodic boundary conditions: 1",
        f"number of levels: {setting.levels}\nnumber of openmp threads: 1",
        f"m0: {1 / (2 * KAPPA) - 4:.15f}\ncsw: {CLOVER}\ntolerance for relative residual: {RTOL}",
        "iterations between restarts: 50\nmaximum of restarts: 20\ncoarse grid tolerance: 1E-1",
        "coarse grid iterations: 100\ncoarse grid restarts: 5\nprint mode: 1\nmethod: 2\nmixed precision: 1",
    ]
    for depth, (extent, block) in enumerate([(EXTENT, 4), (EXTENT // 4, 2)][: setting.levels - 1]):
        lines += [
            f"d{depth} global lattice: {extent} {extent} {extent} {extent}",
            f"d{depth} local lattice: {extent // ranks} {extent} {extent} {extent}",
            f"d{depth} block lattice: {block} {block} {block} {block}",
            f"d{depth} post smooth iter: 2\nd{depth} block iter: 4",
            f"d{depth} test vectors: {setting.vectors}\nd{depth} setup iter: {setting.setup_rounds}",
        ]
    return "\n".join(lines) + "\n"


def run_peer(karpos: Karpos, setting: Setting, plaquette: float) -> float:
    """The program solves for one source, so its time for that counts twelve times."""
    program = find_peer("PEER_DDALPHAAMG", "dd_alpha_amg", "mrottmann/DDalphaAMG")
    ranks = min(karpos.threads, 2)
    (karpos.scratch / "peer.ini").write_text(peer_input(setting, ranks))
    log = run(["mpirun", "--oversubscribe", "-n", ranks, program, "peer.ini"], karpos.scratch)
    setups = re.findall(r"elapsed time: (\S+) seconds", log)
    solve = re.findall(r"elapsed wall clock time: (\S+) +seconds", log)
    found = re.search(r"\naverage plaquette: (\S+)", log)
    if not setups or not solve or not found:
        raise ComparisonError(f"{program} did not finish:\n{log[-600:]}")
    require_agreement("the plaquette", 3 * plaquette, float(found[1]), 1e-9)
    return sum(map(float, setups)) + SOURCES * float(solve[-1])


def solve(karpos: Karpos, method: str) -> dict[str, Any]:
    return karpos.run(
        {
            "module": "lattice",
            "gauge": {"file": "field.nersc"},
            "quark": {"kappa": KAPPA, "csw": CLOVER},
            "solver": {"method": method, "rtol": RTOL},
        }
    )


def compare_on_gpu(karpos: Karpos, repeats: int) -> Iterator[Row]:
    generate(karpos, GPU_EXTENT)
    runs = {method: [solve(karpos, method) for _ in range(repeats)] for method in ("bicgstab", *METHODS)}
    seconds = {method: median(each["seconds"]["compute"] for each in runs[method]) for method in runs}
    peer = runs["bicgstab"][0]["results"]
    for method in METHODS:
        pion = runs[method][0]["results"]["correlators"]["pion"]
        for ours, theirs in zip(pion, peer["correlators"]["pion"], strict=True):
            require_agreement("the pion", ours, theirs, 1e-6 * theirs)
        label = f"Karpos, {peer['iterations']} steps of BiCGStab"
        work = SOURCES * GPU_EXTENT**4
        yield Row(f"{GPU_EXTENT}^4, {method}", seconds[method], seconds["bicgstab"], label, work)


def compare(karpos: Karpos, repeats: int) -> Iterator[Row]:
    if karpos.on_gpu:
        yield from compare_on_gpu(karpos, repeats)
        return
    if karpos.threads > 2:
        raise ComparisonError("this comparison is for one or two CPU cores; set OMP_NUM_THREADS")
    plaquette = make_field(karpos)
    trials = {setting: run_peer(karpos, setting, plaquette) for setting in SETTINGS}
    best = min(trials, key=lambda setting: trials[setting])
    peer_times = [trials[best], *(run_peer(karpos, best, plaquette) for _ in range(repeats - 1))]
    label = f"DDalphaAMG, {best.levels} levels, {best.vectors} vectors, {best.setup_rounds} rounds"
    for method in METHODS:
        times = [solve(karpos, method)["seconds"]["compute"] for _ in range(repeats)]
        yield Row(f"{EXTENT}^4, {method}", median(times), median(peer_times), label, SOURCES * EXTENT**4)
