"""Making a roll, step by step: the throw, the rule's re-rolls, then explosions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace

from dicewright.dice.die import Face
from dicewright.dice.sources import Source
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.binding.program import Reroll
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Cancel, Commonest, Rank, View, joined
from dicewright.language.throwing.reading import DiceReader, Lying, Reader, taken_from
from dicewright.language.throwing.thrown import Throw, ThrownDie, restore
from dicewright.support.names import counted, listed
from dicewright.support.records import mutable_record, record

__all__ = [
    "Offer",
    "Throw",
    "by_policy",
    "explode",
    "first_throw",
    "next_offer",
    "picked",
    "play",
    "reroll",
    "restore",
    "take_offer",
    "unlike",
]

MAX_DRAWS = 100_000
POLICIES = {
    "lowest": "the lowest",
    "highest": "the highest",
    "most-repeated": "the most repeated face, the lowest on a tie",
}


@record
class Offer:
    """A re-roll that is due. Dice are named by their place in the throw, from 0."""

    step: int
    why: str
    eligible: tuple[int, ...]
    default: tuple[int, ...]
    most: int
    optional: bool


@mutable_record
class _Rolling:
    """A die in the air: it may yet be thrown again, add to itself, or add a die."""

    kind: Kind
    place: int
    faces: list[Face]
    why: list[str]
    first: Face | None = None
    later: list[Face] = field(default_factory=list)
    lands_as: str = "first"
    carried: int = 0
    tried_again: bool = False


class _Hand:
    """Throws dice round by round, left to right, until all of them lie still."""

    def __init__(self, throw: Throw, source: Source) -> None:
        self._dice: dict[int, ThrownDie | None] = dict(enumerate(throw.dice))
        self._drawn, self._stories = list(throw.drawn), list(throw.stories)
        self._source = source

    def draw(self, die: _Rolling, why: str) -> _Rolling:
        if len(self._drawn) >= MAX_DRAWS:
            raise LimitError(f"This roll is over the limit of {MAX_DRAWS:,} faces thrown.")
        if whole_roll := die.kind.die.roll:
            face, shown, story = whole_roll(self._source, why, "".join(self._stories[-1:]))
            self._stories += [story] if story else []
        else:
            face = self._source.draw(die.kind.die, why)
            shown = [die.kind.die.shown(face)]
        die.faces.append(face)
        self._drawn += shown
        return die

    def add(self, kind: Kind, lands_as: str, why: Sequence[str], prompt: str) -> _Rolling:
        place = len(self._dice)
        self._dice[place] = None
        return self.draw(_Rolling(kind, place, [], list(why), lands_as=lands_as), prompt)

    def settle(self, rolling: list[_Rolling], *, exploding: bool, step: int) -> Throw:
        while rolling:
            rolling = [more for die in rolling if (more := self._land(die, exploding))]
        dice = tuple(die for die in self._dice.values() if die)
        return Throw(dice, tuple(self._drawn), step, tuple(self._stories))

    def _land(self, die: _Rolling, exploding: bool) -> _Rolling | None:
        kind, face = die.kind, die.faces[-1]
        again = face in kind.reroll or (face in kind.reroll_once and not die.tried_again)
        if again and die.lands_as != "landed":
            die.tried_again |= face not in kind.reroll
            die.why.append(f"re-rolled the {face}")
            return self.draw(die, f"re-rolling the {face}")
        if die.lands_as == "first":
            die.first = face
        elif die.lands_as == "later":
            die.later.append(face)
        if exploding and face in kind.compound:
            die.carried, die.lands_as, die.tried_again = (
                die.carried + face.value - kind.deduction,
                "burst",
                False,
            )
            die.why.append(f"the {face} rolled again and added")
            return self.draw(die, f"adding to the {face}")
        total = Face(face.value + die.carried, face.symbols)
        history = tuple(die.faces), tuple(die.why), die.first, tuple(die.later)
        self._dice[die.place] = ThrownDie(kind, total, *history, spent=exploding)
        if exploding and face in kind.explode:
            why = f"added by the {face}" + ", less 1" * kind.added_less
            added = self.add(kind, "burst", [why], f"the exploding {face}")
            added.carried = -kind.added_less
            return added
        return None


def _picked_up(die: ThrownDie, place: int, lands_as: str, why: Sequence[str] = ()) -> _Rolling:
    history = list(die.faces), [*die.why, *why], die.first, list(die.later)
    return _Rolling(die.kind, place, *history, lands_as=lands_as)


def first_throw(setup: Setup, source: Source) -> Throw:
    """Dice explode at once, unless a re-roll may still change them."""
    hand, dice = _Hand(Throw((), ()), source), setup.dice
    mixed = not setup.rules.from_notation and len({kind.group for kind in dice}) > 1
    rolling = [
        hand.add(kind, "first", [], f"die {number} of {len(dice)}" + f" ({kind.group})" * mixed)
        for number, kind in enumerate(dice, 1)
    ]
    return hand.settle(rolling, exploding=not setup.rerolls, step=0)


def picked(reroll: Reroll, eligible: View) -> View:
    """The dice that a re-roll's policy takes."""
    if reroll.most is None:
        return eligible
    if reroll.pick != "most-repeated":
        return Rank(eligible, 0, reroll.most, from_top=reroll.pick == "highest")
    taken: View = Commonest(eligible)
    for _ in range(reroll.most - 1):
        taken = joined(taken, Commonest(Cancel(eligible, taken)))
    return taken


