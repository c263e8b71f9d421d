"""A choice of faces that depends on one die, as a view that compares the dice with that die.

`count(pool, == highest(pool))` would be solved once for each highest face. As "the dice that are
level with the best one" it is a single walk, which remembers whether that die has gone by.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import NamedTuple, cast

from dicewright.dice.die import Face
from dicewright.errors import TooBigError
from dicewright.exact.dice import Sizes
from dicewright.exact.plan.either import Either
from dicewright.exact.plan.question import Plan
from dicewright.exact.plan.totals import is_one_rank
from dicewright.exact.weights import Weights
from dicewright.language.arithmetic import substitute
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Compared, Dependent, Leaf, Node, Only, Reading, Total, View
from dicewright.language.rewriting import with_choices
from dicewright.support.budget import attempt, steps_left

# Numbers that stand in for the die, while the rule is read for what it does with it.
_TRIED = 900_001, 950_001


class _UnsuitedError(Exception):
    pass


class CasesFirst(NamedTuple):
    """For dice that explode. Where explosions hardly ever change the die, its cases come first.

    A case knows the die's face, and so that more 6s leave `count(< 6)` alone. The walk does not,
    and gives only bounds.
    """

    is_settled: Callable[[Sizes], bool]
    cases: Plan
    compared: Callable[[], Plan]

    def weights(self, sizes: Sizes) -> Weights:
        settled = False
        with attempt(steps_left() / 4):
            settled = self.is_settled(sizes)
        if not settled:
            return Either(self.compared, lambda: self.cases).weights(sizes)
        with suppress(TooBigError):
            return self.cases.weights(sizes)
        return self.compared().weights(sizes)


def with_dice_compared(nodes: Sequence[Node], kinds: Sequence[Kind]) -> list[Node] | None:
    """None if anything but a choice of faces depends on the dice, or on more than one rank."""
    # A rank that has no die is 0, which must then be below every face.
    if any(die.symbolic or die.endless for _, die, *_ in kinds):
        return None
    if any(min(kind.die.faces).value - kind.added_less < 1 for kind in kinds):
        return None
    try:
        one, other = ([substitute(node, partial(_compared, n)) for node in nodes] for n in _TRIED)
    except _UnsuitedError:
        return None
    # They differ if the number is left anywhere, as it is in `best(pool, highest(foe))`.
    return one if one == other else None


def _compared(number: int, leaf: Leaf) -> Node:
    if not isinstance(leaf, Dependent):
        return leaf
    if leaf.example is None or not is_one_rank(
        rank := substitute(leaf.value, partial(_compared, number))
    ):
        raise _UnsuitedError
    die, beside = cast("Total", rank).terms[0].of, (number - 1, number, number + 1)

    def compared(choice: Only) -> View:
        ends = {end for span in choice.faces.spans for end in span if abs(end) < inf}
        if choice.faces.exactly or not ends or not ends.issubset(beside):
            return choice
        below, level, above = (choice.passes(Face(value)) for value in beside)
        return Compared(choice.of, die, (below, level, above))

    def changed(one: Leaf) -> Node:
        return with_choices(one, compared) if isinstance(one, Reading) else one

    return substitute(substitute(leaf.then(number), partial(_compared, number + 10)), changed)
