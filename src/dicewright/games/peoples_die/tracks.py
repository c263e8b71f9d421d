"""The sizes and prices of the six magic paths' tracks."""

from dicewright.games.peoples_die.character import Character
from dicewright.games.peoples_die.xp import tier_of

BACKLASH_SIZE = 4
PROMISE_SIZE = 4
SYMBOL_STATES = ("maintained", "neglected", "compromised")


def obligation_size(character: Character) -> int:
    return max(1, character.rating("spirit") + character.rating("presence"))


def obligation_cost(cost: int, push: bool, instant: bool) -> int:
    return cost + (1 if push else 0) + (2 if instant else 0)


def segments_over(before: int, after: int, size: int) -> int:
    """Each costs 1 Fatigue, once, as it is marked."""
    return max(0, after - max(before, size))


def corruption_size(character: Character) -> int:
    return max(1, character.rating("spirit"))


def corruption_reset(character: Character) -> int:
    return min(tier_of(character), corruption_size(character)) - 1


def leash_size(character: Character, cap: int) -> int:
    return cap + character.rating("spirit")
