import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCENES = Path(__file__).parents[2] / "examples/scenes"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The environment of a user who has installed the build."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(
        ["cmake", "--install", os.environ["CONDENSE_BUILD"], "--prefix", prefix],
        check=True,
        capture_output=True,
    )
    libraries = next(prefix.rglob("libcondense.a")).parent
    return os.environ | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{libraries}/pkgconfig",
        "LD_LIBRARY_PATH": str(libraries),
        "CMAKE_PREFIX_PATH": str(prefix),
    }


def tube(radius, low, high):
    """An OBJ round the y axis, whose upper rim is the set "collar"."""
    angles = [k * math.pi / 4 for k in range(8)]
    lines = [
        f"v {radius * math.cos(a)} {y} {radius * math.sin(a)}" for y in (low, high) for a in angles
    ]
    lines += [f"f {k + 1} {k + 9} {(k + 1) % 8 + 9} {(k + 1) % 8 + 1}" for k in range(8)]
    return "\n".join([*lines, "g collar", "l 9 10 11 12 13 14 15 16", ""])


@pytest.fixture
def shell(installed, tmp_path):
    """Runs commands in a folder that has the meshes that the manual names."""
    for name in ("bar", "gripper", "body"):
        shutil.copy(SCENES / "bar.msh", tmp_path / f"{name}.msh")
    for name in ("ring", "finger"):
        shutil.copy(SCENES / f"{name}.msh", tmp_path)
    (tmp_path / "skirt.obj").write_text(tube(0.07, -0.1, 0))
    (tmp_path / "bowl.obj").write_text(tube(200, -10, 10))

    def run(commands):
        done = subprocess.run(
            ["sh", "-ec", commands],
            cwd=tmp_path,
            env=installed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run
