"""Times gradients and the package: `tests/bench/run python` builds and runs it.

Its arguments are a scene and the built command. Each time is the least of several runs.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import condense

RUNS = 7
SWEEP = Path(__file__).parents[2] / "examples/python/sweep.py"


def time_both_passes(scene, threads, record, tolerance):
    """For the loss |x - rest|^2 / 2 at the end. The first step, with its set-up, is left out."""
    simulation = condense.Simulation(scene, threads=threads)
    simulation.record(record)
    forward = seconds_a_step(simulation)[0]
    if not record:
        return forward, np.nan, np.nan
    steps, moved = simulation.steps - 1, simulation.x - simulation.rest
    start = time.perf_counter()
    found = simulation.backward(moved, wrt=["young", "forces"], steps=steps, tolerance=tolerance)
    return forward, (time.perf_counter() - start) / steps, found["young"][0]


def compare_passes(scene, threads):
    variants = (False, 0), (True, 0), (True, 1e-6)
    runs = [[time_both_passes(scene, threads, *each) for each in variants] for _ in range(5)]
    (plain, _, _), (forward, backward, slope), (_, rougher, rough_slope) = np.min(runs, axis=0)
    print(
        f"On {threads} thread(s), a step backward: {1e3 * backward:.2f} ms; "
        f"forward: {1e3 * forward:.2f} ms; ratio {backward / forward:.2f}\n"
        f"  Forward without a record: {1e3 * plain:.2f} ms; ratio {backward / plain:.2f}\n"
        f"  Backward to 1e-6: {1e3 * rougher:.2f} ms; ratio {rougher / forward:.2f}; "
        f"the gradient for young changes by {abs(rough_slope / slope - 1):.1g}"
    )


def sweep_seconds(workers):
    command = [sys.executable, SWEEP, str(workers)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return float(re.search(r"took (\S+) s", output)[1])


def compare_workers():
    one, two = np.min([[sweep_seconds(workers) for workers in (1, 2)] for _ in range(2)], axis=0)
    print(f"The sweep on one worker: {one:.2f} s; on two: {two:.2f} s; ratio {one / two:.2f}")


def seconds_a_step(simulation):
    """Also returns the library's own count. The first step, with its set-up, is left out."""
    simulation.step()
    start = time.perf_counter()
    steps = []
    while simulation.steps_taken < simulation.steps:
        steps.append(simulation.step())
        assert len(simulation.x)  # as a user would look at it
    return (time.perf_counter() - start) / len(steps), np.mean([step.seconds for step in steps])


def commands_seconds_a_step(scene, command):
    with tempfile.TemporaryDirectory() as out:
        options = ["--out", out, "--threads", "1", "--every", "1000000", "--quiet"]
        subprocess.run([command, "run", scene, *options], check=True)
        steps = json.loads(Path(out, "summary.json").read_text())["steps"]
    return np.mean([step["seconds"] for step in steps[1:]])


def compare_steps(scene, command):
    runs = [
        (
            *seconds_a_step(condense.Simulation(scene, threads=1)),
            commands_seconds_a_step(scene, command),
        )
        for _ in range(RUNS)
    ]
    python, _, c = np.min(runs, axis=0)
    share = np.median([whole / inside - 1 for whole, inside, _ in runs])
    print(
        f"A step from Python: {1e3 * python:.2f} ms; from C: {1e3 * c:.2f} ms; "
        f"ratio {python / c:.3f}"
    )
    print(f"  Within a run, Python adds {100 * share:.1f}% to the library's own time")


class NeoHookean:
    """Tets with the energy mu / 2 (|F|^2 - 3) - mu log J + lambda / 2 log^2 J."""

    def __init__(self, mesh, young, poisson):
        self.mu = young / (2 + 2 * poisson)
        self.lam = young * poisson / ((1 + poisson) * (1 - 2 * poisson))
        corners = mesh.points[mesh.cells]
        edges = corners[:, 1:] - corners[:, :1]
        self.volumes = np.abs(np.linalg.det(edges)) / 6
        self.slopes = np.vstack([-np.ones(3), np.eye(3)]) @ np.linalg.inv(edges).swapaxes(1, 2)
        laplacian = self.slopes @ self.slopes.swapaxes(1, 2) * self.volumes[:, None, None]
        self.laplacian = self.mu * laplacian[:, :, None, :, None] * np.eye(3)[:, None, :]

    def __call__(self, batch):
        columns = self.slopes.swapaxes(1, 2) @ batch.x  # of F
        cofactors = np.cross(columns[:, [1, 2, 0]], columns[:, [2, 0, 1]])
        ratios = np.einsum("ei,ei->e", columns[:, 0], cofactors[:, 0])
        safe = np.where(ratios > 0, ratios, 1)
        logs = np.log(safe)
        squares = np.einsum("eij,eij->e", columns, columns)
        densities = self.mu * ((squares - 3) / 2 - logs) + self.lam / 2 * logs**2
        energy = np.where(ratios > 0, self.volumes * densities, np.inf)
        pulled = self.slopes @ cofactors / safe[:, None, None]  # the gradient of log J
        weights = (self.volumes * (self.lam * logs - self.mu))[:, None, None]
        gradient = (
            self.mu * self.volumes[:, None, None] * (self.slopes @ columns) + weights * pulled
        )
        if not batch.wants_hessian:
            return energy, gradient, None
        outer = pulled[:, :, :, None, None] * pulled[:, None, None]
        hessian = self.laplacian + self.lam * self.volumes[:, None, None, None, None] * outer
        return energy, gradient, hessian - weights[..., None, None] * outer.swapaxes(2, 4)


def compare_materials(steps=20, h=0.02, gravity=(0, 0, -9.81)):
    mesh = condense.Mesh.grid([60, 12, 12], [1, 0.2, 0.2])
    scene = {
        "mesh": mesh,
        "material": {"model": "neo-hookean", "young": 1e6, "poisson": 0.4, "density": 1000},
        "gravity": gravity,
        "pins": [{"set": "xmin"}],
        "collisions": False,
        "time": {"dt": h, "steps": steps + 1},
    }
    runs = []
    for _ in range(3):
        simulation = condense.Simulation(scene, threads=1)
        solver = condense.Solver(mesh.points, threads=1)
        solver.add_term(condense.Term(mesh.cells, NeoHookean(mesh, 1e6, 0.4), relative=True))
        solver.set_masses(simulation.masses)
        solver.set_gravity(gravity)
        solver.set_pins(mesh.sets["xmin"])
        solver.step(h)
        in_numpy = np.mean([solver.step(h).seconds for _ in range(steps)])
        runs.append((in_numpy, seconds_a_step(simulation)[0]))
        np.testing.assert_allclose(solver.x, simulation.x, rtol=0, atol=1e-4)
    in_numpy, built_in = np.min(runs, axis=0)
    print(
        f"A step of {len(mesh.cells)} neo-Hookean tets in NumPy: {1e3 * in_numpy:.1f} ms; "
        f"built in: {1e3 * built_in:.1f} ms; ratio {in_numpy / built_in:.1f}"
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    compare_passes(sys.argv[1], threads=1)
    compare_passes(sys.argv[1], threads=2)
    compare_steps(*sys.argv[1:])
    compare_materials()
    compare_workers()
