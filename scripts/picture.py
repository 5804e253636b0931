"""Draws the density of a snapshot, with its bodies, for the manual.

Usage: picture.py SNAPSHOT.h5 PICTURE.png. A 3D snapshot is cut through the middle of y.
"""

import sys

import h5py
import numpy as np
from matplotlib.figure import Figure

WIDTH_INCHES = 6.4


def draw(snapshot: str, picture: str) -> None:
    with h5py.File(snapshot) as file:
        density, gas = file["fields/density"][:], file["fields/gas_fraction"][:]
        upward = "z" if density.ndim == 3 else "y"
        across, up = file["mesh/x"][:], file["mesh"][upward][:]
        time = file.attrs["time"]
    if density.ndim == 3:
        middle = density.shape[1] // 2
        density, gas = density[:, middle], gas[:, middle]

    height = 0.8 * WIDTH_INCHES * np.ptp(up) / np.ptp(across) + 0.7
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="compressed")
    axes = figure.subplots()
    axes.set(
        facecolor="0.75", xlabel="x", ylabel=upward, title=f"Density at t = {time:g}"
    )
    extent = (across[0], across[-1], up[0], up[-1])
    visible = np.ma.masked_where(gas < 0.5, density)
    figure.colorbar(axes.imshow(visible, origin="lower", extent=extent, cmap="inferno"))
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(*sys.argv[1:])
