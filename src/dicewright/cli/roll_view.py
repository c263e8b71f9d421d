"""A roll in the terminal."""

from dicewright.cli.common import print_grid, say
from dicewright.results.roll import Roll
from dicewright.support.figures import percent


def print_roll(roll: Roll) -> None:
    say(roll.title, "bold")
    for line in roll.assumptions():
        say(line, "dim")
    if roll.dice:
        print_grid(roll.grid())
        say()
    if roll.tallies:
        say(roll.summary(), None if roll.label else "bold")
    chance = "" if roll.chance is None else percent(roll.chance)
    if roll.label:
        outcome = roll.setup.rules.outcomes.get(roll.outcome or "")
        good = outcome.good if outcome else {"win": True, "loss": False}.get(roll.outcome or "")
        colour = {True: "green", False: "red", None: "yellow"}[good]
        say(roll.label + (f" ({chance} likely)" if chance else ""), f"bold {colour}")
    elif chance:
        say(f"Chance of {roll.headline}: {chance}", "dim")
    for note in roll.notes:
        say(note)
