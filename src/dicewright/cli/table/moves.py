"""A terminal command for each of the library's commands, made from its model."""

import re
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import Any

import click
from pydantic.fields import FieldInfo

from dicewright.cli.common import examples, interactive, json_option, print_json, warn, working
from dicewright.cli.faces import with_faces_joined
from dicewright.cli.parameters import read_parameters
from dicewright.cli.table.files import table_option, this_campaign
from dicewright.cli.table.view import pool_line, print_entries, print_preview
from dicewright.errors import DicewrightError
from dicewright.games.registry import samples
from dicewright.games.shared import files
from dicewright.ruleset import Ruleset
from dicewright.support.budget import budget
from dicewright.support.files import read_text
from dicewright.table import Campaign, Command, RefusedError, Result
from dicewright.table.changes import Json
from dicewright.table.command import choices_of, refers_to
from dicewright.table.fields import is_list, is_number

_SPELLINGS = {"armor": "--armour", "tags": "--tag", "benefits": "--benefit"}
_OWN_FLAGS = ("quick", "override", "preview", "pause", "secret")
_MINUS = "−"
# After a dash, this begins a number or some faces, as in `-1` and `- - hit`.
_NO_OPTION = r"(?=[\d\s,])"
# The odds shown with every roll are a courtesy, and must not hold the roll up.
_GLANCE_SECONDS = 1.0


class _TableCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        main = [one.name for one in self.params if isinstance(one, click.Argument)]
        first = list(takewhile(lambda word: not word.startswith("--"), args))
        # In `reroll Mira --faces 6 2`, the 2 is the die.
        if not {"die", "dice", "pool"} & set(main[len(first) :]):
            args = with_faces_joined(args)
        if main == ["name", "option"]:
            # In `choose Vex 4 5`, the option is both dice.
            option = list(takewhile(lambda word: not re.match(r"-[-a-z]", word), args))[1:]
            args = [args[0], " ".join(option), *args[1 + len(option) :]] if option else args
        # Click would read the -1 of `tick Alarm -1` as an option.
        return super().parse_args(ctx, [re.sub(rf"^-{_NO_OPTION}", _MINUS, word) for word in args])


def command_for(model: type[Command], ruleset: Ruleset | None) -> click.Command:
    spec, fields = model.spec, model.model_fields
    main = spec.positional.split()
    own = [_argument(key, fields[key]) for key in main]
    own += [_option(key, field) for key, field in fields.items() if key not in main]
    described = [f"{_label(key, fields[key])}: {_help(fields[key])}" for key in main]
    command = _TableCommand(
        spec.name,
        params=own,
        callback=partial(_run, model),
        help="\n\n".join([model.__doc__ or "", *described]),
        epilog=examples(f"table {spec.example}"),
    )
    shared = [table_option, json_option]
    if "faces" in fields:
        shared[:0] = [
            click.option("--seed", type=click.IntRange(0), metavar="N", help="Repeatable dice."),
            click.option("-q", "--quick", is_flag=True, help="Ask nothing: take the defaults."),
        ]
    if spec.previews:
        shared.insert(0, click.option("--preview", is_flag=True, help="Only show pool and odds."))
    shared.insert(0, click.option("--override", is_flag=True, help="Do it though a rule refuses."))
    for decorate in shared:
        decorate(command)
    if ruleset and "parameters" in fields:
        taken = {"--help", *(option for one in command.params for option in one.opts)}
        command.params[len(own) : len(own)] = _parameter_options(ruleset, taken)
    return command


def _label(key: str, field: FieldInfo) -> str:
    return "FILE" if refers_to(field) == "sheet" else key.upper()


def _help(field: FieldInfo) -> str:
    words = choices_of(field.annotation)
    text = field.description or ""
    if refers_to(field) == "sheet":
        text += f" Or a sample: {', '.join(samples())}."
    text += f" One of: {', '.join(words)}." if words else ""
    shown = not field.is_required() and field.default and field.default != "none"
    return text + (f" Default: {field.default}." if shown else "")


def _argument(key: str, field: FieldInfo) -> click.Parameter:
    if refers_to(field) == "sheet":
        return click.Argument([key], nargs=-1, required=True, metavar="FILE...", type=click.Path())
    return click.Argument([key], required=field.is_required())


