"""Between NumPy's arrays and the library's."""

import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._library import ffi

Doubles = NDArray[np.float64]
Integers = NDArray[np.intc]
Shape = tuple[int | None, ...]  # None takes any length
Scalar = TypeVar("Scalar", bound=np.generic)

_C_NAMES = {"d": "double", "i": "int", "B": "unsigned char"}


def _shaped(array: NDArray[Scalar], shape: Shape, name: str) -> NDArray[Scalar]:
    pairs = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (None, found) for wanted, found in pairs):
        needed = str(shape).replace("None", "any")
        raise InputError(f"{name} has the shape {array.shape}, and needs {needed}")
    return array


def doubles(values: ArrayLike, shape: Shape, name: str) -> Doubles:
    """A contiguous copy."""
    return _shaped(np.array(values, np.float64, order="C"), shape, name)


def spread(values: ArrayLike, shape: tuple[int, ...], name: str) -> Doubles:
    """The same, but one row or one number also stands for all."""
    array = np.asarray(values, np.float64)
    fits = array.shape == shape[len(shape) - array.ndim :]
    return doubles(np.broadcast_to(array, shape) if fits else array, shape, name)


def integers(values: ArrayLike, shape: Shape, name: str) -> Integers:
    """A contiguous copy, which must lose nothing."""
    given = np.asarray(values)
    if given.size and (given.dtype.kind not in "iu" or np.any(given.astype(np.intc) != given)):
        raise InputError(f"{name} must hold integers of at most 32 bits")
    return _shaped(np.array(given, np.intc, order="C"), shape, name)


def pointer(array: NDArray[Any] | None) -> Any:
    """It keeps the array alive, but a struct that it is put in does not."""
    return ffi.NULL if array is None else ffi.from_buffer(f"{_C_NAMES[array.dtype.char]}[]", array)


def view(start: Any, shape: tuple[int, ...], kind: Any = np.float64) -> NDArray[Any]:
    """The library's own memory, which must not reach the user."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    return (
        np.frombuffer(ffi.buffer(start, size), kind).reshape(shape)
        if size
        else np.empty(shape, kind)
    )


def sized(name: str, **fields: Any) -> Any:
    """A new struct of those that start with their size."""
    return ffi.new(f"{name} *", {"size": ffi.sizeof(name), **fields})
