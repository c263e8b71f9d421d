"""A variant is a ruleset with some of its parameters set: `peoples-die:dv=3,sb-rule=cap-2`."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any, TypeVar

from dicewright.dice.pool import MAX_DICE, Pool, parse_range
from dicewright.errors import DicewrightError
from dicewright.lab.common.work import refuse_over
from dicewright.language.binding.parameters import giving_way
from dicewright.language.binding.setup import Setup
from dicewright.language.rulefile.document import builtin_name, own_file, unknown_ruleset
from dicewright.language.rulefile.model import Parameter, RuleFile, Value
from dicewright.results import asked
from dicewright.results.odds import Odds
from dicewright.ruleset import Notation, Ruleset, is_notation, load, load_builtin, notation
from dicewright.support.names import choose, fold, option, plain, shorten

Settings = Mapping[str, object]
Conditions = str | Sequence[str] | None
Result = TypeVar("Result", bound=asked.Asked)

RESULT = "result"
# What a variant in a comparison may set beside its parameters.
_OWN_DICE = ("pool", "versus", "tally")
_POOL_AFTER = re.compile(r"(?P<name>.+?)\s+(?P<pool>d?[0-9].*)", re.I)
_SETTING = r"[^\W\d][\w-]*\s*=[^=/\\:]*"
_SPEC = re.compile(rf"(?P<name>.*?)(?:^|[:\s]\s*)(?P<settings>{_SETTING}(?:=[^=/\\:]*)*)", re.S)
_NEAR = 3
_SHORT_RANGE = 12


@dataclass(frozen=True)
class Variant:
    """`source` names the ruleset as a command line would. `path` is its file, if it has one.

    It may bring its own `pool`, an opponent, and the `tally` by which it is set beside others.
    """

    ruleset: Ruleset
    source: str
    path: Path | None = None
    parameters: Mapping[str, Value] = field(default_factory=dict)
    pool: str | None = None
    versus: str | None = None
    tally: str | None = None
    given: str | None = None
    leaves_out_pool: bool = False

    @property
    def rules(self) -> RuleFile:
        return self.ruleset.rules

    @property
    def takes_pool(self) -> bool:
        return self.rules.pool is not None and self.pool is None and not self.leaves_out_pool

    def without_optional_pool(self) -> "Variant":
        """A rule that has dice of its own then throws only those, and any pool of its own."""
        return replace(self, leaves_out_pool=bool(self.rules.pool and self.rules.pool.optional))

    @property
    def needs_pool(self) -> bool:
        return self.without_optional_pool().takes_pool

    @property
    def own_dice(self) -> dict[str, str]:
        """A ruleset's only tally goes without saying."""
        tally = None if [self.tally] == list(self.rules.tallies) else self.tally
        own = zip(_OWN_DICE, (self.pool, self.versus, tally), strict=True)
        return {name: value for name, value in own if value is not None}

    @property
    def all_settings(self) -> dict[str, Value]:
        return {**self.own_dice, **self.parameters}

    @property
    def settings(self) -> str:
        return ",".join(written(name, value) for name, value in self.all_settings.items())

    @property
    def label(self) -> str:
        return self.ruleset.id + (f":{self.settings}" if self.settings else "")

    @property
    def spec(self) -> str:
        return self.source + (f":{self.settings}" if self.settings else "")

    @property
    def in_force(self) -> dict[str, Value]:
        """Every parameter that does not depend on the pool."""
        known = self.rules.parameters
        chosen = {**self.parameters, **giving_way(self.rules, self.parameters)}
        values = {name: chosen.get(name, one.default) for name, one in known.items()}
        idle = self.rules.excluded_by(chosen).keys() - chosen.keys()
        return {n: value for n, value in values.items() if value is not None and n not in idle}

    def details(self, without: Sequence[str] = ()) -> list[str]:
        """The die and the settings."""
        values = self.in_force.items()
        shown = [
            written(n, value) for n, value in values if value is not False and n not in without
        ]
        return [str(self.rules.die), *shown] if self.rules.die else shown

    def describe(self, without: Sequence[str] = ()) -> str:
        return ", ".join(dict.fromkeys([self.rules.name, *self.details(without)]))

    def with_settings(self, settings: Settings) -> "Variant":
        known = self.rules.parameters
        names = {choose(name, known, "parameter"): value for name, value in settings.items()}
        accepted = {name: known[name].accept(value) for name, value in names.items()}
        return replace(self, parameters={**self.parameters, **accepted})

    def setup(self, pool: str | Pool) -> Setup:
        thrown = pool if self.takes_pool else self.pool
        return self.ruleset.setup(thrown, versus=self.versus, parameters=self.parameters)

    def conditioned(self, odds: Result) -> Result:
        return odds.given(standing_for(self.given, self.tally)) if self.given else odds

    def odds(self, pool: str | Pool) -> Odds:
        return self.conditioned(Odds.of([self.setup(pool)])[0])

    def sweep(self, pools: Sequence[str]) -> Iterator[Odds]:
        return map(self.conditioned, Odds.of([self.setup(pool) for pool in pools]))

    def to_json(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "ruleset": self.ruleset.id,
            "parameters": self.in_force,
        } | self.own_dice


