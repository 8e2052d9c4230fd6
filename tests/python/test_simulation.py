import copy
import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import condense
from scenes import GRAVITY, bar, finish

SCENES = Path(__file__).parents[2] / "examples/scenes"


def test_free_fall_follows_backward_euler():
    simulation = condense.Simulation(bar(pins=[]))
    simulation.run()
    h, n = 0.02, 6
    assert simulation.x.shape == simulation.v.shape == (63, 3)
    assert_allclose(simulation.v[:, 2], -GRAVITY * h * n)
    assert_allclose((simulation.x - simulation.rest)[:, 2], -GRAVITY * h * h * n * (n + 1) / 2)
    assert simulation.time == pytest.approx(h * n)
    assert simulation.kinetic_energy == pytest.approx(6 * (GRAVITY * h * n) ** 2 / 2)
    assert simulation.step().converged  # past the scene's end


def test_pins_and_obstacles_bear_the_weight():
    held = condense.Simulation(bar(static={}))
    held.step()
    assert held.masses.sum() == pytest.approx(6)
    assert_allclose(held.reactions, [[0, 0, 6 * GRAVITY]], atol=1e-6)
    with pytest.raises(condense.InputError, match="no load increment left"):
        held.step()
    floor = {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}, "friction": 0.5}
    lying = condense.Simulation(bar(pins=[], obstacles=[floor], tolerance=1e-6))
    lying.run()
    assert_allclose(lying.obstacle_forces, [[0, 0, 6 * GRAVITY]], atol=0.1)


@pytest.mark.skipif("CONDENSE_COMMAND" not in os.environ, reason="needs the command")
def test_a_file_gives_the_commands_answer_and_picture(tmp_path):
    scene = SCENES / "cantilever.json"
    subprocess.run([os.environ["CONDENSE_COMMAND"], "run", scene, "--out", tmp_path], check=True)
    simulation = condense.Simulation(scene)
    simulation.run()
    last = json.loads((tmp_path / "summary.json").read_text())["steps"][-1]
    assert simulation.elastic_energy == pytest.approx(last["elastic_energy"], rel=1e-8)
    assert simulation._repr_png_() == (tmp_path / "picture.png").read_bytes()


def test_a_plane_body_has_a_picture_of_its_present_state():
    scene = bar(mesh=condense.Mesh.grid([4, 2], [0.6, 0.1], "quad"), gravity=[0, -GRAVITY])
    simulation = condense.Simulation(scene)
    before = simulation.picture()
    simulation.x[:, 1] += simulation.x[:, 0] ** 2
    assert before.startswith(b"\x89PNG") and simulation.picture() != before


def test_a_dict_finds_files_from_the_working_folder(monkeypatch):
    monkeypatch.chdir(SCENES)
    saved = pickle.dumps(condense.Simulation(json.loads(Path("cantilever.json").read_text())))
    monkeypatch.chdir("/")
    expected = finish(condense.Simulation(SCENES / "cantilever.json"))
    assert_array_equal(finish(pickle.loads(saved)), expected)


@pytest.mark.parametrize("kind", ["tetra", "tetra10", "wedge", "hexahedron", "hexahedron20"])
def test_groups_and_sets_of_arrays_make_springs_in_series(kind):
    mesh = condense.Mesh.grid([4, 1, 1], [2, 1, 1], kind)
    mesh.groups = 1 + (mesh.points[mesh.cells].mean(axis=1)[:, 0] > 1)
    scene = bar(
        mesh=mesh,
        material={"model": "linear", "young": 100, "poisson": 0, "density": 1},
        materials=[{"group": 2, "young": np.float32(400)}],
        gravity=np.zeros(3),
        forces=[{"set": "xmax", "force": (1, 0, 0)}],
        probes=[[2, 0, 0]],
        static={},
    )
    simulation = condense.Simulation(scene)
    assert_array_equal(simulation.parameter("young"), [100, 400])
    assert finish(simulation)[simulation.probes[0], 0] - 2 == pytest.approx(1 / 100 + 1 / 400)
    stiffer = condense.Simulation(scene, {"young": [200, 400]})
    assert finish(stiffer)[stiffer.probes[0], 0] - 2 == pytest.approx(1 / 200 + 1 / 400)


def test_arrays_serve_bodies_sheets_and_obstacles():
    square = condense.Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], {"quad": [[0, 1, 2, 3]]})
    tet = condense.Mesh(np.vstack([np.zeros(3), np.eye(3)]) / 10, [[0, 1, 2, 3]])
    bodies = [
        {"mesh": tet, "translate": [0.2, 0.2, 0.01]},
        {"mesh": tet, "translate": [0.6, 0.6, 0.01]},
        {"mesh": square, "translate": [0, 0, 5], "shell": {"thickness": 0.01}},
    ]
    scene = bar(bodies=bodies, obstacles=[{"mesh": square}], tolerance=1e-5)
    del scene["mesh"], scene["pins"]
    heights = finish(condense.Simulation(scene))[:, 2]
    assert heights.shape == (12,) and 0 <= heights[:8].min() < 0.005 and heights[8:].max() < 4.95


