"""A question as it is written, beside another way to put it that may be far cheaper or far dearer.

Neither cost is known, so the two take turns, with more steps each time. A plan that cannot finish
nearly always says so at once. The turns are taken from spare steps, so they never cost an answer.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from dicewright.errors import TooBigError
from dicewright.exact.dice import Sizes
from dicewright.exact.plan.question import Plan
from dicewright.exact.weights import Weights
from dicewright.support.budget import spare_attempt

_TURNS = (10_000, 40_000, 160_000)


class Either:
    def __init__(self, written: Callable[[], Plan], other: Callable[[], Plan]) -> None:
        """Each is planned when it is first tried."""
        self._written, self._other = cache(written), cache(other)

    def weights(self, sizes: Sizes) -> Weights:
        for steps in _TURNS:
            for plan in (self._other, self._written):
                with spare_attempt(steps):
                    return plan().weights(sizes)
        with suppress(TooBigError):
            return self._written().weights(sizes)
        return self._other().weights(sizes)
