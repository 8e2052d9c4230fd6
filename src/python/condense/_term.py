"""Terms that are written in NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Doubles, doubles, integers, pointer, sized, view
from ._errors import InputError, keep
from ._library import ffi, lib


@dataclass(frozen=True)
class Batch:
    """All elements of a term."""

    x: Doubles  # (elements, arity, dimension)
    parameters: Doubles  # (elements, parameters)
    wants_hessian: bool
    start: Doubles | None  # x as the solve began, if the term needs it
    time_step: float  # 0 in statics


Evaluate = Callable[[Batch], tuple[ArrayLike, ArrayLike, ArrayLike | None]]


class Term:
    """Elements that each join a row of `stencils`.

    `evaluate` returns their energies, gradients and Hessians. With n = arity * dimension, these
    have the shapes (elements,), (elements, n) and (elements, n, n), where any n may also be split
    into (arity, dimension). The Hessians may be None unless the batch wants them.
    """

    def __init__(
        self,
        stencils: ArrayLike,
        evaluate: Evaluate,
        parameters: ArrayLike | None = None,
        *,
        needs_start: bool = False,
        relative: bool = False,
    ) -> None:
        self.stencils = integers(stencils, (None, None), "stencils")
        count = len(self.stencils)
        rows = np.empty((count, 0)) if parameters is None else np.asarray(parameters)
        self.parameters = doubles(
            rows[:, None] if rows.ndim == 1 else rows, (count, None), "parameters"
        )
        self.stencils.flags.writeable = self.parameters.flags.writeable = False
        self.evaluate, self.needs_start, self.relative = evaluate, needs_start, relative


class AddedTerm:
    """What the library's callback finds behind its `user`."""

    def __init__(self, term: Term, dimension: int) -> None:
        self.term, self.dimension, self.id = term, dimension, -1
        self.user = ffi.new_handle(self)

    def add_to(self, solver: Any) -> int:
        term, identifier = self.term, ffi.new("int *")
        flags = lib.SOLVER_TERM_WHOLE
        flags |= lib.SOLVER_TERM_NEEDS_START if term.needs_start else 0
        flags |= lib.SOLVER_TERM_RELATIVE if term.relative else 0
        description = sized(
            "solver_term",
            count=term.stencils.shape[0],
            arity=term.stencils.shape[1],
            stencils=pointer(term.stencils),
            evaluate=lib.python_evaluate,
            user=self.user,
            flags=flags,
            parameter_count=term.parameters.shape[1],
            parameters=pointer(term.parameters),
        )
        code: int = lib.solver_add_term(solver, description, identifier)
        self.id = identifier[0]
        return code

    def _store(self, values: ArrayLike | None, start: Any, count: int, order: int) -> None:
        name = ("energy", "gradient", "Hessian")[order]
        split = (self.term.stencils.shape[1], self.dimension)
        shapes = (count, *order * [split[0] * split[1]]), (count, *order * split)
        array = np.asarray(values)
        if array.shape not in shapes:
            found = "is None" if values is None else f"has the shape {array.shape}"
            raise InputError(f"term {self.id}: the {name} {found}, and needs the shape {shapes[0]}")
        np.copyto(view(start, array.shape), array)

    def fill(self, batch: Any) -> None:
        term, count = self.term, batch.count
        shape = (count, term.stencils.shape[1], self.dimension)
        energy, gradient, hessian = term.evaluate(
            Batch(
                x=view(batch.x, shape).copy(),
                parameters=view(batch.parameters, (count, term.parameters.shape[1])).copy(),
                wants_hessian=bool(batch.hessian),
                start=view(batch.start, shape).copy() if term.needs_start else None,
                time_step=batch.time_step,
            )
        )
        self._store(energy, batch.energy, count, 0)
        self._store(gradient, batch.gradient, count, 1)
        if batch.hessian:
            self._store(hessian, batch.hessian, count, 2)


def _evaluate(user: Any, batch: Any) -> int:
    ffi.from_handle(user).fill(batch)
    return 0


ffi.def_extern("python_evaluate", error=1, onerror=keep)(_evaluate)
