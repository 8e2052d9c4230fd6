import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import condense
from scenes import GRAVITY, STIFFNESS, bar, chain, finish, links, springs


@pytest.mark.parametrize("method", ["cc", "newton", "cd", "jgs2"])
def test_a_chain_hangs_as_hookes_law_says(method):
    solver = chain(method=method)
    solver.equilibrate()
    assert_allclose(np.diff(solver.x[:, 0]), np.array([3, 2, 1]) * GRAVITY / STIFFNESS)
    assert solver.reactions[0, 0] == pytest.approx(-4 * GRAVITY)


def test_a_step_solves_backward_eulers_equation():
    solver, h = chain(links(1)), 0.1
    solver.v[1] = 2
    solver.step(h)
    assert solver.x[1, 0] == pytest.approx((2 * h + GRAVITY * h * h) / (1 + STIFFNESS * h * h))


def test_pins_hold_their_axes_at_their_targets():
    solver = condense.Solver(np.zeros((2, 2)), tolerance=1e-10)
    solver.add_term(links(1))
    solver.set_forces([[0, 0], [0, 50]])
    solver.set_pins([0, 1], targets=[[1, 1], [3, 9]], axes=[[True, True], [True, False]])
    solver.equilibrate()
    assert_allclose(solver.x, [[1, 1], [3, 1.5]])


def test_each_call_holds_the_whole_term():
    counts = set()
    chain(links(100, lambda batch: counts.add(len(batch.x)) or springs(batch))).step(0.1)
    assert counts == {100}


def test_a_damper_sees_the_start_and_the_time_step():
    def drag(batch):
        rate, moved = 5 / batch.time_step, (batch.x - batch.start)[:, 0]
        return rate * moved[:, 0] ** 2 / 2, rate * moved, np.full((1, 1, 1), rate)

    solver = condense.Solver([[7.0]], tolerance=1e-10)
    solver.add_term(condense.Term([[0]], drag, needs_start=True, relative=True))
    solver.set_masses(1)
    solver.v = 3
    solver.step(0.1)
    assert solver.v[0, 0] == pytest.approx(3 / (1 + 5 * 0.1))


def test_a_term_joins_a_scene_as_its_own_springs_do():
    spring = {"between": [[0, 0, 0.1], [0.6, 0, 0]], "stiffness": 30, "length": 0}
    own = condense.Simulation(bar(springs=[spring], probes=spring["between"]))
    added = condense.Simulation(bar())
    added.add_term(condense.Term([own.probes], springs, [30]))
    assert_allclose(finish(pickle.loads(pickle.dumps(added))), finish(own), rtol=0, atol=1e-9)


def test_checking_finds_a_wrong_derivative():
    def wrong(batch):
        energy, gradient, hessian = springs(batch)
        return energy, gradient, 2 * hessian

    terms = links(), links(evaluate=wrong)
    solver = chain(terms[0])
    solver.add_term(terms[1])
    solver.x = [[0], [1], [3], [4]]
    assert max(solver.check_term(terms[0])) < 1e-4 < solver.check_term(terms[1])[1]


def test_a_callbacks_exception_comes_back_whole():
    errors = [KeyError("mine")]
    raised = errors[0]

    def failing(batch):
        if errors:
            raise errors.pop()
        return springs(batch)

    solver = chain(links(evaluate=failing))
    with pytest.raises(KeyError) as caught:
        solver.step(0.1)
    assert caught.value is raised and caught.traceback[-1].name == "failing"
    assert_array_equal(solver.x, 0)
    assert solver.step(0.1).converged


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda e, g, h: (e.sum(), g, h), r"term 0: the energy has the shape \(\)"),
        (lambda e, g, h: (e, g.T, h), "the gradient has the shape"),
        (lambda e, g, h: (e, g, None), "the Hessian is None"),
        (lambda e, g, h: (e, g * np.nan, h), "term 0"),
    ],
)
def test_a_wrong_result_is_named(change, message):
    with pytest.raises(condense.Error, match=message):
        chain(links(evaluate=lambda batch: change(*springs(batch)))).step(0.1)


def test_the_librarys_message_is_the_exceptions():
    solver = chain()
    with pytest.raises(condense.InputError, match="vertex 4"):
        solver.add_term(links(4))
    with pytest.raises(condense.InputError, match="masses has the shape"):
        solver.set_masses([1, 2])
    with pytest.raises(condense.InputError, match="dimension from 1 to 3"):
        condense.Solver(np.zeros((2, 4)))
    assert solver.step(0.1).converged


def test_a_callback_may_use_another_solver_but_not_its_own():
    inner = chain()
    outer = chain(links(evaluate=lambda batch: inner.step(0.1) and springs(batch)))
    assert outer.step(0.1).converged
    outer.add_term(links(evaluate=lambda batch: outer.step(0.1)))
    with pytest.raises(condense.Error, match="in use"):
        outer.step(0.1)


def test_a_pickle_keeps_the_settings_and_the_history():
    original = chain(integrator="bdf2")
    original.step(0.1)
    restored = pickle.loads(pickle.dumps(original))
    original.step(0.1), restored.step(0.1)
    assert_allclose(restored.x, original.x, rtol=1e-9)


def test_a_solver_is_freed_and_its_arrays_outlive_it():
    solver = chain()
    solver.equilibrate()
    x, reference = solver.x, weakref.ref(solver)
    del solver
    gc.collect()
    assert reference() is None and x[1, 0] == pytest.approx(3 * GRAVITY / STIFFNESS)