def _option(key: str, field: FieldInfo) -> click.Parameter:
    flag, text = f"--{key.replace('_', '-')}", _help(field)
    if key == "parameters":
        return click.Option(["--set", key], multiple=True, metavar="NAME=VALUE", help=text)
    if field.annotation is bool:
        return click.Option([flag], is_flag=True, default=None, help=text)
    if field.annotation == bool | None:
        return click.Option([f"{flag}/--no-{flag[2:]}"], default=None, help=text)
    names = [flag, *filter(None, [_SPELLINGS.get(key)]), key]
    many = is_list(field)
    metavar = "N" if is_number(field) else "A,B" if many else "TEXT"
    return click.Option(names, multiple=many, metavar=metavar, help=text)


def _parameter_options(ruleset: Ruleset, taken: set[str]) -> list[click.Parameter]:
    """Those that clash with the command's own are still open to --set."""
    options: list[click.Parameter] = []
    for number, one in enumerate(ruleset.parameters.values()):
        flag, key = f"--{one.option}", f"parameter_{number}"
        if flag in taken:
            continue
        if one.kind == "flag":
            names = [f"{flag}/--no-{one.option}", key]
            options.append(click.Option(names, default=None, help=one.help))
        else:
            options.append(
                click.Option([flag, key], metavar="|".join(one.choices) or "N", help=one.help)
            )
    return options


def _typed(value: Any) -> Any:
    if isinstance(value, tuple):
        return ",".join(map(_typed, value))
    return re.sub(rf"^{_MINUS}{_NO_OPTION}", "-", value) if isinstance(value, str) else value


def _commands(model: type[Command], campaign: Campaign, given: Json) -> list[Json]:
    """What was typed, as the library's commands: one for each character file, or else one."""
    fields = model.model_fields
    said = {key: _typed(given[key]) for key in fields if given[key] not in (None, ())}
    said["command"] = model.spec.name
    if "parameters" in fields:
        named = [
            f"{name}={_typed(value)}"
            for number, name in enumerate(campaign.ruleset.parameters)
            if (value := given.get(f"parameter_{number}")) is not None
        ]
        said["parameters"] = read_parameters(campaign.ruleset, [], [*named, *given["parameters"]])
    if "text" in fields and refers_to(fields["text"]) == "sheet":
        return [said | {"text": _sheet_text(file)} for file in given["text"]]
    return [said]


def _sheet_text(file: str) -> str:
    if files.is_sample(file):
        return files.sample_text(file)
    text = read_text(file)
    files.loads(text, file=file)  # Only here can a fault be told with its file's name.
    return text


def _run(model: type[Command], /, **given: Any) -> None:
    campaign = this_campaign()
    commands = _commands(model, campaign, given)
    for name in (name for name in _OWN_FLAGS if name in campaign.ruleset.parameters):
        if given.get(name):
            warn(f"--{name} is the table's own option. For the rule's, give --set {name}=VALUE.")
    if given.get("preview"):
        with working():
            preview = campaign.preview(commands[0])
        (print_json if given["as_json"] else print_preview)(preview)
        return
    how = {"override": given["override"], "seed": given.get("seed")}
    # In a contest the seed may be meant for the other side's dice.
    if how["seed"] is not None and given["faces"] and given.get("their_faces", "") is not None:
        raise DicewrightError("Give either faces or a seed: real dice need no seed.")
    asks = "faces" in model.model_fields and interactive()
    try:
        if given["as_json"]:
            results = [campaign.execute(said, **how) for said in commands]
            entries = [entry for result in results for entry in result.entries]
            print_json(Result(entries, results[-1].seq).to_json())
        elif asks and not (given["quick"] or given.get("pause")):
            from dicewright.cli.table.prompts import Conversation

            Conversation(campaign, **how).hold(commands[0])
        else:
            for said in commands:
                _tell(campaign, said, how)
    except RefusedError as error:
        error.message += " Nothing was changed; --override does it anyway."
        raise


def _tell(campaign: Campaign, said: Json, how: Json) -> None:
    preview = None
    if campaign.commands[said["command"]].spec.previews:
        with suppress(DicewrightError), budget(_GLANCE_SECONDS):
            preview = campaign.preview(said, advice=False)
    try:
        entries = campaign.execute(said, **how).entries
    except DicewrightError as error:
        # Faces that do not fit are most often a pool that was miscounted.
        if preview and preview["items"] and "faces" in said and not preview["refusals"]:
            error.message += f" {pool_line(preview)}."
        raise
    if preview:
        print_preview(preview | {"refusals": [], "notes": []})
    print_entries(entries)
    if said.get("pause") or (entries and entries[-1]["kind"] == "throw"):
        from dicewright.cli.table.prompts import print_waiting

        print_waiting(campaign, said.get("name", ""))
