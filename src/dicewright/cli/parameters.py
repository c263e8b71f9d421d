"""A ruleset's parameters as options. They are known only once the ruleset is."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

from dicewright.cli.common import warn
from dicewright.dice.written import begins_with_dice, looks_like_dice
from dicewright.errors import DicewrightError
from dicewright.support.names import fold, hint, plain, printable, shorten

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from dicewright.language.rulefile.model import Parameter
    from dicewright.ruleset import Ruleset

_FLAG_WORDS = re.compile(r"true|false|yes|no|on|off|,", re.I)

set_option = click.option(
    "--set", "sets", multiple=True, metavar="NAME=VALUE", help="Set a parameter of the ruleset."
)


def _remember_dialect(ctx: click.Context, _: click.Parameter, name: str | None) -> None:
    ctx.meta["dicewright.dialect"] = name


dialect_option = click.option(
    "--dialect",
    metavar="NAME",
    envvar="DICEWRIGHT_DIALECT",
    show_envvar=True,
    expose_value=False,
    callback=_remember_dialect,
    help="Read notation as roll20, foundry, avrae or rpg-dice-roller does.",
)


def dialect_given() -> tuple[str | None, bool]:
    """The dialect, and whether it was typed, since one from the environment suits any command."""
    ctx = click.get_current_context()
    typed = ctx.get_parameter_source("dialect") is click.core.ParameterSource.COMMANDLINE
    return ctx.meta.get("dicewright.dialect"), typed


class RulesetCommand(click.Command):
    """Keeps unknown options for `read_parameters`, and lists a ruleset's own in its help."""

    ignore_unknown_options = True
    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["dicewright.words"] = list(args)
        # Click would find -h within -2d20kh1, so such a word gets Unicode's minus for its hyphen.
        valued = {
            name for one in self.params if not getattr(one, "is_flag", 0) for name in one.opts
        }
        args = [
            f"\N{MINUS SIGN}{word[1:]}"
            if re.match(r"-[^-].*h", word) and before not in valued and looks_like_dice(word)
            else word
            for before, word in pairwise(["", *args])
        ]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        ruleset = _named_in(ctx)
        if ruleset and ruleset.parameters:
            with formatter.section(printable(f"Parameters of {ruleset.id}")):
                formatter.write_dl([self._entry(one) for one in ruleset.parameters.values()])
        super().format_options(ctx, formatter)

    def _entry(self, parameter: "Parameter") -> tuple[str, str]:
        from dicewright.results.asked import written

        value = {"number": " N", "flag": "", "choice": " WORD"}[parameter.kind]
        shown = f"--{parameter.option}{value}"
        if any(f"--{parameter.option}" in own.opts for own in self.params):
            shown = f"--set {parameter.option}=..."
        facts = [parameter.help.rstrip(".")] if parameter.help else []
        facts += [f"One of: {', '.join(parameter.choices)}"] if parameter.choices else []
        facts += [] if parameter.default is None else [f"Default: {written(parameter.default)}"]
        return printable(shown), printable("".join(f"{fact}. " for fact in facts))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        found = super().shell_complete(ctx, incomplete)
        ruleset = _named_in(ctx) if incomplete.startswith("-") else None
        options = [f"--{one.option}" for one in ruleset.parameters.values()] if ruleset else []
        return found + [CompletionItem(one) for one in options if one.startswith(incomplete)]


def _named_in(ctx: click.Context) -> "Ruleset | None":
    from pathlib import Path

    from dicewright.ruleset import is_notation, load

    words = ctx.meta.get("dicewright.words", [])
    if not words or words[0].startswith("-") or is_notation(words[0], Path()):
        return None
    try:
        return load(words[0])
    except DicewrightError:
        if ctx.command.name in ("roll", "odds") and not ctx.resilient_parsing:
            raise
        return None


def complete_ruleset(ctx: click.Context, _: Any, incomplete: str) -> list[str]:
    """The built-in names and nearby rule files; after a parameter, its choices."""
    from pathlib import Path

    from dicewright.language.rulefile.document import builtin_names

    words, names = ctx.meta.get("dicewright.words", []), list[str]()
    if not words:
        names = [*builtin_names(), *(path.name for path in Path().glob("*.toml"))]
    elif ruleset := _named_in(ctx):
        own = (one for one in ruleset.parameters.values() if f"--{one.option}" == words[-1])
        names = [choice for one in own for choice in one.choices]
    return [name for name in names if name.startswith(incomplete)]


