"""Signals, threads, other processes and other users of BLAS."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import condense
from scenes import bar, chain, finish, links, springs


def variants():
    mesh = condense.Mesh.grid([16, 6, 6], [0.6, 0.1, 0.1])  # enough for a solver to use workers
    return [condense.Simulation(bar(mesh=mesh), {"young": k * 1e6}, threads=2) for k in (1, 2)]


@pytest.fixture(scope="module")
def expected():
    return [finish(simulation) for simulation in variants()]


def test_another_thread_runs_during_a_solve_and_can_interrupt_it():
    # Coordinate descent would take hours over so slender a bar.
    scene = bar(mesh=condense.Mesh.grid([300, 2, 2], [30, 0.1, 0.1]), static={})
    simulation = condense.Simulation(scene, method="cd", max_iterations=10**9)
    solving = threading.Event()

    def interrupt():
        solving.wait()
        os.kill(os.getpid(), signal.SIGINT)

    def notice_the_solve(frame, event, function):
        if event == "c_call" and function.__name__ == "scene_advance":
            solving.set()

    thread = threading.Thread(target=interrupt)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the thread runs only if the solve lets go of the lock
    thread.start()
    sys.setprofile(notice_the_solve)
    try:
        with pytest.raises(KeyboardInterrupt):
            simulation.step()
    finally:
        sys.setprofile(None)
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)
    thread.join()
    assert simulation.steps_taken == 0
    assert_array_equal(simulation.x, simulation.rest)


def test_a_run_goes_on_rightly_after_an_interruption():
    interruptions = []

    def interrupted(batch):
        if interruptions:
            raise interruptions.pop()
        return springs(batch)

    plain, troubled = (chain(links(evaluate=f), integrator="bdf2") for f in (springs, interrupted))
    plain.step(0.1), troubled.step(0.1)
    interruptions.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        troubled.step(0.1)
    plain.step(0.1), troubled.step(0.1)
    assert_allclose(troubled.x, plain.x, rtol=1e-9)


def test_threads_get_the_same_bits(expected):
    with ThreadPoolExecutor(2) as pool:
        assert_array_equal(list(pool.map(finish, variants())), expected)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_get_the_same_bits(method, expected):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert_array_equal(pool.map(finish, variants()), expected)


def test_a_forked_child_goes_on_with_its_parents_simulation(expected):
    simulation = variants()[0]
    simulation.step()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(finish(simulation), expected[0])
    )
    child.start()
    child.join()
    assert child.exitcode == 0


def test_numpy_and_the_solver_use_blas_at_once(expected):
    matrix = np.random.default_rng(1).normal(size=(200, 200)) + 50 * np.eye(200)
    with ThreadPoolExecutor(1) as pool:
        solve = pool.submit(finish, variants()[0])
        while True:
            assert_allclose(np.linalg.inv(matrix) @ matrix, np.eye(200), atol=1e-12)
            if solve.done():
                break
    assert_allclose(solve.result(), expected[0], rtol=0, atol=1e-8)
