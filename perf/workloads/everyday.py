"""Inputs that nothing was tuned for, and inputs for scaling. A case may read what an earlier one left."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CONFIG = Path(__file__).resolve().parent.parent.parent / "config"
NO_FILES = ("output.fields=off", "output.checkpoint=off")


@dataclass(frozen=True)
class Case:
    name: str
    input: Path | dict[str, Any]
    assignments: tuple[str, ...] = ()


def gas(cells: list[int], steps: int, **more: object) -> dict[str, Any]:
    return {
        "module": "hydro",
        "mesh": {"cells": cells, "size": [count / 100 for count in cells]},
        "boundaries": dict.fromkeys("xyz"[: len(cells)], "wall"),
        "initial": {"density": "1.5 + sin(x + y + z)/2", "pressure": "x + y + z < 2 ? 1 : 0.1"},
        "stages": [{"run": {"steps": steps}}],
    } | more


def hot_magnet(nodes: list[int], steps: int, **more: object) -> dict[str, Any]:
    return {
        "module": "micromagnetics",
        "model": "llg3d",
        "mesh": {"nodes": nodes, "spacing": 1e-9},
        "material": {"preset": "cobalt"},
        "temperature": 1100,
        "stages": [{"run": {"steps": steps}}],
    } | more


def magnet(cells: list[int], steps: int, **more: object) -> dict[str, Any]:
    return {
        "module": "micromagnetics",
        "mesh": {"cells": cells, "spacing": 4e-9},
        "material": {"Ms": 8e5, "A": 1.3e-11, "alpha": 0.01},
        "field": {"B": [0, 0.01, 0]},
        "stages": [{"run": {"dt": 2e-14, "steps": steps}}],
    } | more


def liquid(system: dict[str, Any], steps: int, **more: object) -> dict[str, Any]:
    commands = ["pair_style lj/cut 2.5", "pair_coeff 1 1 1.0 1.0", "mass 1 1.0"]
    return {
        "module": "md",
        "units": "lj",
        "system": system | {"commands": commands},
        "stages": [{"run": {"steps": steps, "dt": 0.005, "initial_temperature": 0.8}}],
    } | more


def crystal(cells: list[int]) -> dict[str, Any]:
    return {"lattice": {"cells": cells, "density": 0.8442}}


def membrane(name: str, copies: list[int], steps: int, *more: str) -> Case:
    changes = (f"system.replicate={json.dumps(copies)}", "stages.0.minimize.steps=20")
    lengths = (f"stages.1.run.steps={steps}", "stages.1.run.average_from=0", "stages.1.run.dt=2")
    return Case(name, CONFIG / "md/bilayer.yaml", changes + lengths + more)


def quarks(gauge: dict[str, Any], **more: object) -> dict[str, Any]:
    return {"module": "lattice", "gauge": gauge, "quark": {"kappa": 0.13, "csw": 1.769}} | more


def heat_bath(extents: list[int], sweeps: int) -> dict[str, Any]:
    return {"extents": extents, "heatbath": {"beta": 6, "thermalization": sweeps}}


def poisson(points: list[int], **more: object) -> dict[str, Any]:
    return {"module": "linear_system", "matrix": {"poisson": points}} | more


def examples(_: int) -> Iterator[Case]:
    for file in sorted(CONFIG.glob("*/*.yaml")):
        yield Case(f"{file.parent.name}/{file.stem}", file)


def untuned(longer: int) -> Iterator[Case]:
    """Each run takes `longer` times the steps that two cores take in about a second."""
    yield Case("hydro: start-up", gas([16, 16], 1))
    for cells in ([1000, 1000], [1009, 997], [10**6], [250_000, 4], [4, 250_000], [101, 103, 97]):
        yield Case(f"hydro: {cells}", gas(cells, 40 * longer))
    for cells in ([577, 577, 3], [3, 577, 577], [100_000, 3, 3], [3, 3, 100_000]):
        yield Case(f"hydro: {cells}", gas(cells, 20 * longer))
    yield Case("hydro: ten times the cells", gas([3163, 3163], 10 * longer))
    every_tenth = {"fields": {"steps": 10}, "checkpoint": {"steps": 10}}
    yield Case("hydro: 4 snapshots and checkpoints", gas([1000, 1000], 40, output=every_tenth))

    for nodes in ([100, 100, 100], [101, 103, 97], [577, 577, 3], [3, 577, 577], [3, 3, 100_000]):
        yield Case(f"llg3d: {nodes}", hot_magnet(nodes, 100 * longer))
    yield Case("llg3d: ten times the nodes", hot_magnet([215, 215, 215], 20 * longer))
    for cells in (
        [256, 256, 2],
        [257, 251, 2],
        [2, 256, 256],
        [131_072, 1, 1],
        [1, 1, 131_072],
        [53, 47, 53],
    ):
        yield Case(f"magnet: {cells}", magnet(cells, 50 * longer))
    yield Case("magnet: ten times the cells", magnet([810, 810, 2], 5 * longer))
    stored = {"file": "magnet: ten times the cells/final.ovf"}
    yield Case("magnet: from its OVF file", magnet([810, 810, 2], 1, initial=stored))
    for name, formula in (
        ("an antenna", "(x < 2e-8) * 0.01 * sin(6e10*t)"),
        ("a travelling wave", "0.01 * sin(1e8*x + 5e7*y - 6e10*t)"),
        ("a moving spot", "0.01 * exp(-((x - 500*t)^2 + (y - 5e-8)^2) / 1e-15)"),
    ):
        field = {"B": [0, formula, 0]}
        yield Case(f"magnet: {name}", magnet([256, 256, 2], 50 * longer, field=field))
        yield Case(f"llg3d: {name}", hot_magnet([100, 100, 100], 100 * longer, field=field))

    yield Case("md: melt", liquid(crystal([20, 20, 20]), 300 * longer))
    yield Case("md: a long box", liquid(crystal([4, 4, 500]), 300 * longer))
    slab = {"grid": [40, 40, 20], "z": [-10.6, 10.6], "beads": [{"type": 1}]}
    gap = {"build": {"box": [42.4, 42.4, 424], "molecules": [slab]}}
    yield Case("md: a slab in vapour", liquid(gap, 300 * longer))
    yield Case("md: a million atoms", liquid(crystal([63, 63, 63]), 10 * longer))
    yield Case("md: from their data file", liquid({"data": "md: a million atoms/final.data"}, 1))
    frames = {"trajectory": {"steps": 10}, "dump": ["id", "type", "x", "y", "z"]}
    yield Case("md: 30 frames as text", liquid(crystal([20, 20, 20]), 300, output=frames))
    yield membrane("md: ten times the membrane", [6, 5, 3], 20 * longer)

    for extents in ([8, 8, 8, 8], [6, 6, 10, 14], [4, 4, 4, 64]):
        yield Case(f"lattice: {extents}", quarks(heat_bath(extents, 5)))
    saved = {"gauge": {"format": "nersc"}}
    yield Case("lattice: 20^4", {"module": "lattice", "gauge": heat_bath([20] * 4, 2), "output": saved})
    yield Case(
        "lattice: from its file", {"module": "lattice", "gauge": {"file": "lattice: 20^4/final.nersc"}}
    )

    for points in ([100, 100, 100], [101, 103, 97], [1000, 1000], [577, 577, 3], [215, 215, 215]):
        yield Case(f"solve: {points}", poisson(points))

    seeds = {"seed": list(range(100))}
    yield Case("sweep: 100 of hydro", gas([32, 32], 20, sweep=seeds))
    yield Case("sweep: 100 of llg3d", hot_magnet([10, 10, 10], 100, sweep=seeds))
    yield Case("sweep: 100 of magnets", magnet([32, 32, 1], 20, sweep=seeds))
    yield Case("sweep: 100 of md", liquid(crystal([4, 4, 4]), 20, sweep=seeds))
    yield Case("sweep: 100 of solves", poisson([10, 10, 10], sweep=seeds))


def scaling(longer: int) -> Iterator[Case]:
    yield Case("cloverleaf 2048^2", gas([2048, 2048], 20 * longer, scheme="cloverleaf"), NO_FILES)
    yield Case("godunov 160^3", gas([160, 160, 160], 8 * longer), NO_FILES)
    yield Case("llg3d 160^3", hot_magnet([160, 160, 160], 50 * longer), NO_FILES)
    yield Case("demag 1024x1024x1", magnet([1024, 1024, 1], 10 * longer), NO_FILES)
    yield Case("melt 256k", liquid(crystal([40, 40, 40]), 40 * longer), NO_FILES)
    yield membrane("bilayer 129k", [6, 6, 1], 20 * longer, *NO_FILES)
    by_multigrid = {"method": "multigrid", "rtol": 1e-8}
    yield Case("multigrid 8^3x32", quarks(heat_bath([8, 8, 8, 32], 1), solver=by_multigrid), NO_FILES)
    yield Case("poisson 128^3", poisson([128, 128, 128], solver={"preconditioner": "amg"}), NO_FILES)
