"""What a player can do next, in a form that any front end can offer without knowing the game."""

from collections.abc import Callable, Sequence
from dataclasses import field

from dicewright.support.records import record
from dicewright.table.changes import Json


@record
class Choice:
    """A button: `command` is for `Campaign.execute`. At a keyboard, `key` picks it."""

    label: str
    command: Json
    advice: str = ""
    key: str = ""


@record
class Prompt:
    """What a roll in progress asks of its owner. A lone choice is only the next step.

    For buttons there are `title` and `choices`. For a keyboard there are `question` and `read`,
    which turns the answer into a command or into a further prompt. `steps` names the commands
    that go on with the roll, and the last of them takes it up again after a break.
    `situation` is the part of the title that the log has not told.
    """

    title: str
    choices: Sequence[Choice]
    steps: Sequence[str]
    question: str = ""
    read: Callable[[str], "Json | Prompt"] | None = field(default=None, compare=False)
    advice: Json | None = field(default=None, compare=False)
    situation: str = ""
