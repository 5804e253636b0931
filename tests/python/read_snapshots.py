"""Reads a run's snapshots as users do, and checks the first against its deck's formulas."""

import sys
from pathlib import Path

import h5py
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

DENSITY_WEIGHTS = np.array([1.0, 10.0, 100.0])
VELOCITY_WEIGHTS = np.array([1.0, 2.0, 3.0])


def check(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12)


def positions(axes):
    """An array [z][y][x][3] of positions."""
    grids = np.meshgrid(*reversed(axes), indexing="ij")[::-1]
    return np.stack([*grids, np.zeros_like(grids[0])][:3], axis=-1)


def check_h5py(folder):
    with h5py.File(folder / "snapshot_00000.h5") as file:
        assert dict(file.attrs) == {"format": 1, "step": 0, "time": 0.0}
        nodes = [file["mesh"][axis][:] for axis in "xyz" if axis in file["mesh"]]
        check([axis[0] for axis in nodes], [-2, 1, 3][: len(nodes)])
        centers = positions([(axis[1:] + axis[:-1]) / 2 for axis in nodes])
        density = centers @ DENSITY_WEIGHTS
        check(file["fields/density"], density)
        check(file["fields/pressure"], np.full_like(density, 2.0))
        check(file["fields/energy"], 2.0 / (0.4 * density))
        check(file["fields/velocity"], positions(nodes) * VELOCITY_WEIGHTS)
        assert file["fields/viscosity"].shape == density.shape
        return len(nodes), density.size


def check_vtk(folder, dim, cell_count):
    reader = vtkXdmfReader()
    reader.SetFileName(str(folder / "snapshots.xmf"))
    reader.UpdateTimeStep(0.0)
    times = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS())
    check(times, [0.0, 1e-4, 2e-4])
    grid = reader.GetOutputDataObject(0)
    assert grid.GetNumberOfCells() == cell_count

    centers = vtkCellCenters()
    centers.SetInputData(grid)
    centers.Update()
    density = vtk_to_numpy(centers.GetOutput().GetPoints().GetData()) @ DENSITY_WEIGHTS
    check(vtk_to_numpy(grid.GetCellData().GetArray("density")), density)

    nodes = np.array([grid.GetPoint(node) for node in range(grid.GetNumberOfPoints())])
    names = ["velocity"] if dim == 3 else ["velocity_x", "velocity_y"]
    velocity = np.column_stack([vtk_to_numpy(grid.GetPointData().GetArray(n)) for n in names])
    check(velocity, (nodes * VELOCITY_WEIGHTS)[:, :dim])


if __name__ == "__main__":
    run_folder = Path(sys.argv[1])
    check_vtk(run_folder, *check_h5py(run_folder))
