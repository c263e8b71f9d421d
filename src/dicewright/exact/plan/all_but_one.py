"""A total of a few identical dice less the best or the worst, such as `4d6kh3`.

On 2d3, the throws with no die under 2 are (x^2 + x^3)^2, and those with none under 3 are x^6. So
the lowest is 2 in x^4 + 2x^5. Without that die, they total 2 in one throw and 3 in two.
"""

from collections.abc import Sequence

from dicewright.exact.dice import Sizes, identical, landing
from dicewright.exact.methods.polynomials import Packed
from dicewright.exact.weights import Weights
from dicewright.language.binding.setup import Kind
from dicewright.language.nodes import Dice, Rank, Term
from dicewright.support.budget import spend

# There is a power for each face. With more terms than this in all, `Keep` is the quicker.
_MOST_TERMS = 1_200


class AllButOne:
    name = 'differences of "no die is past this face", less one die that shows it'

    def __init__(self, points: Sequence[int], weights: Sequence[int]) -> None:
        """Each face's score and weight, from the face that is the last to be dropped."""
        self._points, self._weights = points, weights

    @classmethod
    def fitting(cls, term: Term, kind: Kind, pools: Sequence[Sizes]) -> "AllButOne | None":
        """For dice that are thrown once. With under three, one rank has a quicker formula."""
        view, (fewest,), (most,) = term.of, min(pools, key=sum), max(pools, key=sum)
        if not (isinstance(view, Rank) and isinstance(dice := view.of, Dice)) or fewest < 3:
            return None
        drops = view.skip == 1 and view.take is None
        keeps = view.skip == 0 and view.take == fewest - 1 == most - 1
        if not ((drops or keeps) and dice.has(kind.group, kind.die)):
            return None
        weights = identical(landing(kind)).weights
        drops_lowest = view.from_top if keeps else not view.from_top
        points = term.scores(faces := sorted(weights, reverse=drops_lowest))
        if len(faces) * most * (max(points) - min(points) + 1) > _MOST_TERMS:
            return None
        return cls(points, list(map(weights.__getitem__, faces)))

    def weights(self, sizes: Sizes) -> Weights:
        (dice,), low = sizes, min(self._points)
        spend(100, "Keeping the best dice")
        ring = Packed((total := sum(self._weights) ** dice).bit_length())
        die = before = kept = 0
        for score, weight in zip(self._points, self._weights, strict=True):
            die += weight << (shift := (score - low) * ring.width)
            kept += ((power := die**dice) - before) >> shift
            before = power
        found = enumerate(ring.weights(kept, total), low * (dice - 1))
        return Weights({(value,): weight for value, weight in found if weight}, total)
