"""Implicit steps of elastic simulation. See docs/python.md."""

from ._errors import Error, InputError, NotConvergedError
from ._handle import Stats
from ._library import ffi, lib
from ._mesh import Mesh
from ._simulation import Simulation
from ._solver import Solver
from ._term import Batch, Term

__version__: str = ffi.string(lib.solver_version()).decode()
__all__ = [
    "Batch",
    "Error",
    "InputError",
    "Mesh",
    "NotConvergedError",
    "Simulation",
    "Solver",
    "Stats",
    "Term",
]
