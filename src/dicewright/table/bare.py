"""A pool thrown by the ruleset alone, with no sheet behind it and nothing to book."""

from dicewright.errors import DicewrightError
from dicewright.results.roll import Roll
from dicewright.rules import throw as throws
from dicewright.table import procedures
from dicewright.table.changes import Json
from dicewright.table.commands import Bare, Throw
from dicewright.table.play import AnyPlay, Proposal, aside
from dicewright.table.records import faces_text, roll_record


def named(values: Json) -> list[str]:
    return [f"{name.replace('_', ' ')} {str(value).lower()}" for name, value in values.items()]


def throw_bare(
    play: AnyPlay, name: str, command: Bare, pool: str | None, given: Json, note: str
) -> None:
    parameters = procedures.with_standing(play, given)
    setup = play.ruleset.setup(pool, versus=command.versus, parameters=parameters)
    title = f"rolls{aside(note)}"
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
    basis = {"pool": str(setup.pool), "parameters": parameters, "tallies": dict(scored.tallies)}
    typed = command.faces is not None
    record = roll_record(
        play.ruleset, scored, title, [], typed=typed, basis=basis if unaided else None
    )
    against = f" against {setup.versus}" if setup.versus else ""
    said = ", ".join([f"{scored.pool}{against}", *named(given)]) + aside(note)
    tallies = ", ".join(named(dict(scored.tallies)))
    result = f"{scored.label}{aside(tallies)}" if scored.outcome else tallies.capitalize()
    # At a game's own table the notes would speak of gains that are not booked.
    notes = [] if isinstance(command, Throw) else scored.notes
    text = " ".join([f"{name} rolls {said}: {faces_text(scored)}. {result}.", *notes])
    play.tell("roll", text, name, roll=record)


def throw(play: AnyPlay, command: Throw) -> None:
    given = procedures.parameters(play, command.parameters)
    throw_bare(play, "GM", command, command.pool, given, command.note)
