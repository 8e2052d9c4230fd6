"""What the package keeps beside the library's record of solves."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._arrays import Doubles
from ._errors import InputError


@dataclass
class Step:
    notes: list[Any]  # on each of its solves
    follows: bool  # it began from the result of the step before


@dataclass
class Record:
    steps: list[Step] = field(default_factory=list)
    result: Doubles | None = None  # x and v after the latest step, until any is reversed

    def open_step(self, x: Doubles, v: Doubles) -> Step:
        """The library starts its own record afresh after a reversal, so this does too."""
        if self.result is None:
            self.steps.clear()
        return Step([], self.result is not None and np.array_equal(self.result, (x, v)))

    def close_step(self, step: Step, x: Doubles, v: Doubles) -> None:
        self.steps.append(step)
        self.result = np.array((x, v))

    def latest(self, count: int | None) -> list[Step]:
        """So many steps, or all, which one gradient can pass through. The latest is first."""
        kept = len(self.steps)
        count = kept if count is None else count
        if not 0 < count <= kept:
            raise InputError(
                f"cannot go back {count} steps: the record has {kept} steps"
                + ("" if kept else "; call record(), then step")
            )
        steps = self.steps[-count:][::-1]
        for back, step in enumerate(steps[:-1], 1):
            if not step.follows:
                raise InputError(
                    f"x or v was changed between two steps: go back with steps={back}, "
                    "carry the gradient through that change, and then go on"
                )
        return steps
