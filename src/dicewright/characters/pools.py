"""A character's pool for one situation, ready to roll or to give its odds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from dicewright import ruleset
from dicewright.characters.advancing import several
from dicewright.characters.files import Character, EchelonCharacter, PeoplesDieCharacter
from dicewright.dice.pool import Pool, check_size, parse_pool
from dicewright.dice.sources import Typed
from dicewright.errors import DicewrightError
from dicewright.games.echelon import pool as echelon
from dicewright.games.peoples_die.harm import MOST_HARM, hinders
from dicewright.games.peoples_die.pool import Modifier, SheetPool, build_pool
from dicewright.games.peoples_die.position import POSITIONS, footing
from dicewright.games.peoples_die.usual import approach
from dicewright.results.odds import Odds
from dicewright.results.roll import Roll
from dicewright.ruleset import Ruleset
from dicewright.support.figures import ratio
from dicewright.support.grid import Grid
from dicewright.support.names import choose, counted, hint, listed, printable


@dataclass(frozen=True)
class CharacterPool:
    """`items` pairs each source with what it gave. An `effect` pool is read as a value only."""

    name: str
    title: str
    dice: Pool
    items: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    parameters: Mapping[str, Any]
    rules: Ruleset = field(repr=False)
    details: Mapping[str, Any] = field(repr=False)
    effect: bool = False

    @property
    def pool(self) -> str:
        return str(self.dice)

    def odds(self) -> Odds:
        return self.rules.odds(self.pool, **self.parameters)

    def roll(
        self, *, faces: Typed | None = None, seed: int | None = None, pick: Any = None
    ) -> Roll:
        return self.rules.roll(self.pool, faces=faces, seed=seed, pick=pick, **self.parameters)

    def warnings(self) -> tuple[str, ...]:
        reason = never_clean(self.odds())
        return (f"{self.pool} can never be Clean: {reason}.",) if reason else ()

    def to_json(self, *, odds: bool = True) -> dict[str, Any]:
        data = {"format": 1, "name": self.name, "ruleset": self.rules.id, "title": self.title}
        data |= {"pool": self.pool, **self.details, "notes": list(self.notes)}
        if odds and self.effect:
            value = self.odds().to_json()["tallies"]["value"]
            data |= {"odds": {"pool": self.pool, "tallies": {"value": value}}}
            data |= {"mean": ratio(self.odds().mean("value"))}
        elif odds:
            data |= {"odds": self.odds().to_json(), "warnings": list(self.warnings())}
        return data

    @property
    def grid(self) -> Grid:
        return Grid(("", ""), self.items, f"{self.name}, {self.title}: {self.pool}")

    def __str__(self) -> str:
        return "\n".join([self.grid.text(), *map(printable, self.notes)])


@cache
def _built_in(game: str) -> Ruleset:
    return ruleset.load(game)


def rules_for(character: Character, rules: Ruleset | None = None) -> Ruleset:
    """The character's game, or a house rule that extends it."""
    if rules is None:
        return _built_in(character.game)
    if character.game not in rules.lineage:
        raise DicewrightError(
            f"{character.name} plays {character.game}, and {rules.name} is another game. "
            f'A house rule needs the line extends = "{character.game}".'
        )
    return rules


def never_clean(odds: Odds) -> str | None:
    """Why a Clean Success cannot happen, if it cannot."""
    if odds.outcomes.get("clean") != 0:
        return None
    if odds.chance("sb == 0") == 0:
        return "every throw of so many dice gives the GM a Story Beat"
    return f"no throw reaches DV {odds.parameters['dv']} without a Story Beat"


def peoples_die_pool(
    character: PeoplesDieCharacter,
    attribute: str | None = None,
    skill: str | None = None,
    *,
    weapon: str | None = None,
    path: str | None = None,
    range: str = "near",
    tags: Iterable[str] = (),
    use: Iterable[str] = (),
    dice: int = 0,
    fatigue: int = 0,
    harm: int = 0,
    rules: Ruleset | None = None,
    **parameters: Any,
) -> CharacterPool:
    """A weapon or magic `path` implies its skill, and a skill its usual attribute. `dice` adds
    what the sheet cannot know, such as help; `harm` is Harm that hinders this roll. `parameters`
    are the ruleset's, with `dv` and `position` as the GM calls them."""
    if not isinstance(character, PeoplesDieCharacter):
        raise DicewrightError(f"{character.name} plays Echelon, where tags make the pool.")
    game = rules_for(character, rules)
    if not 0 <= fatigue < character.fatigue_track:
        raise DicewrightError(
            f"{character.name}'s Fatigue is from 0 to {character.fatigue_track - 1}: "
            "a full track turns into Harm."
        )
    if not 0 <= harm < MOST_HARM:
        raise DicewrightError(f"Harm is from 0 to {MOST_HARM - 1}: at {MOST_HARM}, nobody can act.")
    attribute, skill = approach(character, attribute, skill, weapon, path)
    given = {choose(name, game.parameters, "parameter"): v for name, v in parameters.items()}
    called = game.setup(1, **given).parameters
    tags, use = several(tags), several(use)

    def built(*extra: Modifier) -> SheetPool:
        lines = [line for line in extra if line.dice]
        return build_pool(
            character, attribute, skill, weapon=weapon, range=range, tags=tags, use=use, extra=lines
        )

    bare = built()
    start = POSITIONS[0] if bare.desperate else str(called["position"])
    stand = footing(start, bare.total("position"), fatigue)
    sheet = built(
        Modifier("The GM", dice),
        Modifier("Fatigue", stand.fatigue_dice),
        Modifier(f"Harm {harm}", -hinders(harm, related=True, exempt=False)),
    )
    check_size(sheet.dice)
    notes = _notes(sheet)
    if fatigue:
        notes.insert(0, f"Fatigue costs {counted(fatigue, 'step')} of Position.")
    details = {
        "modifiers": [line.to_json() for line in sheet.modifiers],
        "tags": sorted(sheet.tags),
        "harm": sheet.harm,
    }
    return CharacterPool(
        character.name,
        " + ".join(name.title() for name in (sheet.attribute, sheet.skill) if name),
        parse_pool(sheet.dice, game.die),
        tuple((line.source, f"{line.dice:+}") for line in sheet.modifiers),
        tuple(notes),
        given | {"dv": sheet.dv(int(called["dv"])), "position": stand.position},
        game,
        details,
    )


