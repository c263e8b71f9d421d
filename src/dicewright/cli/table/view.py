"""The table, its log and its advice, in a terminal."""

import sys
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from dicewright.cli.common import console, print_grid, say
from dicewright.support.figures import decimal, percent
from dicewright.support.grid import Grid
from dicewright.support.names import counted, printable

Json = dict[str, Any]
_STYLES = {"scene": "bold", "session": "bold", "round": "bold", "undo": "dim"}
_STYLES |= dict.fromkeys(("override", "set", "ruling", "due", "threat"), "yellow")
_OUTCOMES = {True: "bold green", False: "bold red", None: "bold"}


def print_entries(entries: Iterable[Json], *, numbered: bool = False) -> None:
    screen = console() if sys.stdout.isatty() else None
    for entry in entries:
        marks = "".join(f"[{mark}] " for mark in ("secret", "undone") if entry[mark])
        # One line an entry, so that a note cannot pass for another entry.
        text = marks + printable(" ".join(entry["text"].split()))
        if numbered:
            by = f"{printable(entry['actor'])}: " if entry["kind"] == "note" else ""
            text = f"{entry['seq']:>5}  {by}{text}"
        if screen is None:
            print(text)
            continue
        style = _STYLES.get(entry["kind"])
        if entry["kind"] == "roll":
            style = _OUTCOMES[entry["roll"] and entry["roll"]["good"]]
        screen.print(text, style="dim" if entry["undone"] else style)


def _items(items: list[Json]) -> str:
    return ", ".join(f"{item['label']} {item['value']}" for item in items)


def pool_line(preview: Json) -> str:
    items = f" ({_items(preview['items'])})" if preview["items"] else ""
    return f"Pool: {preview['pool']}{items}"


def print_preview(preview: Json) -> None:
    if preview["pool"]:
        say(pool_line(preview))
    for line in preview["summary"]:
        say(line)
    if preview["odds"]:
        target = preview["target"] and f" at {preview['target']}"
        odds = ", ".join(f"{row['label']} {row['percent']}" for row in preview["odds"])
        say(f"Odds{target}: {odds}")
    else:
        for name, mean in preview["means"].items():
            say(f"Mean {name}: {decimal(Fraction(mean))}")
    for line in preview["advice"]:
        say(f"  {line['text']}{' (best for a hit)' if line['best'] else ''}")
    for note in preview["notes"]:
        say(note, "dim")
    for refusal in preview["refusals"]:
        say(f"Refused: {refusal}", "yellow")


def print_advice(advice: Json) -> None:
    def chances(option: Json) -> list[str]:
        return [percent(Fraction(option[goal])) for goal in advice["now"]]

    rows = [[f"die {one['die']}", str(one["face"]), *chances(one)] for one in advice["dice"]]
    head = ["Re-roll", "Face", *map(str.title, advice["now"])]
    print_grid(Grid(head, [["none", "", *chances(advice["now"])], *rows]))
    for line in advice["text"]:
        say(line)


def print_table(view: Json, *, in_full: bool) -> None:
    from dicewright.table.status import details, heading, status

    say(f"{view['title']} ({view['ruleset']['name']})", "bold")
    say(heading(view))
    for grid in [*status(view), *(details(view) if in_full else [])]:
        say()
        print_grid(grid)
    if not view["characters"] and not in_full:
        say("Nobody is seated yet.", "dim")


def print_luck(report: Json) -> None:
    if not report["players"]:
        say("Nobody has rolled yet.")
    for number, player in enumerate(report["players"]):
        thrown = f"{counted(player['rolls'], 'roll')}, {counted(player['dice'], 'die', 'dice')}"
        rows = [
            [one["label"], f"{one['seen']:,}", decimal(Fraction(one["expected"]), 1)]
            for one in player["measures"]
        ]
        say(("\n" if number else "") + f"{player['name']}: {thrown}", "bold")
        if rows:
            totalled, rolls = player["rolls_totalled"], player["rolls"]
            note = f"These totals are of {totalled} of the {rolls} rolls." * (totalled < rolls)
            print_grid(Grid(["", "Thrown", "Expected"], rows, note=note))
        say(player["text"])
