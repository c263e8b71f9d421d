"""The pools that the lab looks at."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import Literal

from dicewright.dice.die import Die
from dicewright.dice.pool import Pool, by_size, parse_pool
from dicewright.errors import DicewrightError
from dicewright.lab.common.variant import Variant
from dicewright.lab.common.work import refuse_over
from dicewright.language.rulefile.model import RuleFile
from dicewright.ruleset.ruleset import MAX_ROWS
from dicewright.support.names import counted, fold

Pools = str | int | Iterable[int | str] | None

NONE = "none"
"""In place of pools, for rules that have dice of their own."""

_LADDER = 4


def settle_pools(
    variants: Sequence[Variant], pools: Pools, must_ask: bool = False
) -> tuple[list[Variant], Pools]:
    """Leave out the pools that are optional, unless one of the rules needs a pool anyway.

    A question that release 1.0 could answer keeps that answer, which is on the usual pools. With
    `must_ask`, the caller knows that it is not one of those.
    """
    declined = isinstance(pools, str) and fold(pools) == NONE
    unasked = pools is None and (must_ask or any(map(_is_newer, variants)))
    if (declined or unasked) and not any(variant.needs_pool for variant in variants):
        return [variant.without_optional_pool() for variant in variants], None
    return list(variants), pools


def _is_newer(variant: Variant) -> bool:
    """Whether it uses something that release 1.0 lacks."""
    rules = variant.rules
    no_pool = rules.pool is None and not rules.from_notation
    asks_more = variant.own_dice or variant.tally or variant.given
    return bool(asks_more or rules.procedure or rules.rolled or no_pool)


def pool_notes(variants: Sequence[Variant], pools: Pools) -> list[str]:
    """For rules that need no pool, and were given the usual ones unasked."""
    swept = (one for one in variants if pools is None and one.takes_pool and not one.needs_pool)
    return [
        f"In {name}, the pool's dice are thrown as well as the file's groups. To throw only the "
        "groups, put pool = false in the file."
        for name in dict.fromkeys(
            one.ruleset.id for one in swept if one.rules.pool and one.rules.pool.max
        )
    ]


def listed_pools(variant: Variant, pools: Pools) -> list[str]:
    """The pools in `2..8`, `1..4d12`, `d6,d8` or a Python sequence, with any repeats."""
    items = [pools] if isinstance(pools, str) or not isinstance(pools, Iterable) else pools
    text = ",".join(map(str, islice(items, MAX_ROWS + 1)))
    return [pool.strip() for pool in variant.ruleset.pools(text) if pool.strip()]


def asked_pools(variant: Variant, pools: Pools) -> list[str]:
    found = list(dict.fromkeys(listed_pools(variant, pools)))
    if not found:
        raise DicewrightError("No pools are given. Write a range, such as 2..8.")
    return found


def shared_pools(variants: Sequence[Variant], pools: Pools) -> list[str]:
    """Pools that every variant can throw. If none takes one, the one pool is written ""."""
    pooled = [variant.rules for variant in variants if variant.takes_pool]
    limits = [rules.pool for rules in pooled if rules.pool]
    if not limits:
        if pools is not None:
            raise DicewrightError(f"{variants[0].label} names its own dice, and takes no pools.")
        return [""]
    if pools is None:
        least, most = max(one.min for one in limits), min(one.max for one in limits)
        usual = limits[0].usual
        found = [one for one in usual if least <= len(_pool(pooled[0], one)) <= most] or list(usual)
    else:
        found = asked_pools(variants[0], pools)
    if not any(rules.die for rules in pooled):
        die = _middle(usual_dice(pooled[0]))
        found = [str(_pool(pooled[0], one, die)) for one in found]
    made_of = f"{counted(len(variants), 'variant')} on {counted(len(found), 'pool')}"
    refuse_over(len(variants) * len(found), made_of, "Give fewer pools.")
    for variant in variants:
        for pool in found:
            variant.setup(pool)  # This refuses a pool that cannot be thrown.
    return found


def claimed_pools(variants: Sequence[Variant], pools: Pools) -> list[str]:
    """In a claim, a count of dice must not be given a size of the lab's choosing."""
    for pool in [] if pools is None else asked_pools(variants[0], pools):
        for variant in variants:
            variant.setup(pool)
    return shared_pools(variants, pools)


