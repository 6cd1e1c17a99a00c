"""The cell-centred model with its demagnetising field, against OOMMF on the same cores."""

import math
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

from .harness import ComparisonError, Karpos, Row, find_peer, require_agreement, run

MU0 = 4e-7 * math.pi
SATURATION, STIFFNESS = 8e5, 1.3e-11
Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Problem:
    cells: tuple[int, int, int]
    size: Triple
    damping: float
    field: Triple  # B, in T
    start: Triple

    def settings(self, stages: list[dict[str, Any]], series: object) -> dict[str, Any]:
        return {
            "module": "micromagnetics",
            "mesh": {"cells": self.cells, "size": self.size},
            "material": {"Ms": SATURATION, "A": STIFFNESS, "alpha": self.damping},
            "initial": {"m": self.start},
            "stages": stages,
            "output": {"series": series},
        }

    def mif(self, parts: str) -> str:
        ranges = " ".join(f"{axis}range {{0 {edge}}}" for axis, edge in zip("xyz", self.size, strict=True))
        cell = " ".join(str(edge / count) for edge, count in zip(self.size, self.cells, strict=True))
        return (
            f"# MIF 2.2\nSetOptions {{basename peer}}\nSpecify Oxs_BoxAtlas:atlas {{{ranges}}}\n"
            f"Specify Oxs_RectangularMesh:mesh {{cellsize {{{cell}}} atlas :atlas}}\n"
            f"Specify Oxs_UniformExchange {{A {STIFFNESS}}}\nSpecify Oxs_Demag {{}}\n"
            f"Destination archive mmArchive\n{parts}\n"
        )

    def dynamics(self, start: str, step_control: str, length: str) -> str:
        return self.mif(
            f"Specify Oxs_FixedZeeman {{field {listed(self.field)} multiplier {1 / MU0}}}\n"
            f"Specify Oxs_RungeKuttaEvolve:evolver {{alpha {self.damping} gamma_G 2.211e5 {step_control}}}\n"
            f"Specify Oxs_TimeDriver {{evolver :evolver mesh :mesh Ms {SATURATION} m0 {start} {length}}}\n"
            "Schedule DataTable archive Stage 1"
        )


PROBLEM_4 = Problem((128, 32, 1), (500e-9, 125e-9, 3e-9), 0.02, (-24.6e-3, 4.3e-3, 0), (1, 0.25, 0.1))
SLAB = Problem((256, 256, 4), (1024e-9, 1024e-9, 16e-9), 0.02, (0, 0.01, 0), (1, 0.25, 0.1))


def listed(vector: Triple) -> str:
    return "{" + " ".join(map(str, vector)) + "}"


def run_peer(karpos: Karpos, mif: str, threads: int) -> tuple[float, dict[str, float]]:
    """Returns the seconds from start to finish, and the last row of the table by the columns' short names."""
    program = find_peer("PEER_OOMMF", "oommf", "conda-forge's oommf")
    table = karpos.scratch / "peer.odt"
    table.unlink(missing_ok=True)
    (karpos.scratch / "peer.mif").write_text(mif)
    started = time.perf_counter()
    log = run([program, "boxsi", "-threads", threads, "peer.mif"], karpos.scratch)
    seconds = time.perf_counter() - started
    content = table.read_text() if table.exists() else ""
    header = re.search(r"^# Columns:(.*)$", content, re.MULTILINE)
    rows = [line for line in content.splitlines() if not line.startswith("#")]
    if not header or not rows:
        raise ComparisonError(f"{program} wrote no table:\n{log[-600:]}")
    names = [name.strip("{}").rpartition(":")[2] for name in re.findall(r"\{[^}]*\}|\S+", header[1])]
    return seconds, dict(zip(names, map(float, rows[-1].split()), strict=True))


def require_same_m(summary: dict[str, Any], row: dict[str, float], tolerance: float) -> None:
    for ours, name in zip(summary["results"]["m"], ("mx", "my", "mz"), strict=True):
        require_agreement(name, ours, row[name], tolerance)


