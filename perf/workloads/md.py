"""Whole steps of a SPICA bilayer, a SPICA surfactant and a Lennard-Jones melt, against LAMMPS."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from typing import Any

from .harness import ComparisonError, Karpos, Row, find_peer, require_agreement, run

MELT = "pair_style lj/cut 2.5\npair_coeff 1 1 1.0 1.0\nmass 1 1.0\n"


@dataclass(frozen=True)
class Case:
    name: str
    units: str
    system: dict[str, Any]
    parameters: str
    stage: dict[str, Any]
    fixes: str
    """The same dynamics in LAMMPS's words."""
    skins: tuple[float, ...]
    start: dict[str, Any] = field(default_factory=dict)
    mesh: tuple[int, ...] = ()


@dataclass(frozen=True)
class Setting:
    """One way to run the peer on all the cores."""

    ranks: int
    suffix: str
    skin: float
    separates_charges: bool = False

    def __str__(self) -> str:
        charges = ", a list for charges" if self.separates_charges else ""
        return f"LAMMPS, {self.ranks} ranks, {self.suffix or 'plain'} styles, skin {self.skin}{charges}"


@dataclass(frozen=True)
class Outcome:
    seconds: float
    potential: float
    splitting: float


def cases(on_gpu: bool) -> Iterator[Case]:
    files = Path(os.environ.get("KARPOS_REFERENCE_DATA", "../shared")).resolve() / "md/cases"
    if not files.is_dir():
        raise ComparisonError(f"{files} is missing; set KARPOS_REFERENCE_DATA")
    for copies in [(3, 3, 1), (7, 7, 6)] if on_gpu else [(3, 3, 1)]:
        yield Case(
            "dopc",
            "real",
            {"data": str(files / "dopc/dopc_warm.data.gz"), "replicate": copies},
            # LAMMPS refuses a hybrid style with an unused part, and is faster without one.
            re.sub(r"hybrid sdk harmonic", "sdk", (files / "dopc/PARM.FILE").read_text()).replace(
                " sdk  ", " "
            ),
            {
                "steps": 200,
                "dt": 10,
                "thermostat": {"temperature": 310, "tau": 500},
                "barostat": {"pressure": 1, "tau": 5000, "couple": "xy"},
                "zero_momentum": True,
            },
            "fix 1 all npt temp 310 310 500 x 1 1 5000 y 1 1 5000 z 1 1 5000 couple xy\n"
            "fix 2 all momentum 1 linear 1 1 1",
            (2.0, 1.5, 2.5, 3.0),
            mesh=(40, 40, 15) if copies == (3, 3, 1) else (90, 90, 90),
        )
    yield Case(
        "peg",
        "real",
        {"data": str(files / "peg/peg.data.gz")},
        (files / "peg/peg.parm").read_text(),
        {"steps": 200, "dt": 5, "thermostat": {"temperature": 303, "tau": 100}},
        "fix 1 all nvt temp 303 303 100",
        (2.0, 1.0, 1.5, 3.0),
        start={"initial_temperature": 303},
    )
    yield Case(
        "melt",
        "lj",
        {"lattice": {"cells": [64 if on_gpu else 20] * 3, "density": 0.8442}},
        MELT,
        {"steps": 400, "dt": 0.005},
        "fix 1 all nve",
        (0.3, 0.4, 0.5, 0.6),
        start={"initial_temperature": 1.44},
    )


def settings_of(case: Case, system: dict[str, Any], stage: dict[str, Any]) -> dict[str, Any]:
    return {
        "module": "md",
        "units": case.units,
        "system": system | {"parameters": "case.parm"},
        "stages": [{"run": stage}],
    }


def prepare(karpos: Karpos, case: Case) -> int:
    """Leaves the data file that both programs start from. Returns the number of atoms."""
    (karpos.scratch / "case.parm").write_text(case.parameters)
    summary = karpos.run(settings_of(case, case.system, {"steps": 0} | case.start))
    (karpos.scratch / "karpos.out/final.data").rename(karpos.scratch / "case.data")
    return int(summary["results"]["atoms"])


