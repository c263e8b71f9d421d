"""Rolls by any ruleset."""

from pydantic import Field

from dicewright.errors import DicewrightError
from dicewright.results.roll import Roll
from dicewright.rules import throw as throws
from dicewright.ruleset import Ruleset
from dicewright.support.names import fold, printable
from dicewright.table import procedures
from dicewright.table.changes import Json
from dicewright.table.command import Actor
from dicewright.table.commands import Options
from dicewright.table.plain import commands
from dicewright.table.play import Game, Play, Proposal, aside
from dicewright.table.procedures import on_the_call
from dicewright.table.records import faces_text, roll_record
from dicewright.table.state import Record, State


class Terms(Record):
    pool: str | None = None
    parameters: dict[str, bool | int | str] = Field(default_factory=dict)
    note: str = ""

    def __str__(self) -> str:
        return ", ".join([self.pool or "a roll", *_named(self.parameters)]) + aside(self.note)


class Player(Record):
    call: Terms | None = None


class Books(State[Player, Record]):
    pass


Table = Play[Books]


def _named(values: Json) -> list[str]:
    return [f"{name.replace('_', ' ')} {str(value).lower()}" for name, value in values.items()]


def _terms(play: Table, command: commands.Call | commands.Roll) -> Terms:
    parameters = procedures.parameters(play, command.parameters)
    return Terms(pool=command.pool, parameters=parameters, note=command.note)


def join(play: Table, command: commands.Join) -> None:
    name = play.new_combatant(command.name)
    play.state.characters[name] = Player()
    play.tell("add", f"{name} joins the table.", name)


def call(play: Table, command: commands.Call) -> None:
    name = play.character(command.name)
    terms = play.state.characters[name].call = _terms(play, command)
    parameters: Json = play.state.parameters | terms.parameters
    if terms.pool is not None or play.previewing:
        pool = str(play.ruleset.setup(terms.pool, **parameters).pool)
        if play.previewing:
            raise Proposal(name, "rolls", pool, parameters)
    play.tell("call", f"The GM asks {name} for {terms}.", name)


def _answer(play: Table, player: Player | None, given: Terms) -> Terms:
    if player is None or player.call is None or play.secret:
        return given
    asked, player.call = player.call, None
    parameters = {
        key: on_the_call(play, key, asked.parameters.get(key), given.parameters.get(key))
        for key in asked.parameters | given.parameters
    }
    pool = on_the_call(play, "the pool", asked.pool, given.pool)
    return Terms(pool=pool, parameters=parameters, note=given.note or asked.note)


def roll(play: Table, command: commands.Roll) -> None:
    seated = {fold(name): name for name in play.state.characters}
    name = seated.get(fold(command.name), printable(command.name))
    if not play.actor.gm:
        name = play.character(name)
    terms = _answer(play, play.state.characters.get(name), _terms(play, command))
    parameters: Json = play.state.parameters | terms.parameters
    setup = play.ruleset.setup(terms.pool, versus=command.versus, **parameters)
    title = f"rolls{aside(terms.note)}"
    if play.previewing:
        raise Proposal(name, title, str(setup.pool), parameters, versus=command.versus)
    picks = [] if command.pick is None else [[number - 1 for number in command.pick]]
    source = play.dice(command.faces)
    throw = throws.play(setup, source, lambda _, offer: picks.pop() if picks else offer.default)
    source.finish()
    if picks and picks[0]:
        raise DicewrightError("This roll offers no choice of re-roll, so there is no die to pick.")
    scored = Roll.of(setup, throw)
    unaided = command.pick is None and command.versus is None
    basis = {"pool": scored.pool, "parameters": parameters, "tallies": dict(scored.tallies)}
    typed = command.faces is not None
    record = roll_record(
        play.ruleset, scored, title, [], typed=typed, basis=basis if unaided else None
    )
    against = f" against {setup.versus}" if setup.versus else ""
    said = ", ".join([f"{scored.pool}{against}", *_named(terms.parameters)]) + aside(terms.note)
    tallies = ", ".join(_named(dict(scored.tallies)))
    result = f"{scored.label}{aside(tallies)}" if scored.outcome else tallies.capitalize()
    text = " ".join([f"{name} rolls {said}: {faces_text(scored)}. {result}.", *scored.notes])
    play.tell("roll", text, name, roll=record)


def view(books: Books, ruleset: Ruleset, viewer: Actor) -> Json:
    return {
        "die": ruleset.die.name if ruleset.die else None,
        "choices": {},
        "characters": {
            name: {
                "call": who.call and who.call.model_dump() | {"text": str(who.call)},
                "effects": [f"Called to roll: {who.call}"] if who.call else [],
                "choices": {},
            }
            for name, who in books.characters.items()
        },
        "foes": {},
    }


GAME = Game(
    "plain",
    Books,
    {
        commands.Join: join,
        Options: procedures.options,
        **procedures.HANDLERS,
        commands.Call: call,
        commands.Roll: roll,
    },
    view,
)