def _notes(sheet: SheetPool) -> list[str]:
    notes = ["A shot at Close is Desperate."] if sheet.desperate else []
    for source, effect in sheet.applied:
        figures = {
            "DV": effect.dv,
            "Position": effect.position,
            "Effect": effect.effect,
            "Harm": effect.harm,
            "to the foe's dice": effect.foe_dice,
            "to the foe's DV": effect.foe_dv,
        }
        parts = [f"{amount:+} {what}" for what, amount in figures.items() if amount]
        wording = {
            f"armor counts as {counted(effect.pierce, 'class', 'classes')} lighter": effect.pierce,
            f"{effect.attacks} attacks, each with this pool": effect.attacks > 1,
            f"costs {counted(effect.boons, 'Boon')}": effect.boons,
            f"once a {effect.per}": effect.per,
        }
        if parts := parts + [words for words, holds in wording.items() if holds]:
            notes.append(f"{source}: {', '.join(parts)}.")
    if sheet.harm is not None:
        notes.append(f"A hit deals Harm {sheet.harm}, before armor.")
    if sheet.offered:
        notes.append(f"Could also use: {listed(dict.fromkeys(name for name, _ in sheet.offered))}.")
    return notes


def uses_alternates(character: EchelonCharacter, rules: Ruleset, asked: object = None) -> bool:
    """As asked; or else if either the sheet or a house rule says so."""
    parameter = rules.parameters["alternate"]
    if asked is None:
        return character.alternate or bool(parameter.default)
    return bool(parameter.accept(asked))


def echelon_pool(
    character: EchelonCharacter,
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
    if not isinstance(character, EchelonCharacter):
        raise DicewrightError(f"{character.name} rolls an attribute and a skill, not tags.")
    game = rules_for(character, rules)
    alternate = uses_alternates(character, game, alternate)
    parameters = {choose(name, game.parameters, "parameter"): v for name, v in parameters.items()}
    if versus is not None:
        parameters["versus"] = versus
    words = [word for tag in several(tags) for word in tag.split(",")]
    rule_in, rule_out = several(rule_in), several(rule_out)
    if effect and (words or rule_in or rule_out or set(parameters) - {"match_bonus"}):
        raise DicewrightError("An effect pool takes no tags, talents or target: only a weapon.")
    if effect:
        sheet = echelon.effect_pool(game, character, weapon, extra=extra, alternate=alternate)
        title = f"effect of {character.weapon(weapon).name}" if weapon else "effect"
        # Only the value is read, but the rules need a target whatever the weapon's die.
        parameters = parameters | {"tn": 1}
    else:
        sheet = echelon.build_pool(
            game,
            character,
            words,
            weapon=weapon,
            rule_in=rule_in,
            rule_out=rule_out,
            extra=extra,
            alternate=alternate,
        )
        title = ", ".join(sheet.tags) or "no tags"
    notes = [f"Passed over: {name} ({why})." for name, why in sheet.passed_over]
    for tag in sheet.unmatched:
        near = hint(tag, character.tags)
        notes.append(
            f"No talent has the tag '{tag}'.{f' {near}' if near.startswith('Did') else ''}"
        )
    if not effect and all(parameters.get(key) is None for key in ("tn", "task")):
        parameters = parameters | {"task": character.tier}
        if versus is None:
            notes.append(f"No target was given, so the task is of {character.name}'s own tier.")
    parameters = parameters | {"alternate": alternate}
    if sheet.fixed is not None:
        notes.append(f"Fixed result: {sheet.fixed}.")
    details = {
        "modifiers": [die.to_json() for die in sheet.dice],
        "tags": list(sheet.tags),
        "passed_over": [{"name": name, "reason": why} for name, why in sheet.passed_over],
        "unmatched": list(sheet.unmatched),
        "fixed": sheet.fixed,
    }
    items = tuple(
        (
            die.source if die.kind in ("tier", "extra") else f"{die.source} ({die.kind})",
            die.die.name,
        )
        for die in sheet.dice
    )
    return CharacterPool(
        character.name, title, sheet.pool, items, tuple(notes), parameters, game, details, effect
    )
