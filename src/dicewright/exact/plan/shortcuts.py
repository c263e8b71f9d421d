"""What a question does not read, and so what the engine need not keep track of."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from dicewright.dice.faces import EVERY
from dicewright.exact.bounds.widening import highest_named, settling
from dicewright.exact.dice import copies, has_final
from dicewright.language.arithmetic import TRUE, substitute
from dicewright.language.binding.functions import count
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    Dice,
    Node,
    Reading,
    Sets,
    Term,
    Total,
    View,
    is_plain,
    is_whole,
    leaves,
    sources,
)
from dicewright.language.rewriting import remap

_MOST_FACES_APART = 4


def counting_first(node: Node, kinds: Sequence[Kind], rerolls: Sequence[Reroll]) -> Node:
    """A re-roll leaves the number of dice alone, so count them as first thrown."""
    if not rerolls or any(reroll.keep_old for reroll in rerolls) or any(k.explode for k in kinds):
        return node

    def first(dice: Dice) -> View:
        return replace(dice, stage="first") if dice.stage == "final" else dice

    def term(one: Term) -> Term:
        counts_all = one.faces == EVERY and is_whole(one.of)
        return one._replace(of=remap(one.of, first)) if counts_all else one

    return substitute(
        node, lambda leaf: Total(tuple(map(term, leaf.terms))) if isinstance(leaf, Total) else leaf
    )


def is_outgrown(reroll: Reroll, kind: Kind) -> bool:
    """Whether it would take no die that adds to itself, before that does so or after."""
    if not kind.compound or min(kind.die.faces).value < kind.deduction:
        return False
    least = min(kind.compound)
    return (
        reroll.when == TRUE
        and is_plain(reroll.eligible)
        and highest_named(count(reroll.eligible)) <= least.value
        and not copies(reroll.eligible, Dice(kind.group), least)
    )


class Shortcuts:
    def __init__(
        self, kinds: Sequence[Kind], rerolls: Sequence[Reroll], nodes: Sequence[Node]
    ) -> None:
        self._kinds, self._rerolls = kinds, rerolls
        found = [leaf for node in nodes for leaf in leaves(node)]
        self._readings = [leaf for leaf in found if isinstance(leaf, Reading)]

    @cached_property
    def rerolls_die_by_die(self) -> bool:
        """Whether each die is replaced or not by its own face, and is read only after that."""
        return (
            all(one.when == TRUE and one.most is None for one in self._rerolls)
            and all(is_plain(one.eligible) and not one.keep_old for one in self._rerolls)
            and not any(kind.die.endless for kind in self._kinds)
            and not self._read_early
        )

    @cached_property
    def _read_early(self) -> set[str]:
        """The groups that are read at some stage before they finally lie."""
        read = (dice for reading in self._readings for dice in sources(reading))
        return {dice.group for dice in read if dice.stage != "final"}

    def explodes_at_once(self, kind: Kind) -> bool:
        """Whether the dice explode, and nothing needs to see them before they do."""
        if not kind.explodes or (kind.added_less and not self._adds_up(kind)):
            return False
        if self._rerolls and (
            not all(is_outgrown(one, kind) for one in self._rerolls) or self.only_summed(kind)
        ):
            return False
        return kind.group not in self._read_early

    def only_summed(self, kind: Kind) -> bool:
        """If dice are only added up, adding to the same die is the same as adding a die.

        That is not so for a die that penetrates, or has a modifier, which counts once.
        """
        return not (kind.die.bonus or kind.penetrate) and self._adds_up(kind)

    def _adds_up(self, kind: Kind) -> bool:
        """Whether nothing is read from the dice as they finally lie but their sum."""
        return all(
            isinstance(reading, Total)
            and all(
                t.faces is None and is_whole(t.of)
                for t in reading.terms
                if has_final(sources(t.of), kind)
            )
            for reading in self._readings
            if has_final(sources(reading), kind)
        )

    @cached_property
    def explodes_face_by_face(self) -> bool:
        """A few dice of each exploding face may settle the question, if counted face by face."""
        faces = sum(len(kind.explode) for kind in self._kinds)
        settled = all(settling(reading).settled is not None for reading in self._readings)
        return faces <= _MOST_FACES_APART and settled

    def commonest_cap(self) -> int | None:
        """A size of set past which it cannot matter which set loses a die to the re-roll."""
        kind, reroll, cap = self._kinds[0], self._rerolls[0], 1
        alone = len(self._kinds) == len(self._rerolls) == 1
        if not alone or kind.explodes or not is_plain(reroll.eligible):
            return None
        dice = Dice(kind.group)
        faces = [face for face in kind.die.faces if copies(reroll.eligible, dice, face)]
        for reading in self._readings:
            if any(one.sides for one in sources(reading)):
                return None
            if dice not in sources(reading):
                continue
            if not isinstance(reading, Total):
                return None
            for term in reading.terms:
                view = term.of
                if isinstance(view, Sets) and view.keep == "one" and is_plain(view.of):
                    cap = max(cap, view.size + 1)
                    continue
                points = {copies(view, dice, face) * term.score(face) for face in faces}
                if len(points) > 1 or not is_plain(view):
                    return None
        return cap
