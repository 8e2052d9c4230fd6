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


@pytest.mark.parametrize("name", ["density", "gravity"])
def test_the_weight_of_second_order_cells_that_are_held_on_one_axis(name):
    scene = bar(order=2, pins=[{"set": "xmin", "axes": "x"}], gravity=[3, 1, -9])
    simulation = run(scene)
    gradient = backward(simulation, name)[name]
    assert_slope(gradient, lambda at: loss_of(run(scene, {name: at})), simulation.parameter(name))


@pytest.mark.parametrize("name", ["mu", "alpha"])
def test_ogdens_terms(name):
    rubber = {"model": "ogden", "mu": [3e5, 1e5], "alpha": [2, -3], "bulk": 1e6, "density": 1000}
    scene = bar(material=rubber, static={}, tolerance=1e-11)
    simulation = run(scene)
    gradient, values = backward(simulation, name)[name], simulation.parameter(name)
    assert np.isnan(gradient[:, 2:]).all()
    unused = [(0, 0), (0, values.shape[1] - 2)]
    assert_slope(
        gradient[:, :2], lambda at: loss_of(run(scene, {name: np.pad(at, unused)})), values[:, :2]
    )


@pytest.mark.parametrize("name", ["forces", "translate", "pressure", "gravity"])
def test_a_load_that_is_zero(name):
    scene = bar(gravity=[0, 0, 0], pressures=[{"set": "zmax", "pressure": 0}], order=2)
    simulation = run(scene)
    gradient = backward(simulation, name)[name]
    move = 1e-5 * random_like(gradient, 3)
    ahead, behind = (loss_of(run(scene, {name: each})) for each in (move, -move))
    assert (gradient * move).sum() == pytest.approx((ahead - behind) / 2, rel=1e-4, abs=0)


def cloth(height=0.0):
    grid = condense.Mesh.grid([3, 3], [0.3, 0.3])
    points = np.pad(grid.points, [(0, 0), (0, 1)], constant_values=height)
    return {"mesh": condense.Mesh(points, grid.cells, sets=grid.sets), "shell": {"thickness": 0.01}}


@pytest.mark.parametrize("name", ["young", "poisson", "density"])
def test_the_materials_of_a_solid_and_a_sheet_on_it(name):
    scene = bar()
    solid = {key: scene.pop(key) for key in ("mesh", "pins")}
    flap = {**cloth(0.11), "translate": [0.6, 0, 0], "attach": [{"set": "xmin", "body": 0}]}
    scene.update(bodies=[solid, flap], collisions=False)
    simulation = run(scene)
    gradient = backward(simulation, name)[name]
    assert gradient.shape == (2,) and gradient.all()
    assert_slope(gradient, lambda at: loss_of(run(scene, {name: at})), simulation.parameter(name))


FLOOR = {"plane": {"point": [0, 0, -0.01], "normal": [0, 0, 1]}, "friction": 0.3}
TURN = {"axis": [0, 0, 1], "center": [0, 0, 0], "degrees": 20}
THROWS = {
    "a floor that moves": {"obstacles": [{**FLOOR, "translate": [0.1, 0, 0.02]}]},
    "a smooth floor that tilts": {
        "obstacles": [{**FLOOR, "friction": 0, "rotate": {**TURN, "axis": [0, 1, 0]}}]
    },
    "a box": {"obstacles": [{"box": [[-2, -3, -1], [3, 2, -0.01]], "friction": 0.3}]},
    "a sheet that starts within its thickness": {**cloth(-0.008), "obstacles": [FLOOR]},
}


def throw(**keys):
    time = {"dt": 0.005, "steps": 50}
    return bar(pins=[], velocity=[0.4, 0.1, 0], time=time, tolerance=1e-10, **keys)


@pytest.mark.parametrize("name", THROWS)
def test_fifty_steps_of_contact(name):
    scene = throw(**THROWS[name])
    simulation = run(scene)
    assert simulation.obstacle_forces.any()
    gradient = backward(simulation, [])["x"]
    assert_slope(gradient, lambda at: loss_of(run(scene, x=at)), simulation.rest, 1e-6)


@pytest.mark.parametrize(
    "obstacle",
    [{**FLOOR, "rotate": TURN}, {"sphere": {"center": [0.35, 0.06, -2.01], "radius": 2}}],
)
def test_a_curved_contact_gives_only_an_estimate_and_only_if_asked(obstacle):
    simulation = run(throw(obstacles=[obstacle]))
    with pytest.raises(condense.InputError, match="a contact is curved"):
        backward(simulation, [])
    assert np.isfinite(backward(simulation, [], approximate=True)["x"]).all()


STEEL = {"young": 2e11, "poisson": 0.3, "density": 7800}


def test_stiff_and_slender_bodies_whose_residuals_round_coarsely():
    rod = condense.Mesh.grid([200, 1, 1], [2, 0.01, 0.01], "hexahedron")
    scene = bar(mesh=rod, material=STEEL, static={}, tolerance=1e-6)
    gradient = backward(run(scene), "young")["young"]
    assert_slope(gradient, lambda at: loss_of(run(scene, {"young": at})), np.array([2e11]), 1e-3)

    falling = run(bar(material=STEEL, pins=[], angular_velocity=[0, 1, 1], tolerance=1e-6))
    weights = falling.masses[:, None] * [0, 0, 1] / falling.masses.sum()
    gradient = falling.backward(weights, wrt="gravity")["gravity"]
    assert_allclose(gradient, [0, 0, 0.02**2 * 21], rtol=1e-5, atol=1e-8)


def test_a_tolerance_that_doubles_cannot_give_raises():
    with pytest.raises(condense.NotConvergedError, match=r"linear solve .*\(precision limit\)"):
        run(bar()).backward(1, tolerance=1e-30)


def test_a_pass_that_fails_midway_ends_the_record():
    simulation = condense.Simulation(bar())
    simulation.record()
    simulation.step()
    simulation.add_term(links(1))
    simulation.step()
    with pytest.raises(condense.InputError, match="other forces"):
        simulation.backward(1)
    with pytest.raises(condense.InputError, match="the record has 0 steps"):
        simulation.backward(1)


def test_a_change_of_state_is_the_callers_to_reverse():
    def brake(v):
        solver = chain(integrator="bdf2")
        solver.v = v
        solver.record()
        solver.step(0.1)
        solver.v /= 2
        solver.step(0.1), solver.step(0.1)
        return solver

    start = np.ones((4, 1))
    solver = brake(start)
    with pytest.raises(condense.InputError, match="go back with steps=2"):
        backward(solver, [])
    middle = backward(solver, [], steps=2)
    assert_slope(solver.backward(middle["x"], middle["v"] / 2)["v"], lambda v: loss_of(brake(v)), start)


def test_a_run_goes_on_after_a_backward_pass_with_a_new_record():
    scene = loaded_bar(**SCHEDULES["dynamic"])
    plain, reversed_ = run(scene), run(scene)
    reversed_.backward(1, wrt=["pressure"], steps=3)
    assert reversed_.elastic_energy == plain.elastic_energy
    plain.step(), reversed_.step()
    assert_allclose(reversed_.x, plain.x, rtol=0, atol=1e-10)
    assert_allclose(reversed_.backward(1)["v"], plain.backward(1, steps=1)["v"], atol=1e-8)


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
