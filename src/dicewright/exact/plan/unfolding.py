"""Re-rolls and explosions, rewritten as more parts of dice that are all thrown at once.

"Re-roll the lowest die" on 3d6 becomes two parts: the 3d6, and a new d6. The final dice are then
the first part less its lowest, with the second. A re-roll that has a condition gives two
*branches*, each of which keeps only the throws that agree with it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from math import prod
from typing import NamedTuple, assert_never

from dicewright.dice.die import Face
from dicewright.dice.faces import Faces
from dicewright.exact.dice import (
    FaceWeights,
    IdenticalDice,
    among,
    compounded,
    compounded_from,
    copies,
    dice_of,
    identical,
    landing,
    lowered,
    most_dice,
    rerolled,
)
from dicewright.exact.plan.mixture import Explosion, History, Mixture, SizeGuess
from dicewright.exact.plan.question import Depth
from dicewright.exact.plan.shortcuts import Shortcuts, counting_first
from dicewright.language.arithmetic import substitute
from dicewright.language.binding.functions import count
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import (
    NOTHING,
    Cancel,
    Commonest,
    Compared,
    Dice,
    Join,
    Node,
    Only,
    Rank,
    Reading,
    Sets,
    View,
    is_plain,
    joined,
    sources,
    views_under,
)
from dicewright.language.rewriting import remap, remap_reading
from dicewright.language.throwing.throw import picked
from dicewright.support.budget import afford, spend, too_big
from dicewright.support.records import mutable_record

_MOST_VIEWS = 5_000
_STEPS_A_BRANCH = 500
_FURTHER_DICE = "re-rolls as further dice, case by case"
_DIE_BY_DIE = "re-rolls as a change in each die's chances"
_TANGLED = "too many re-rolls that depend on each other"


class Alternative(NamedTuple):
    """Whether a re-roll happens, in the throws where a condition holds when it is due."""

    condition: Node | None
    happens: bool


class Branch(NamedTuple):
    """One choice of which re-rolls happen, for the throws that meet its conditions."""

    mixture: Mixture
    nodes: tuple[Node, ...]
    conditions: tuple[Node, ...]
    methods: list[str]


def branches(
    kinds: Sequence[Kind],
    rerolls: Sequence[Reroll],
    alternatives: Sequence[Sequence[Alternative]],
    nodes: Sequence[Node],
    depth: Depth,
) -> Iterator[Branch]:
    """Each re-roll has `alternatives`, exactly one of which holds in any throw."""
    number = prod(map(len, alternatives))
    afford((number - 1) * _STEPS_A_BRANCH, f"{number:,} cases of which re-rolls happen")
    if rerolls and (shortcuts := Shortcuts(kinds, rerolls, nodes)).rerolls_die_by_die:
        unfolding = _Unfolding(kinds, shortcuts, depth, [one.eligible for one in rerolls])
        unfolding.explode(len(rerolls))
        yield unfolding.branch(nodes, [_DIE_BY_DIE])
        return
    nodes = [counting_first(node, kinds, rerolls) for node in nodes]
    shortcuts = Shortcuts(kinds, rerolls, nodes)
    for choices in product(*alternatives):
        unfolding = _Unfolding(kinds, shortcuts, depth)
        for index, (reroll, (condition, happens)) in enumerate(zip(rerolls, choices, strict=True)):
            if condition is not None:
                unfolding.require(condition)
            if happens:
                unfolding.reroll(reroll, index)
        unfolding.explode(len(rerolls))
        yield unfolding.branch(nodes, [_FURTHER_DICE] if rerolls else [])


def _with_views(node: Node, change: Callable[[Dice], View]) -> Node:
    def leaf(item: Node) -> Node:
        assert isinstance(item, Reading)
        return remap_reading(item, change)

    return substitute(node, leaf)


@mutable_record
class _Stages:
    """One kind's dice at each stage of the roll, as views of parts."""

    first: View
    final: View
    thrown: View


def _only(view: View, faces: frozenset[Face], keep: bool = True) -> View:
    return Only(view, Faces(exactly=faces), keep)


