"""Has the project's CMake build make the extension. CMAKE_ARGS adds to its options."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parents[2]


def read_version() -> str:
    project = ROOT / "CMakeLists.txt"
    found = project.exists() and re.search(r"project\(condense VERSION (\S+)", project.read_text())
    if not found:
        sys.exit("The package is built within a whole checkout of Condense: pip wheel ./src/python")
    return found[1]


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        left_out = ("COMMAND", "EXAMPLES", "MPI", "TESTS")
        options = [f"-DCONDENSE_BUILD_{part}=OFF" for part in left_out]
        options += ["-DCONDENSE_BUILD_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}"]
        options += ["-DBUILD_SHARED_LIBS=OFF", *shlex.split(os.environ.get("CMAKE_ARGS", ""))]
        environment = {
            "CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0))),
            **os.environ,
        }
        # Beside the checkout's other builds, a compiler cache finds their objects.
        (ROOT / "build").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="pip-", dir=ROOT / "build") as folder:
            subprocess.run(["cmake", "-S", ROOT, "-B", folder, *options], check=True)
            build = ["cmake", "--build", folder, "--target", "condense_python"]
            subprocess.run(build, check=True, env=environment)
            target = Path(self.get_ext_fullpath(extension.name))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(Path(folder, "python/condense/_library.abi3.so").read_bytes())


setup(
    version=read_version(),
    packages=["condense"],
    package_data={"condense": ["py.typed", "*.pyi"]},
    ext_modules=[Extension("condense._library", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithCMake},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
