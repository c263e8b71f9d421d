"""A roll that stops at each choice, so that its player decides after seeing the dice."""

from dicewright.dice.sources import TypedSource
from dicewright.errors import DicewrightError
from dicewright.games.plain import commands
from dicewright.games.plain.state import OpenRoll, RollAtChoice, Table, Terms
from dicewright.language.binding.setup import Setup
from dicewright.language.procedures.choices import Choice, NeedPickError
from dicewright.language.rulefile.model import RuleFile
from dicewright.language.throwing import throw as throws
from dicewright.results.roll import Roll
from dicewright.results.steps import ProcedureRoll, unscored
from dicewright.ruleset.procedures import roll_on
from dicewright.support import names
from dicewright.support.budget import SECONDS, budget
from dicewright.support.validation import in_field
from dicewright.table.bare import tell_roll, what_is_rolled
from dicewright.table.changes import Json
from dicewright.table.play import Handlers, aside
from dicewright.table.records import die_record, numbered_steps
from dicewright.table.unfinished import logging_a_failure

_MOST_OPTIONS = 64
_MOST_DICE = 200


def choose(play: Table, command: commands.Choose) -> None:
    if not (rolling := play.state.rolling):
        raise DicewrightError("No roll waits for a choice. One that is given --pause does.")
    with in_field("name"):
        name = names.choose(command.name, rolling, "roll in progress")
    roll = rolling[name]
    best = (roll.shown.best or roll.shown.usual) if roll.shown else None
    pick = best if command.option is None else command.option
    if pick is None:
        raise DicewrightError("The best option is too big to work out, so name one.")
    roll.picks.append(pick)
    roll.typed |= bool(command.faces)
    go_on(play, name, roll, "" if roll.typed and command.faces is None else command.faces)


def setup_of(play: Table, terms: Terms, parameters: Json) -> Setup:
    """A contest goes by the rule as it is written, as it does away from a table."""
    rule = play.ruleset if terms.versus else play.ruleset.in_play(parameters)
    return rule.setup(terms.pool, versus=terms.versus, parameters=parameters)


def go_on(play: Table, name: str, roll: OpenRoll, faces: str | None) -> None:
    """Makes the roll again as far as it had got, and on to its next choice or its end."""
    fresh, setup = play.dice(faces), setup_of(play, roll.terms, roll.parameters)
    with logging_a_failure(play, name, fresh) as source:
        try:
            # Working out best play may use up a whole budget, and the roll must still go on.
            with budget(3 * SECONDS):
                again = TypedSource(roll.faces, source.draw)
                scored = roll_on(setup, again, roll.picks, asks_rerolls=roll.asks_rerolls)
        except NeedPickError as stopped:
            _wait(play, name, roll, setup, stopped.choice)
        else:
            _end(play, name, roll, scored)
    if source.has_failed:
        play.state.hold(name, None)
    fresh.finish()


def _end(play: Table, name: str, roll: OpenRoll, scored: ProcedureRoll) -> None:
    play.state.hold(name, None)
    made = [str(e.value) for step in scored.steps for e in step.events if e.choice]
    notes = [f"Chose: {names.shorten('; '.join(made), 200)}."] * bool(made) + list(scored.notes)
    terms, basis = roll.terms, _basis(play, roll, scored)
    tell_roll(
        play, name, scored, terms.parameters, terms.note, notes, typed=roll.typed, basis=basis
    )


def _basis(play: Table, roll: OpenRoll, scored: Roll) -> Json | None:
    """What can be set beside the odds, which a person's choices need not follow.

    It must not depend on whether a choice came up, since that depends on the dice.
    """
    if roll.terms.versus or (roll.asks_rerolls and _has_optional_reroll(scored.setup.rules)):
        return None
    written = play.ruleset.setup(roll.terms.pool, parameters=roll.parameters)
    starts = [(one.dice, len(one.rerolls)) for one in (written, scored.setup)]
    if not written.has_steps and starts[0] == starts[1]:
        try:
            scored = Roll.of(written, throws.play(written, TypedSource(scored.throw.drawn)))
        except DicewrightError:  # Its [in_play] section has changed how the dice are thrown.
            return None
    elif scored.best_play or "in_play" in play.ruleset.data:
        return None
    return {"pool": roll.terms.pool, "parameters": roll.parameters, "tallies": dict(scored.tallies)}


def _has_optional_reroll(rules: RuleFile) -> bool:
    """Of its own, or in a rule that a step rolls by. A whole roll as a die asks nothing."""
    inner = (one.rules for one in rules.rolls() if one.rules and one not in rules.rolled.values())
    own = (one.optional for one in rules.rerolls.values())
    return any(own) or any(map(_has_optional_reroll, inner))


def _wait(play: Table, name: str, roll: OpenRoll, setup: Setup, choice: Choice) -> None:
    dice = [die_record(unscored(die)) for die in choice.dice[-_MOST_DICE:]]
    record: Json = {
        "pool": str(setup.pool or ""),
        "title": f"rolls{aside(roll.terms.note)}",
        "parameters": dict(setup.parameters),
        "typed": roll.typed,
        "items": [],
        "steps": numbered_steps(choice.lines),
        "dice": dice,
        "tallies": {},
        **dict.fromkeys(("outcome", "label", "good", "basis")),
    }
    roll.faces, roll.shown = list(choice.faces), RollAtChoice(**record, **_question(choice))
    play.state.hold(name, roll)
    faces = " ".join(">".join(map(str, die["faces"])) for die in dice)
    said = what_is_rolled(setup, roll.terms.parameters, roll.terms.note)
    text = f"{name} {'goes on with' if roll.picks else 'throws'} {said}"
    play.tell("throw", f"{text}{faces and ': '}{faces}. {choice.question}", name, roll=record)


def _question(choice: Choice) -> Json:
    options = choice.best_first()[:_MOST_OPTIONS]
    return {
        "question": choice.question,
        "situation": choice.standing(beside_dice=True),
        "latest": list(choice.latest),
        "piles": choice.piles(),
        "aim": choice.aim,
        "options": [
            {"pick": one.pick, "label": one.label, "worth": choice.worth_text(one)}
            for one in options
        ],
        "best": None if choice.best is None else options[0].pick,
        "usual": choice.usual,
        "left_out": len(choice.options) - len(options),
    }


HANDLERS: Handlers = {commands.Choose: choose}
