"""The commands that make a campaign, read it, and carry it in and out."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dicewright.cli.common import (
    examples,
    json_option,
    print_grid,
    print_json,
    say,
    warn,
    warn_of_doubts,
    working,
)
from dicewright.cli.parameters import RulesetCommand, read_parameters, set_option
from dicewright.cli.table import view as table_view
from dicewright.cli.table.files import deliver, output_options, table_option, this_campaign
from dicewright.errors import DicewrightError
from dicewright.games.registry import GAMES, with_sheets
from dicewright.support.files import decode, read_text
from dicewright.support.names import choose, counted, printable

if TYPE_CHECKING:
    from dicewright.table import Actor

_MAX_EXPORT_BYTES = 500_000_000
_FILE = click.Path(path_type=Path)

_public_option = click.option("--public", is_flag=True, help="Only what the players may see.")


def _viewer(public: bool) -> "Actor":
    from dicewright.table import Actor

    return Actor(gm=not public)


@click.command(
    cls=RulesetCommand,
    epilog=examples(
        *(f"table new bridge.table --game {name}" for name in with_sheets()),
        "table new desert.table --game house-rule.toml --title 'The Desert Queen'",
    ),
)
@click.argument("file", type=_FILE)
@click.option("--game", required=True, metavar="RULESET", help="A built-in name or a rule file.")
@click.option("--title", default="", help="By default, the file's name.")
@set_option
@json_option
def new(file: Path, game: str, title: str, sets: tuple[str, ...], as_json: bool) -> None:
    """Start a campaign in a new file.

    Parameters of the ruleset, given as options, stand for every roll.
    """
    from dicewright.language.rulefile.document import own_file
    from dicewright.table.campaign import Campaign, ruleset_named

    if str(file).startswith("-"):
        raise DicewrightError(f"Name the new file first, before '{file}'.")
    rules = ruleset_named(own_file(game) or game)
    parameters = read_parameters(rules, click.get_current_context().args, sets)
    with Campaign.create(file, rules, title, parameters) as campaign:
        for doubt in GAMES[campaign.game].doubts_about(rules):
            warn(f"Warning: {doubt}")
        with suppress(DicewrightError):  # It may need a parameter that only a roll gives.
            usual = rules.pool_spec.usual if rules.pool_spec else ()
            warn_of_doubts([rules.setup(usual[-1] if usual else None)])
        if as_json:
            print_json(campaign.view())
            return
        table_view.print_entries(campaign.log())
        seat = "join NAME" if "join" in campaign.commands else "add CHARACTER_FILE"
        say(f"It is kept in {file}. Next: dicewright table {seat}", "dim")


@click.command(epilog=examples("table show", "table show Mira", "table show --public --json"))
@click.argument("name", required=False)
@_public_option
@table_option
@json_option
def show(name: str | None, public: bool, as_json: bool) -> None:
    """Show the table as it stands, or one character."""
    view = this_campaign().view(_viewer(public))
    if name is not None:
        name = choose(name, [*view["characters"], *view["foes"]], "character or foe")
        for kind in ("characters", "foes"):
            view[kind] = {key: one for key, one in view[kind].items() if key == name}
    if as_json:
        print_json(view)
    else:
        table_view.print_table(view, in_full=name is not None)


@click.command(epilog=examples("table log --last 10", "table log --public --json"))
@click.option("--last", type=click.IntRange(0), metavar="N", help="Only the last N entries.")
@click.option("--since", type=click.IntRange(0), default=0, metavar="N", help="Only after entry N.")
@_public_option
@table_option
@json_option
def log(last: int | None, since: int, public: bool, as_json: bool) -> None:
    """List all that has happened, oldest first."""
    entries = this_campaign().log(_viewer(public), since=since, last=last)
    if as_json:
        print_json({"format": 1, "entries": entries})
    else:
        table_view.print_entries(entries, numbered=True)


@click.command(epilog=examples("table advice Mira"))
@click.argument("name")
@table_option
@json_option
def advice(name: str, as_json: bool) -> None:
    """Say which die of a roll in progress to re-roll.

    For advice before the throw, give the roll's own command with --preview.
    """
    with working():
        found = this_campaign().advice(name)
    (print_json if as_json else table_view.print_advice)(found)


@click.command(epilog=examples("table luck"))
@_public_option
@table_option
@json_option
def luck(public: bool, as_json: bool) -> None:
    """Set each player's rolls beside the exact expectation."""
    report = this_campaign().luck(_viewer(public))
    (print_json if as_json else table_view.print_luck)(report)


@click.command(epilog=examples("table reference"))
@table_option
@json_option
def reference(as_json: bool) -> None:
    """Show the game's ladders, prices and tables."""

    from dicewright.table.reference import card

    campaign = this_campaign()
    grids = card(campaign.ruleset, campaign.view())
    if as_json:
        print_json({"format": 1, "tables": [grid.to_json() for grid in grids]})
        return
    for grid in grids:
        print_grid(grid)
        say()


@click.command(epilog=examples("table recap --public -o story.md"))
@_public_option
@output_options
@table_option
def recap(public: bool, output: Path | None, force: bool) -> None:
    """Write the story so far in Markdown."""
    deliver(this_campaign().recap(_viewer(public)), output, force)


@click.command(epilog=examples("table sheet Mira -o mira.toml --force"))
@click.argument("name")
@output_options
@table_option
def sheet(name: str, output: Path | None, force: bool) -> None:
    """Write a character back out as TOML, with the XP won and spent here."""
    text = this_campaign().sheet(name)
    deliver(text if output else printable(text), output, force)


@click.command(epilog=examples("table export -o bridge.jsonl"))
@click.option("--public", is_flag=True, help="Only the players' log, which cannot be imported.")
@output_options
@table_option
def export(public: bool, output: Path | None, force: bool) -> None:
    """Write the whole campaign as JSON Lines."""
    deliver("".join(this_campaign().export(_viewer(public))), output, force)


@click.command("import", epilog=examples("table import bridge.jsonl copy.table"))
@click.argument("source", metavar="EXPORT", type=click.Path(allow_dash=True))
@click.argument("file", type=_FILE)
@json_option
def import_(source: str, file: Path, as_json: bool) -> None:
    """Make a new campaign file from an export; - reads standard input."""
    from dicewright.table import Campaign

    if source == "-":
        text = decode(sys.stdin.buffer.read(_MAX_EXPORT_BYTES + 1), source, _MAX_EXPORT_BYTES)
    else:
        text = read_text(source, _MAX_EXPORT_BYTES)
    try:
        campaign = Campaign.restore(file, text)
    except DicewrightError as error:
        error.file = error.file or source
        raise
    with campaign:
        view = campaign.view()
    if as_json:
        print_json(view)
    else:
        say(f"{view['title']} is now in {file}, with {counted(view['seq'], 'entry', 'entries')}.")


@click.command(epilog=examples("table verify"))
@table_option
@json_option
def verify(as_json: bool) -> None:
    """Read the whole file, and check that its log adds up to its state."""
    campaign = this_campaign()
    campaign.verify()
    if as_json:
        print_json({"format": 1, "seq": campaign.seq})
    else:
        say(f"{campaign.path} is sound: {counted(campaign.seq, 'entry', 'entries')} replayed.")
