"""Usage: matrices.py NAME. Writes NAME.mtx for Karpos and NAME.csr for the peers.

NAME.csr holds the numbers of rows and entries, the row starts and the columns, all as 32-bit integers,
and then the values as doubles.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

SIDE = 100
GRID = (SIDE, SIDE, SIDE)
AXES = range(len(GRID))


@dataclass(frozen=True)
class Matrix:
    rows: Indices
    columns: Indices
    values: Reals

    def write(self, stem: Path) -> None:
        size = int(self.rows.max()) + 1
        order = np.argsort(self.rows * size + self.columns)
        rows, columns, values = self.rows[order], self.columns[order], self.values[order]
        starts = np.searchsorted(rows, np.arange(size + 1))
        indices = np.concatenate(([size, len(values)], starts, columns)).astype(np.int32)
        stem.with_suffix(".csr").write_bytes(indices.tobytes() + values.tobytes())

        # Formatting takes most of the time, so each distinct number is formatted once.
        distinct, choices = np.unique(values, return_inverse=True)
        digits = np.array([f"{value!r}".removesuffix(".0") + "\n" for value in distinct.tolist()], object)
        numbers = np.array([f"{index + 1} " for index in range(size)], object)
        words = np.column_stack((numbers[rows], numbers[columns], digits[choices]))
        with stem.with_suffix(".mtx").open("w") as file:
            file.write(f"%%MatrixMarket matrix coordinate real general\n{size} {size} {len(values)}\n")
            file.write("".join(words.ravel().tolist()))


def sides(axis: int) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Selects all but the last layer along the axis, and all but the first."""
    before = (slice(None),) * axis
    return (*before, slice(None, -1)), (*before, slice(1, None))


def stencil(couplings: Sequence[tuple[Reals, Reals]]) -> Matrix:
    """From each cell's coupling to its lower and upper neighbour along each axis, with Dirichlet walls."""
    diagonal = np.sum([lower + upper for lower, upper in couplings], axis=0)
    cells = np.arange(diagonal.size).reshape(diagonal.shape)
    parts = [(cells, cells, diagonal)]
    for axis, (lower, upper) in enumerate(couplings):
        below, above = sides(axis)
        parts += [(cells[above], cells[below], -lower[above]), (cells[below], cells[above], -upper[below])]
    return Matrix(*(np.concatenate(pieces, axis=None) for pieces in zip(*parts, strict=True)))


def laplacian(faces: Sequence[Reals]) -> Matrix:
    """From the weights of the faces across each axis, those in the walls included."""
    return stencil([(weights[sides(axis)[0]], weights[sides(axis)[1]]) for axis, weights in enumerate(faces)])


def face_shape(axis: int) -> list[int]:
    return [SIDE + (each == axis) for each in AXES]


def harmonic_means(coefficient: Reals) -> Iterator[Reals]:
    for axis in AXES:
        padded = np.pad(coefficient, [(int(each == axis),) * 2 for each in AXES], mode="edge")
        below, above = (padded[side] for side in sides(axis))
        yield np.where(below == above, below, 2 * below * above / (below + above))


def upwind(peclet_numbers: Sequence[Reals]) -> Matrix:
    return stencil([(1 + np.maximum(flow, 0), 1 + np.maximum(-flow, 0)) for flow in peclet_numbers])


def poisson() -> Matrix:
    return laplacian([np.ones(face_shape(axis)) for axis in AXES])


def jumps() -> Matrix:
    block = 10
    # RandomState, unlike Generator, keeps its stream from one version of NumPy to the next.
    blocks = 10 ** np.random.RandomState(1).uniform(-2, 2, [SIDE // block for _ in AXES])
    coefficient = blocks.repeat(block, 0).repeat(block, 1).repeat(block, 2)
    return laplacian(list(harmonic_means(coefficient)))


def convection() -> Matrix:
    """One vortex about the z axis, free of divergence and tangent to the walls."""
    peak = 2
    _, y, x = np.pi * (np.indices(GRID) + 1) / (SIDE + 1)
    return upwind([np.zeros(GRID), -peak * np.cos(x) * np.sin(y), peak * np.sin(x) * np.cos(y)])


def irregular() -> Matrix:
    random = np.random.RandomState(2)
    matrix = laplacian([random.uniform(0.5, 1.5, face_shape(axis)) for axis in AXES])
    numbering = random.permutation(SIDE ** len(GRID))
    return Matrix(numbering[matrix.rows], numbering[matrix.columns], matrix.values)


def hubs() -> Matrix:
    """Poisson's matrix, in which four rows also reach every fourth column."""
    grid = poisson()
    columns = np.arange(SIDE ** len(GRID))
    rows = columns % 4 * (len(columns) // 4)
    far = np.abs(columns - rows) > SIDE**2
    values = np.random.RandomState(3).uniform(-1e-6, 0, len(columns))
    return Matrix(
        np.concatenate((grid.rows, rows[far])),
        np.concatenate((grid.columns, columns[far])),
        np.concatenate((grid.values, values[far])),
    )


if __name__ == "__main__":
    builders = {builder.__name__: builder for builder in (poisson, jumps, convection, irregular, hubs)}
    builders[sys.argv[1]]().write(Path(sys.argv[1]))
