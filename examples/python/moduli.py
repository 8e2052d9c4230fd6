"""Recovers the moduli of a beam's eight regions from its bent shape."""

import numpy as np
from numpy.typing import NDArray

import condense

Array = NDArray[np.float64]
REGIONS = 8
TRUE_MODULI = 1e6 * np.array([9.0, 4, 7, 2, 5, 3, 6, 1.5])

mesh = condense.Mesh.grid([24, 2, 2], [0.8, 0.06, 0.06], "hexahedron")
centres = np.asarray(mesh.points)[np.asarray(mesh.cells)].mean(axis=1)
mesh.groups = (centres[:, 0] * REGIONS / 0.8).astype(int)
scene = {
    "mesh": mesh,
    "material": {"young": 4e6, "poisson": 0.3, "density": 1000},
    "materials": [{"group": group} for group in range(1, REGIONS)],  # group 0 keeps "material"
    "pins": [{"set": "xmin"}],
    "forces": [{"set": "xmax", "force": [0, 0, -8]}],
    "static": {},
    "tolerance": 1e-9,
}
markers = np.arange(3, 25, 3)  # the vertices whose heights were measured, along one edge


def bend(moduli: Array) -> condense.Simulation:
    simulation = condense.Simulation(scene, {"young": moduli})
    simulation.record()
    simulation.run()
    return simulation


def slopes(moduli: Array, marker: int) -> Array:
    """Of a marker's height, against the moduli's logarithms."""
    simulation = bend(moduli)
    seed = np.zeros_like(simulation.x)
    seed[marker, 2] = 1
    return moduli * simulation.backward(seed, wrt=["young"])["young"]


measured = bend(TRUE_MODULI).x[markers, 2]
moduli = np.full(REGIONS, 4e6)
for iteration in range(20):  # Newton's method
    misfit = bend(moduli).x[markers, 2] - measured
    print(f"iteration {iteration}: the shape is off by {np.abs(misfit).max():.1e} m")
    change = np.linalg.solve([slopes(moduli, marker) for marker in markers], -misfit)
    moduli *= np.exp(np.clip(change, -0.5, 0.5))
    if np.abs(change).max() < 1e-5:
        break
print("moduli in MPa:", np.round(moduli / 1e6, 4))
print(f"worst relative error: {np.abs(moduli / TRUE_MODULI - 1).max():.1e}")