Named = str | Path | Ruleset | Notation | Variant
VariantLike = Named | tuple[Named, Settings]


def written(name: str, value: Value) -> str:
    return f"{option(name)}={asked.written(value)}"


def split_spec(text: str) -> tuple[str, dict[str, str]]:
    """The ruleset's name, which may be empty, and the text of each setting."""
    found = _SPEC.fullmatch(text.strip()) if len(text) < 2_000 else None
    # An equals sign in dice may compare, as in d6=6, or stand in a label or a comment.
    bare = found and not found["name"] and re.match(r"(?i)d[0-9]", found["settings"])
    dice = bare or (found and is_notation(found["name"]) and re.search(r"[\[#]", found["name"]))
    if not found or dice or text.strip().lower().endswith(".toml"):
        return text.strip(), {}
    _, *parts = re.split(r"(?:^|[,;\s]+)([^\W\d][\w-]*)\s*=", plain(found["settings"]))
    names = [fold(name) for name in parts[::2]]
    if len(set(names)) < len(names):
        raise DicewrightError(f"'{shorten(text)}' sets one parameter twice. Keep one.")
    values = (value.strip(" ,;") for value in parts[1::2])
    return found["name"].strip(), dict(zip(parts[::2], values, strict=True))


def open_ruleset(
    name: str | Path, folder: Path | None = Path(), dialect: str | None = None
) -> Variant:
    """With no folder, only a built-in ruleset or notation can be named, and no path is read."""
    if folder is not None:
        name = own_file(name, folder) or name
    if isinstance(name, str):
        if known := builtin_name(name):
            return Variant(load_builtin(known), known)
        if is_notation(name, folder):
            return Variant(notation(name, dialect).ruleset, name)
    if folder is None:
        raise unknown_ruleset(str(name))
    source = name if folder == Path() else folder / name
    ruleset = load(source)
    path = Path(source) if Path(source).is_file() else Path(f"{source}.toml")
    return Variant(ruleset, str(source), path)


def variants(
    rulesets: Iterable[VariantLike], shared: Settings | None = None, given: Conditions = None
) -> list[Variant]:
    return [variant for group in variant_groups(rulesets, shared, given) for variant in group]


def variant_groups(
    rulesets: Iterable[VariantLike],
    shared: Settings | None,
    given: Conditions,
    own_dice: bool = False,
) -> list[list[Variant]]:
    """A setting with several values (`dv=1..4`, `sb-rule=all`) makes a variant of each.

    A shared setting goes to every ruleset that has it and does not set it itself. With
    `own_dice`, `pool`, `versus` and `tally` are settings too.
    """
    opened = [open_variant(one) for one in rulesets]
    names = [_settable(variant, own_dice) for variant, _ in opened]
    known = dict.fromkeys(name for own in names for name in own)
    every = (one for variant, _ in opened for one in variant.rules.parameters.values())
    common = _shared(shared or {}, known, [one.name for one in every if one.kind == "flag"])
    groups = []
    for (variant, own), settable in zip(opened, names, strict=True):
        variant = replace(variant, given=one_condition(given) or variant.given)
        settings = {n: v for n, v in common.items() if n in set(settable) - set(variant.parameters)}
        settings |= {choose(name, settable, "parameter"): value for name, value in own.items()}
        options = {name: _options(variant, name, text) for name, text in settings.items()}
        refuse_over(prod(map(len, options.values())), "these settings", "Give fewer values.")
        groups.append([_with(variant, one) for one in every_way(options)])
    return groups


def _shared(given: Settings, known: Collection[str], flags: Sequence[str]) -> dict[str, object]:
    """By their proper names. `no-rote` turns off the flag `rote`, unless it is a name itself."""
    off = {fold(f"no_{name}"): name for name in flags}
    off = {word: name for word, name in off.items() if word not in map(fold, known)}
    found: dict[str, object] = {}
    for typed, value in given.items():
        flag = off.get(fold(typed)) if value == "true" else None
        if (name := flag or choose(typed, known, "parameter")) in found:
            raise DicewrightError(f"{option(name)} is given twice. Keep one.")
        found[name] = False if flag else value
    return found


def _settable(variant: Variant, own_dice: bool) -> list[str]:
    rules = variant.rules
    dice = zip(_OWN_DICE, (rules.pool, rules.contest, True), strict=True)
    return [*rules.parameters, *(name for name, has in dice if has and own_dice)]


def _options(variant: Variant, name: str, given: object) -> Sequence[Value]:
    if name in variant.rules.parameters:
        return values_of(variant.rules.parameters[name], given)
    text = given if isinstance(given, str) else ",".join(map(str, pieces(given)))
    found = split_list(text) if name == "tally" else variant.ruleset.pools(text)
    return list(dict.fromkeys(one.strip() for one in found or [""]))


def _with(variant: Variant, settings: Mapping[str, Value]) -> Variant:
    parameters = {n: value for n, value in settings.items() if n in variant.rules.parameters}
    own: dict[str, Any] = {n: value for n, value in settings.items() if n not in parameters}
    return replace(variant.with_settings(parameters), **own)


