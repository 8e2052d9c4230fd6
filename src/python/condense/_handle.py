"""What a Simulation and a Solver share: one solver_handle, its terms and its state."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Doubles, pointer, sized, spread
from ._errors import Error, InputError, NotConvergedError, check, keep, text
from ._library import ffi, lib
from ._record import Record
from ._term import AddedTerm, Term

Option = str | float


@dataclass(frozen=True)
class Stats:
    """Of one step: see solver_stats."""

    status: str
    iterations: int
    evaluations: int
    factorizations: int
    contacts: int
    energy: float
    residual: float
    relative_residual: float
    seconds: float

    @property
    def converged(self) -> bool:
        return self.status == "converged"


def conclude(stats: Any, what: str, must_converge: bool) -> Stats:
    values = {field.name: getattr(stats, field.name) for field in fields(Stats)}
    values["status"] = text(lib.solver_status_name(stats.status))
    result = Stats(**values)
    if must_converge and not result.converged:
        raise NotConvergedError(
            f"{what} did not converge ({result.status}): "
            f"residual {result.residual:.3g} after {result.iterations} iterations"
        )
    return result


def _choices(enumerators: Mapping[str, int]) -> dict[str, int]:
    """SOLVER_POLICY_FIXED as "fixed": without the words that all of its kind start with."""
    words = [name.lower().split("_") for name in enumerators]
    shared = next(k for k, column in enumerate(zip(*words, strict=False)) if len(set(column)) > 1)
    return dict(zip(("-".join(name[shared:]) for name in words), enumerators.values(), strict=True))


def fill_options(options: Any, given: Mapping[str, Option]) -> None:
    kinds = {name: field.type for name, field in ffi.typeof("solver_options").fields[1:]}
    for name, value in given.items():
        if name not in kinds:
            raise InputError(f'unknown option "{name}"; the options are {", ".join(kinds)}')
        choices = _choices(kinds[name].relements) if kinds[name].kind == "enum" else None
        if choices and value not in choices:
            raise InputError(
                f"{name} is {value!r}, and must be one of {', '.join(sorted(choices))}"
            )
        try:
            setattr(options, name, choices[str(value)] if choices else value)
        except (TypeError, OverflowError) as error:
            raise InputError(f"{name} cannot be {value!r}: {error}") from None


# Entering Python runs the signals' handlers, and what they raise cancels the solve.
ffi.def_extern("python_poll", error=1, onerror=keep)(lambda: 0)


class Handle(ABC):
    def __init__(self, solver: Any, shape: tuple[int, int]) -> None:
        self._solver, self._shape = solver, shape
        self._in_use = threading.Lock()
        self._terms: dict[Term, AddedTerm] = {}
        self._record: Record | None = None
        self._watch = ffi.new("python_watch *", {"poll": lib.python_poll})
        watcher = ffi.addressof(lib, "python_watch_iteration")
        self._check(lib.solver_set_trace(solver, watcher, self._watch, 0))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if self._in_use.locked():
            raise Error(f"this {type(self).__name__} is in use, by a callback or another thread")
        with self._in_use:
            yield

    def _end_record(self) -> None:
        lib.solver_record(self._solver, False)
        self._record = None

    @contextmanager
    def _solving(self, x: Doubles, v: Doubles) -> Iterator[None]:
        """Round a step, which changes these arrays. One that fails ends the record."""
        record = self._record
        step = record.open_step(x, v) if record else None
        before = lib.solver_recorded(self._solver) if record and record.steps else 0
        try:
            yield
            if record and step:
                step.notes = self._note_solves(lib.solver_recorded(self._solver) - before)
                record.close_step(step, x, v)
        except BaseException:
            self._end_record()
            raise

    def _note_solves(self, solves: int) -> list[Any]:
        """What reversing needs to know of the latest step's."""
        return solves * [None]

    def _check(self, code: int) -> None:
        check(code, lib.solver_message(self._solver))

    @abstractmethod
    def _state(self, name: str) -> Doubles:
        """The array "x" or "v" that the next step starts from."""

    @property
    def x(self) -> Doubles:
        """The positions. A step starts from what this array holds, and makes a new one."""
        with self._alone():
            return self._state("x")

    @x.setter
    def x(self, values: ArrayLike) -> None:
        self.x[...] = spread(values, self._shape, "x")

    @property
    def v(self) -> Doubles:
        """The velocities, likewise."""
        with self._alone():
            return self._state("v")

    @v.setter
    def v(self, values: ArrayLike) -> None:
        self.v[...] = spread(values, self._shape, "v")

    def add_term(self, term: Term) -> None:
        with self._alone():
            if term in self._terms:
                raise InputError("this term has already been added")
            added = self._terms[term] = AddedTerm(term, self._shape[1])
            code = added.add_to(self._solver)
            if code != lib.SOLVER_OK:
                del self._terms[term]
            self._check(code)

    def _id_of(self, term: Term) -> int:
        if term not in self._terms:
            raise InputError("this term has not been added")
        return self._terms[term].id

    def check_term(self, term: Term) -> tuple[float, float]:
        """The errors of its gradient and its Hessian at x: below 1e-4 if they are right."""
        errors = ffi.new("double[2]")
        with self._alone():
            x = pointer(self._state("x"))
            self._check(
                lib.solver_check_term(self._solver, self._id_of(term), x, errors, errors + 1)
            )
        return errors[0], errors[1]

    def record(self, on: bool = True) -> None:
        """Forgets any record and, if `on`, keeps the steps that follow for `backward`."""
        with self._alone():
            self._check(lib.solver_record(self._solver, on))
            self._record = Record() if on else None

    def _zero_shares(self) -> dict[str, Doubles]:
        """What solver_adjoint adds to, by its fields' names."""
        vertices, dimension = self._shape
        return {
            "forces": np.zeros(self._shape),
            "targets": np.zeros(self._shape),
            "masses": np.zeros(vertices),
            "gravity": np.zeros(dimension),
            "friction": np.zeros(()),
        }

    def _zero_gradient(self, name: str) -> Doubles:
        shares = self._zero_shares()
        if name not in shares:
            raise InputError(f'unknown parameter "{name}"; the parameters are {", ".join(shares)}')
        return shares[name]

    def _recall_solve(self, note: Any) -> None:
        """Makes the terms as they were in a solve."""

    def _recall_present(self) -> None:
        """Undoes that."""

    def _gradient_of(self, name: str, note: Any, shares: dict[str, Doubles]) -> Doubles:
        return shares[name]

    def _reverse(self, note: Any, gradients: dict[str | Term, Doubles], **keys: float) -> None:
        shares, status = self._zero_shares(), ffi.new("solver_status *")
        arrays = {**shares, "x": gradients["x"], "v": gradients["v"]}
        places = {name: pointer(array) for name, array in arrays.items()}
        adjoint = sized("solver_adjoint", **keys, **places)
        self._recall_solve(note)
        self._check(lib.solver_reverse(self._solver, adjoint, status))
        if status[0] != lib.SOLVER_CONVERGED:
            stats = sized("solver_stats")
            self._check(lib.solver_get_stats(self._solver, stats))
            conclude(stats, "the gradient's linear solve", must_converge=True)
        for key, gradient in gradients.items():
            if isinstance(key, Term):
                arguments = self._id_of(key), 0, gradient.shape[1], pointer(gradient)
                self._check(lib.solver_reverse_parameters(self._solver, *arguments))
            elif key not in ("x", "v"):
                gradient += self._gradient_of(key, note, shares)

    def backward(
        self,
        x: ArrayLike = 0,
        v: ArrayLike = 0,
        wrt: Iterable[str | Term] | Term = (),
        *,
        steps: int | None = None,
        approximate: bool = False,
        tolerance: float = 0,
    ) -> dict[str | Term, Doubles]:
        """Carries a loss's gradient for x and v back through the latest `steps` on the record.

        It takes them off the record, by default all. The result has the gradient for "x" and "v"
        before them, and for each parameter or term in `wrt`. The state stays as it is.
        `approximate` and `tolerance` are those of solver_adjoint.
        """
        gradients: dict[str | Term, Doubles] = {
            "x": spread(x, self._shape, "x"),
            "v": spread(v, self._shape, "v"),
        }
        with self._alone():
            for key in [wrt] if isinstance(wrt, str | Term) else wrt:
                if isinstance(key, Term):
                    self._id_of(key)
                    gradients[key] = np.zeros_like(key.parameters)
                elif key not in gradients:
                    gradients[key] = self._zero_gradient(key)
            record = self._record or Record()
            chosen, recorded = record.latest(steps), lib.solver_recorded(self._solver)
            try:
                for step in chosen:
                    for note in reversed(step.notes):
                        self._reverse(note, gradients, approximate=approximate, tolerance=tolerance)
            except BaseException:
                # The gradient so far is lost, and a second try would start in the middle.
                if lib.solver_recorded(self._solver) != recorded:
                    self._end_record()
                raise
            finally:
                self._recall_present()
            del record.steps[-len(chosen) :]
            record.result = None
        return gradients
