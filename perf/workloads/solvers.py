"""Set-up and solution of four sparse systems, against the fastest setting of the peers."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .harness import ComparisonError, Karpos, Row, require_agreement, run

FOLDER = Path(__file__).resolve().parent
# Debian's petsc4py is visible only to Debian's Python.
PYTHON = "/usr/bin/python3"
TOLERANCE = 1e-8
ROWS = 100**3


@dataclass(frozen=True)
class Petsc:
    name: str
    options: str
    one_rank: bool = False

    def reordered(self) -> "Petsc":
        return Petsc(f"{self.name}, RCM", f"{self.options} -reorder", self.one_rank)

    @property
    def label(self) -> str:
        return f"PETSc {self.name}"

    def command(self, matrix: str, threads: int) -> list[object]:
        ranks = 1 if self.one_rank else threads
        launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
        driver = [PYTHON, FOLDER / "petsc_driver.py", matrix, TOLERANCE, self.options]
        return ["env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", *launcher, *driver]


@dataclass(frozen=True)
class ViennaCl:
    options: str

    @property
    def label(self) -> str:
        return f"ViennaCL {self.options}"

    def command(self, matrix: str, threads: int) -> list[object]:
        driver = ["./viennacl", matrix, TOLERANCE, self.options]
        return ["env", f"OMP_NUM_THREADS={threads}", "OMP_PROC_BIND=spread", *driver]


@dataclass(frozen=True)
class Cusparse:
    job: str

    @property
    def label(self) -> str:
        return f"{self.job} with Jacobi, by cuSPARSE and cuBLAS calls"

    def command(self, matrix: str, _threads: int) -> list[object]:
        return ["./cusparse", matrix, TOLERANCE, self.job]


Setting = Petsc | ViennaCl | Cusparse

# Both stop on the residual itself, not on the preconditioned one.
METHODS = {
    "CG": "-ksp_type cg -ksp_norm_type unpreconditioned",
    "BiCGStab": "-ksp_type bcgs -ksp_pc_side right",
}


def boomeramg(method: str, aggressive_levels: int, paths: int, interpolation: str = "ext+i") -> Petsc:
    choices = {
        "coarsen_type": "HMIS",
        "interp_type": interpolation,
        "P_max": 4,
        "agg_nl": aggressive_levels,
        "agg_num_paths": paths,
        # One sweep each way keeps the cycle symmetric at half the cost of the default.
        "relax_type_down": "SOR/Jacobi",
        "relax_type_up": "backward-SOR/Jacobi",
        "no_CF": "true",
    }
    options = " ".join(f"-pc_hypre_boomeramg_{name} {value}" for name, value in choices.items())
    name = f"{method}+BoomerAMG (HMIS, {interpolation}, agg_nl {aggressive_levels}, agg_num_paths {paths})"
    return Petsc(name, f"{METHODS[method]} -pc_type hypre {options}")


def multigrids(method: str) -> list[Petsc]:
    return [boomeramg(method, 2, 2), boomeramg(method, 1, 2, "classical"), boomeramg(method, 1, 1)]


SSOR = Petsc("CG+SSOR(1.6)", f"{METHODS['CG']} -pc_type sor -pc_sor_omega 1.6")
# PETSc 3.18 cannot apply Eisenstat's form to a distributed matrix of this type.
EISENSTAT = Petsc(
    "CG+Eisenstat(1.9), one rank",
    "-ksp_type cg -ksp_norm_type natural -pc_type eisenstat -pc_eisenstat_omega 1.9",
    one_rank=True,
)
CHOLESKY = Petsc("CG+block ICC", f"{METHODS['CG']} -pc_type bjacobi -sub_pc_type icc")

# The settings that can win, and ViennaCL's best. PETSc's GMRES, Jacobi, ILU, GAMG, ML and PMIS were slower.
CANDIDATES: dict[str, Sequence[Setting]] = {
    "poisson": [*multigrids("CG"), SSOR, EISENSTAT, ViennaCl("cg none"), ViennaCl("mixed_cg none")],
    "jumps": [boomeramg("CG", 2, 2), boomeramg("CG", 1, 2), boomeramg("CG", 1, 1), ViennaCl("cg jacobi")],
    "convection": [*multigrids("BiCGStab"), ViennaCl("bicgstab block_ilu")],
    "irregular": [
        *(setting.reordered() for setting in (*multigrids("CG"), SSOR, CHOLESKY)),
        ViennaCl("cg jacobi reorder"),
        ViennaCl("mixed_cg none reorder"),
    ],
}


@dataclass(frozen=True)
class Outcome:
    seconds: float
    iterations: int
    solution_norm: float


def matrices(karpos: Karpos, *more: str) -> Iterator[str]:
    """Writes each matrix in turn, and yields its name."""
    for name in (*CANDIDATES, *more):
        run([sys.executable if karpos.on_gpu else PYTHON, FOLDER / "matrices.py", name], karpos.scratch)
        yield name
        for suffix in ("mtx", "csr"):
            (karpos.scratch / f"{name}.{suffix}").unlink()


def prepare_cusparse(scratch: Path) -> None:
    run(["nvcc", "-O2", FOLDER / "cusparse.cpp", "-lcusparse", "-lcublas", "-o", "cusparse"], scratch)


def prepare_peers(scratch: Path) -> None:
    try:
        run([PYTHON, "-c", "import scipy; from petsc4py import PETSc"], scratch)
    except ComparisonError as error:
        raise ComparisonError(f"{error} (install petsc-dev, python3-petsc4py and python3-scipy)") from error
    flags = ["-std=c++20", "-O3", "-march=native", "-fopenmp", "-DNDEBUG"]
    try:
        run([os.environ.get("CXX", "c++"), *flags, FOLDER / "viennacl.cpp", "-o", "viennacl"], scratch)
    except ComparisonError as error:
        raise ComparisonError(f"{error} (ViennaCL's driver needs libviennacl-dev)") from error


def require_convergence(who: str, name: str, relative_residual: float) -> None:
    if not relative_residual <= TOLERANCE:
        raise ComparisonError(f"{who} left a relative residual of {relative_residual:.3g} on {name}")


def run_peer(karpos: Karpos, name: str, setting: Setting) -> Outcome:
    output = run(setting.command(f"{name}.csr", karpos.threads), karpos.scratch)
    seconds, iterations, relative_residual, solution_norm = output.split()[-4:]
    require_convergence(setting.label, name, float(relative_residual))
    return Outcome(float(seconds), int(iterations), float(solution_norm))


def run_karpos(karpos: Karpos, name: str) -> Outcome:
    matrix = {"file": str(karpos.scratch / f"{name}.mtx")}
    results = karpos.run({"module": "linear_system", "matrix": matrix, "rhs": "ones"})["results"]
    if not results["converged"]:
        raise ComparisonError(f"Karpos did not converge on {name}")
    require_convergence("Karpos", name, results["relative_residual"])
    seconds = results["seconds"]["setup"] + results["seconds"]["solve"]
    return Outcome(seconds, results["iterations"], results["solution_norm"])


def fastest_setting(karpos: Karpos, name: str) -> Setting:
    if karpos.on_gpu:
        return Cusparse("bicgstab" if name == "convection" else "cg")
    trials: dict[Setting, float] = {}
    for setting in CANDIDATES[name]:
        try:
            trials[setting] = run_peer(karpos, name, setting).seconds
        except ComparisonError as error:
            print(f"left out {setting.label} on {name}: {error}", file=sys.stderr)
    if not trials:
        raise ComparisonError(f"no setting of the peers solves {name}")
    # The leaders differ by about as much as repeats do, so they get a second try.
    leaders = [setting for setting, seconds in trials.items() if seconds <= 1.3 * min(trials.values())]
    return min(leaders, key=lambda setting: min(trials[setting], run_peer(karpos, name, setting).seconds))


def compare(karpos: Karpos, repeats: int) -> Iterator[Row]:
    (prepare_cusparse if karpos.on_gpu else prepare_peers)(karpos.scratch)
    for name in matrices(karpos):
        setting = fastest_setting(karpos, name)
        karpos_times, peer_times = [], []
        for _ in range(repeats):
            ours, theirs = run_karpos(karpos, name), run_peer(karpos, name, setting)
            require_agreement(
                f"solution norm on {name}",
                ours.solution_norm,
                theirs.solution_norm,
                1e-5 * theirs.solution_norm,
            )
            karpos_times.append(ours.seconds)
            peer_times.append(theirs.seconds)
        label = f"{setting.label}; {theirs.iterations} iterations to Karpos's {ours.iterations}"
        yield Row(name, median(karpos_times), median(peer_times), label, ROWS)
