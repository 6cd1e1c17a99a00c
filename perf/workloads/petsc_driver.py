"""Usage: petsc_driver.py MATRIX.csr TOLERANCE SETTING...

Solves A x = ones with each setting, a string of PETSc options in which -reorder asks for reverse
Cuthill-McKee. Prints a line for each: seconds, iterations, true relative residual and the norm of x.
"""

import sys
import time
from pathlib import Path

import numpy as np
from petsc4py import PETSc
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order

WORLD = PETSc.COMM_WORLD
MOST_PASSES = 5


def read(path: Path) -> csr_matrix:
    with path.open("rb") as file:
        size, entries = np.fromfile(file, np.int32, 2)
        starts, columns = np.fromfile(file, np.int32, size + 1), np.fromfile(file, np.int32, entries)
        return csr_matrix((np.fromfile(file, np.float64, entries), columns, starts), (size, size))


def own_rows(matrix: csr_matrix) -> slice:
    size = matrix.shape[0]
    return slice(size * WORLD.rank // WORLD.size, size * (WORLD.rank + 1) // WORLD.size)


def reordered_rows(matrix: csr_matrix) -> csr_matrix:
    """This rank's rows in reverse Cuthill-McKee order, for a connected matrix.

    In parallel PETSc orders only each rank's own block, and in serial it takes five times as long.
    """
    order = breadth_first_order(matrix, np.diff(matrix.indptr).argmin(), return_predecessors=False)[::-1]
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    rows = matrix[order[own_rows(matrix)]]
    return csr_matrix((rows.data, position[rows.indices], rows.indptr), rows.shape).sorted_indices()


def assemble(rows: csr_matrix) -> PETSc.Mat:
    arrays = (rows.indptr, rows.indices, rows.data)
    return PETSc.Mat().createAIJ((rows.shape, rows.shape), csr=arrays, comm=WORLD)


def clock() -> float:
    WORLD.barrier()
    return time.perf_counter()


def solve(matrix: csr_matrix, tolerance: float, setting: str) -> str:
    options = PETSc.Options()
    for name in options.getAll():
        options.delValue(name)
    options.insertString(setting)
    start = clock()
    rows = reordered_rows(matrix) if options.hasName("reorder") else None
    ordering_seconds = clock() - start
    operator = assemble(matrix[own_rows(matrix)] if rows is None else rows)

    start = clock()
    solution, residual = operator.createVecs()
    correction = solution.duplicate()
    residual.set(1)
    solver = PETSc.KSP().create(WORLD)
    solver.setOperators(operator)
    solver.setTolerances(rtol=tolerance, max_it=5000)
    solver.setFromOptions()
    iterations = 0
    # A method's own estimate can stop it short of the true residual; it then solves for what is left.
    for _ in range(MOST_PASSES):
        solver.solve(residual, correction)
        solution.axpy(1, correction)
        seconds = ordering_seconds + clock() - start
        iterations += solver.getIterationNumber()
        operator.mult(solution, residual)
        residual.scale(-1)
        residual.shift(1)
        relative_residual = residual.norm() / matrix.shape[0] ** 0.5
        if relative_residual <= tolerance or solver.getConvergedReason() < 0:
            break
        solver.setTolerances(rtol=0.7 * tolerance / relative_residual)
    solver.destroy()
    operator.destroy()
    return f"{seconds} {iterations} {relative_residual} {solution.norm()}"


def main() -> None:
    path, tolerance, *settings = sys.argv[1:]
    matrix = read(Path(path))
    for setting in settings:
        line = solve(matrix, float(tolerance), setting)
        if WORLD.rank == 0:
            print(line, flush=True)


if __name__ == "__main__":
    main()
