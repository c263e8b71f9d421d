"""Rules that never matter: take one away, and see whether any figure changes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from dicewright.dice.pool import Pool
from dicewright.errors import DicewrightError
from dicewright.lab.findings import Sighting
from dicewright.lab.survey import Setting, Survey
from dicewright.lab.variant import Variant
from dicewright.lab.work import step
from dicewright.results.odds import Odds
from dicewright.rules.model import Value

_NOTHING = "changes no outcome, tally or effect on any pool or setting tried"


def idle_rules(survey: Survey) -> Iterator[Sighting]:
    for subject, message in (*_parameters(survey), *_removable(survey), *_constants(survey)):
        yield Sighting("idle", subject, message, (), survey.pools, message, "notable")


def _places(survey: Survey) -> Iterator[tuple[Setting, Pool, Odds]]:
    for pool in survey.pools:
        for setting in survey.settings:
            if point := survey.at(setting, pool):
                yield setting, pool, point.odds


def _differs(odds: Odds, variant: Variant, changes: dict[str, Value], pool: Pool) -> bool | None:
    """None if the change cannot be made here."""
    with step("Looking for rules that never matter"):
        try:
            other = variant.with_settings(changes).odds(pool)
        except DicewrightError:
            return None
        if _plan(other) == _plan(odds):
            return False
        try:
            return other.outcomes != odds.outcomes or any(
                other.spread(name) != odds.spread(name)
                for name in (*variant.rules.tallies, *variant.rules.effects)
            )
        except DicewrightError:
            return True


def _plan(odds: Odds) -> object:
    """All that the odds depend on. Equal plans spare the work of solving both."""
    program = odds.setup.program
    return odds.setup.dice, program.steps, program.tallies, program.effects, program.outcome


def _never(verdicts: Iterable[bool | None]) -> bool:
    tried = False
    for differs in verdicts:
        if differs:
            return False
        tried = tried or differs is not None
    return tried


def _parameters(survey: Survey) -> Iterator[tuple[str, str]]:
    for name, values in survey.values.items():
        parameter = survey.rules.parameters[name]
        if len(values) > 1 and _never(
            _differs(odds, survey.variant, {**dict(setting), name: value}, pool)
            for setting, pool, odds in _places(survey)
            for value in values
            if value != odds.parameters.get(name)
        ):
            yield name, f"The parameter {parameter.option} {_NOTHING}."
        elif parameter.kind == "choice":
            for one, other in combinations(values, 2):
                if _never(
                    _differs(odds, survey.variant, {**dict(setting), name: other}, pool)
                    for setting, pool, odds in _places(survey)
                    if odds.parameters.get(name) == one
                ):
                    yield name, f"Going from {parameter.option}={one} to {other} {_NOTHING}."


def _removable(survey: Survey) -> Iterator[tuple[str, str]]:
    rules = survey.rules
    # A rule may be waiting for a parameter that this check holds still.
    held = set(rules.parameters) - set(survey.values)
    held |= {
        name
        for name, values in survey.values.items()
        if len(values) < len(rules.parameters[name].choices)
    }
    parts = [
        *(("rerolls", "re-roll", name, rule.when) for name, rule in rules.rerolls.items()),
        *(("groups", "group", n, rule.count) for n, rule in rules.groups.items() if n != "pool"),
    ]
    for section, called, name, switch in parts:
        if switch and _reads(survey, switch.names) & held:
            continue
        with suppress(DicewrightError):  # The file cannot do without it.
            ruleset = survey.variant.ruleset.with_changes({section: {name: False}})
            without = replace(survey.variant, ruleset=ruleset)
            if _never(
                _differs(odds, without, dict(setting), pool)
                for setting, pool, odds in _places(survey)
            ):
                yield name, f"The {called} '{name}' {_NOTHING}."


def _reads(survey: Survey, names: Iterable[str]) -> set[str]:
    """These names, and those behind the terms among them."""
    found, waiting = set(), list(names)
    while waiting:
        name = waiting.pop()
        if name not in found and name in survey.rules.terms:
            waiting += survey.rules.terms[name].names
        found.add(name)
    return found


def _constants(survey: Survey) -> Iterator[tuple[str, str]]:
    if set(survey.values) != set(survey.rules.parameters):
        return
    for name in (*survey.rules.tallies, *survey.rules.effects):
        seen: set[int] = set()
        with suppress(DicewrightError):
            for _, _, odds in _places(survey):
                with step("Looking for rules that never matter"):
                    seen.update(odds.spread(name).distribution)
                if len(seen) > 1:
                    break
            if name in survey.rules.tallies and len(seen) == 1:
                label = survey.rules.tallies[name].label
                yield name, f"{label} is {min(seen)} on every throw, pool and setting tried."
            elif seen == {0}:
                yield name, f"The effect '{name}' never happens on any pool or setting tried."
