"""Remakes the README's pictures from the examples. It needs h5py and matplotlib.

Usage: python3 docs/pictures/make.py FOLDER

The examples run in FOLDER with the `karpos` on the PATH. Runs that are finished there are not repeated.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image


def run(example: str, folder: Path) -> Path:
    if not (folder / f"{example}.yaml").exists():
        subprocess.run(["karpos", "init", example], cwd=folder, check=True)
    subprocess.run(["karpos", "run", f"{example}.yaml", "--resume", "--quiet"], cwd=folder, check=True)
    return folder / f"{example}.out"


def last_snapshot(output: Path, array: str) -> np.ndarray[Any, Any]:
    with h5py.File(max(output.glob("fields/*.vtkhdf"))) as file:
        return np.asarray(file["VTKHDF"][array]).squeeze()


def flux_closure(axes: Axes, output: Path) -> None:
    """The hue and the arrows show the direction of m in the plane."""
    m = last_snapshot(output, "CellData/m")
    axes.imshow(np.arctan2(m[..., 1], m[..., 0]), origin="lower", cmap="twilight", vmin=-np.pi, vmax=np.pi)
    y, x = np.mgrid[3 : m.shape[0] : 8, 3 : m.shape[1] : 8]
    axes.quiver(x, y, m[y, x, 0], m[y, x, 1], pivot="middle", width=0.008, color="white", ec="black", lw=0.3)
    axes.set_axis_off()


def kelvin_helmholtz(axes: Axes, output: Path) -> None:
    axes.imshow(last_snapshot(output, "CellData/dye"), origin="lower", cmap="magma")
    axes.set_axis_off()


def bilayer(axes: Axes, output: Path) -> None:
    """A slice seen along y, with the far beads drawn first."""
    positions, types = last_snapshot(output, "Points"), last_snapshot(output, "PointData/type")
    colours = np.select([types <= 2, types <= 4, types <= 7], ["#d1495b", "#edae49", "#66a182"], "#cfe3f5")
    shown = np.argsort(positions[:, 1])[: len(positions) // 2]
    axes.scatter(*positions[shown][:, [0, 2]].T, c=colours[shown], s=60, edgecolors="#404040", linewidths=0.3)
    axes.margins(0)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()


def pion(axes: Axes, output: Path) -> None:
    """The mean over the configurations, with its standard error."""
    rows = np.genfromtxt(output / "correlators.csv", delimiter=",", names=True)
    times = np.unique(rows["t"])
    for meson in ("pion", "rho"):
        values = rows[meson].reshape(-1, len(times))
        error = values.std(axis=0, ddof=1) / np.sqrt(len(values))
        axes.errorbar(times, values.mean(axis=0), error, fmt="o-", markersize=4, linewidth=1, label=meson)
    axes.set(yscale="log", xlabel="t", ylabel="C(t)")
    axes.legend(frameon=False, loc="upper center")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for draw in (flux_closure, kelvin_helmholtz, bilayer, pion):
        figure = Figure(figsize=(3, 3), dpi=120, layout="constrained")
        draw(figure.subplots(), run(draw.__name__, folder))
        picture = Path(__file__).with_name(f"{draw.__name__}.png")
        figure.savefig(picture)
        Image.open(picture).convert("RGB").quantize(128).save(picture, optimize=True)


if __name__ == "__main__":
    main()
