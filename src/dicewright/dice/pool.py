"""A pool of dice, as people write one: `5`, `5d6`, `2d12+d8`, `2d20+5+d12`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from dicewright.dice.die import FUDGE, Die, die_with, standard
from dicewright.errors import DicewrightError, LimitError
from dicewright.support.names import plain, shorten

MAX_DICE = 1_000
MAX_TEXT = 1_000

_TERM = re.compile(r"([0-9]*)\s*d\s*([0-9]+|%|f)(?:\s*-\s*([0-9]+))?|([0-9]+)|([0-9]*)\s*(\w+)")
_COUNT = re.compile(r"[0-9]+\s*d?")
_RANGE = re.compile(r"(-?[0-9]{1,9})\s*(?:\.\.\.?|-|to)\s*(-?[0-9]{1,9})")


@dataclass(frozen=True)
class Pool:
    """Dice in the order written. `usual` names the die of a pool that has none."""

    dice: tuple[Die, ...]
    usual: Die | None = field(default=None, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.dice)

    def __str__(self) -> str:
        runs = [_written(len(list(run)), die) for die, run in groupby(self.dice)]
        return "+".join(runs) or (_written(0, self.usual) if self.usual else "0")

    def largest_first(self) -> "Pool":
        return Pool(tuple(sorted(self.dice, key=by_size, reverse=True)), self.usual)


def by_size(die: Die) -> tuple[int, int, str]:
    return die.sides + die.bonus, die.sides, die.name


def _written(count: int, die: Die) -> str:
    if die.label != die.name:
        return f"{count} {die.name}"
    return die.name if count == 1 else f"{count}{die.name}"


def check_size(count: int) -> None:
    if count > MAX_DICE:
        raise LimitError(f"{shorten(f'{count:,}')} dice are over the limit of {MAX_DICE:,}.")


def parse_pool(
    pool: "str | int | Pool", die: Die | None = None, named: Mapping[str, Die] | None = None
) -> Pool:
    """A bare count is so many of `die`. After dice, a bare number is added to each of them."""
    if isinstance(pool, Pool):
        check_size(len(pool))
        return pool
    if isinstance(pool, int):
        check_size(min(pool, 10**30))
    text = plain(str(pool)).strip().lower()
    if len(text) > MAX_TEXT:
        raise LimitError(f"A pool is written in at most {MAX_TEXT:,} characters.")
    if _COUNT.fullmatch(text):
        if die is None:
            raise DicewrightError(f"'{shorten(text)}' does not say which dice. Write 2d12+d8, say.")
        check_size(int(text.rstrip("d")))
        return Pool((die,) * int(text.rstrip("d")), die)
    runs: list[tuple[int, Die]] = []
    for term in text.split("+"):
        _add_term(runs, term.strip(), text, named or {})
    dice: list[Die] = []
    for count, one in runs:
        check_size(len(dice) + count)
        dice += [one] * count
    return Pool(tuple(dice), runs[0][1])


@lru_cache(maxsize=256)
def _ordinary(term: str) -> tuple[int, Die] | None:
    found = _TERM.fullmatch(term)
    if not found or not found[2] or (found[3] and found[2] == "f"):
        return None
    die = die_with(found[2])
    return int(found[1] or 1), standard(die.sides, -int(found[3])) if found[3] else die


def _add_term(runs: list[tuple[int, Die]], term: str, text: str, named: Mapping[str, Die]) -> None:
    if run := _ordinary(term):
        runs.append(run)
    elif (found := _TERM.fullmatch(term)) and found[4] and runs and _takes_modifier(runs[-1][1]):
        runs[-1] = (runs[-1][0], standard(runs[-1][1].sides, int(found[4])))
    elif found and found[6] in named:
        runs.append((int(found[5] or 1), named[found[6]]))
    else:
        advice = "Give one pool here, not a range." if parse_range(text) else "Write 5 or 2d12+d8."
        raise DicewrightError(f"'{shorten(text)}' is not a pool. {advice}")


def _takes_modifier(die: Die) -> bool:
    return die != FUDGE and die == standard(die.sides)


def parse_range(text: str) -> range | None:
    """`2..8` or `2-8`, ends included; None for any other text."""
    found = _RANGE.fullmatch(plain(text).strip())
    if not found:
        return None
    low, high = int(found[1]), int(found[2])
    if low > high:
        raise DicewrightError(f"The range {text} runs backwards. Write {high}..{low}.")
    return range(low, high + 1)