def _pool(rules: RuleFile, text: str, die: Die | None = None) -> Pool:
    return parse_pool(text, rules.die or die, rules.dice)


def usual_dice(rules: RuleFile) -> list[Die]:
    usual = rules.pool.usual if rules.pool else ()
    return sorted({die for text in usual for die in _pool(rules, text).dice}, key=by_size)


def _middle(dice: Sequence[Die]) -> Die | None:
    return dice[len(dice) // 2] if dice else None


class _NoPool(Pool):
    def __str__(self) -> str:
        return ""


NO_POOL = _NoPool(())
"""The one place at which a rule that takes no pool is tried."""


@dataclass(frozen=True)
class Ladder:
    """Pools that each have more dice, or bigger dice, than the one before."""

    by: Literal["count", "size"]
    pools: tuple[Pool, ...]


def ladders(variant: Variant, pools: Pools) -> list[Ladder]:
    """Where the player picks the dice, counts are tried with several sizes, alike and mixed."""
    rules = variant.rules
    if rules.from_notation:
        raise DicewrightError("Dice notation has no pool to sweep. Give a ruleset or a rule file.")
    if rules.pool is None or variant.leaves_out_pool:
        shared_pools([variant], pools)  # This refuses any that are given.
        return [Ladder("count", (NO_POOL,))]
    asked = list(rules.pool.usual) if pools is None else asked_pools(variant, pools)
    sizes = usual_dice(rules)
    middle = _middle(sizes)
    bare = all(text.isdecimal() for text in asked)
    given = [_pool(rules, text, middle) for text in asked]
    if rules.die or middle is None or not (bare or pools is None):
        return _climbs(rules, given)
    fewest = max(1, min(map(len, given)))
    found = _climbs(rules, given)
    if bare:
        found += _climbs(rules, [Pool((die,) * fewest) for die in sizes])
    elif rules.pool.max > fewest and all(ladder.by == "size" for ladder in found):
        counts = range(fewest, min(rules.pool.max, fewest + _LADDER - 1) + 1)
        found += _climbs(rules, [Pool((middle,) * count) for count in counts])
    if rules.pool.max > 1 and (pools is None or max(map(len, given)) > 1):
        found += _climbs(rules, [Pool((middle,) * max(1, fewest - 1) + (die,)) for die in sizes])
    return found


def _is_step_up(rules: RuleFile, small: Die, large: Die) -> bool:
    """A file's own die can have few faces and high ones. A whole roll has no one size at all."""
    if small in rules.rolled or large in rules.rolled:
        return small == large
    return by_size(small) <= by_size(large) and small.top.value <= large.top.value


def _climbs(rules: RuleFile, pools: Sequence[Pool]) -> list[Ladder]:
    def size(pool: Pool) -> tuple[int, list[tuple[int, int, str]]]:
        return len(pool), sorted(map(by_size, pool.dice), reverse=True)

    ordered = sorted(dict.fromkeys(pool.largest_first() for pool in pools), key=size)
    found = [Ladder("count", (ordered[0],))] if ordered else []
    for small, large in pairwise(ordered):
        by: Literal["count", "size"] = "count" if len(large) > len(small) else "size"
        last = found[-1]
        if not all(map(partial(_is_step_up, rules), small.dice, large.dice)):
            found.append(Ladder("count", (large,)))
        elif last.by == by or len(last.pools) == 1:
            found[-1] = Ladder(by, (*last.pools, large))
        else:
            found.append(Ladder(by, (small, large)))
    return found
