"""The People's Die, put together: who sits down and leaves, and every other procedure."""

from dicewright.games.peoples_die.character import Character as Sheet
from dicewright.table import commands, procedures
from dicewright.table.peoples_die import attacks, calendar, checks, combat, economy, magic, rolling
from dicewright.table.peoples_die.books import sb_cap, sheet_of
from dicewright.table.peoples_die.commands.economy import Options
from dicewright.table.peoples_die.state import Books, Character, Table
from dicewright.table.peoples_die.view import view
from dicewright.table.peoples_die.wounds import tire
from dicewright.table.play import Game
from dicewright.table.sheets import admit


def add(play: Table, command: commands.Add) -> None:
    name, text = admit(play, command, Sheet)
    play.state.characters[name] = Character(sheet=text)
    play.tell("add", f"{name} joins the table.", name)


def update(play: Table, command: commands.Update) -> None:
    name, text = admit(play, command, Sheet)
    character = play.state.characters[name]
    character.sheet = text
    play.tell("sheet", f"{name}'s sheet is replaced.", name)
    if character.fatigue >= sheet_of(character).fatigue_track:
        tire(play, name, 0, ", on a shorter track")
    _trim_bank(play)


def remove(play: Table, command: commands.Remove) -> None:
    name = play.combatant(command.name)
    procedures.remove(play, command)
    combat.forget(play.state, name)
    _trim_bank(play)


def _trim_bank(play: Table) -> None:
    if play.state.sb > (cap := sb_cap(play.state)):
        play.state.sb = cap
        play.tell("sb", f"The bank drops to its cap of {cap} SB.")


GAME = Game(
    "peoples-die",
    Books,
    {
        commands.Add: add,
        commands.Update: update,
        Options: procedures.options,
        **procedures.HANDLERS,
        commands.Remove: remove,
        **checks.HANDLERS,
        **rolling.HANDLERS,
        **economy.HANDLERS,
        **calendar.HANDLERS,
        **attacks.HANDLERS,
        **combat.HANDLERS,
        **magic.HANDLERS,
    },
    view,
    rolling.advice,
)
