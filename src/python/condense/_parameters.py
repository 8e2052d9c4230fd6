"""The numbers of a scene that can be given, read and differentiated as arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Doubles, spread, view
from ._errors import InputError
from ._library import ffi, lib

LOADS = ("pressure", "gravity", "forces", "translate")
CONSTANTS = ("young", "poisson", "density", "damping", "bulk", "c10", "c01", "c20", "c30")
CONSTANTS_OF_FIBRES = ("fibre_stiffness", "active_stress")
CONSTANTS_OF_OGDEN = ("mu", "alpha")
NAMES = LOADS + CONSTANTS + CONSTANTS_OF_FIBRES + CONSTANTS_OF_OGDEN

LARGEST = 1e50  # as in a scene's file


def _places(scene: Any, name: str) -> tuple[list[Any], tuple[int, ...]]:
    """Where the scene keeps a parameter's equal pieces, and the shape that they make."""
    vertices, dimension = scene.mesh.vertex_count, scene.mesh.dimension
    if name == "gravity":
        return [scene.gravity], (dimension,)
    if name == "forces":
        return [scene.forces] if scene.forces else [], (vertices, dimension)
    if name == "translate":
        count = scene.pins.entry_count
        return [scene.pins.motions[k].translate for k in range(count)], (count, dimension)
    if name in CONSTANTS_OF_OGDEN:
        rows = [getattr(scene.materials[k], name) for k in range(scene.material_count)]
        return rows, (len(rows), lib.CONDENSE_FEM_OGDEN_TERMS)
    if name == "pressure":
        owners = [scene.pressures[k].load for k in range(scene.pressure_count)]
    elif name in NAMES:
        owners = [scene.materials[k] for k in range(scene.material_count)]
    else:
        raise InputError(f'unknown parameter "{name}"; the parameters are {", ".join(NAMES)}')
    return [ffi.addressof(owner, name) for owner in owners], (len(owners),)


def read(scene: Any, name: str) -> Doubles:
    places, shape = _places(scene, name)
    if not places:
        return np.zeros(shape)
    length = math.prod(shape) // len(places)
    return np.array([view(place, (length,)) for place in places]).reshape(shape)


def checked(scene: Any, name: str, given: ArrayLike) -> Doubles:
    values = spread(given, _places(scene, name)[1], name)
    if not values.size:
        raise InputError(f'the scene has nothing for "{name}" to set')
    if not np.all(np.abs(values) <= LARGEST):
        raise InputError(f"{name} must hold numbers of at most {LARGEST:g} in size")
    return values


def write(scene: Any, name: str, values: Doubles) -> None:
    """`values` must have been checked."""
    if name == "forces" and not scene.forces:
        scene.forces = lib.malloc(values.nbytes)  # the scene frees it
        if not scene.forces:
            raise MemoryError
    places, _ = _places(scene, name)
    if not places:
        return
    for place, piece in zip(places, values.reshape(len(places), -1), strict=True):
        view(place, piece.shape)[:] = piece