def compare_rates(karpos: Karpos, problem: Problem, steps: int, repeats: int) -> tuple[Row, int]:
    """Both take steps of one length with a 5(4) pair. The peer's set-up is timed in a short run and left out.

    Also returns the peer's best number of threads.
    """
    dt, few = 1e-14, 2

    def peer(count: int, threads: int) -> tuple[float, dict[str, float]]:
        control = f"min_timestep {dt} max_timestep {dt} start_dt {dt}"
        mif = problem.dynamics(listed(problem.start), control, f"stopping_time {count * dt}")
        return run_peer(karpos, mif, threads)

    stage = {"run": {"time": steps * dt, "max_dt": dt, "field": {"B": problem.field}}}
    ours: list[float] = []
    theirs: dict[int, list[float]] = {1: [], karpos.threads: []}
    for _ in range(repeats):
        summary = karpos.run(problem.settings([stage], False))
        ours.append(1 / summary["throughput"]["value"])
        # Only the faster setting runs again.
        for threads in [min(theirs, key=lambda count: theirs[count][0])] if theirs[1] else theirs:
            (short, first), (long, last) = peer(few, threads), peer(steps, threads)
            require_same_m(summary, last, 1e-7)
            evaluations = last["Energy calc count"] - first["Energy calc count"]
            theirs[threads].append((long - short) / evaluations / math.prod(problem.cells))
    best = min(theirs, key=lambda count: theirs[count][0])
    work = 6 * steps * math.prod(problem.cells)
    name = " x ".join(map(str, problem.cells))
    return Row(name, work * median(ours), work * median(theirs[best]), f"OOMMF, -threads {best}", work), best


def compare_problem_4(karpos: Karpos, threads: int, repeats: int) -> Row:
    """Whole programs at their own default accuracy: the S state, then 1 ns with a row every 5 ps."""
    stages: list[dict[str, Any]] = [
        {"minimize": {"torque": 0.01}},
        {"run": {"time": 1e-9, "field": {"B": PROBLEM_4.field}}},
    ]
    relaxation = PROBLEM_4.mif(
        "Specify Oxs_CGEvolve:evolver {}\n"
        f"Specify Oxs_MinDriver {{evolver :evolver mesh :mesh Ms {SATURATION} m0 {listed(PROBLEM_4.start)} "
        "stopping_mxHxm 0.01}\n"
        "Schedule DataTable archive Stage 1\nSchedule Oxs_MinDriver::Magnetization archive Stage 1"
    )
    reversal = PROBLEM_4.dynamics(
        "{Oxs_FileVectorField {file start.omf atlas :atlas}}", "", "stopping_time 5e-12 stage_count 200"
    )
    ours, theirs = [], []
    for _ in range(repeats):
        started = time.perf_counter()
        summary = karpos.run(PROBLEM_4.settings(stages, {"time": 5e-12}))
        ours.append(time.perf_counter() - started)
        relaxing, _ = run_peer(karpos, relaxation, threads)
        next(karpos.scratch.glob("peer-*.omf")).rename(karpos.scratch / "start.omf")
        reversing, last = run_peer(karpos, reversal, threads)
        require_same_m(summary, last, 1e-4)
        theirs.append(relaxing + reversing)
    return Row("standard problem 4, whole", median(ours), median(theirs), f"OOMMF, -threads {threads}", 1)


def compare(karpos: Karpos, repeats: int) -> Iterator[Row]:
    if karpos.on_gpu:
        raise ComparisonError(
            "OOMMF runs on CPUs alone; 'karpos bench micromagnetics' times mumax3's benchmark"
        )
    row, threads = compare_rates(karpos, PROBLEM_4, 600, repeats)
    yield row
    yield compare_rates(karpos, SLAB, 32, repeats)[0]
    yield compare_problem_4(karpos, threads, repeats)