class _Unfolding:
    """The roll so far."""

    def __init__(
        self, kinds: Sequence[Kind], shortcuts: Shortcuts, depth: Depth, again: Sequence[View] = ()
    ) -> None:
        """`again` is the dice of re-rolls that only change how each die lands."""
        self._kinds, self._shortcuts, self._depth = kinds, shortcuts, depth
        self._mixture = Mixture(depth.extras, copies=[1] * len(kinds))
        self._conditions: list[Node] = []
        self._stages: list[_Stages] = []
        self._views = 1
        self._to_explode: list[int] = []
        for at, kind in enumerate(kinds):
            dice: View
            if again and kind.compound and not shortcuts.only_summed(kind):
                part = self._add(compounded_from(rerolled(kind, again), kind, depth.level))
                dice = dice_of(part)
            elif not shortcuts.explodes_at_once(kind):
                dice = dice_of(part := self._part(rerolled(kind, again)))
                self._to_explode += [at] * kind.explodes
            elif kind.die.endless or (kind.compound and not shortcuts.only_summed(kind)):
                dice = dice_of(part := self._add(compounded(kind, depth.level)))
            else:
                part, dice = self._explosion(kind, is_added=False)
            self._mixture.histories.append([History(1, (part,))])
            self._stages.append(_Stages(dice, dice, dice))

    def _add(self, dice: IdenticalDice) -> int:
        spend(10 + len(dice.weights), "Reading the rule")
        self._mixture.parts.append(dice)
        return len(self._mixture.parts) - 1

    def _part(self, weights: FaceWeights) -> int:
        return self._add(identical(weights))

    def _explosion(self, kind: Kind, *, is_added: bool) -> tuple[int, View]:
        """Exploding dice: the part of those that end a chain, and all the chains' dice.

        Where added dice count less, a chain that starts with the first throw has only its sum
        right: what comes off each added die is taken from the one before it.
        """
        weights, again = landing(kind), kind.explode | kind.compound
        ends = lowered(among(weights, weights.keys() - again), kind.added_less * is_added)
        exploding = lowered(among(weights, again), kind.added_less)
        apart = self._shortcuts.explodes_face_by_face
        parts = [{face: weight} for face, weight in exploding.items()] if apart else [exploding]
        last = self._part(ends)
        exploded = tuple((self._part(faces), sum(faces.values())) for faces in parts)
        self._mixture.explosions.append(Explosion(last, sum(ends.values()), exploded))
        return last, joined(dice_of(last), *(dice_of(part) for part, _ in exploded))

    def _as_it_lies(self) -> Callable[[Dice], View]:
        def view(dice: Dice) -> View:
            spend(5 * self._views, "Following re-rolls")
            own = zip(self._kinds, self._stages, strict=True)
            found = [
                getattr(stages, dice.stage)
                for kind, stages in own
                if dice.has(kind.group, kind.die)
            ]
            return joined(*found) if found else NOTHING

        return view

    def require(self, condition: Node) -> None:
        self._conditions.append(_with_views(condition, self._as_it_lies()))

    def branch(self, nodes: Sequence[Node], methods: list[str]) -> Branch:
        change = self._as_it_lies()
        rewritten = tuple([_with_views(node, change) for node in nodes])
        return Branch(self._mixture, rewritten, tuple(self._conditions), methods)

    def reroll(self, reroll: Reroll, index: int) -> None:
        at_once = list(map(self._shortcuts.explodes_at_once, self._kinds))
        takes_each = reroll.most is None and is_plain(reroll.eligible)
        if takes_each and not self._mixture.guesses and not any(at_once):
            for kind in range(len(self._kinds)):
                self._reroll_each(kind, reroll)
            return
        taken = picked(reroll, reroll.eligible)
        if isinstance(taken, Commonest):
            taken = replace(taken, cap=self._shortcuts.commonest_cap())
        taken = remap(taken, self._as_it_lies())
        for kind, share in _shared_out(self._by_kind(reroll.eligible), taken).items():
            views = sum(1 for _ in islice(views_under(share), _MOST_VIEWS))
            if views == _MOST_VIEWS:
                raise too_big(_TANGLED)
            self._views += views
            stages, own = self._stages[kind], self._kinds[kind]
            new = compounded(own, self._depth.level) if at_once[kind] else identical(landing(own))
            part = self._add(new)
            most = most_dice(taken, self._mixture.parts)
            guess = SizeGuess(part, kind, count(share), index, most, reroll.keep_old)
            self._mixture.guesses.append(guess)
            left = stages.final if reroll.keep_old else Cancel(stages.final, share, inside=True)
            stages.final = joined(left, dice_of(part))
            stages.thrown = joined(stages.thrown, dice_of(part))

    def _by_kind(self, view: View) -> dict[int, View]:
        """A view's dice, by the place of their kind."""
        match view:
            case Dice():
                own = (at for at, kind in enumerate(self._kinds) if kind.group == view.group)
                return {at: self._stages[at].final for at in own}
            case Join():
                return {at: share for one in view.of for at, share in self._by_kind(one).items()}
            case Only():
                return {at: replace(view, of=share) for at, share in self._by_kind(view.of).items()}
            case Rank() | Sets() | Cancel() | Commonest() | Compared():
                return _shared_out(self._by_kind(view.of), remap(view, self._as_it_lies()))
            case _:
                assert_never(view)

    def _reroll_each(self, at: int, reroll: Reroll) -> None:
        """When each die goes or stays by its own face, no guess is needed: its part splits."""
        kind, stages, mixture = self._kinds[at], self._stages[at], self._mixture
        faces = {face for face in kind.die.faces if copies(reroll.eligible, Dice(kind.group), face)}
        mixture.copies[at] *= 2 if faces and reroll.keep_old else 1
        for part in sorted(dice.part for dice in sources(stages.final)):
            weights = mixture.parts[part].weights
            staying, going = among(weights, weights.keys() - faces), among(weights, faces)
            if not going:
                continue
            stay = [self._part(staying)] if staying else []
            gone, new = self._part(going), self._part(landing(kind))
            forks = [History(sum(staying.values()), tuple(stay))] if stay else []
            forks.append(History(sum(going.values()), (gone, new)))
            histories = [
                found for one in mixture.histories[at] for found in _fork(one, part, forks)
            ]
            if len(histories) > _MOST_VIEWS:
                raise too_big(_TANGLED)
            mixture.histories[at] = histories
            self._views += 2
            before = _replacing(part, [*stay, gone])
            stages.first = remap(stages.first, before)
            self._conditions = [_with_views(node, before) for node in self._conditions]
            stages.thrown = remap(stages.thrown, _replacing(part, [*stay, gone, new]))
            lying = [*stay, *[gone] * reroll.keep_old, new]
            stages.final = remap(stages.final, _replacing(part, lying))

    def explode(self, turn: int) -> None:
        """Each exploding face that is lying there starts a chain, in a part of a guessed size."""
        guesses = self._mixture.guesses
        for at in self._to_explode:
            kind, stages = self._kinds[at], self._stages[at]
            lying = stages.final
            if kind.explode or self._shortcuts.only_summed(kind):
                part, added = self._explosion(kind, is_added=True)
                starting = count(_only(lying, kind.explode | kind.compound))
                guesses.append(SizeGuess(part, at, starting, turn))
                stages.final = joined(lying, added)
                continue
            stages.final = _only(lying, kind.compound, keep=False)
            for face in sorted(kind.compound):
                part = self._add(compounded(kind, self._depth.level, face.value - kind.deduction))
                guesses.append(SizeGuess(part, at, count(_only(lying, frozenset([face]))), turn))
                stages.final = joined(stages.final, dice_of(part))


def _shared_out(shares: Mapping[int, View], taken: View) -> dict[int, View]:
    """Some of the dice in these shares, kind by kind. Of equal faces, earlier kinds go first."""
    found = {}
    for kind in sorted(shares):
        rest = Cancel(taken, shares[kind])
        found[kind] = taken if kind == max(shares) else Cancel(taken, rest, inside=True)
        taken = rest
    return found


def _fork(history: History, part: int, forks: Sequence[History]) -> list[History]:
    """The history, once its die in this part has gone one of these ways."""
    if part not in history.parts:
        return [History(history.weight * sum(fork.weight for fork in forks), history.parts)]
    others = tuple(other for other in history.parts if other != part)
    return [History(history.weight * fork.weight, others + fork.parts) for fork in forks]


def _replacing(part: int, parts: Sequence[int]) -> Callable[[Dice], View]:
    new = joined(*map(dice_of, parts))
    return lambda dice: new if dice.part == part else dice
