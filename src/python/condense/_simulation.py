"""A scene, one time step or load increment at a time."""

import weakref
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _chain, _parameters
from ._arrays import Doubles, view
from ._errors import Error, InputError, check, text
from ._handle import Handle, Option, Stats, conclude, fill_options
from ._library import ffi, lib
from ._source import Scene, Source

_AS_THE_SOLVERS = ("masses", "friction")  # gradients that are for no parameter of a scene


def _release(simulation: Any, scene: Any) -> None:
    lib.scene_stop(simulation)
    lib.scene_free(scene)


class Simulation(Handle):
    """`scene` is a path, or a dict with a scene's keys: see docs/scenes.md.

    `parameters` replace the scene's values, and `options` are the fields of solver_options.
    """

    def __init__(
        self,
        scene: Scene | Source,
        parameters: Mapping[str, ArrayLike] | None = None,
        **options: Option,
    ) -> None:
        self._start(
            scene if isinstance(scene, Source) else Source(scene), parameters or {}, options
        )

    def _start(
        self, source: Source, parameters: Mapping[str, ArrayLike], options: Mapping[str, Option]
    ) -> None:
        self._source, self._options = source, options
        self._scene = scene = source.parse()
        self._simulation = ffi.new("scene_simulation *")
        weakref.finalize(self, _release, self._simulation, scene).atexit = False
        self._message = ffi.new("scene_message *")
        self._given: dict[str, Doubles] = {}
        self._give(parameters)
        fill_options(scene.options, options)
        settings = ffi.addressof(scene, "options")
        self._call(lib.scene_start, scene, settings)
        super().__init__(self._simulation.solver, (scene.mesh.vertex_count, scene.mesh.dimension))
        self._shown: dict[str, Doubles] = {}  # x and v, once the user has them
        self._prepared = False

    def _call(self, function: Any, *arguments: Any) -> None:
        check(function(self._simulation, *arguments, self._message), self._message.text)

    def _give(self, parameters: Mapping[str, ArrayLike]) -> None:
        values = {
            name: _parameters.checked(self._scene, name, parameters[name]) for name in parameters
        }
        for name, each in values.items():
            _parameters.write(self._scene, name, each)
        self._given.update(values)

    def _vector(self, name: str) -> Doubles:
        return view(getattr(self._simulation, name), self._shape)

    def _state(self, name: str) -> Doubles:
        if name not in self._shown:
            self._shown[name] = self._vector(name).copy()
        return self._shown[name]

    def _take_state(self) -> Any:
        """The scene_simulation, with what the user has made of x and v."""
        for name, values in self._shown.items():
            self._vector(name)[...] = values
        return self._simulation

    def step(self, *, check: bool = True) -> Stats:
        """Takes one step. With `check`, one that does not converge raises, once it is taken."""
        stats = ffi.new("solver_stats *")
        with self._alone():
            if self._scene.dt == 0 and self.steps_taken >= self.steps:
                raise InputError("the static scene has no load increment left")
            self._take_state()
            self._shown = {}
            # After an interruption, preparing again restores the integrator's history.
            prepared, self._prepared = self._prepared, False
            with self._solving(self._vector("x"), self._vector("v")):
                if not prepared:
                    self._call(lib.scene_prepare)
                self._call(lib.scene_advance, stats)
            self._prepared = True
        return conclude(stats, f"step {self.steps_taken}", check)

    def _note_solves(self, solves: int) -> list[_chain.Solve]:
        """Of the latest step, which takes several if a pin turns far."""
        loads = [_parameters.read(self._scene, name) for name in ("pressure", "gravity")]
        ends = (self.steps_taken - 1 + (k + 1) / solves for k in range(solves))
        return [_chain.Solve(end / self.steps, *loads) for end in ends]

    def _zero_gradient(self, name: str) -> Doubles:
        if name in _AS_THE_SOLVERS:
            return super()._zero_gradient(name)
        return np.zeros_like(_parameters.read(self._scene, name))

    def _recall_solve(self, note: Any) -> None:
        _chain.apply_loads(self._simulation, note)

    def _recall_present(self) -> None:
        lib.loads_apply(self._simulation, self.steps_taken / self.steps)

    def _gradient_of(self, name: str, note: Any, shares: dict[str, Doubles]) -> Doubles:
        if name in _AS_THE_SOLVERS:
            return shares[name]
        return _chain.gradient_of(self._simulation, note, name, shares)

    def run(self, *, check: bool = True) -> list[Stats]:
        """Takes the rest of the scene's steps."""
        return [self.step(check=check) for _ in range(self.steps_taken, self.steps)]

    def parameter(self, name: str) -> Doubles:
        """A copy of its values."""
        with self._alone():
            return _parameters.read(self._scene, name)

    def set_loads(self, **loads: ArrayLike) -> None:
        """Sets `pressure`, `gravity`, `forces` or `translate` for the steps that follow."""
        for name in loads.keys() - _parameters.LOADS:
            raise InputError(f'"{name}" is none of the loads: {", ".join(_parameters.LOADS)}')
        with self._alone():
            self._give(loads)

    @property
    def steps(self) -> int:
        """How many the scene has. One in time can go on past them."""
        return int(self._scene.steps)

    @property
    def steps_taken(self) -> int:
        return int(self._simulation.step)

    @property
    def time(self) -> float:
        """In statics, the share of the load."""
        return float(lib.scene_time(self._scene, self.steps_taken))

    @property
    def rest(self) -> Doubles:
        return view(self._scene.mesh.positions, self._shape).copy()

    @property
    def masses(self) -> Doubles:
        return view(lib.condense_fem_masses(self._simulation.fem), self._shape[:1]).copy()

    @property
    def probes(self) -> list[int]:
        """The vertex of each of the scene's probes."""
        return [self._scene.probes[k] for k in range(self._scene.probe_count)]

    @property
    def reactions(self) -> Doubles:
        """The force of each entry of "pins" in the latest step."""
        with self._alone():
            entries = self._simulation.reactions[0 : self._scene.pins.entry_count]
            forces = np.array([list(entry.force) for entry in entries]).reshape(-1, 3)
        return forces[:, : self._shape[1]]

    @property
    def obstacle_forces(self) -> Doubles:
        """The force of each obstacle on the bodies in the latest step."""
        with self._alone():
            forces = view(self._simulation.obstacle_forces, (self._scene.obstacle_count, 3))
            return forces[:, : self._shape[1]].copy()

    @property
    def kinetic_energy(self) -> float:
        with self._alone():
            return float(lib.scene_kinetic_energy(self._take_state()))

    @property
    def elastic_energy(self) -> float:
        with self._alone():
            return float(lib.scene_elastic_energy(self._take_state()))

    @property
    def notices(self) -> list[str]:
        """What the command would note about the meshes and the loads."""
        notes = takewhile(bool, (lib.scene_notice(self._scene, k) for k in count()))
        return [note for note in map(text, [*notes, self._simulation.crossings.text]) if note]

    def picture(self) -> bytes:
        """The present state as a PNG file, by the scene's "picture"."""
        size = ffi.new("size_t *")
        with self._alone():
            if not all(np.isfinite(self._state(name)).all() for name in ("x", "v")):
                raise InputError("x and v must be finite for a picture")
            file = ffi.gc(lib.still_take(self._take_state(), size), lib.free)
        if not file:
            raise MemoryError
        return bytes(ffi.buffer(file, size[0]))

    def _repr_png_(self) -> bytes:
        """Notebooks show this."""
        return self.picture()

    def __getstate__(self) -> tuple[Any, ...]:
        with self._alone():
            self._take_state()
            vectors = {
                name: self._vector(name).copy() for name in ("x", "v", "previous_x", "previous_v")
            }
            start = self._source, self._given, self._options
            return start, self._scene.fingerprint, self.steps_taken, vectors, [*self._terms]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        start, fingerprint, step, vectors, terms = state
        self._start(*start)
        if self._scene.fingerprint != fingerprint:
            raise Error(f"{self._source.path}: a mesh has changed since the simulation began")
        self._simulation.step = step
        for name, values in vectors.items():
            self._vector(name)[...] = values
        for term in terms:
            self.add_term(term)
