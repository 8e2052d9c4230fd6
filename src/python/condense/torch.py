"""A simulation as a function for PyTorch's autograd. Only this module imports PyTorch."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch

from ._arrays import Doubles
from ._chain import spin_depends_on_density
from ._errors import InputError
from ._handle import Option
from ._simulation import Simulation
from ._source import Scene, Source

_STATE = ("x", "v")


def _to_numpy(tensor: torch.Tensor) -> Doubles:
    return np.array(tensor.detach().to("cpu", torch.float64).numpy())


def _run(
    source: Source, inputs: dict[str, Doubles], options: Mapping[str, Option], wanted: list[str]
) -> tuple[Simulation, Doubles]:
    parameters = {name: values for name, values in inputs.items() if name not in _STATE}
    simulation = Simulation(source, parameters, **options)
    for name in inputs.keys() & _STATE:
        setattr(simulation, name, inputs[name])
    if "density" in wanted and "v" not in inputs and spin_depends_on_density(simulation._scene):
        raise InputError('density moves the centre that a body spins about: give "v" as an input')
    simulation.record(bool(wanted))
    states = np.empty((len(_STATE), simulation.steps, *simulation.x.shape))
    for step in range(simulation.steps):
        simulation.step()
        states[:, step] = simulation.x, simulation.v
    return simulation, states


class _Simulate(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        context: Any,
        run: Callable[[], tuple[Simulation, Doubles]],
        names: list[str],
        approximate: bool,
        *inputs: torch.Tensor,
    ) -> tuple[torch.Tensor, ...]:
        context.simulation, states = run()
        context.run, context.names, context.approximate = run, names, approximate
        context.save_for_backward(*inputs)
        device = inputs[0].device if inputs else "cpu"
        return tuple(torch.from_numpy(each).to(device) for each in states)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[misc]
    def backward(context: Any, *outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        # Reversing uses the record up, so a graph that is kept has to run again.
        simulation, context.simulation = context.simulation or context.run()[0], None
        inputs = dict(zip(context.names, context.saved_tensors, strict=True))
        needs = context.needs_input_grad[-len(inputs) :]
        wanted = [name for name, needed in zip(inputs, needs, strict=True) if needed]
        summed = [name for name in wanted if name not in _STATE]
        totals: dict[str, Any] = dict.fromkeys([*_STATE, *summed], 0)
        for x, v in zip(*(_to_numpy(each)[::-1] for each in outputs), strict=True):
            x, v = x + totals["x"], v + totals["v"]
            found = simulation.backward(x, v, summed, steps=1, approximate=context.approximate)
            totals.update({name: found[name] for name in _STATE})
            totals.update({name: totals[name] + found[name] for name in summed})
        gradients = (
            torch.as_tensor(totals[name]).sum_to_size(like.shape).to(like)
            if name in wanted
            else None
            for name, like in inputs.items()
        )
        return None, None, None, *gradients


def simulate(
    scene: Scene,
    inputs: Mapping[str, torch.Tensor],
    *,
    approximate: bool = False,
    **options: Option,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Runs the scene, and returns x and v after each step, as (steps, vertices, dimension).

    `inputs` holds any of a Simulation's parameters, and "x" and "v" to start from.
    """
    # A plain number would be rounded to single precision.
    tensors = [
        each if torch.is_tensor(each) else torch.as_tensor(each, dtype=torch.float64)
        for each in inputs.values()
    ]
    arrays = dict(zip(inputs, map(_to_numpy, tensors), strict=True))
    wanted = [name for name, each in zip(inputs, tensors, strict=True) if each.requires_grad]
    run = partial(_run, Source(scene), arrays, options, wanted if torch.is_grad_enabled() else [])
    x, v = _Simulate.apply(run, list(inputs), approximate, *tensors)
    return x, v
