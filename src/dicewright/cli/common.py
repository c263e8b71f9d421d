"""What every command shares: output, examples in help, and progress on long work."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal

import click

from dicewright.errors import DicewrightError, TooBigError
from dicewright.support.budget import budget
from dicewright.support.grid import Grid
from dicewright.support.names import listed, printable

if TYPE_CHECKING:
    from rich.console import Console

    from dicewright.language.binding.setup import Setup
    from dicewright.results.figure import View

_PIPED_WIDTH = 200
_MOST_WRAPPED = 2_000
_UNEVEN = "[^ -\u02ff\u2010-\u2027\u2190-\u22ff\u2500-\u259f]"

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
given_option = click.option(
    "--given", multiple=True, metavar="CONDITION", help="Count only the throws in which it holds."
)
across_option = click.option(
    "--across", metavar="NAME", help="The x-axis: pool, or a parameter. Default: the longest range."
)


def examples(*commands: str) -> str:
    """A help epilog; each command is given without the leading `dicewright`."""
    title = "Examples:" if len(commands) > 1 else "Example:"
    return "\n".join(["\b", title, *(f"  dicewright {command}" for command in commands)])


def game_examples(command: str, *others: str) -> str:
    """A help epilog: the games' examples, then the others. Each is what follows `command`."""
    from dicewright.games.registry import GAMES

    lines = [line for game in GAMES.values() for line in game.examples.get(command, ())]
    return examples(*(f"{command} {line}" for line in (*lines, *others)))


def chosen_view(options: dict[str, Any]) -> "View | None":
    """Takes --exactly, --at-least and --at-most out of a command's options."""
    views: tuple[View, ...] = ("exactly", "at least", "at most")
    chosen = [view for view in views if options.pop(view.replace(" ", "_"), False)]
    if len(chosen) > 1:
        flags = (f"--{view.replace(' ', '-')}" for view in chosen)
        raise DicewrightError(f"Choose one of {listed(flags)}.")
    return chosen[0] if chosen else None


def interactive() -> bool:
    """Whether a person is there to answer a question."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def shows_unicode() -> bool:
    return "utf" in (sys.stdout.encoding or "").lower()


def console(*, stderr: bool = False) -> "Console":
    """A console on which users' text is never read as markup."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", style: str | None = None) -> None:
    if text and sys.stdout.isatty():
        console().print(printable(text), style=style)
    else:
        print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=2, default=str))


def print_grid(grid: Grid) -> None:
    if grid.title:
        say(grid.title, "bold")
    _print_cells(grid)
    if grid.note:
        say(grid.note, "dim")


def _print_cells(grid: Grid) -> None:
    lines = grid.lines(gap=3)
    width = max(map(len, lines), default=0)
    room = console().width if sys.stdout.isatty() else _PIPED_WIDTH
    uneven = any("\n" in one or (not one.isascii() and re.search(_UNEVEN, one)) for one in lines)
    # Rich can wrap cells and measure wide letters, but takes a millisecond a row.
    if len(lines) < _MOST_WRAPPED and (width > room or uneven):
        for number, part in enumerate(grid.within(room, gap=3)):
            print("\n" * bool(number), end="")
            _print_wrapped(part)
        return
    if any(grid.head):
        say(lines[0], "bold")
        print(("─" if shows_unicode() else "-") * min(width, room))
    if grid.rows:
        print(*lines[1:], sep="\n")


def _print_wrapped(grid: Grid) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(grid.head))
    for column, name in enumerate(grid.head):
        right = grid.numeric(column)
        width = grid.least_width(column) if right else None
        justify: Literal["left", "right"] = "right" if right else "left"
        table.add_column(printable(name), justify=justify, overflow="fold", width=width)
    for row in grid.rows:
        table.add_row(*map(printable, row))
    console().print(table, crop=False)


def warn_of_doubts(setups: "Iterable[Setup]") -> None:
    from dicewright.results.asked import WARNING, doubts

    one_each = {id(setup.program): setup for setup in setups}.values()
    for doubt in dict.fromkeys(doubt for setup in one_each for doubt in doubts(setup)):
        warn(WARNING + doubt)


def without_warnings(notes: Iterable[str]) -> list[str]:
    """A result's notes, less those that `warn_of_doubts` gives."""
    from dicewright.results.asked import WARNING

    return [note for note in notes if not note.startswith(WARNING)]


@contextmanager
def offering_sample(sample: int | None) -> Iterator[None]:
    """A question too big for exact odds is told how to get an estimate."""
    try:
        yield
    except TooBigError as error:
        if sample is None and error.can_be_sampled:
            error.message += " For an estimate with 95% intervals, add --sample 100000."
        raise


@contextmanager
def working(seconds: float | None = None) -> Iterator[None]:
    """One work budget for all that is inside, with progress once it has taken a second."""
    with ExitStack() as stack:
        status = None
        next_report = monotonic() + 1

        def report(doing: str, done: float | None) -> None:
            nonlocal status, next_report
            if monotonic() < next_report:
                return
            text = printable(doing) + ("" if done is None else f": {done:.0%}")
            if sys.stderr.isatty():
                from rich.text import Text

                status = status or stack.enter_context(console(stderr=True).status(""))
                status.update(Text(f"{text} (Ctrl-C stops)"))
                next_report = monotonic() + 0.1
            else:
                warn(f"Working... {text}")
                next_report = monotonic() + 3

        stack.enter_context(budget(seconds, report))
        yield
