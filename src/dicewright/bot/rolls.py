"""A roll that belongs to no campaign. One that stops at a player's choice goes on by buttons."""

import asyncio
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial

from dicewright.bot.cards import choice_lines, face_question, is_abridged, roll_heading, roll_lines
from dicewright.bot.client import Interaction
from dicewright.bot.replies import MOST_ITEMS, Reply, buttons, fitted, show
from dicewright.bot.text import MOST_CHARACTERS, bold, cut, escape, pages, small
from dicewright.dice.sources import NeedFaceError, RandomSource, source_for
from dicewright.errors import DicewrightError
from dicewright.language.binding.setup import Setup
from dicewright.language.procedures.choices import Choice, NeedPickError, stop_to_ask
from dicewright.results.asked import About, doubts
from dicewright.ruleset import Ruleset, loads
from dicewright.ruleset.ruleset import roll_of
from dicewright.support.budget import budget
from dicewright.table import ForbiddenError
from dicewright.table.changes import Json


@dataclass(frozen=True)
class Throw:
    """All that makes a roll but its rule. `real` dice are never added to by the bot's own."""

    who: str
    note: str
    pool: str | None
    parameters: dict[str, str]
    versus: str | None
    faces: str | None
    pick: str | None
    real: bool
    beside_campaign: bool


@dataclass(frozen=True)
class _Stopped:
    """Each option is a label, and the fields of the `throw` that it changes."""

    so_far: str
    question: str
    throw: Throw
    options: list[tuple[str, Json]]


@lru_cache(maxsize=8)
def _loaded(text: str, name: str) -> Ruleset:
    """Kept, so that best play is not worked out afresh at each choice."""
    return loads(text, name=name)


async def start(interaction: Interaction, rules: Ruleset, throw: Throw) -> Reply:
    """Only a rule with steps can have a best play to work out, and so must wait its turn."""

    def quickly() -> Reply | _Stopped | None:
        with budget():
            slow = not rules.rules.from_notation and _setup(rules, throw).has_steps
            return None if slow else _roll(rules, throw)

    if made := await asyncio.to_thread(quickly):
        return _replied(interaction, made, {})
    return await _go_on(interaction, {"text": rules.standalone_text(), "name": rules.id}, throw)


async def _go_on(interaction: Interaction, rule: Json, throw: Throw) -> Reply:
    queue, asker = interaction.client.rolls, interaction.user.id
    made = await queue.work_out(asker, lambda: _roll(_loaded(**rule), throw))
    return _replied(interaction, made, rule)


def _setup(rules: Ruleset, throw: Throw) -> Setup:
    played = rules if throw.versus else rules.in_play(throw.parameters)
    return played.setup(throw.pool, versus=throw.versus, parameters=throw.parameters)


def _roll(rules: Ruleset, throw: Throw) -> Reply | _Stopped:
    with budget():
        setup = _setup(rules, throw)
        source = source_for(throw.faces, ask=None if throw.real else RandomSource().draw)
        heading = roll_heading(About(setup), throw.who, throw.note)
        try:
            roll = roll_of(setup, source, throw.pick, decide=stop_to_ask)
        except NeedPickError as need:
            return _stopped(heading, throw, need.choice)
    remarks = [*["Real dice."] * throw.real, *rules.rules.warnings, *doubts(setup)]
    if throw.beside_campaign and not rules.rules.from_notation:
        remarks.append("This is no character's roll: nothing is booked in the campaign.")
    lines = [heading, *roll_lines(rules, roll), *(small(escape(one)) for one in remarks)]
    reply = fitted(lines, "roll.txt", partial(str, roll))
    if is_abridged(roll):
        return replace(reply, files={"roll.txt": str(roll).encode()})
    return reply


def _stopped(heading: str, throw: Throw, choice: Choice) -> _Stopped:
    options = []
    for place, one in enumerate(choice.best_first()):
        star = "⭐ " * (place == 0 and choice.best is not None)
        label = " · ".join(filter(None, [cut(one.label, 60), choice.worth_text(one)]))
        picks = " / ".join(filter(None, [throw.pick, one.pick]))
        options.append((star + label, {"pick": picks}))
    worth = "The best play is too big to work out."
    if choice.best is not None:
        worth = f"⭐ gives {choice.aim}."
    question = f"👉 {bold(cut(choice.question, 100))}\n{small(escape(cut(worth, 100)))}"
    so_far = pages([cut(heading, 400), *choice_lines(choice)], MOST_CHARACTERS - 500)[0]
    if not throw.real:
        throw = replace(throw, faces=" ".join(map(str, choice.faces)))
    return _Stopped(so_far, question, throw, options)


def _replied(interaction: Interaction, made: Reply | _Stopped, rule: Json) -> Reply:
    if isinstance(made, Reply):
        return made
    body = {"stopped": asdict(made), "rule": rule, "user": interaction.user.id}
    labels = [label for label, _ in made.options]
    shown = labels if len(labels) <= MOST_ITEMS else [*labels[: MOST_ITEMS - 1], "More…"]
    view = buttons("pick", interaction.client.store.new_offer(body), shown)
    return Reply(f"{made.so_far}\n{made.question}", view=view)


async def press_pick(interaction: Interaction, offer: str, place: int) -> None:
    store = interaction.client.store
    if (body := store.offer(offer)) is None:
        raise DicewrightError("That choice has been made, or is over a week old.")
    stopped = _Stopped(**body["stopped"] | {"throw": Throw(**body["stopped"]["throw"])})
    options, rule = stopped.options, body["rule"]
    if body["user"] != interaction.user.id:
        raise ForbiddenError(f"This roll is {stopped.throw.who}'s.")
    if len(options) > MOST_ITEMS and place == MOST_ITEMS - 1:
        turned = replace(stopped, options=options[place:] + options[:place])
        reply = _replied(interaction, turned, rule)
    else:
        # A second press is refused meanwhile, since a person has one roll worked on at a time.
        throw = replace(stopped.throw, **options[place][1])
        try:
            reply = await _go_on(interaction, rule, throw)
        except NeedFaceError as need:
            question, faces = face_question(need)
            thrown = [(face, {"faces": f"{throw.faces} {face}"}) for face in faces]
            asking = _Stopped(stopped.so_far, f"👉 {question}", throw, thrown)
            reply = _replied(interaction, asking, rule)
    store.drop_offer(offer)
    await show(interaction, reply)
