"""The parameters of one roll: those given, the defaults, and those derived from the pool."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from dicewright.dice.pool import Pool
from dicewright.errors import DicewrightError
from dicewright.language.binding.binder import Binder
from dicewright.language.binding.scope import Scope, fixed
from dicewright.language.binding.values import Word
from dicewright.language.parsing.grammar import Syntax
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile.model import RuleFile, Value
from dicewright.support.names import choose


def settled(
    rules: RuleFile, given: Mapping[str, object], pool: Pool | None
) -> tuple[dict[str, Value], tuple[str, ...]]:
    known = rules.parameters
    chosen: dict[str, Value] = {}
    for written, value in given.items():
        name = choose(written, known, "parameter")
        if value is not None:
            chosen[name] = known[name].accept(value)
    idle: Mapping[str, str] = {}
    if chosen:
        if idle := rules.excluded_by(chosen):
            rules.check_together(chosen)
        chosen |= giving_way(rules, chosen)
    values: dict[str, Value] = {}
    derived = []
    for name, parameter in known.items():
        if name in chosen:
            values[name] = chosen[name]
        elif name in idle:
            continue
        elif parameter.derive:
            try:
                values[name] = _derive(Scope(rules, chosen, pool), parameter.derive, name)
                derived.append(name)
            except DicewrightError:  # That is no fault if nothing reads it.
                if name not in overruled(rules):
                    raise
        elif parameter.default is not None:
            values[name] = parameter.default
    return values, tuple(derived)


def opposing(
    rules: RuleFile, parameters: Mapping[str, Value], derived: Sequence[str], pool: Pool | None
) -> dict[str, Value]:
    """The other side's parameters. What is derived follows any that [contest] gives it."""
    if not rules.opponent:
        return dict(parameters)
    given = {name: value for name, value in parameters.items() if name not in derived}
    ruled_out = given.keys() - rules.over(given, rules.opponent).keys()
    given |= {name: False for name in ruled_out if given[name] is True} | dict(rules.opponent)
    scope, found = Scope(rules, given, pool), {}
    for name in derived:
        # One that cannot be worked out is left for the binder, and fails only if it is read.
        with suppress(DicewrightError):
            if formula := rules.parameters[name].derive:
                found[name] = _derive(scope, formula, name)
    return found | given


def unheeded(rules: RuleFile, given: Mapping[str, object]) -> Iterator[str]:
    known = rules.parameters
    named = {choose(name, known, "parameter") for name in given if given[name] is not None}
    for name, by in overruled(rules).items():
        if name in named:
            yield (
                f"{known[name].option} has no effect, as {rules.name} sets "
                f"{known[by].option} itself. Give {known[by].option} instead."
            )


def overruled(rules: RuleFile) -> dict[str, str]:
    """The parameters that nothing reads, each with the one whose plain default has its place.

    A house rule's `tn = 5` does this to the difficulty from which its game derives `tn`.
    """
    return {
        other: name
        for name, one in rules.parameters.items()
        if one.default is not None and one.kind != "flag"
        for other in one.excludes
        if not any(other in formula.names for formula in rules.formulas)
    }


def giving_way(rules: RuleFile, chosen: Mapping[str, Value]) -> dict[str, Value]:
    """A flag that is on by default is off when a parameter that it excludes is given."""
    return {
        name: False
        for name, one in rules.parameters.items()
        if one.default is True and name not in chosen
        if any(chosen.get(other, False) is not False for other in one.excludes)
    }


def _derive(scope: Scope, formula: Formula, name: str) -> Value:
    binder, tree = Binder(scope, formula), Syntax("name", 0, name)
    value = binder.bind(tree)
    return value.text if isinstance(value, Word) else fixed(binder.number(tree)) or 0