def peer_script(case: Case, setting: Setting, steps: int, atom_style: str) -> str:
    lines = case.parameters.replace("sdk", "spica").splitlines()
    if setting.separates_charges:
        lines = [
            re.sub(r"lj/spica/coul/long\s+(\S+)", r"hybrid/overlay lj/spica \1 coul/long \1", line)
            for line in lines
        ]
        lines = [re.sub(r"(pair_coeff\s+\d+\s+\d+)", r"\1 lj/spica", line) for line in lines]
        lines.append("pair_coeff 1*2 1*2 coul/long")
    coefficients = [line for line in lines if re.match(r"mass|\w+_coeff", line)]
    mesh = "kspace_style pppm/cg 1e-5\nkspace_modify order 3 mesh " + " ".join(map(str, case.mesh))
    return "\n".join(
        [
            f"units {case.units}\natom_style {atom_style}",
            *(line for line in lines if line not in coefficients),
            "read_data case.data",
            *coefficients,
            mesh.replace("/cg", "") if setting.suffix == "kk" and case.mesh else mesh if case.mesh else "",
            "balance 1.0 shift xyz 10 1.0",
            f"neighbor {setting.skin} bin\nneigh_modify every 1 delay 0 check yes",
            case.fixes,
            "thermo_style custom step pe\nthermo_modify norm no format float %.12g\nthermo 100",
            f"timestep {case.stage['dt']}\nrun {steps}\n",
        ]
    )


def run_peer(karpos: Karpos, case: Case, setting: Setting, steps: int) -> Outcome:
    program = find_peer(
        "PEER_LAMMPS", "lmp", "LAMMPS with CG-SPICA, KSPACE, MOLECULE, OPT and OPENMP, or KOKKOS"
    )
    with (karpos.scratch / "case.data").open() as data:
        atom_style = next(line.split()[-1] for line in data if line.startswith("Atoms"))
    (karpos.scratch / "in.case").write_text(peer_script(case, setting, steps, atom_style))
    launcher = ["mpirun", "--oversubscribe", "-n", setting.ranks] if setting.ranks > 1 else []
    options = ["-sf", setting.suffix] if setting.suffix else []
    if setting.suffix == "kk":
        options += ["-k", "on", "g", "1"]
    threads = 1 if karpos.on_gpu else karpos.threads // setting.ranks
    log = run(
        ["env", f"OMP_NUM_THREADS={threads}", *launcher, program, "-in", "in.case", *options], karpos.scratch
    )
    end = re.search(rf"^\s*{steps}\s+(\S+)\s*\nLoop time of (\S+)", log, re.MULTILINE)
    if not end:
        raise ComparisonError(f"{program} did not finish {case.name}:\n{log[-600:]}")
    splitting = re.search(r"G vector \(1/distance\) = (\S+)", log)
    return Outcome(float(end[2]), float(end[1]), float(splitting[1]) if splitting else 0)


def fastest_setting(karpos: Karpos, case: Case) -> Setting:
    def seconds(setting: Setting) -> float:
        return run_peer(karpos, case, setting, case.stage["steps"] // 5).seconds

    cores = karpos.threads
    ways = [(1, "kk")] if karpos.on_gpu else sorted({(cores, "opt"), (cores, "omp"), (1, "omp")})
    lists = (False, True) if case.mesh and not karpos.on_gpu else (False,)
    best = min((Setting(*way, case.skins[0], separate) for way in ways for separate in lists), key=seconds)
    return min((replace(best, skin=skin) for skin in case.skins), key=seconds)


def compare(karpos: Karpos, repeats: int) -> Iterator[Row]:
    for case in cases(karpos.on_gpu):
        atoms = prepare(karpos, case)
        setting = fastest_setting(karpos, case)
        settings = settings_of(case, {"data": "case.data"}, case.stage)
        times: dict[str, list[float]] = {"peer": [], "double": [], "mixed": []}
        for _ in range(repeats):
            peer = run_peer(karpos, case, setting, case.stage["steps"])
            times["peer"].append(peer.seconds)
            if case.mesh:
                settings["coulomb"] = {"splitting": peer.splitting, "mesh": case.mesh, "order": 3}
            for precision in ("double", "mixed"):
                summary = karpos.run(settings | {"precision": precision})
                ours = summary["results"]["energy"]["potential"]
                require_agreement(f"potential energy of {case.name}", ours, peer.potential, 2e-4 * abs(ours))
                times[precision].append(summary["seconds"]["compute"])
        for precision in ("double", "mixed"):
            name, work = f"{case.name} {atoms} {precision}", atoms * case.stage["steps"]
            yield Row(name, median(times[precision]), median(times["peer"]), str(setting), work)
