"""Every Echelon pool of one to four tier dice."""

from itertools import combinations_with_replacement

TIER_DICE = (30, 24, 20, 16, 12, 10, 8, 6, 4)
ECHELON_POOLS = [
    sides for count in range(1, 5) for sides in combinations_with_replacement(TIER_DICE, count)
]
