"""CloverLeaf's corner problem, against the reference on a CPU and Bristol's CUDA port on a GPU."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .harness import ComparisonError, Karpos, Row, find_peer, require_agreement, run


@dataclass(frozen=True)
class Case:
    cells: int
    dimensions: int
    steps: int

    def deck(self, *extra: str) -> str:
        axes = "xyz"[: self.dimensions]
        corner = " ".join(f"{axis}min=0.0 {axis}max={5.0 if axis == 'x' else 2.0}" for axis in axes)
        shape = "rectangle" if self.dimensions == 2 else "cuboid"
        lines = [
            "*clover",
            "state 1 density=0.2 energy=1.0",
            f"state 2 density=1.0 energy=2.5 geometry={shape} {corner}",
            # One keyword a line, and nothing left to defaults, suits every port's reader.
            *(axis + setting for axis in axes for setting in ("min=0.0", "max=10.0", f"_cells={self.cells}")),
            "initial_timestep=0.04",
            "max_timestep=0.04",
            "timestep_rise=1.5",
            "end_time=10.0",
            "summary_frequency=10",
            f"end_step={self.steps}",
            *extra,
            "*endclover",
        ]
        return "".join(f" {line}\n" for line in lines)


@dataclass(frozen=True)
class Setting:
    """One way to run the peer on all the cores."""

    ranks: int
    kernels: str = "use_fortran_kernels"


CPU_CASES = (Case(960, 2, 87), Case(1920, 2, 30), Case(96, 3, 40))
GPU_CASES = (Case(3840, 2, 87), Case(7680, 2, 87))


def find_cloverleaf(karpos: Karpos, case: Case) -> Path:
    if karpos.on_gpu:
        return find_peer("PEER_CLOVERLEAF", "cuda-cloverleaf", "the CUDA model of UoB-HPC/CloverLeaf")
    if case.dimensions == 3:
        return find_peer("PEER_CLOVERLEAF3D", "clover_leaf", "UK-MAC/CloverLeaf3D_ref")
    return find_peer("PEER_CLOVERLEAF", "clover_leaf", "UK-MAC/CloverLeaf_ref")


def run_peer(karpos: Karpos, case: Case, setting: Setting) -> tuple[float, float]:
    """The seconds of its step loop, and its final kinetic energy."""
    program = find_cloverleaf(karpos, case)
    (karpos.scratch / "clover.in").write_text(case.deck() if karpos.on_gpu else case.deck(setting.kernels))
    launcher = ["mpirun", "--oversubscribe", "-n", setting.ranks] if setting.ranks > 1 else []
    run(["env", f"OMP_NUM_THREADS={karpos.threads // setting.ranks}", *launcher, program], karpos.scratch)
    log = (karpos.scratch / "clover.out").read_text()
    clocks = re.findall(r"Wall clock\s+(\S+)", log)
    summary = log.rpartition("step:")[2].split()
    if not clocks or len(summary) < 7 or summary[0] != str(case.steps):
        raise ComparisonError(f"{program} did not finish {case}:\n{log[-600:]}")
    return float(clocks[-1]), float(summary[6])


def fastest_setting(karpos: Karpos, case: Case) -> Setting:
    if karpos.on_gpu:
        return Setting(1)
    kernels = ("use_fortran_kernels", "use_c_kernels")[: 2 if case.dimensions == 2 else 1]
    settings = [Setting(ranks, kind) for ranks in sorted({1, karpos.threads}) for kind in kernels]
    short = Case(case.cells, case.dimensions, 10)
    return min(settings, key=lambda setting: run_peer(karpos, short, setting)[0])


def compare(karpos: Karpos, repeats: int) -> Iterator[Row]:
    for case in GPU_CASES if karpos.on_gpu else CPU_CASES:
        name = f"{case.cells}^{case.dimensions}"
        setting = fastest_setting(karpos, case)
        karpos_times, peer_times = [], []
        for _ in range(repeats):
            summary = karpos.run_file("clover.in", case.deck())
            seconds, kinetic_energy = run_peer(karpos, case, setting)
            # The peers print four digits.
            ours = summary["results"]["kinetic_energy"]
            require_agreement(f"kinetic energy at {name}", ours, kinetic_energy, 6e-4 * ours)
            karpos_times.append(summary["seconds"]["compute"])
            peer_times.append(seconds)
        label = (
            "CloverLeaf CUDA" if karpos.on_gpu else f"CloverLeaf, {setting.ranks} ranks, {setting.kernels}"
        )
        yield Row(
            name, median(karpos_times), median(peer_times), label, case.cells**case.dimensions * case.steps
        )
