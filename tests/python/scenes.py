"""Small problems that the tests share."""

import numpy as np

import condense

GRAVITY = 9.81
STIFFNESS = 100.0


def bar(**keys):
    """A cantilever that falls, or that sags if the keys hold "static"."""
    schedule = {} if "static" in keys else {"time": {"dt": 0.02, "steps": 6}}
    return {
        "mesh": condense.Mesh.grid([6, 2, 2], [0.6, 0.1, 0.1]),
        "material": {"young": 1e6, "poisson": 0.3, "density": 1000},
        "gravity": [0, 0, -GRAVITY],
        "pins": [{"set": "xmin"}],
        "tolerance": 1e-9,
        **schedule,
        **keys,
    }


def springs(batch):
    """Of no length, with their stiffnesses as parameters."""
    dimension = batch.x.shape[2]
    k, stretch = batch.parameters[:, 0], batch.x[:, 1] - batch.x[:, 0]
    pull = k[:, None] * stretch
    hessian = k[:, None, None] * np.kron([[1, -1], [-1, 1]], np.eye(dimension))
    return (pull * stretch).sum(axis=1) / 2, np.stack([-pull, pull], axis=1), hessian


def links(count=3, evaluate=springs, stiffness=STIFFNESS):
    ends = np.stack([np.arange(count), np.arange(count) + 1], axis=1)
    return condense.Term(ends, evaluate, np.broadcast_to(stiffness, count))


def chain(term=None, **options):
    """Beads of unit mass that hang from a fixed one, in one dimension."""
    term = term or links()
    solver = condense.Solver(
        np.zeros((len(term.stencils) + 1, 1)), **{"tolerance": 1e-10, **options}
    )
    solver.add_term(term)
    solver.set_masses(1)
    solver.set_gravity([GRAVITY])
    solver.set_pins([0])
    return solver


def finish(simulation):
    simulation.run()
    return simulation.x
