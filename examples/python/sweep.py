"""Sweeps 100 variants of a cantilever on Dask: sweep.py [WORKERS [STEPS]]."""

import sys
import time

import numpy as np
from dask.distributed import Client

import condense


def deepest_sag(young: float, damping: float, steps: int) -> float:
    scene = {
        "mesh": condense.Mesh.grid([30, 4, 4], [1, 0.1, 0.1]),
        "material": {"young": young, "poisson": 0.3, "density": 1000, "damping": damping},
        "gravity": [0, 0, -9.81],
        "pins": [{"set": "xmin"}],
        "time": {"dt": 0.01, "steps": steps},
    }
    simulation = condense.Simulation(scene, threads=1)  # the workers fill the processors
    sag = 0.0
    for _ in range(steps):
        simulation.step()
        sag = max(sag, -simulation.x[:, 2].min())
    return sag


def main(workers: int = 2, steps: int = 150) -> None:
    youngs, dampings = np.meshgrid(np.geomspace(5e6, 5e7, 10), np.linspace(0, 0.05, 10))
    with Client(n_workers=workers, threads_per_worker=1, dashboard_address=None) as client:
        start = time.perf_counter()
        sags = client.gather(client.map(deepest_sag, youngs.ravel(), dampings.ravel(), steps=steps))
        seconds = time.perf_counter() - start
    print("The deepest sag in mm, with stiffness rising to the right and damping downwards:")
    print(np.round(1000 * np.reshape(sags, youngs.shape), 1))
    print(f"{len(sags)} variants took {seconds:.2f} s on {workers} worker(s)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
