"""Exceptions: the library's errors, and those that callbacks raise beneath it."""

import threading
from types import TracebackType
from typing import Any

from ._library import ffi, lib


class Error(RuntimeError):
    """The library could not do what was asked."""


class InputError(Error, ValueError):
    """A scene, a mesh or an argument is wrong."""


class NotConvergedError(Error):
    """A solve ended short of its tolerance."""


# A callback runs on the thread that called the library.
_caught = threading.local()


def keep(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """Holds a callback's exception until the library has returned."""
    if not hasattr(_caught, "error"):
        _caught.error = error.with_traceback(traceback)


def text(characters: Any) -> str:
    return str(ffi.string(characters).decode(errors="replace"))


def check(code: int, message: Any) -> None:
    """Raises what a callback has raised, or else the error with this code, if there is one."""
    if hasattr(_caught, "error"):
        raise vars(_caught).pop("error")
    if code != lib.SOLVER_OK:
        kinds = {lib.SOLVER_BAD_ARGUMENT: InputError, lib.SOLVER_NO_MEMORY: MemoryError}
        raise kinds.get(code, Error)(text(message))
