import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import condense

EXAMPLES = Path(__file__).parents[2] / "examples/python"


def test_the_moduli_are_recovered():
    names = runpy.run_path(str(EXAMPLES / "moduli.py"))
    assert_allclose(names["moduli"], names["TRUE_MODULI"], rtol=1e-3)


def test_the_pressure_found_brings_the_tip_to_its_target(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(EXAMPLES / "finger.py"))
    scene = names["scene"]
    scene["pressures"][0]["pressure"] = names["pressure"]
    simulation = condense.Simulation(scene)
    simulation.run()
    assert simulation.x[simulation.probes[0], 2] == pytest.approx(names["TARGET"], abs=1e-3)


def test_the_sweep_runs_on_dask():
    pytest.importorskip("distributed")
    command = [sys.executable, EXAMPLES / "sweep.py", "2", "1"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    sags = [float(sag) for sag in re.findall(r"\d+\.\d*", output[: output.index("]]")])]
    assert sags == pytest.approx([1] * 100, abs=0.3)  # a step of free fall is g h^2, or 1 mm
