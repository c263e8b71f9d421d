"""From an Echelon sheet and a situation to a pool, with the source of every die."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from dicewright.dice.die import Die
from dicewright.dice.pool import Pool, parse_pool
from dicewright.errors import DicewrightError
from dicewright.games.echelon.character import KINDS, Character, Talent, rank
from dicewright.games.echelon.tiers import alternate_of, fixed_result, tier_die
from dicewright.ruleset import Ruleset
from dicewright.support.names import choose, fold, listed


@dataclass(frozen=True)
class GivenDie:
    """`kind` is tier, a kind of talent, weapon, property or extra."""

    source: str
    kind: str
    die: Die

    def to_json(self) -> dict[str, Any]:
        return {"source": self.source, "kind": self.kind, "die": self.die.name}


@dataclass(frozen=True)
class SheetPool:
    """`passed_over` pairs each talent that gave no die with the reason; `unmatched` holds the
    tags that no talent answers to; `fixed` is the fixed result, which an effect pool lacks."""

    pool: Pool
    dice: tuple[GivenDie, ...]
    tags: tuple[str, ...] = ()
    passed_over: tuple[tuple[str, str], ...] = ()
    unmatched: tuple[str, ...] = ()
    fixed: int | None = None


def build_pool(
    rules: Ruleset,
    character: Character,
    tags: Iterable[str] = (),
    *,
    weapon: str | None = None,
    rule_in: Iterable[str] = (),
    rule_out: Iterable[str] = (),
    extra: str | None = None,
    alternate: bool | None = None,
) -> SheetPool:
    """The tier die, the best relevant talent of each kind, and `extra` dice from the GM."""
    asked = [tag.strip().lower() for tag in tags if tag.strip()]
    situation = tuple(dict.fromkeys([*asked, *(character.weapon(weapon).tags if weapon else ())]))
    names = [talent.name for talent in character.talents]
    ruled_in = {choose(name, names, "talent") for name in rule_in}
    ruled_out = {choose(name, names, "talent") for name in rule_out}
    if both := ruled_in & ruled_out:
        raise DicewrightError(f"{listed(sorted(both))} cannot be ruled both in and out.")
    present = set(map(fold, situation))
    relevant = [
        talent
        for talent in character.talents
        if talent.name in ruled_in or present.intersection(map(fold, talent.tags))
        if talent.name not in ruled_out
    ]
    best: dict[str, Talent] = {}
    for talent in sorted(relevant, key=lambda talent: -rank(talent.tier)):
        best.setdefault(talent.kind, talent)

    def why_not(talent: Talent) -> str:
        if talent in relevant:
            return f"only one {talent.kind} talent counts, and that is {best[talent.kind].name}"
        return "ruled out by the GM" if talent.name in ruled_out else "no tag in common"

    given = [_own_die(rules, character)]
    given += [
        GivenDie(best[kind].name, kind, tier_die(rules, best[kind].tier))
        for kind in KINDS
        if kind in best
    ]
    pool, dice = _gathered(rules, character, given, extra, alternate)
    answered = set(map(fold, character.tags))
    return SheetPool(
        pool,
        dice,
        situation,
        tuple((t.name, why_not(t)) for t in character.talents if best.get(t.kind) is not t),
        tuple(tag for tag in dict.fromkeys(asked) if fold(tag) not in answered),
        fixed_result(rules, pool, character.tier),
    )


def effect_pool(
    rules: Ruleset,
    character: Character,
    weapon: str | None = None,
    *,
    extra: str | None = None,
    alternate: bool | None = None,
) -> SheetPool:
    """Damage: the tier die, the weapon's die and its properties' dice, read as a value."""
    given = [_own_die(rules, character)]
    if weapon:
        held = character.weapon(weapon)
        given.append(GivenDie(held.name, "weapon", parse_pool(held.die).dice[0]))
        given += [
            GivenDie(name, "property", parse_pool(die).dice[0])
            for name, die in held.properties.items()
        ]
    return SheetPool(*_gathered(rules, character, given, extra, alternate))


def _own_die(rules: Ruleset, character: Character) -> GivenDie:
    return GivenDie(f"{character.tier.title()} tier", "tier", tier_die(rules, character.tier))


def _gathered(
    rules: Ruleset,
    character: Character,
    given: list[GivenDie],
    extra: str | None,
    alternate: bool | None,
) -> tuple[Pool, tuple[GivenDie, ...]]:
    if extra:
        given = [*given, *(GivenDie("The GM", "extra", die) for die in parse_pool(extra).dice)]
    if character.alternate if alternate is None else alternate:
        given = [replace(one, die=alternate_of(rules, one.die)) for one in given]
    return Pool(tuple(one.die for one in given)).largest_first(), tuple(given)
