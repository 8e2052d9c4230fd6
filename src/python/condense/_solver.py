"""The solver itself, with no physics but the terms that it is given."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Doubles, doubles, integers, pointer, sized, spread
from ._errors import InputError, check
from ._handle import Handle, Option, Stats, conclude, fill_options
from ._library import ffi, lib


class Solver(Handle):
    """Vertices that start at rest at `x`, of (vertices, dimension). See solver_options."""

    def __init__(self, x: ArrayLike, **options: Option) -> None:
        self._x = doubles(x, (None, None), "x")
        self._v = np.zeros_like(self._x)
        self._history: tuple[float, Doubles, Doubles] | None = None
        self._options = options
        self._settings: dict[str, tuple[Any, ...]] = {}  # each setter's latest arguments
        count, dimension = self._x.shape
        solver, settings = ffi.new("solver_handle **"), sized("solver_options")
        fill_options(settings, options)
        check(lib.solver_create(dimension, count, ffi.NULL, solver), lib.solver_message(ffi.NULL))
        weakref.finalize(self, lib.solver_destroy, solver[0]).atexit = False
        super().__init__(solver[0], (count, dimension))
        self._check(lib.solver_set_options(self._solver, settings))

    def _state(self, name: str) -> Doubles:
        return self._x if name == "x" else self._v

    def _set(self, setter: str, *arguments: Any) -> None:
        passed = (each if isinstance(each, int) else pointer(each) for each in arguments)
        with self._alone():
            self._check(getattr(lib, setter)(self._solver, *passed))
            self._settings[setter] = arguments

    def set_masses(self, masses: ArrayLike) -> None:
        self._set("solver_set_masses", spread(masses, self._shape[:1], "masses"))

    def set_gravity(self, gravity: ArrayLike) -> None:
        self._set("solver_set_gravity", doubles(gravity, self._shape[1:], "gravity"))

    def set_forces(self, forces: ArrayLike) -> None:
        self._set("solver_set_forces", spread(forces, self._shape, "forces"))

    def set_pins(
        self, vertices: ArrayLike, targets: ArrayLike | None = None, axes: ArrayLike = True
    ) -> None:
        """Replaces all pins. `axes` holds a truth value for each pin and axis, or for each axis."""
        pinned = integers(vertices, (None,), "vertices")
        shape = (len(pinned), self._shape[1])
        if np.size(axes) and np.asarray(axes).dtype != bool:
            raise InputError("axes must hold True or False")
        masks = np.packbits(spread(axes, shape, "axes") != 0, axis=1, bitorder="little")
        places = None if targets is None else spread(targets, shape, "targets")
        self._set("solver_set_pins", len(pinned), pinned, masks, places)

    def _recall_history(self) -> None:
        if self._history:
            h, x, v = self._history
            self._check(lib.solver_set_history(self._solver, h, pointer(x), pointer(v)))

    def _conclude(self, what: str, must_converge: bool) -> Stats:
        stats = sized("solver_stats")
        self._check(lib.solver_get_stats(self._solver, stats))
        return conclude(stats, what, must_converge)

    def step(self, h: float, *, check: bool = True) -> Stats:
        """Advances by the time h. With `check`, a step that does not converge raises."""
        with self._alone():
            x, v, status = self._x.copy(), self._v.copy(), ffi.new("solver_status *")
            try:
                with self._solving(x, v):
                    self._check(lib.solver_step(self._solver, h, pointer(x), pointer(v), status))
            except BaseException:
                self._recall_history()  # a solve that was cancelled has replaced it
                raise
            self._history, self._x, self._v = (h, self._x.copy(), self._v.copy()), x, v
            return self._conclude("the step", check)

    def equilibrate(self, *, check: bool = True) -> Stats:
        """Moves x to a stable equilibrium."""
        with self._alone():
            x, status = self._x.copy(), ffi.new("solver_status *")
            with self._solving(x, self._v):
                self._check(lib.solver_equilibrate(self._solver, pointer(x), status))
            self._history, self._x = None, x
            return self._conclude("the static solve", check)

    @property
    def reactions(self) -> Doubles:
        """The force that the pins put on each vertex in the latest solve."""
        forces = np.empty(self._shape)
        with self._alone():
            self._check(lib.solver_get_reactions(self._solver, pointer(forces)))
        return forces

    def __getstate__(self) -> tuple[Any, ...]:
        with self._alone():
            return self._x, self._v, self._history, self._options, self._settings, [*self._terms]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        x, v, history, options, settings, terms = state
        Solver.__init__(self, x, **options)
        self.v, self._history = v, history
        for setter, arguments in settings.items():
            self._set(setter, *arguments)
        for term in terms:
            self.add_term(term)
        self._recall_history()
