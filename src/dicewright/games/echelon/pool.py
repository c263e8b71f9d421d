"""From an Echelon sheet and a situation to a pool, with the source of every die."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dicewright.dice.die import Die
from dicewright.dice.pool import Pool, by_size, parse_pool
from dicewright.errors import DicewrightError
from dicewright.games.contract.pool import CharacterPool
from dicewright.games.echelon import GAME
from dicewright.games.echelon.character import KINDS, Character, Talent
from dicewright.games.echelon.levels import rank
from dicewright.games.echelon.tiers import alternate_of, fixed_result, target_number, tier_die
from dicewright.games.shared.typed import several
from dicewright.language.rulefile.model import NoEntryError
from dicewright.ruleset import Ruleset
from dicewright.support.names import choose, find_name, fold, listed, near_miss
from dicewright.support.records import record

# The parameters that say how hard a check is.
TARGET = ("tn", "task", "difficulty")


@record
class GivenDie:
    """`kind` is tier, a kind of talent, weapon, property or extra."""

    source: str
    kind: str
    die: Die

    def to_json(self) -> dict[str, Any]:
        return {"source": self.source, "kind": self.kind, "die": self.die.name}


@record
class Hand:
    """The dice that a character or foe of this `tier` picks up. `passed_over` pairs each talent
    that gave no die with the reason, and `unmatched` holds the tags that no talent answers to."""

    pool: Pool
    dice: tuple[GivenDie, ...]
    tier: str
    tags: tuple[str, ...] = ()
    passed_over: tuple[tuple[str, str], ...] = ()
    unmatched: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def items(self) -> list[tuple[str, str]]:
        return [(one.source, one.die.name) for one in self.dice]


def build_pool(
    rules: Ruleset,
    character: Character,
    tags: Iterable[str] = (),
    *,
    weapon: str | None = None,
    rule_in: Iterable[str] = (),
    rule_out: Iterable[str] = (),
    extra: str | None = None,
    alternate: bool,
) -> Hand:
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
        if best.get(talent.kind) is talent:
            return "the ruleset allows no more dice"
        if talent in relevant:
            return f"only one {talent.kind} talent counts, and that is {best[talent.kind].name}"
        return "ruled out by the GM" if talent.name in ruled_out else "no tag in common"

    given = [
        GivenDie(best[kind].name, kind, tier_die(rules, best[kind].tier))
        for kind in KINDS
        if kind in best
    ]
    hand = _with_tier_die(rules, character, given, extra, alternate)
    counted = {die.source for die in hand.dice if die.kind in KINDS}
    unmatched = [tag for tag in dict.fromkeys(asked) if not find_name(tag, character.tags)]
    return replace(
        hand,
        tags=situation,
        passed_over=tuple((t.name, why_not(t)) for t in character.talents if t.name not in counted),
        unmatched=tuple(unmatched),
        notes=tuple(_unmatched_note(character, tag) for tag in unmatched),
    )


def _unmatched_note(character: Character, tag: str) -> str:
    near = near_miss(tag, character.tags, 0.6)
    return f"No talent has the tag '{tag}'." + (f" Did you mean '{near}'?" if near else "")


def effect_pool(
    rules: Ruleset,
    character: Character,
    weapon: str | None,
    *,
    extra: str | None = None,
    alternate: bool,
) -> Hand:
    """Damage: the tier die, the weapon's die and its properties' dice, read as a value."""
    given = []
    if weapon:
        held = character.weapon(weapon)
        given += dice_from(held.name, "weapon", held.die)
        for name, die in held.properties.items():
            given += dice_from(name, "property", die)
    return _with_tier_die(rules, character, given, extra, alternate)


def _with_tier_die(
    rules: Ruleset, character: Character, given: list[GivenDie], extra: str | None, alternate: bool
) -> Hand:
    own = GivenDie(f"{character.tier.title()} tier", "tier", tier_die(rules, character.tier))
    given = [own, *given, *dice_from("The GM", "extra", extra)]
    dice = within_limit(rules, swapped(rules, given, alternate))
    return Hand(Pool(tuple(one.die for one in dice)).largest_first(), dice, character.tier)


def dice_from(source: str, kind: str, text: str | None) -> list[GivenDie]:
    return [GivenDie(source, kind, die) for die in parse_pool(text).dice] if text else []


def swapped(rules: Ruleset, given: Sequence[GivenDie], swap: bool) -> tuple[GivenDie, ...]:
    return tuple(replace(one, die=alternate_of(rules, one.die)) if swap else one for one in given)


def within_limit(rules: Ruleset, given: Sequence[GivenDie]) -> tuple[GivenDie, ...]:
    """If the ruleset limits a pool, the tier die stays, and the largest of the rest."""
    most = rules.pool_spec.max if rules.pool_spec else len(given)
    others = sorted(range(1, len(given)), key=lambda at: by_size(given[at].die), reverse=True)
    return tuple(given[at] for at in (0, *sorted(others[: most - 1])))


def has_target(rules: Ruleset, parameters: Mapping[str, Any]) -> bool:
    """Without one, from these parameters or a house rule, a task is of the roller's own tier."""
    return GAME.is_changed(rules, "parameters", "task", "derive") or any(
        value is not None
        for key in ("tn", "task")
        for value in (parameters.get(key), rules.parameters[key].default)
    )


