"""From the solver's gradients to those for a scene's parameters, through the loads' curves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _parameters
from ._arrays import Doubles, pointer, view
from ._errors import check
from ._library import ffi, lib


@dataclass(frozen=True)
class Solve:
    """The loads of one solve on the record."""

    progress: float
    pressure: Doubles
    gravity: Doubles


def apply_loads(simulation: Any, solve: Solve) -> None:
    """Gives the terms the pressures and activations that they had then."""
    scene = simulation.scene
    latest = _parameters.read(scene, "pressure")
    try:
        _parameters.write(scene, "pressure", solve.pressure)
        check(lib.loads_apply(simulation, solve.progress), lib.solver_message(simulation.solver))
    finally:
        _parameters.write(scene, "pressure", latest)


def _share(curve: Any, solve: Solve) -> float:
    return float(lib.scene_share(ffi.addressof(curve), solve.progress))


def _of_gravity(simulation: Any, solve: Solve, shares: dict[str, Doubles]) -> Doubles:
    gradient = shares["gravity"].copy()
    for axis, unit in enumerate(np.eye(len(gradient))):
        correction = np.zeros_like(shares["forces"])
        lib.condense_fem_correct_gravity(simulation.fem, pointer(unit), pointer(correction))
        gradient[axis] += (correction * shares["forces"]).sum()
    return _share(simulation.scene.gravity_curve, solve) * gradient


def _of_translations(scene: Any, solve: Solve, targets: Doubles) -> Doubles:
    pins, dimension = scene.pins, targets.shape[1]
    owners = view(pins.owners, (pins.count, 3), np.intc)[:, :dimension]
    pulls = targets[view(pins.vertices, (pins.count,), np.intc)]
    gradient = np.zeros((pins.entry_count, dimension))
    for entry, row in enumerate(gradient):
        row[:] = _share(pins.motions[entry].curve, solve) * (pulls * (owners == entry)).sum(axis=0)
    return gradient


def _from_fem(simulation: Any, solve: Solve, name: str, shares: dict[str, Doubles]) -> Doubles:
    scene, fem = simulation.scene, simulation.fem
    gradient = np.zeros_like(_parameters.read(scene, name))
    if name == "density":
        gravity = _share(scene.gravity_curve, solve) * solve.gravity
        arrays = shares["masses"], gravity, shares["forces"], gradient
        code = lib.condense_fem_reverse_density(fem, *map(pointer, arrays))
    else:
        constant = getattr(lib, f"CONDENSE_FEM_{name.upper()}")
        code = lib.condense_fem_reverse(fem, simulation.solver, constant, pointer(gradient))
    check(code, lib.condense_fem_message(fem))
    return gradient


def gradient_of(simulation: Any, solve: Solve, name: str, shares: dict[str, Doubles]) -> Doubles:
    """The share of the solve that was reversed last."""
    scene = simulation.scene
    if name == "gravity":
        return _of_gravity(simulation, solve, shares)
    if name == "forces":
        return _share(scene.forces_curve, solve) * shares["forces"]
    if name == "translate":
        return _of_translations(scene, solve, shares["targets"])
    gradient = _from_fem(simulation, solve, name, shares)
    if name == "pressure":
        return gradient * [_share(scene.pressures[k].curve, solve) for k in range(len(gradient))]
    # The library differentiates solids alone, and a zero would pass for an answer.
    for index in range(scene.shells.count):
        sheet = scene.shells.sheets[index].given
        gradient[sheet.materials - scene.materials :][: sheet.material_count] = np.nan
    return gradient
