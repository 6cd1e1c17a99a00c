"""Heun steps of cobalt at 1100 K, against the fastest solver of the llg3d package."""

import math
import struct
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from .harness import ComparisonError, Karpos, Row, find_peer, require_agreement, run


@dataclass(frozen=True)
class Case:
    nodes: tuple[int, int, int]
    steps: int
    precision: str = "double"
    temperature: float = 1100
    walls: int = 0

    def settings(self) -> dict[str, Any]:
        return {
            "module": "micromagnetics",
            "model": "llg3d",
            "precision": self.precision,
            "mesh": {"nodes": self.nodes, "spacing": 1e-9},
            "material": {"preset": "cobalt"},
            "temperature": self.temperature,
            "initial": {"walls": self.walls} if self.walls else {"m": [1, 0, 0]},
            "stages": [{"run": {"steps": self.steps}}],
        }


@dataclass(frozen=True)
class Outcome:
    seconds: float
    mx: float


# Nodes, then steps on a CPU and on a GPU: a few seconds for the peer.
SIZES = (((300, 21, 21), 300, 10000), ((3000, 21, 21), 30, 5000), ((256, 256, 256), 4, 800))

# The two draw different noise. llg3d's OpenCL corrector also overwrites values that it still reads,
# which lowers its mx by up to 0.04 at this temperature.
TOLERANCES = {"numpy": 0.015, "mpi": 0.015, "jax": 0.015, "opencl": 0.05}


class Peer:
    def __init__(self, karpos: Karpos) -> None:
        self.karpos = karpos
        self.program = find_peer("PEER_LLG3D", "llg3d", "pip install 'llg3d[mpi,opencl]==3.5.1'")
        self.version = run([self.program, "--version"], karpos.scratch).split()[-1]

    def run(self, case: Case, solver: str) -> Outcome:
        """The mean is taken at the first and last step only, which is llg3d's fastest setting."""
        options = {
            "solver": solver,
            "device": "gpu" if self.karpos.on_gpu else "cpu",
            "precision": case.precision,
            "geometry": "finite_box",
            "init_type": ("0", "dw", "double_dw")[case.walls],
            "T": case.temperature,
            "N": case.steps,
            "n_mean": max(case.steps - 1, 1),
            "start_averaging": 0,
            "verbosity": "ERROR",
        } | dict(zip(("Jx", "Jy", "Jz"), case.nodes, strict=True))
        launcher = ["mpirun", "--oversubscribe", "-n", self.karpos.threads] if solver == "mpi" else []
        words = [word for name, value in options.items() for word in (f"--{name}", value)]
        run([*launcher, self.program, *words], self.karpos.scratch)
        with zipfile.ZipFile(self.karpos.scratch / "run.npz") as results:
            seconds = last_number(results.read("results/metrics/total_time.npy"))
            return Outcome(seconds, last_number(results.read("results/records/xyz_average.npy")))

    def time_steps(self, case: Case, solver: str) -> float:
        """Its clock takes in its set-up, so the time of a run of one step is taken off."""
        start, whole = self.run(replace(case, steps=1), solver), self.run(case, solver)
        return (whole.seconds - start.seconds) * case.steps / (case.steps - 1)


def last_number(array_file: bytes) -> float:
    """The last value of a .npy file of floats or doubles."""
    code = "<f" if b"'<f4'" in array_file[:128] else "<d"
    return float(struct.unpack(code, array_file[-struct.calcsize(code) :])[0])


def working_solvers(peer: Peer) -> list[str]:
    solvers = []
    for solver in ("opencl", "jax") if peer.karpos.on_gpu else TOLERANCES:
        try:
            peer.run(Case((12 * peer.karpos.threads, 4, 4), 2), solver)
            solvers.append(solver)
        except ComparisonError as error:
            print(f"left out llg3d's {solver} solver: {error}", file=sys.stderr)
    if not solvers:
        raise ComparisonError("none of llg3d's solvers runs on this device")
    return solvers


def trial_seconds(peer: Peer, case: Case, solver: str) -> float:
    try:
        return peer.time_steps(case, solver)
    except ComparisonError as error:
        print(f"left out llg3d's {solver} solver at {case.nodes}: {error}", file=sys.stderr)
        return math.inf


def compare(karpos: Karpos, repeats: int) -> Iterator[Row]:
    peer = Peer(karpos)
    cold = Case((24, 5, 4), 200, temperature=0, walls=2)
    ours = karpos.run(cold.settings())["results"]["m"][0]
    require_agreement("mx with no noise", ours, peer.run(cold, "numpy").mx, 1e-12)

    solvers = working_solvers(peer)
    for nodes, cpu_steps, gpu_steps in SIZES:
        for precision in ("single", "double"):
            case = Case(nodes, gpu_steps if karpos.on_gpu else cpu_steps, precision)
            name = f"{'x'.join(map(str, nodes))} {precision}"
            if len(solvers) > 1:
                # A solver under half as fast as the best is not tried on later cases.
                trials = {solver: trial_seconds(peer, case, solver) for solver in solvers}
                solvers = sorted(
                    (each for each in solvers if trials[each] <= 2 * min(trials.values())),
                    key=trials.__getitem__,
                )
            # The check is on a short run: in a long one llg3d's OpenCL solver can end in NaN on a GPU.
            short = replace(case, steps=cpu_steps)
            ours, theirs = karpos.run(short.settings())["results"]["m"][0], peer.run(short, solvers[0]).mx
            require_agreement(f"mx at {name}", ours, theirs, TOLERANCES[solvers[0]])
            karpos_times, peer_times = [], []
            for _ in range(repeats):
                karpos_times.append(karpos.run(case.settings())["seconds"]["compute"])
                peer_times.append(peer.time_steps(case, solvers[0]))
            label = f"llg3d {peer.version} {solvers[0]}"
            yield Row(name, median(karpos_times), median(peer_times), label, math.prod(nodes) * case.steps)