def effect_target(rules: Ruleset, hand: Hand, usual: Mapping[str, Any]) -> dict[str, Any]:
    """An effect has no target, so it gets the lowest, at which every die counts.

    If a house rule's value depends on the target, it gets that of a check with these parameters.
    """
    if not _reads_the_target(rules, "value"):
        return {"tn": rules.parameters["tn"].min or 1}
    return usual_target(rules, hand, usual)


def usual_target(rules: Ruleset, hand: Hand, usual: Mapping[str, Any]) -> dict[str, Any]:
    """For a roll that can name no target. Each tier has a base, but not every difficulty."""
    target = {key: usual[key] for key in TARGET if key in usual}
    target |= {} if has_target(rules, target) else {"task": hand.tier}
    try:
        rules.setup(hand.pool, parameters={**usual, **target})
    except NoEntryError:
        return {"tn": target_number(rules, hand.tier)}
    return target


def _reads_the_target(rules: Ruleset, tally: str) -> bool:
    formulas = {name: one.value for name, one in rules.tallies.items()} | dict(rules.terms)
    formulas |= {name: one.when for name, one in rules.outcomes.items()}
    read = [tally]
    for name in read:
        read += formulas[name].names.difference(read) if name in formulas else ()
    return not set(TARGET).isdisjoint(read)


def uses_alternates(character: Character, rules: Ruleset, asked: object) -> bool:
    """As asked; or else if either the sheet or a house rule says so."""
    parameter = rules.parameters["alternate"]
    if asked is None:
        return character.alternate or bool(parameter.default)
    return bool(parameter.accept(asked))


def echelon_pool(
    character: Character,
    tags: Iterable[str] = (),
    *,
    weapon: str | None = None,
    rule_in: Iterable[str] = (),
    rule_out: Iterable[str] = (),
    extra: str | None = None,
    effect: bool = False,
    versus: str | None = None,
    alternate: bool | str | None = None,
    rules: Ruleset | None = None,
    **parameters: Any,
) -> CharacterPool:
    """The pool for a situation's tags, or with `effect` a weapon's damage. `extra` is dice that
    the GM allows; `parameters` are the ruleset's, such as `tn`."""
    if not isinstance(character, Character):
        raise DicewrightError(f"{character.name} rolls an attribute and a skill, not tags.")
    game = GAME.rules_for(character.name, rules)
    alternate = uses_alternates(character, game, alternate)
    parameters = {choose(name, game.parameters, "parameter"): v for name, v in parameters.items()}
    if versus is not None:
        parameters["versus"] = versus
    words = [word for tag in several(tags) for word in tag.split(",")]
    rule_in, rule_out = several(rule_in), several(rule_out)
    if effect and (words or rule_in or rule_out or parameters.keys() & {*TARGET, "versus"}):
        raise DicewrightError("An effect pool takes no tags, talents or target: only a weapon.")
    if effect:
        hand = effect_pool(game, character, weapon, extra=extra, alternate=alternate)
        title = f"effect of {character.weapon(weapon).name}" if weapon else "effect"
        parameters = parameters | effect_target(game, hand, {})
    else:
        hand = build_pool(
            game,
            character,
            words,
            weapon=weapon,
            rule_in=rule_in,
            rule_out=rule_out,
            extra=extra,
            alternate=alternate,
        )
        title = ", ".join(hand.tags) or "no tags"
    fixed = None if effect else fixed_result(game, hand.pool, hand.tier)
    notes = [*(f"Passed over: {name} ({why})." for name, why in hand.passed_over), *hand.notes]
    if not effect and not has_target(game, parameters):
        parameters = parameters | {"task": character.tier}
        if versus is None:
            notes.append(f"No target was given, so the task is of {character.name}'s own tier.")
    parameters = parameters | {"alternate": alternate}
    if fixed is not None:
        notes.append(f"Fixed result: {fixed}.")
    details = {
        "modifiers": [die.to_json() for die in hand.dice],
        "tags": list(hand.tags),
        "passed_over": [{"name": name, "reason": why} for name, why in hand.passed_over],
        "unmatched": list(hand.unmatched),
        "fixed": fixed,
    }
    items = tuple(
        (one.source + ("" if one.kind in ("tier", "extra") else f" ({one.kind})"), one.die.name)
        for one in hand.dice
    )
    return CharacterPool(
        character.name, title, hand.pool, items, tuple(notes), parameters, game, details, effect
    )
