"""Running a procedure many times, for questions too big to work out."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import Any

from dicewright.dice.die import Face
from dicewright.dice.sources import RandomSource
from dicewright.errors import LimitError
from dicewright.exact.procedures.landings import Landings
from dicewright.exact.procedures.solver import ProcedureSolver
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import Node
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.hands import Cast, Hand
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.running import Run
from dicewright.language.procedures.setups import procedure_of
from dicewright.language.throwing.throw import play
from dicewright.support.budget import SECONDS, budget, spend, steps_left

# So many runs show what the rest will cost.
_TRIAL = 100


def sample(setup: Setup, wanted: Sequence[Node], throws: int, seed: int) -> list[Counter[int]]:
    """For each node, how many runs gave each value. A seed's runs do not depend on the nodes."""
    sampler = _Sampler(setup, Random(seed), RandomSource(seed + 1))
    counts, work = [Counter[int]() for _ in wanted], 0
    for done in range(throws):
        values = sampler.run()
        for count, node in zip(counts, wanted, strict=True):
            count[sampler.value(node, values)] += 1
        spend(5 + sampler.work, "Sampling", done / throws)
        work, sampler.work = work + 5 + sampler.work, 0
        if done + 1 == _TRIAL and throws > 1.5 * (fit := _TRIAL * (1 + steps_left() / work)):
            raise LimitError(
                f"A sample of {throws:,} would take too long, since each roll of this has so many "
                f"steps. About {int(float(f'{0.8 * fit:.1g}')):,} would fit."
            )
    return counts


class _Sampler(Run):
    def __init__(self, setup: Setup, random: Random, source: RandomSource) -> None:
        super().__init__(setup)
        self._random, self._source, self.work = random, source, 0
        self._solver = ProcedureSolver(self.procedure)
        self._inner: dict[Procedure, _Sampler] = {}
        self._faces = Memo(self._faces_of)
        self._in_air = Memo(self._sorted_out)

    def done(self, instruction: do.Instruction, values: list[Any]) -> None:
        self.work += 2

    def _faces_of(self, air: int) -> tuple[Sequence[Hand], list[float]]:
        faces, weights = zip(*Landings(self.hands, None).faces[air], strict=True)
        return faces, [weight / sum(weights) for weight in accumulate(weights)]

    def _sorted_out(self, hand: Hand) -> tuple[Hand, list[tuple[int, int]]] | None:
        """What lies still, and how many of each die are in the air. None if any can explode."""
        still, air = self.hands.split(hand)
        pieces = self.hands.pieces
        if any(pieces[code].kind.explodes for code in air):
            return None
        in_order = sorted(air, key=lambda code: (pieces[code].order, pieces[code].kind.die.name))
        return still, list(Counter(in_order).items())

    def throw(self, key: int, cast: Cast) -> Hand | Callable[[str], int]:
        if cast.setup.has_steps:
            if (procedure := procedure_of(cast.setup)) not in self._inner:
                self._inner[procedure] = _Sampler(cast.setup, self._random, self._source)
            results = (inner := self._inner[procedure]).results()
            self.work, inner.work = self.work + inner.work, 0
            return results
        if not cast.setup.rerolls and self._in_air[cast.air]:
            return self.land(0, cast.air)
        self.work += 30 + 10 * len(cast.air)
        return self.hand_thrown(cast, play(cast.setup, self._source))

    def land(self, key: int, hand: Hand) -> Hand:
        if (sorted_out := self._in_air[hand]) is None:
            return self.thrown_again(hand, self.hands.split(hand)[1], self._source)[0]
        codes = list(sorted_out[0])
        for air, count in sorted_out[1]:
            faces, ends = self._faces[air]
            for face in self._random.choices(faces, cum_weights=ends, k=count):
                codes += face
        self.work += len(codes) // 3
        return tuple(sorted(codes))

    def draw(
        self, key: int, deck: list[int], weights: Mapping[Face, int], nth: int, of: int
    ) -> int:
        self.work += 2 + len(deck) // 8
        if not weights:
            return self._random.choice(deck)
        shares = [weights.get(self.hands.lying[code].face, 1) for code in deck]
        return self._random.choices(deck, shares)[0]

    def choose(self, place: int, values: list[Any], inputs: Values) -> Values:
        self.work += 10
        with budget(SECONDS):
            self._solver.best_play.from_start  # noqa: B018 - it is worked out once
        return self._solver.best_play.pick(place, values, has_readings=False)