def by_policy(reroll: Reroll, reader: DiceReader) -> list[Lying]:
    """The policy names faces; of equal faces, the first that may go is taken."""
    wanted = Counter(one.face for one in reader.dice(picked(reroll, reroll.eligible)))
    return taken_from(reader.dice(reroll.eligible), wanted)


def next_offer(setup: Setup, throw: Throw) -> Offer | None:
    if throw.step >= len(setup.rerolls):
        return None
    reader = Reader(setup, throw)
    for index in range(throw.step, len(setup.rerolls)):
        reroll = setup.rerolls[index]
        dice = reader.dice(reroll.eligible) if reader.value(reroll.when) else []
        if not dice:
            continue
        default = [one.place for one in by_policy(reroll, reader)]
        if reroll.is_fixed:  # All that is left open is which of like dice goes.
            dice = [one for one in dice if _alike(throw, [one.place]) <= _alike(throw, default)]
        eligible = tuple(sorted(one.place for one in dice))
        return Offer(
            index, reroll.why, eligible, tuple(sorted(default)), len(default), reroll.optional
        )
    return None


def _alike(throw: Throw, places: Sequence[int]) -> Counter[tuple[Kind, Face]]:
    return Counter((throw.dice[place].kind, throw.dice[place].face) for place in places)


def unlike(throw: Throw, picks: Iterable[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Picks of like dice that show the same faces are one choice. The first stands for it."""
    found: dict[object, tuple[int, ...]] = {}
    for pick in picks:
        found.setdefault(frozenset(_alike(throw, pick).items()), pick)
    return list(found.values())


def take_offer(setup: Setup, throw: Throw, indexes: Sequence[int], source: Source) -> Throw:
    """Make the re-roll that is due with these dice. None declines it, if the player may."""
    offer = next_offer(setup, throw)
    if offer is None:
        raise DicewrightError("No re-roll is due.")
    chosen = sorted(set(indexes))
    if not set(chosen) <= set(offer.eligible):
        faces = listed(sorted({throw.dice[place].face for place in offer.eligible}), "or")
        raise DicewrightError(f"{offer.why} can re-roll only a die that shows {faces}.")
    if len(chosen) > offer.most or (len(chosen) < offer.most and not offer.optional):
        must = "re-rolls at most" if offer.optional else "must re-roll"
        raise DicewrightError(f"{offer.why} {must} {counted(offer.most, 'die', 'dice')}.")
    is_fixed = setup.rerolls[offer.step].is_fixed
    if is_fixed and _alike(throw, chosen) != _alike(throw, offer.default):
        faces = listed(throw.dice[place].face for place in offer.default)
        raise DicewrightError(f"{offer.why} must re-roll the {faces}.")
    throw = replace(throw, step=offer.step + 1)
    if not setup.rerolls[offer.step].keep_old:
        return reroll(throw, chosen, source, offer.why)
    hand = _Hand(throw, source)
    rolling = [
        hand.add(throw.dice[place].kind, "later", [offer.why], offer.why) for place in chosen
    ]
    return hand.settle(rolling, exploding=False, step=throw.step)


def reroll(throw: Throw, indexes: Sequence[int], source: Source, why: str) -> Throw:
    hand, rolling = _Hand(throw, source), []
    for place in sorted(set(indexes)):
        if not 0 <= place < len(throw.dice):
            raise DicewrightError(f"There is no die {place + 1}: the throw has {len(throw.dice)}.")
        die = throw.dice[place]
        prompt = f"re-rolling the {die.face} ({why})"
        rolling.append(hand.draw(_picked_up(die, place, "later", [why]), prompt))
    return hand.settle(rolling, exploding=False, step=throw.step)


def explode(setup: Setup, throw: Throw, source: Source) -> Throw:
    rolling = [
        _picked_up(die, place, "landed")
        for place, die in enumerate(throw.dice)
        if not die.spent and die.kind.explodes
    ]
    if not rolling and throw.step == len(setup.rerolls):
        return throw
    return _Hand(throw, source).settle(rolling, exploding=True, step=len(setup.rerolls))


def play(
    setup: Setup, source: Source, choose: Callable[[Throw, Offer], Sequence[int]] | None = None
) -> Throw:
    """A whole roll. `choose` makes the player's choices; otherwise the rule's policy does."""
    throw = first_throw(setup, source)
    while offer := next_offer(setup, throw):
        chosen = choose(throw, offer) if choose and offer.optional else offer.default
        throw = take_offer(setup, throw, chosen, source)
    return explode(setup, throw, source)
