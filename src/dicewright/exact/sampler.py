"""Random throws, a batch at a time, for questions that are too big to work out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, repeat
from random import Random

from dicewright.dice.die import Face
from dicewright.exact.batch import MOST_DICE, Batch, FaceCodes, Hand, Hands, together, without
from dicewright.exact.dice import landing
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Node, Stage
from dicewright.support.budget import afford, check_in, spend

_DRAWN_AT_ONCE = 512
_STEPS_A_DIE = 0.15


def sample(setup: Setup, wanted: Sequence[Node], throws: int, seed: int) -> list[Counter[int]]:
    """For each node, how many throws gave each value.

    The same seed gives the same throws, whatever is asked about them.
    """
    kinds, random, dice = list(setup.kinds), Random(seed), sum(setup.kinds.values())
    afford(throws * dice * _STEPS_A_DIE, f"{throws:,} throws of {dice:,} dice")
    codes = FaceCodes(kinds)
    throwers = [_Thrower(kind, codes, random) for kind in kinds]
    counts, most = [Counter[int]() for _ in wanted], MOST_DICE // (dice + 10)
    for done in range(0, throws, most):
        check_in("Sampling", done / throws)
        size = min(most, throws - done)
        final = [one.throw([setup.kinds[one.kind]] * size) for one in throwers]
        thrown = list(final)
        stages: dict[Stage, list[Hands]] = {"first": list(final), "final": final, "thrown": thrown}
        for reroll in setup.rerolls:
            for at, gone in Batch(codes, kinds, stages, size).picked_up(reroll).items():
                new = throwers[at].throw(list(map(len, gone)))
                left = final[at] if reroll.keep_old else list(map(without, final[at], gone))
                final[at], thrown[at] = together(left, new), together(thrown[at], new)
        final[:] = [one.explode(hands) for one, hands in zip(throwers, final, strict=True)]
        batch = Batch(codes, kinds, stages, size)
        for count, node in zip(counts, wanted, strict=True):
            count.update(batch.numbers(node))
    return counts


class _Thrower:
    """Throws dice of one kind."""

    def __init__(self, kind: Kind, codes: FaceCodes, random: Random) -> None:
        self.kind, self._codes = kind, codes
        self._again = {codes.code(face) for face in kind.explode | kind.compound}
        endless = kind.die.endless
        weights = {} if endless else landing(kind)
        faces = list(map(codes.code, weights))
        total, fair = sum(weights.values()), len(set(weights.values())) == 1
        totals = None if fair else [so_far / total for so_far in accumulate(weights.values())]

        def draw(size: int) -> list[int]:
            spend(size * _STEPS_A_DIE, "Sampling")
            if endless:
                return list(map(codes.code, endless.sample(4 * size, random.getrandbits(64))))
            return random.choices(faces, cum_weights=totals, k=size)

        self._faces: Iterator[int] = chain.from_iterable(map(draw, repeat(_DRAWN_AT_ONCE)))

    def throw(self, sizes: Sequence[int]) -> Hands:
        spend(len(sizes), "Sampling")
        return list(map(tuple, map(sorted, map(islice, repeat(self._faces), sizes))))

    def explode(self, hands: Hands) -> Hands:
        if not self._again:
            return hands
        spend(2 * len(hands), "Sampling")
        return [hand if self._again.isdisjoint(hand) else self._exploded(hand) for hand in hands]

    def _exploded(self, hand: Hand) -> Hand:
        dice = [code for code in hand if code not in self._again]
        for code in filter(self._again.__contains__, hand):
            faces = [code]
            while faces[-1] in self._again:
                faces.append(next(self._faces))
            if self.kind.compound:
                repeated = self.kind.deduction * (len(faces) - 1)
                faces = [self._codes.code(Face(sum(map(self._codes.value, faces)) - repeated))]
            elif self.kind.added_less:
                faces[1:] = [
                    self._codes.code(Face(self._codes.value(one) - 1)) for one in faces[1:]
                ]
            dice += faces
        return tuple(sorted(dice))
