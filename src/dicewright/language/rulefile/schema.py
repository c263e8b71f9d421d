"""From a rule file's data to its model. An unknown key or a wrong type is an error at its line."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from dicewright.dice.die import Die
from dicewright.dice.pool import MAX_DICE, parse_range
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile import model
from dicewright.language.rulefile.dice import TRIGGERS, Dice, one_die, triggers
from dicewright.language.rulefile.document import Document, identifier
from dicewright.language.rulefile.entry import Entry
from dicewright.language.rulefile.inheriting import MAIN_KEY
from dicewright.language.rulefile.steps import (
    SECTIONS,
    policy_parameter,
    read_procedure,
    without_policy,
)
from dicewright.support.names import choose, hint, listed, near_miss, plain, shorten

MAX_ADDING = 5  # Each can double the dice.
PICKS = ("lowest", "highest", "most-repeated")
_TOP = (
    "format name description credit licence license extends based_on die pool dice parameters "
    "groups swaps tables scores rerolls terms tallies outcomes effects contest reasons claims "
    f"example in_play rules warnings {' '.join(SECTIONS)}"
)


def read_rules(document: Document) -> model.RuleFile:
    """A document with no layers was made from notation, and has no pool."""
    top = Entry(document, (), document.data, []).allow(_TOP)
    for key in ("credit", "licence", "license"):
        top.get(key, str)
    top.words("based_on")
    top.child("rules")
    known = Dice(top, {name: read_rules(used) for name, used in document.used.items()})
    dice = known.named
    die = one_die(top, "die", top.get("die", str), dice) if "die" in top.data else None
    no_pool = top.data.get("pool") is False
    pool = (replace(top, data={}) if no_pool else top).child("pool")
    pool.allow(f"min max usual count {' '.join(TRIGGERS)}")
    parameters = without_policy(top).section("parameters", _parameter)
    groups = top.section("groups", lambda entry: known.group(entry, die, parameters), "die")
    procedure = read_procedure(top, known, die)
    parameters |= policy_parameter(top, procedure)
    has_pool = bool(document.layers) and not no_pool
    if procedure and not {"die", "pool"} & top.data.keys():
        has_pool &= known.pool_is_thrown or _reads_pool(top)
    unneeded = bool(groups) and die is None and not _reads_pool(top)
    if has_pool:
        count = pool.formula("count", "the pool's count")
        groups = {"pool": model.GroupRule("pool", None, None, count, triggers(pool)), **groups}
    elif known.pool_is_thrown:
        raise top.error("This rule has no pool, so a step cannot throw it.", "pool")
    terms, reasons = top.child("terms"), top.child("reasons")
    tallies = top.section("tallies", _tally)
    contest, opponent = _contest(top, tallies, parameters)
    guess = document.guessed_edition()
    rules = model.RuleFile(
        name=top.get("name", str) or document.lineage[0],
        description=top.get("description", str) or "",
        die=die,
        pool=_pool(pool, die, unneeded) if has_pool else None,
        dice=dice,
        parameters=parameters,
        groups=groups,
        swaps=tuple(top.section("swaps", lambda entry: _swap(entry, dice)).values()),
        tables=top.section("tables", _table),
        scores=top.section("scores", _score),
        rerolls=top.section("rerolls", _reroll),
        terms=terms.each_required("the term"),
        tallies=tallies,
        outcomes=top.section("outcomes", _outcome),
        effects=top.section("effects", _effect),
        contest=contest,
        opponent=opponent,
        reasons={topic: reasons.get(topic, str) or "" for topic in reasons.data},
        claims=_claims(top),
        example=_example(top.child("example"), parameters),
        rolled=known.rolled,
        procedure=procedure,
        from_notation=not document.layers,
        warnings=document.warnings,
        guessed_edition=Formula("", "extends", lambda _="": guess) if guess else None,
        is_quiet=top.get("warnings", bool) is False,
        formulas=tuple(top.formulas),
    )
    with top.at("in_play", "unless"):
        for name in top.child("in_play").words("unless"):
            choose(name, parameters, "parameter")
    if "in_play" in top.data and not (procedure or "steps" in top.child("in_play").data):
        raise top.error("[in_play] is for a choice, so it needs [[in_play.steps]].", "in_play")
    _check_names(top, rules)
    _check_overrides(top, rules)
    if sum(reroll.keep_old for reroll in rules.rerolls.values()) > MAX_ADDING:
        with top.at("rerolls"):
            raise LimitError(f"At most {MAX_ADDING} re-rolls can keep the old die.")
    return rules


def _reads_pool(top: Entry) -> bool:
    """Whether anything read so far, or anything that is read after the throw, names the pool."""
    later = (top.child(key).data.values() for key in ("terms", "tallies", "outcomes", "effects"))
    texts = [*(one.text for one in top.formulas), *(text for found in later for text in found)]
    written = (
        text.get("value", text.get("when")) if isinstance(text, Mapping) else text for text in texts
    )
    return any(re.search(r"\bpool\b", str(text), re.I) for text in written)


def _check_names(top: Entry, rules: model.RuleFile) -> None:
    if not rules.tallies and not rules.outcomes:
        name = next(iter(rules.procedure.names), "") if rules.procedure else ""
        example = f' To show a name, put a line such as {name} = "{name}" under [tallies].'
        message = "The file says nothing about a throw. Add [tallies] or [outcomes]."
        raise top.error(message + example * bool(name))
    taken: dict[str, str] = {}
    for section in ("parameters", "groups", "tables", "scores", "terms", *list(MAIN_KEY)[1:]):
        for name in getattr(rules, section):
            if name in taken and (taken[name], section) != ("parameters", "groups"):
                message = f"'{name}' is in both [{taken[name]}] and [{section}]. Rename one."
                raise top.error(message, section, name)
            taken[name] = section
    for name, first in rules.procedure.names.items() if rules.procedure else ():
        shown = name in rules.tallies and identifier(rules.tallies[name].value.text) == name
        if name in taken and not shown:
            advice = f' A tally can share it only as {name} = "{name}".' * (name in rules.tallies)
            raise first.error(f"'{name}' is also in [{taken[name]}]. Rename one.{advice}")
    for parameter in rules.parameters.values():
        with top.at("parameters", parameter.name):
            for name in set(parameter.excludes) - set(rules.parameters):
                raise DicewrightError(f"Unknown parameter '{name}'. {hint(name, rules.parameters)}")


def _check_overrides(top: Entry, rules: model.RuleFile) -> None:
    """A house rule that misspells what it means to replace would quietly change nothing."""
    layers = top.document.layers
    for section in ("parameters", "terms", "scores", "tables") if len(layers) > 1 else ():
        inherited = [name for layer in layers[1:] for name in _names_in(layer.data, section)]
        for name in _names_in(layers[0].data, section):
            if name in inherited or not (meant := near_miss(name, inherited)):
                continue
            if not any(name in one.names or name in one.calls for one in rules.formulas):
                message = f"'{name}' is new, and nothing uses it. Did you mean '{meant}'?"
                raise top.error(message, section, name)


def _names_in(data: Mapping[str, Any], section: str) -> list[str]:
    return list(entries) if isinstance(entries := data.get(section), Mapping) else []


def _pool(entry: Entry, die: Die | None, unneeded: bool) -> model.PoolRule:
    least, most = entry.get("min", int), entry.get("max", int)
    least, most = 1 if least is None else least, MAX_DICE if most is None else most
    if not 0 <= least <= most <= MAX_DICE:
        raise entry.error(f"The pool needs 0 <= min <= max <= {MAX_DICE}.")
    written = entry.data.get("usual")
    with entry.at("usual"):
        span = parse_range(written) if isinstance(written, str) else None
    if span is not None:
        usual = tuple(map(str, span[:MAX_DICE]))
    elif isinstance(written, str):
        usual = tuple(part.strip() for part in written.split(","))
    elif written is not None:
        usual = entry.words("usual")
    elif die:
        usual = tuple(map(str, range(max(least, min(1, most)), min(most, max(least, 1) + 11) + 1)))
    else:
        usual = tuple(f"{max(least, 1)}d{sides}" for sides in (4, 6, 8, 10, 12))
    return model.PoolRule(
        least, most, usual, not most or (unneeded and not (entry.data.keys() - {"min"}))
    )


def _parameter(entry: Entry) -> model.Parameter:
    entry.allow("default min max choices help better aliases derive excludes")
    default, choices = entry.data.get("default"), tuple(entry.few(entry.words("choices")))
    derive = entry.formula("derive", f"the default of '{entry.name}'")
    if (default is None) == (derive is None):
        raise entry.error(f"The parameter '{entry.name}' needs either a default or a derive.")
    aliases = entry.child("aliases")
    with entry.at():
        parameter = model.Parameter(
            entry.name,
            "choice" if choices else "flag" if isinstance(default, bool) else "number",
            None,
            entry.get("min", int),
            entry.get("max", int),
            choices,
            entry.get("help", str) or "",
            entry.one_of("better", ("higher", "lower")),
            {alias: aliases.one_of(alias, choices) for alias in aliases.few(aliases.data)},
            derive,
            tuple(map(identifier, entry.words("excludes"))),
        )
        return replace(parameter, default=None if default is None else parameter.accept(default))


def _swap(entry: Entry, dice: Mapping[str, Die]) -> model.Swap:
    pairs = {
        one_die(entry, key, key, dice): one_die(entry, key, entry.get(key, str), dice)
        for key in entry.few(entry.data)
        if key != "when"
    }
    return model.Swap(entry.required("when", f"the swap '{entry.name}'"), pairs)


def _table(entry: Entry) -> model.Table:
    cells: dict[tuple[Any, ...], int | str] = {}
    for row, value in entry.data.items():
        if row == "missing":
            continue
        found = value.items() if isinstance(value, Mapping) else [(None, value)]
        for column, cell in found:
            if type(cell) not in (int, str):
                raise entry.error("A table's cell is a whole number or a word.", row)
            with entry.at(row):
                columns = [] if column is None else [_keys(column)]
                for key in product(_keys(row), *columns):
                    if key in cells:
                        raise DicewrightError(f"The table has two cells for {listed(key)}.")
                    cells[key] = cell
                    if len(cells) > model.MAX_CELLS:
                        raise LimitError(f"A table is over the limit of {model.MAX_CELLS:,} cells.")
    if len({len(key) for key in cells}) != 1:
        raise entry.error(f"The table '{entry.name}' needs rows that all have one key, or all two.")
    return model.Table(cells, entry.get("missing", str) or "")


def _keys(text: str) -> list[int | str]:
    if re.fullmatch(r"-?[0-9]{1,100}", text):
        # So many digits may also be a word, such as a code among a parameter's choices.
        return [int(text), text] if len(text.lstrip("-")) > 9 else [int(text)]
    if re.fullmatch(r"\s*([<>]=?\s*-?[0-9]+|-?[0-9]+\s*(\+|\.\.))\s*", text):
        raise DicewrightError(f"The key '{shorten(text)}' needs both of its ends, as in 10..99.")
    return [*(parse_range(text) or range(0))[: model.MAX_CELLS + 1]] or [text]


def _score(entry: Entry) -> tuple[tuple[Formula, int], ...]:
    def faces(key: str) -> Formula:
        text = f"'{key}'" if re.fullmatch(r"[^\W\d]\w*", plain(key)) else key
        return entry.written(text, key, f"the score '{entry.name}'")

    return tuple((faces(key), entry.get(key, int) or 0) for key in entry.few(entry.data))


def _reroll(entry: Entry) -> model.RerollRule:
    entry.allow("why when dice faces count pick optional keep_old")
    when, dice, faces, count = (
        entry.formula(key, f"the re-roll '{entry.name}'")
        for key in ("when", "dice", "faces", "count")
    )
    if "pick" in entry.data and count is None:
        raise entry.error("'pick' chooses some of the dice. Say how many, as in count = 1.", "pick")
    return model.RerollRule(
        entry.name,
        entry.get("why", str) or _label(entry.name),
        when,
        dice,
        faces,
        count,
        entry.one_of("pick", PICKS) or "lowest",
        bool(entry.get("optional", bool)),
        bool(entry.get("keep_old", bool)),
        "pick" in entry.data,
    )


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _tally(entry: Entry) -> model.Tally:
    entry.allow("value label better")
    return model.Tally(
        entry.name,
        entry.required("value", f"the tally '{entry.name}'"),
        entry.get("label", str) or _label(entry.name),
        entry.one_of("better", ("higher", "lower")),
    )


def _outcome(entry: Entry) -> model.Outcome:
    entry.allow("when label good")
    return model.Outcome(
        entry.name,
        entry.required("when", f"the outcome '{entry.name}'"),
        entry.get("label", str) or _label(entry.name),
        entry.get("good", bool),
    )


def _effect(entry: Entry) -> model.Effect:
    entry.allow("value text")
    text = entry.get("text", str) or f"{_label(entry.name)}: {{n}}"
    return model.Effect(entry.name, entry.required("value", f"the effect '{entry.name}'"), text)


def _contest(
    top: Entry, tallies: Mapping[str, model.Tally], parameters: Mapping[str, model.Parameter]
) -> tuple[str | None, dict[str, model.Value]]:
    if "contest" not in top.data:
        return None, {}
    entry = top.child("contest", "by").allow("by opponent")
    with entry.at():
        opponent = _settings(entry.child("opponent"), parameters)
        return choose(entry.get("by", str) or "", tallies, "tally"), opponent


def _settings(entry: Entry, parameters: Mapping[str, model.Parameter]) -> dict[str, model.Value]:
    named = {choose(key, parameters, "parameter"): value for key, value in entry.data.items()}
    return {name: parameters[name].accept(value) for name, value in named.items()}


def _example(entry: Entry, parameters: Mapping[str, model.Parameter]) -> model.Example:
    entry.allow("pool versus where parameters")
    pool, versus = (
        str(count) if type(count := entry.data.get(key)) is int else entry.get(key, str)
        for key in ("pool", "versus")
    )
    with entry.at("parameters"):
        settings = _settings(entry.child("parameters"), parameters)
    return model.Example(pool, versus, entry.get("where", str), settings)


def _claims(top: Entry) -> tuple[Mapping[str, Any], ...]:
    claims = top.get("claims", list) or []
    if not all(isinstance(claim, Mapping) for claim in claims):
        raise top.error("Each claim is a table of its own, under [[claims]].", "claims")
    return tuple(claims)
