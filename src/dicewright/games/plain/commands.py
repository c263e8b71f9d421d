"""The commands of a table that has a ruleset but no game of its own."""

from dicewright.table.bare import Bare
from dicewright.table.calls import Calling
from dicewright.table.command import Command, Dice, Name, Parameters, Spec, about, who
from dicewright.table.shared import Throwing


class Join(Command):
    """Seat a player by name."""

    spec = Spec("join", "anyone", "Table", "name", "join Vex")
    name: Name = about("The player's or character's name.")


class Call(Calling):
    """Ask a player for a roll. Their next roll answers on these terms."""

    spec = Spec("call", "gm", "Rolls", "name pool", "call Vex 3", previews=True)
    pool: Dice | None = about("The dice: a count, or such as 2d12+d8.", None)
    parameters: Parameters = about("Parameters of the ruleset.", {}, refers="parameters")
    versus: Dice | None = about("An opposing pool, if the ruleset has contests.", None)


class Roll(Bare, Throwing):
    """Roll a pool by the table's ruleset. The GM may roll under any name."""

    spec = Spec("roll", "player", "Rolls", "name pool", "roll Vex 3 --faces 6,4,1", previews=True)
    pool: Dice | None = about("The dice: a count, or such as 2d12+d8.", None)
    pause: bool = about("Stop after the throw if there is a choice to make.", False)


class Choose(Command):
    """Make the choice that a roll has stopped at, such as whether to push."""

    spec = Spec("choose", "player", "Rolls", "name option", "choose Vex push")
    name: Name = who("Whose roll it is.", "rolling")
    option: Dice | None = about(
        "A name, a number, or faces. By default, the best or the usual.", None
    )
    faces: Dice | None = about("Real dice: the faces thrown after it.", None, refers="faces")
