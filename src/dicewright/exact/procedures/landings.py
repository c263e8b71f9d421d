"""Every way that dice in the air can land, for a procedure that must hold the dice themselves."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import combinations_with_replacement, groupby
from math import comb, factorial, lcm, prod

from dicewright.dice.die import Die, Face
from dicewright.errors import TooBigError
from dicewright.exact.dice import landing
from dicewright.exact.procedures.explosions import UNFOLLOWED, exploded
from dicewright.exact.procedures.faces import FaceClasses
from dicewright.language.binding.program import Reroll
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.hands import Cast, Hand, Hands, hand_of, unsuited
from dicewright.language.procedures.instructions import Values
from dicewright.language.throwing.throw import by_policy
from dicewright.support.budget import afford, reserve, spend

Weighted = dict[Hand, int]


def endless(how: str) -> TooBigError:
    return TooBigError(
        "This is too big to work out exactly: exploding dice can fall in endlessly many ways, and "
        f"here {how}."
    )


class Landings:
    """Faces that are in one of the `classes` all land as the lowest of them."""

    def __init__(self, hands: Hands, classes: FaceClasses | None) -> None:
        self._hands, self.classes = hands, classes
        self._first_throws: dict[object, Hand] = {}
        self._stand_ins = Memo(self._stand_in).__getitem__
        self.faces = Memo(self._faces_of)
        self._ways = Memo(self._ways_to_land)

    def _faces_of(self, air: int) -> list[tuple[Hand, int]]:
        """The faces of a die that does not explode, lowest first, with their weights."""
        kind = self._hands.pieces[air].kind
        weights: dict[Face, int] = {}
        for face, weight in sorted(landing(kind).items()):
            face = self.faces_like(kind.die, face)[0]
            weights[face] = weights.get(face, 0) + weight
        return [(self._hands.landed(air, face), weights[face]) for face in sorted(weights)]

    def _lying(self, air: int, face: Face) -> Hand:
        return self._hands.landed(air, self.faces_like(self._hands.pieces[air].kind.die, face)[0])

    def explodes(self, hand: Iterable[int]) -> bool:
        """Whether any of its dice that are in the air can."""
        pieces = (self._hands.pieces[code] for code in hand if code >= 0)
        return any(piece.face is None and piece.kind.explodes for piece in pieces)

    def faces_like(self, die: Die, face: Face) -> list[Face]:
        if self.classes is None:
            return [face]
        counted, filters, summed, any_suit, in_runs = self.classes
        if any(one.passes(face) for one in filters):
            number, cards = unsuited(die, face), die.faces if any_suit else ()
            spend(len(cards), "Listing the throws")
            return sorted({one for one in cards if unsuited(die, one) == number}) or [face]
        spend((len(counted) + len(summed)) * die.sides / 2, "Listing the throws")

        def looks(face: Face) -> tuple[object, ...]:
            seen = any(one.passes(face) for one in summed)
            return seen and face.value, *[some.times(face) for some in counted]

        in_order = sorted(die.face_weights, key=lambda one: (unsuited(die, one), one))
        if in_runs:
            runs = (list(run) for _, run in groupby(in_order, looks))
            return next((run for run in runs if face in run), [face])
        wanted = looks(face)
        return [one for one in in_order if looks(one) == wanted] or [face]

    def _stand_in(self, code: int) -> int:
        if code < 0 or (piece := self._hands.pieces[code]).face is None:
            return code
        return self._hands.code(piece._replace(face=self.faces_like(piece.kind.die, piece.face)[0]))

    def _with_usual_first(self, hand: Hand) -> Hand:
        """Of the first throws that a rule reads alike, one stands for all."""
        hands = self._hands
        if (rule := hands.rule_of(hand)) is None or not rule.first_read:
            return hand
        spend(30 * len(rule.first_read) + 2 * len(hand), "Listing the throws")
        read = tuple(map(hands.reader(hand).value_or_fault, rule.first_read))
        first = self._first_throws.setdefault((hand[0], read), hand_of(hands.dice(hand, "first")))
        later = (code for code in hand[1:] if "first" not in hands.pieces[code].stages)
        return tuple(sorted((hand[0], *later, *first)))

    def as_landed(self, hand: Hand) -> Hand:
        """A roller's hand, as these tables would have it."""
        hand = self._with_usual_first(hand)
        return hand if self.classes is None else tuple(sorted(map(self._stand_ins, hand)))

    def real_options(self, hand: Hand, options: Iterable[Values]) -> list[Values]:
        """For options that name dice by the faces that stand in for them, the lowest real dice."""
        alike: dict[int, list[int]] = {}
        for code in self._hands.in_order(hand):
            alike.setdefault(self._stand_ins(code), []).append(code)

        def real(dice: Hand) -> Hand:
            taken = (alike[one][at - dice.index(one)] for at, one in enumerate(dice))
            return tuple(sorted(taken))

        return [(real(dice),) for (dice,) in options]

    def _ways_to_land(self, air: Hand) -> Weighted:
        counts, pieces = Counter(air), self._hands.pieces
        if self.explodes(counts):
            if any(pieces[one].kind.die.endless or pieces[one].stages != ("final",) for one in air):
                raise endless("they are kept, chosen from or gone through one by one")
            lying = {code: cache(partial(self._lying, code)) for code in counts}
            return exploded([(pieces[code].kind, lying[code], n) for code, n in counts.items()])
        size = prod(comb(n + len(self.faces[code]) - 1, n) for code, n in counts.items())
        costly = (
            f"the {size:,} ways that {len(air)} dice can fall, which are kept from step to step"
        )
        reserve(size * (200 + 8 * len(air)), costly)
        afford(size * (10 + len(air)), costly)
        spend(size * (2 + len(air) / 3), "Listing the throws")
        found: Weighted = {(): 1}
        for code, count in counts.items():
            alike = list(self._alike(code, count))
            found = {hand + more: w * ways for hand, w in found.items() for more, ways in alike}
        return found

    def _alike(self, air: int, count: int) -> Iterator[tuple[Hand, int]]:
        for faces in combinations_with_replacement(self.faces[air], count):
            hand, ways, last, run = (), factorial(count), None, 0
            for face in faces:
                run = run + 1 if face is last else 1
                hand, ways, last = hand + face[0], ways * face[1] // run, face
            yield hand, ways

    def landed(self, hand: Hand) -> Weighted:
        still, air = self._hands.split(hand)
        found: Weighted = {}
        lands_first = any("first" in self._hands.pieces[code].stages for code in air)
        for more, weight in self._ways[air].items():
            after = more if more is UNFOLLOWED else tuple(sorted(still + more))
            after = self._with_usual_first(after) if lands_first else after
            found[after] = found.get(after, 0) + weight
        spend(len(found), "Listing the throws")
        return found

    def thrown(self, cast: Cast) -> Weighted:
        """With the re-rolls that its own rule makes."""
        if cast.setup.rerolls and self.explodes(cast.air):
            raise endless("they are kept after the rule's own re-rolls")
        found = self.landed(cast.air)
        for reroll in cast.setup.rerolls:
            cases = [(weight, self._rerolled(hand, reroll)) for hand, weight in found.items()]
            scale, found = lcm(*(sum(after.values()) for _, after in cases)), {}
            for weight, after in cases:
                share = weight * scale // sum(after.values())
                for hand, ways in after.items():
                    found[hand] = found.get(hand, 0) + share * ways
        return found

    def _rerolled(self, hand: Hand, reroll: Reroll) -> Weighted:
        spend(60, "Listing the throws")
        reader = self._hands.reader(hand)
        chosen = hand_of(by_policy(reroll, reader)) if reader.value(reroll.when) else ()
        return self.landed(self._hands.lifted(hand, chosen, reroll.keep_old) or ())
