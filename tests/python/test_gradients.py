"""Each gradient against central differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import condense
from scenes import bar, chain, links

SCHEDULES = {"static": {"static": {"steps": 2}}, "dynamic": {"time": {"dt": 0.02, "steps": 4}}}


def random_like(array, seed):
    return np.random.default_rng(seed).normal(size=np.shape(array))


def loss_of(handle):
    return (random_like(handle.x, 1) * handle.x + 0.01 * random_like(handle.v, 2) * handle.v).sum()


def backward(handle, wrt, **keys):
    return handle.backward(random_like(handle.x, 1), 0.01 * random_like(handle.v, 2), wrt, **keys)


def assert_slope(gradient, loss, at, step=1e-4):
    """Along one random direction."""
    move = step * np.abs(at).max() * random_like(at, 3)
    difference = (loss(at + move) - loss(at - move)) / 2
    assert difference != 0
    assert (gradient * move).sum() == pytest.approx(difference, rel=1e-4, abs=0)


def loaded_bar(**keys):
    mesh = condense.Mesh.grid([3, 1, 1], [0.3, 0.1, 0.1])
    mesh.groups = 1 + np.arange(len(mesh.cells)) // 9
    fibre = {"direction": [1, 0, 0], "stiffness": 1e5, "active_stress": 1e3}
    ramp = [[0, 0.2], [1, 0.7]]
    return bar(
        mesh=mesh,
        order=2,
        material={"young": 1e6, "poisson": 0.3, "density": 1000, "fibre": fibre},
        materials=[{"group": 2, "young": 5e5}],
        gravity={"acceleration": [1, 2, -9], "curve": ramp},
        pins=[{"set": "xmin"}, {"set": "xmax", "axes": "x", "translate": [0.02, 0, 0]}],
        forces=[{"set": "xmax", "force": [0, 5, 0]}],
        pressures=[{"set": "zmax", "pressure": 500, "curve": ramp}],
        tolerance=1e-11,
        **keys,
    )


def run(scene, parameters=None, **state):
    simulation = condense.Simulation(scene, parameters)
    for name, values in state.items():
        setattr(simulation, name, values)
    simulation.record()
    simulation.run()
    return simulation


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize(
    "name",
    ["young", "poisson", "density", "active_stress", "pressure", "gravity", "forces", "translate"],
)
def test_a_scenes_parameter(name, schedule):
    scene = loaded_bar(**SCHEDULES[schedule])
    simulation = run(scene)
    gradient = backward(simulation, [name])[name]
    assert_slope(gradient, lambda at: loss_of(run(scene, {name: at})), simulation.parameter(name))


@pytest.mark.parametrize("integrator", ["backward-euler", "bdf2", "newmark"])
@pytest.mark.parametrize("name", ["x", "v"])
def test_the_start_over_fifty_steps(name, integrator):
    scene = bar(time={"dt": 0.005, "steps": 50, "integrator": integrator}, pins=[], tolerance=1e-11)
    rest = condense.Simulation(scene).rest
    start = {"x": rest, "v": 0.1 * random_like(rest, 4)}
    gradient = backward(run(scene, **start), [])[name]
    assert_slope(gradient, lambda at: loss_of(run(scene, **{**start, name: at})), start[name], 1e-5)


def test_friction_in_a_slide():
    def slide(friction):
        floor = {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}, "friction": friction}
        return run(bar(pins=[], obstacles=[floor], velocity=[1, 0, 0], tolerance=1e-10))

    gradient = backward(slide(0.3), ["friction"])["friction"]
    assert_slope(gradient, lambda at: loss_of(slide(at)), np.array(0.3))


def test_a_turn_that_takes_several_solves():
    turn = {"axis": [1, 0, 0], "center": [0, 0.05, 0.05], "degrees": 40}
    scene = loaded_bar(static={})
    scene["pins"] = [{"set": "xmin", "rotate": turn}]
    gradient = backward(run(scene), ["pressure"])["pressure"]
    assert_slope(gradient, lambda at: loss_of(run(scene, {"pressure": at})), np.array([500.0]))


def test_a_pressure_for_each_step():
    def control(pressures):
        simulation = condense.Simulation(loaded_bar(**SCHEDULES["dynamic"]))
        simulation.record()
        for pressure in pressures:
            simulation.set_loads(pressure=pressure)
            simulation.step()
        return simulation

    pressures = np.array([500.0, -300, 900])
    simulation = control(pressures)
    found = [backward(simulation, ["pressure"], steps=1)]
    while len(found) < len(pressures):
        found.insert(0, simulation.backward(found[0]["x"], found[0]["v"], ["pressure"], steps=1))
    gradient = np.concatenate([each["pressure"] for each in found])
    assert_slope(gradient, lambda at: loss_of(control(at)), pressures)
    assert simulation.parameter("pressure") == [900]


@pytest.mark.parametrize("name", ["term", "masses", "forces", "targets"])
def test_a_solvers_parameter(name):
    values = {
        "term": np.array([[100.0], [50], [70]]),
        "masses": np.array([1.0, 2, 3, 4]),
        "forces": np.ones((4, 1)),
        "targets": np.ones((4, 1)),
    }

    def swing(at):
        given = {**values, name: at}
        term = links(stiffness=given["term"][:, 0])
        solver = chain(term)
        solver.set_masses(given["masses"])
        solver.set_forces(given["forces"])
        solver.set_pins([0], given["targets"][:1])
        solver.record()
        solver.step(0.1), solver.step(0.1)
        return solver, term if name == "term" else name

    solver, key = swing(values[name])
    assert_slope(backward(solver, [key])[key], lambda at: loss_of(swing(at)[0]), values[name])


def test_a_sheets_material_has_no_gradient_but_its_loads_have():
    grid = condense.Mesh.grid([2, 2], [1, 1])
    sheet = condense.Mesh(np.pad(grid.points, [(0, 0), (0, 1)]), grid.cells)
    simulation = run(bar(mesh=sheet, shell={"thickness": 0.01}, pins=[]))
    gradients = simulation.backward([0, 0, 1], wrt=["young", "gravity"])
    assert np.isnan(gradients["young"]).all()
    assert_allclose(gradients["gravity"], [0, 0, 9 * 0.02**2 * 21], atol=1e-7)


def test_backward_needs_a_record_and_known_names():
    simulation = run(bar())
    with pytest.raises(condense.InputError, match='unknown parameter "yung"'):
        simulation.backward(1, wrt=["yung"])
    with pytest.raises(condense.InputError, match="not been added"):
        simulation.backward(1, wrt=[links()])
    simulation.backward(1)
    with pytest.raises(condense.InputError, match="the record has 0 steps"):
        simulation.backward(1)


def test_a_failed_step_ends_the_record():
    simulation = run(bar())
    simulation.v = np.nan
    with pytest.raises(condense.Error):
        simulation.step()
    with pytest.raises(condense.InputError, match="the record has 0 steps"):
        simulation.backward(1)