def test_a_step_starts_from_the_arrays_and_leaves_them_alone():
    simulation = condense.Simulation(bar(pins=[], gravity=[0, 0, 0]))
    simulation.v = [1, 0, 0]
    simulation.v[:, 1] += 2
    start = simulation.x
    simulation.step()
    assert_allclose(simulation.x - start, np.tile([0.02, 0.04, 0], (63, 1)), atol=1e-12)


def test_loads_change_between_steps():
    simulation = condense.Simulation(bar(pins=[], gravity=[0, 0, 0]))
    simulation.set_loads(forces=np.outer(simulation.masses, [1, 0, 0]))
    simulation.step()
    simulation.set_loads(forces=0, gravity=[0, 3, 0])
    simulation.step()
    assert_allclose(simulation.v.mean(axis=0), [0.02, 0.06, 0], atol=1e-9)
    with pytest.raises(condense.InputError, match="none of the loads"):
        simulation.set_loads(young=1)


TET = np.vstack([np.zeros(3), np.eye(3)])


def test_second_order_cells_lose_all_their_weight_with_gravity():
    simulation = condense.Simulation(bar(order=2, static={"steps": 2}))
    simulation.step()
    simulation.set_loads(gravity=0)
    simulation.step()
    assert_allclose(simulation.x, simulation.rest, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"gravty": 1}, 'unknown key "gravty"; did you mean "gravity"'),
        ({"gravity": [0, 0, np.nan]}, r"gravity\[2\]: a scene cannot hold nan"),
        ({"mesh": "absent.msh"}, "absent.msh"),
        ({"mesh": condense.Mesh(TET, [[0, 1, 2, 4]])}, "cell 0: vertex 4 is not defined"),
        ({"mesh": condense.Mesh(TET, [[0, 1, 2, 2**32 + 3]])}, "mesh: cells must hold integers"),
        ({"mesh": condense.Mesh(TET, [[0, 1, 2, 3.5]])}, "must hold integers"),
        ({"mesh": condense.Mesh(TET, [[0, 1, 2, 3, 0]])}, "has 5 nodes"),
        ({"mesh": condense.Mesh(TET, {"brick": []})}, 'unknown kind of cell "brick"'),
        ({"mesh": condense.Mesh(TET, np.empty((0, 4), int))}, "no cells"),
        ({"mesh": condense.Mesh(TET[:, :2], {"tetra": [[0, 1, 2, 3]]})}, "three dimensions"),
        ({"mesh": condense.Mesh(TET + np.inf, [[0, 1, 2, 3]])}, "vertex 0"),
        ({"mesh": condense.Mesh(TET, [[0, 1, 2, 3]], groups=[1, 2])}, "groups has the shape"),
        ({"mesh": condense.Mesh(TET, [[0, 1, 2, 3]], sets={"xmin": [-1]})}, "set 0: vertex -1"),
    ],
)
def test_a_bad_scene_is_told_with_its_place(keys, message):
    with pytest.raises(condense.InputError, match=message):
        condense.Simulation(bar(**keys))


@pytest.mark.parametrize(
    "parameters, options, message",
    [
        ({"yung": 1}, {}, 'unknown parameter "yung"'),
        ({"young": -1}, {}, "(?i)young"),
        ({"young": [1, 2]}, {}, "young has the shape"),
        ({"gravity": np.nan}, {}, "gravity must hold numbers"),
        ({"pressure": 1}, {}, 'nothing for "pressure"'),
        ({}, {"thread": 1}, 'unknown option "thread"'),
        ({}, {"threads": 1.5}, "threads cannot be 1.5"),
        ({}, {"integrator": "euler"}, "one of backward-euler, bdf2, newmark"),
    ],
)
def test_bad_arguments_are_refused(parameters, options, message):
    with pytest.raises(condense.InputError, match=message):
        condense.Simulation(bar(), parameters, **options)


def test_a_failed_step_changes_nothing():
    simulation = condense.Simulation(bar(static={}, pins=[]))
    with pytest.raises(condense.Error, match="held|free"):
        simulation.step()
    assert simulation.steps_taken == 0
    assert_array_equal(simulation.x, simulation.rest)


def test_a_step_that_does_not_converge_raises_unless_asked_not_to():
    simulation = condense.Simulation(bar(), method="cd", max_iterations=2)
    with pytest.raises(condense.NotConvergedError, match=r"step 1 .*\(iteration limit\)"):
        simulation.step()
    assert not simulation.step(check=False).converged


@pytest.mark.parametrize("integrator", ["backward-euler", "bdf2", "newmark"])
def test_a_copy_goes_on_as_the_original_does(integrator):
    original = condense.Simulation(bar(), {"young": 2e6}, integrator=integrator)
    original.step(), original.step()
    original.set_loads(gravity=[0, 5, 0])
    copies = [pickle.loads(pickle.dumps(original)), copy.copy(original)]
    original.run()
    for each in copies:
        assert_allclose(finish(each), original.x, rtol=0, atol=1e-9)


def test_a_pickle_refuses_a_mesh_that_has_changed(tmp_path):
    path = tmp_path / "plate.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    saved = pickle.dumps(condense.Simulation(bar(mesh=path, pins=[], gravity=[0, 0])))
    path.write_text("v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.raises(condense.Error, match="a mesh has changed"):
        pickle.loads(saved)
