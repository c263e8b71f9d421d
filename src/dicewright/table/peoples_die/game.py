"""The People's Die, put together."""

from dicewright.table import bare, commands, procedures
from dicewright.table.peoples_die import (
    attacks,
    calendar,
    checks,
    combat,
    economy,
    magic,
    rolling,
    seating,
)
from dicewright.table.peoples_die.commands.economy import Options
from dicewright.table.peoples_die.state import Books
from dicewright.table.peoples_die.view import view
from dicewright.table.play import Game

GAME = Game(
    "peoples-die",
    Books,
    {
        **procedures.HANDLERS,
        **seating.HANDLERS,
        Options: procedures.options,
        **checks.HANDLERS,
        **rolling.HANDLERS,
        commands.Throw: bare.throw,
        **economy.HANDLERS,
        **calendar.HANDLERS,
        **attacks.HANDLERS,
        **combat.HANDLERS,
        **magic.HANDLERS,
    },
    view,
    rolling.advice,
)