def best_play_notes(sides: Sequence[Variant], pool: str) -> list[str]:
    """For results that give figures from these rulesets, and would not otherwise say so."""
    notes, by_label = [], len({side.rules.name for side in sides}) < len(sides)
    for side in (side for side in sides if side.rules.procedure or side.rules.rolled):
        setup, name = side.setup(pool), side.label if by_label else side.rules.name
        played = asked.About(setup)._how_played()
        notes += [f"In {name}, {note[0].lower()}{note[1:]}" for note in played]
    return list(dict.fromkeys(notes))


def one_condition(given: Conditions) -> str | None:
    """Several conditions as the one that they all hold."""
    found = [] if given is None else asked.texts(given)
    if "" in found:
        raise DicewrightError("What is given is empty. Write a condition, such as total >= 7.")
    return " and ".join(f"({one})" for one in found) if found[1:] else next(iter(found), None)


def standing_for(text: str, tally: str | None) -> str:
    """Rulesets that are compared by different tallies call each one `result`."""
    if tally is None:
        return text
    return re.sub(rf"\b{RESULT}\b", lambda _: tally if tally.isidentifier() else f"({tally})", text)


def one_variant(given: VariantLike, shared: Settings | None = None) -> Variant:
    first, *others = variants([given], shared)
    if others:
        raise DicewrightError(
            f"That is {len(others) + 1} settings of {first.ruleset.id}. Give one value for each "
            f"parameter here, as in {first.spec}."
        )
    return first


def open_variant(given: VariantLike, dialect: str | None = None) -> tuple[Variant, Settings]:
    """The ruleset, and the settings that are still to be given to it."""
    if isinstance(given, Variant):
        return given, {}
    if isinstance(given, Notation):
        return open_variant(given.ruleset)
    if isinstance(given, Ruleset):
        return Variant(given, given.id), {}
    if isinstance(given, tuple):
        variant, own = open_variant(given[0], dialect)
        return variant, {**own, **given[1]}
    name, settings = split_spec(given) if isinstance(given, str) else (given, {})
    if not name:
        raise DicewrightError(
            f"'{shorten(str(given))}' names no ruleset. Write it as in peoples-die:dv=3."
        )
    found = _POOL_AFTER.fullmatch(name) if isinstance(name, str) else None
    if found and (builtin_name(found["name"]) or found["name"].lower().endswith(".toml")):
        return open_ruleset(found["name"]), {"pool": found["pool"], **settings}
    return open_ruleset(name, dialect=dialect), settings


def every_way(options: Mapping[str, Sequence[Value]]) -> list[dict[str, Value]]:
    return [dict(zip(options, values, strict=True)) for values in product(*options.values())]


def pieces(given: object) -> list[Any]:
    """The values in `1..4`, `a,b` or a Python sequence. Commas inside brackets do not split."""
    if not isinstance(given, str):
        items = list(islice(given, MAX_DICE + 2)) if isinstance(given, Iterable) else [given]
        return [
            piece for item in items for piece in (pieces(item) if isinstance(item, str) else [item])
        ]
    found: list[Any] = []
    for part in split_list(given):
        span = parse_range(part)
        refuse_over(len(found) + len(span or ()), f"the values {shorten(given)}", "Give fewer.")
        found += [part] if span is None else span
    return found


def split_list(text: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in ",;" and depth <= 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def values_of(parameter: Parameter, given: object) -> list[Value]:
    if isinstance(given, str) and given.lower() == "all" and "all" not in parameter.choices:
        return usual_values(parameter, parameter.default)
    if parameter.kind == "choice" and given in parameter.choices:
        return [parameter.accept(given)]
    return list(dict.fromkeys(parameter.accept(value) for value in pieces(given) or [""]))


def usual_values(parameter: Parameter, centre: Value | None) -> list[Value]:
    """Every choice; of a number, its whole range if that is short, or those near the centre."""
    if parameter.kind != "number":
        return [*parameter.choices] or [False, True]
    least, most = parameter.min, parameter.max
    if least is not None and most is not None and most - least < _SHORT_RANGE:
        return list(range(least, most + 1))
    middle = int((least or 1) + _NEAR if centre is None else centre)
    low = max(middle - _NEAR, min(middle, 0) if least is None else least)
    high = middle + _NEAR if most is None else min(middle + _NEAR, most)
    return list(range(low, high + 1))


def read_vary(given: Mapping[str, object] | Sequence[str] | str) -> dict[str, object]:
    """`["dv=1..4", "sb-rule"]` as a mapping. A bare name stands for all its usual values."""
    if isinstance(given, Mapping):
        return dict(given)
    found: dict[str, object] = {}
    for text in [given] if isinstance(given, str) else given:
        name, equals, values = (part.strip() for part in text.partition("="))
        if fold(name) in map(fold, found):
            raise DicewrightError(
                f"'{shorten(name)}' is varied twice. List its values with commas."
            )
        found[name] = values if equals else "all"
    return found
