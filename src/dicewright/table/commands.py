"""The commands that every table has, whatever its game, but for those that throw dice."""

from dicewright.dice.written import DialectName
from dicewright.table.command import (
    Command,
    Name,
    Names,
    Parameters,
    Spec,
    Words,
    about,
    who,
)


class Add(Command):
    """Seat a character. The campaign keeps its own copy of the sheet."""

    spec = Spec("add", "anyone", "Table", "text", "add mira.toml")
    text: str = about("The character file.", refers="sheet", max_length=100_000)
    waive: bool = about("Seat them even if the build breaks a rule.", False, gm=True)


class Update(Command):
    """Replace a seated character's sheet, keeping their state of play."""

    spec = Spec("update", "gm", "Table", "text", "update mira.toml")
    text: str = about("The character file.", refers="sheet", max_length=100_000)
    waive: bool = about("Take it even if the build breaks a rule.", False)


class Remove(Command):
    """Take a character or a foe from the table."""

    spec = Spec("remove", "gm", "Table", "name", "remove Bandit")
    name: Name = who("The character or foe.", "combatant")


class Note(Command):
    """Write a line in the log."""

    spec = Spec("note", "anyone", "Table", "text", "note 'The bridge is out'")
    text: Words = about("The note.", min_length=1)
    secret: bool = about("Keep it from the players.", False, gm=True)


class Set(Command):
    """Set any value, whatever the rules say. The log shows it."""

    spec = Spec("set", "gm", "Table", "name field value", "set Alarm filled 3")
    name: Name = who("A character, foe or timer, or 'table'.", "anything")
    field: Name = about(
        "Which value. For a part of one, use a dot: obligation.Raven.", refers="value"
    )
    value: bool | int | Words = about("The new value: a number, a word, or true or false.")


class Options(Command):
    """Change the ruleset's parameters for every roll at this table."""

    spec = Spec("options", "gm", "Table", "", "options --set bonus=1")
    parameters: Parameters = about("Parameters of the ruleset.", {}, refers="parameters")
    clear: Names = about("Parameters to leave to the rules again.", (), refers="table_parameter")
    dialect: DialectName | None = about("The roller whose dice notation is used here.", None)


class StartScene(Command):
    """Name the scene under way. The first scene of a campaign starts here."""

    spec = Spec("start-scene", "gm", "Time", "title", "start-scene 'The toll bridge'")
    title: Words = about("The scene's title.", "")


class EndScene(Command):
    """End the scene, do its bookkeeping, and start the next."""

    spec = Spec("end-scene", "gm", "Time", "", "end-scene --title 'The cellar'")
    title: Words = about("The next scene's title.", "")


class EndSession(Command):
    """End the game session, and with it the scene."""

    spec = Spec("end-session", "gm", "Time", "", "end-session")


class StartTimer(Command):
    """Start a timer."""

    spec = Spec("timer", "gm", "Timers", "timer segments", "timer Alarm 6 --hidden")
    timer: Name = about("The timer's name.")
    segments: int = about("Its size, usually 4, 6 or 8.", 4, ge=1, le=100)
    hidden: bool = about("Keep it from the players.", False)
    campaign: bool = about("It is a campaign timer.", False)


class Tick(Command):
    """Fill segments of a timer, or clear them."""

    spec = Spec("tick", "gm", "Timers", "timer by", "tick Alarm 2")
    timer: Name = who("The timer.", "timer")
    by: int = about("Segments to fill; below 0 to clear.", 1, ge=-100, le=100)


class Reveal(Command):
    """Show a hidden timer to the players."""

    spec = Spec("reveal", "gm", "Timers", "timer", "reveal Alarm")
    timer: Name = who("The timer.", "timer")


class DropTimer(Command):
    """Take a timer from the table."""

    spec = Spec("drop-timer", "gm", "Timers", "timer", "drop-timer Alarm")
    timer: Name = who("The timer.", "timer")


class Cancel(Command):
    """Drop what waits on a character: a roll in progress, or else a call or an attack."""

    spec = Spec("cancel", "gm", "Rolls", "name", "cancel Mira")
    name: Name = who()


class Undo(Command):
    """Take back the last command. The log keeps both."""

    spec = Spec("undo", "gm", "Table", "", "undo")


class Redo(Command):
    """Put back what was last undone, with the same dice."""

    spec = Spec("redo", "gm", "Table", "", "redo")
