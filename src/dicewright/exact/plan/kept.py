"""One total of the best or worst few of identical dice, such as `4d6kh3`.

It is a common question, and a part of many others. With few dice, putting it in the form that any
method can take is more work than the answer, so it goes straight to its formula.
"""

from typing import NamedTuple

from dicewright.exact.dense import Tabulation
from dicewright.exact.dice import Sizes, identical, landing
from dicewright.exact.methods.keep import Keep
from dicewright.exact.plan.one_throw import is_trifling
from dicewright.exact.plan.question import Plan
from dicewright.exact.weights import Weights
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Column, Dice, Rank, Total

_AS_IT_IS = Tabulation([Column(0)], 1)


class _KeptTotal(NamedTuple):
    method: Keep

    def weights(self, sizes: Sizes) -> Weights:
        return _AS_IT_IS.of(self.method.count(sizes))


def kept_total(total: Total, view: Rank, kind: Kind, most: Sizes, methods: set[str]) -> Plan | None:
    """For a total that starts with this view, of at `most` so many dice that are thrown once."""
    term, dice = total.terms[0], view.of
    if len(total.terms) > 1 or term.times != 1 or not Keep.suits(view):
        return None
    if not (isinstance(dice, Dice) and dice.has(kind.group, kind.die)):
        return None
    if min(most[0] - view.skip, view.take or most[0]) < 2:  # One rank has a quicker formula.
        return None
    weights = identical(landing(kind)).weights
    method = Keep(view, 0, weights, [dict(zip(weights, term.scores(weights), strict=True))])
    if not is_trifling(method, most):
        return None
    methods.add(method.name)
    return _KeptTotal(method)
