"""From the solver's gradients to those for a scene's parameters, through the loads' curves."""

from collections.abc import Iterator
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
    if simulation.weight_corrections:
        corrections = view(simulation.weight_corrections, shares["forces"].shape)
        gradient += (corrections * shares["forces"]).sum(axis=0)
    return _share(simulation.scene.gravity_curve, solve) * gradient


def _of_translations(scene: Any, solve: Solve, targets: Doubles) -> Doubles:
    pins, dimension = scene.pins, targets.shape[1]
    owners = view(pins.owners, (pins.count, 3), np.intc)[:, :dimension]
    pulls = targets[view(pins.vertices, (pins.count,), np.intc)]
    gradient = np.zeros((pins.entry_count, dimension))
    for entry, row in enumerate(gradient):
        row[:] = _share(pins.motions[entry].curve, solve) * (pulls * (owners == entry)).sum(axis=0)
    return gradient


def _sheets(scene: Any) -> Iterator[tuple[Any, slice]]:
    """Each as it was added, with the place of its materials among the scene's."""
    for index in range(scene.shells.count):
        sheet = ffi.new("condense_fem_sheet *", scene.shells.sheets[index].given)
        sheet.held = scene.shells.held
        first = sheet.materials - scene.materials
        yield sheet, slice(first, first + sheet.material_count)


def _of_density(simulation: Any, solve: Solve, shares: dict[str, Doubles]) -> Doubles:
    scene, fem, masses = simulation.scene, simulation.fem, pointer(shares["masses"])
    gradient = np.zeros(scene.material_count)
    gravity, forces = None, None
    if simulation.weight_corrections:
        gravity = _share(scene.gravity_curve, solve) * solve.gravity
        forces = shares["forces"].copy()
        if not lib.weight_leave_out_free_axes(scene, pointer(forces)):
            raise MemoryError
    others = map(pointer, (gravity, forces, gradient))
    check(lib.condense_fem_reverse_density(fem, masses, *others), lib.condense_fem_message(fem))
    for sheet, own in _sheets(scene):
        code = lib.condense_fem_reverse_sheet_density(fem, sheet, masses, pointer(gradient[own]))
        check(code, lib.condense_fem_message(fem))
    return gradient


def _of_constant(simulation: Any, constant: int) -> Doubles:
    scene, fem, solver = simulation.scene, simulation.fem, simulation.solver
    of_pressures = constant == lib.CONDENSE_FEM_PRESSURE
    gradient = np.zeros(scene.pressure_count if of_pressures else scene.material_count)
    code = lib.condense_fem_reverse(fem, solver, constant, pointer(gradient))
    check(code, lib.condense_fem_message(fem))
    for sheet, own in () if of_pressures else _sheets(scene):
        code = lib.condense_fem_reverse_sheet(fem, solver, sheet, constant, pointer(gradient[own]))
        check(code, lib.condense_fem_message(fem))
    return gradient


def spin_depends_on_density(scene: Any) -> bool:
    """A body starts to spin about its centre of mass, which several materials can move."""
    bodies = lib.scene_body_count(scene)
    spins = any(any(scene.launches[body].spin) for body in range(bodies))
    return spins and bool(scene.material_count > bodies)


def gradient_of(simulation: Any, solve: Solve, name: str, shares: dict[str, Doubles]) -> Doubles:
    """The share of the solve that was reversed last."""
    scene = simulation.scene
    if name == "gravity":
        return _of_gravity(simulation, solve, shares)
    if name == "forces":
        return _share(scene.forces_curve, solve) * shares["forces"]
    if name == "translate":
        return _of_translations(scene, solve, shares["targets"])
    if name == "density":
        return _of_density(simulation, solve, shares)
    constant = getattr(lib, f"CONDENSE_FEM_{name.upper()}")
    if name in _parameters.CONSTANTS_OF_OGDEN:
        terms = range(lib.CONDENSE_FEM_OGDEN_TERMS)
        return np.stack([_of_constant(simulation, constant + term) for term in terms], axis=1)
    gradient = _of_constant(simulation, constant)
    if name == "pressure":
        gradient *= [_share(scene.pressures[k].curve, solve) for k in range(len(gradient))]
    if name == "active_stress":  # fibres that have none are never activated
        gradient[_parameters.read(scene, name) == 0] = np.nan
    return gradient
