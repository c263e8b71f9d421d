"""What a table keeps when its ruleset has no game of its own."""

from typing import ClassVar

from dicewright.table.bare import named
from dicewright.table.play import Play, aside
from dicewright.table.shapes import RollRecord, Shape
from dicewright.table.state import Record, State

Values = dict[str, bool | int | str]


class Terms(Record):
    pool: str | None = None
    parameters: Values = {}
    note: str = ""
    versus: str | None = None

    def __str__(self) -> str:
        dice = (self.pool or "a roll") + (f" against {self.versus}" if self.versus else "")
        return ", ".join([dice, *named(self.parameters)]) + aside(self.note)


class Option(Shape):
    """`pick` is what `choose` takes. `worth` is the aim's chance or mean after it, as text."""

    pick: str
    label: str
    worth: str


class RollAtChoice(RollRecord):
    """The best options come first. `best` is null if it is too big to work out.

    `latest` are the steps since the last choice. `piles` lists what is left of each deck.
    A rule's own re-roll has no `best`, but has the `usual` pick that the odds assume.
    """

    question: str
    situation: list[str]
    aim: str
    options: list[Option]
    best: str | None
    left_out: int
    latest: list[str] = []
    piles: dict[str, str] = {}
    usual: str | None = None


class OpenRoll(Record):
    """A roll that has stopped at a choice. Its faces and picks so far make it again.

    `parameters` include the table's, as they were when it began. `shown` is its part of a view.
    `asks_rerolls` says whether the picks include those for a rule's own optional re-rolls.
    """

    terms: Terms
    parameters: Values
    typed: bool
    faces: list[int | str] = []
    picks: list[str] = []
    shown: RollAtChoice | None = None
    asks_rerolls: bool = False


class Roller(Record):
    not_set: ClassVar = (*Record.not_set, "roll")
    waits: ClassVar = {"roll": "roll"}

    roll: OpenRoll | None = None


class Player(Roller):
    waits: ClassVar = {"roll": "roll", "call": "call"}

    call: Terms | None = None


class GameState(State):
    """`foes` are the other names that the GM rolls under, each only while its roll waits."""

    characters: dict[str, Player] = {}
    foes: dict[str, Roller] = {}

    @property
    def rolling(self) -> dict[str, OpenRoll]:
        everyone = [*self.characters.items(), *self.foes.items()]
        return {name: who.roll for name, who in everyone if who.roll}

    def hold(self, name: str, roll: OpenRoll | None) -> None:
        (self.characters.get(name) or self.foes.setdefault(name, Roller())).roll = roll
        self.drop_idle_foes()

    def drop_idle_foes(self) -> None:
        self.foes = {name: who for name, who in self.foes.items() if who.roll}


Table = Play[GameState]
