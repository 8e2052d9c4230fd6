"""Finds the pressure that lowers a pneumatic finger's tip to a target."""

import json
from pathlib import Path

import numpy as np

import condense

TARGET = -15.0  # the tip's height, in millimetres
SCENES = Path(__file__).parents[1] / "scenes"

scene = json.loads((SCENES / "finger.json").read_text())
scene.update(mesh=SCENES / scene["mesh"], obstacles=[], static={}, tolerance=1e-7)

pressure = 0.01  # MPa
for _ in range(20):  # Newton's method
    simulation = condense.Simulation(scene, {"pressure": pressure})
    simulation.record()
    simulation.run()
    tip = simulation.probes[0]
    miss = simulation.x[tip, 2] - TARGET
    print(f"at {1000 * pressure:.4f} kPa the tip misses by {miss:.1e} mm")
    if abs(miss) < 1e-3:
        break
    seed = np.zeros_like(simulation.x)
    seed[tip, 2] = 1
    pressure -= miss / simulation.backward(seed, wrt=["pressure"])["pressure"][0]

Path("finger.png").write_bytes(simulation.picture())
print("The picture is in finger.png")