def read_parameters(
    ruleset: "Ruleset", extra: Sequence[str], sets: Sequence[str] = ()
) -> dict[str, str]:
    """The parameters' values, still as text, from the words that click did not know."""
    given, others = split_words(ruleset, extra, sets)
    if others:
        raise DicewrightError(f"'{shorten(others[0])}' is not expected here.")
    return given


def split_words(
    ruleset: "Ruleset", extra: Sequence[str], sets: Sequence[str] = ()
) -> tuple[dict[str, str], list[str]]:
    """The parameters' values, and the words that belong to no option."""
    pairs, others, waiting = [], [], list(extra)[::-1]
    for text in sets:
        name, equals, value = text.partition("=")
        if not equals:
            raise DicewrightError(f"--set takes NAME=VALUE, not '{shorten(text)}'.")
        pairs.append((_parameter(ruleset, name.strip(), "").name, value))
    while waiting:
        word = waiting.pop()
        if not re.match(r"(--|[-–—]+)[^\W\d]", word) or begins_with_dice(word[1:]):
            others.append(word)
            continue
        name, equals, value = plain(word).lstrip("-").partition("=")
        if name.startswith("no-") and not equals and _is_flag(ruleset, name[3:]):
            name, equals, value = name[3:], "=", "false"
        parameter = _parameter(ruleset, name, "--")
        if not equals and parameter.kind == "flag":
            follows = waiting and waiting[-1] and not _FLAG_WORDS.sub("", waiting[-1])
            value = waiting.pop() if follows else "true"
        elif not equals:
            if not waiting or waiting[-1].startswith("--"):
                raise DicewrightError(f"--{parameter.option} needs a value.")
            value = waiting.pop()
        pairs.append((parameter.name, value))
    given = dict(pairs)
    for name, value in pairs:
        if given[name] != value:
            raise DicewrightError(f"{ruleset.parameters[name].option} is given twice.")
    return given, others


def _is_flag(ruleset: "Ruleset", name: str) -> bool:
    return any(
        fold(n) == fold(name) and one.kind == "flag" for n, one in ruleset.parameters.items()
    )


def _parameter(ruleset: "Ruleset", name: str, dashes: str) -> "Parameter":
    for parameter in ruleset.parameters.values():
        if fold(parameter.name) == fold(name):
            return parameter
    known = [dashes + parameter.option for parameter in ruleset.parameters.values()]
    if dashes and (ctx := click.get_current_context(silent=True)):
        known += [flag for one in ctx.command.params for flag in one.opts if flag.startswith("--")]
    what = "option" if dashes else "parameter"
    raise DicewrightError(
        f"Unknown {what} '{dashes}{shorten(name)}' for {ruleset.id}. {hint(name, known)}"
    )


def read_subject(
    words: Sequence[str], sets: Sequence[str]
) -> "tuple[Ruleset, str | None, dict[str, str]]":
    """RULESET POOL or NOTATION, and the parameters. Unquoted spaces do no harm."""
    from pathlib import Path

    from dicewright.ruleset import is_notation, load, notation

    if not words or words[0].startswith("--"):
        raise click.UsageError("First name a ruleset and a pool, or give dice such as 2d6+3.")
    dialect, typed = dialect_given()
    if is_notation(words[0], Path()):
        end = next((at for at, word in enumerate(words) if word.startswith("--")), len(words))
        dice = notation(" ".join(words[:end]), dialect)
        for warning in dice.warnings:
            warn(f"Warning: {warning}")
        return dice.ruleset, None, read_parameters(dice.ruleset, words[end:], sets)
    ruleset = load(words[0])
    if typed and "dialect" not in ruleset.parameters:
        raise DicewrightError(f"--dialect is for dice notation, and {ruleset.id} is a ruleset.")
    sets = [*sets, f"dialect={dialect}"] if typed else sets
    given, pool = split_words(ruleset, words[1:], sets)
    return ruleset, " ".join(pool) or None, given
