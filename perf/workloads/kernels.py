"""Karpos's own sparse kernels, against those of Kokkos Kernels and, on an NVIDIA GPU, cuSPARSE."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from .harness import ComparisonError, Karpos, Row, run
from .solvers import ROWS, Cusparse, matrices, prepare_cusparse


def compare(karpos: Karpos, repeats: int) -> Iterator[Row]:
    program = karpos.program.with_name("sparse_kernels")
    if not program.is_file():
        raise ComparisonError(f"there is no {program}; run scripts/build {karpos.backend} sparse_kernels")
    if karpos.backend == "cuda":
        prepare_cusparse(karpos.scratch)
    for name in matrices(karpos, "hubs"):
        command = [program, f"{name}.mtx", *(["product"] if name == "hubs" else [])]
        times = defaultdict(list)
        for _ in range(repeats):
            for line in run(command, karpos.scratch).splitlines():
                ours, theirs, kernel = line.split(maxsplit=2)
                times[kernel, "Kokkos Kernels"].append((float(ours), float(theirs)))
                if kernel == "product" and karpos.backend == "cuda":
                    theirs = run(Cusparse(kernel).command(f"{name}.csr", 1), karpos.scratch)
                    times[kernel, "cuSPARSE"].append((float(ours), float(theirs)))
        for (kernel, peer), pairs in times.items():
            karpos_seconds, peer_seconds = (median(each) for each in zip(*pairs, strict=True))
            yield Row(f"{name}: {kernel}", karpos_seconds, peer_seconds, peer, ROWS)
