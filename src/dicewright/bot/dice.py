"""`/roll` and `/odds`. In a campaign's channel, words such as `stealth` mean the table's roll."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

from discord import app_commands

from dicewright.bot import moves, rolls
from dicewright.bot.client import Interaction
from dicewright.bot.forms import form_for
from dicewright.bot.odds import OddsOptions, odds_reply
from dicewright.bot.replies import Reply, answer, can_attach, privately, suggestions
from dicewright.bot.rulesets import NOTATION, Rulesets, Subject, rulesets_for, takes_pool
from dicewright.bot.tables import Table
from dicewright.bot.words import completions, settings_of
from dicewright.errors import DicewrightError
from dicewright.language.notation.dialects import TITLES
from dicewright.ruleset import is_notation
from dicewright.table import commands_of
from dicewright.table.changes import Json

Choices = list[app_commands.Choice[str]]
Note = app_commands.Range[str, 1, 200]
Text = app_commands.Range[str, 1, 1000]

_SHARED = {
    "ruleset": "The rule to read the dice by.",
    "parameters": "The ruleset's settings, such as dv=3 dominant.",
    "versus": "An opposing pool, for a contest.",
    "dialect": "Read notation as this roller does.",
    "private": "Only you see it.",
}
DIALECT_CHOICES = [app_commands.Choice(name=name, value=name) for name in TITLES]


async def _table_meant(interaction: Interaction, text: str) -> Table | None:
    """The channel's table, if the text means a character's roll there."""
    client, text = interaction.client, text.strip()
    table = client.tables.find(interaction)
    if table is None or Rulesets(client.store.rule_files(interaction.guild_id)).named_in(text):
        return None
    if not is_notation(text):
        return table
    seated = interaction.user.id in table.binding.seats.values()
    if not (seated and "pool" in commands_of(table.binding.game)["roll"].model_fields):
        return None
    # A slow file must not use up the time in which to answer; the table's roll can wait for it.
    with suppress(TimeoutError, DicewrightError):
        pooled = table.call(lambda campaign: takes_pool(campaign.ruleset, text))
        return table if await asyncio.wait_for(pooled, 1) else None
    return table


async def _complete_dice(interaction: Interaction, typed: str) -> Choices:
    rulesets, named = await rulesets_for(interaction), interaction.namespace.ruleset
    found = await asyncio.to_thread(lambda: list(rulesets.completions(typed, named)))
    with suppress(DicewrightError):
        if not named and (table := await _table_meant(interaction, typed)):
            own = list((await form_for(interaction, table, "roll")).completions(typed))
            found = own if " " in typed else own + found
    # Enter takes the first, so that is what was typed, unless it is plainly unfinished.
    whole = not found or typed in found or typed.endswith(" ") or is_notation(typed)
    return suggestions([*[typed.strip()] * whole, *found])


async def complete_ruleset(interaction: Interaction, typed: str) -> Choices:
    return suggestions([*(await rulesets_for(interaction)).names, NOTATION], typed)


async def _complete_parameters(interaction: Interaction, typed: str) -> Choices:
    rulesets, filled = await rulesets_for(interaction), interaction.namespace
    name = filled.ruleset or rulesets.named_in(filled.dice or "")
    try:
        rules = await asyncio.to_thread(lambda: rulesets.load(name) if name else rulesets.usual())
    except DicewrightError:
        return []
    return suggestions(completions(typed, settings_of(rules)) if rules else [])


_completed = app_commands.autocomplete(
    dice=_complete_dice, ruleset=complete_ruleset, parameters=_complete_parameters
)


def _filled(**options: Any) -> Json:
    return {name: value for name, value in options.items() if value}


@privately
async def _at_table(
    interaction: Interaction, table: Table, words: str, given: Json, act: moves.Act
) -> Reply | None:
    form = await form_for(interaction, table, "roll")
    return await act(interaction, table, form.command(given, words), form.actor)


async def _refuse_question(*_: object) -> None:
    raise DicewrightError("To ask that, give a pool in place of a character's roll, as in /odds 5.")


async def _subject(
    interaction: Interaction, dice: str, ruleset: str | None, dialect: str | None, words: str
) -> Subject:
    rulesets = await rulesets_for(interaction)
    return await asyncio.to_thread(rulesets.subject, dice, ruleset, dialect, words)


@app_commands.command(description="Roll dice, or read real ones.")
@app_commands.describe(
    dice="4d6kh3; a ruleset and a pool; or, in a campaign, what your character rolls.",
    faces="Real dice: the faces thrown, then those of any re-rolls.",
    note="What the roll is for.",
    pick="For a re-roll that is yours to choose: a face, #N or none.",
    **_SHARED,
)
@app_commands.choices(dialect=DIALECT_CHOICES)
@_completed
async def roll(
    interaction: Interaction,
    dice: Text = "",
    ruleset: str | None = None,
    parameters: Text = "",
    faces: str | None = None,
    note: Note = "",
    private: bool = False,
    versus: str | None = None,
    pick: str | None = None,
    dialect: str | None = None,
) -> None:
    here = interaction.client.tables.find(interaction)
    # Only the GM's rolls can be secret in the campaign, so a player's private pool stays out of it.
    aside = private and is_notation(dice) and not (here and here.is_gm(interaction.user))
    if not (ruleset or dialect or aside) and (table := await _table_meant(interaction, dice)):
        given = _filled(faces=faces, note=note, secret=private, versus=versus, pick=pick)
        await _at_table(interaction, table, f"{dice} {parameters}", given, moves.give)
        return

    async def work() -> Reply:
        subject = await _subject(interaction, dice, ruleset, dialect, parameters)
        who, real = interaction.user.display_name, faces is not None
        dealt = (subject.pool, subject.parameters, versus, faces, pick)
        throw = rolls.Throw(who, note, *dealt, real=real, beside_campaign=here is not None)
        return await rolls.start(interaction, subject.ruleset, throw)

    await answer(interaction, work(), private=private)


@app_commands.command(description="Give the exact odds of a roll, with a chart.")
@app_commands.describe(
    dice="4d6kh3; a ruleset and a pool or a range (2..8); or what your character rolls.",
    where="A condition to give the chance of, such as total >= 15.",
    tally="List each value of this tally.",
    given="Count only the throws in which this holds.",
    sample="Estimate from this many throws, for a question too big to work out.",
    **_SHARED,
)
@app_commands.choices(dialect=DIALECT_CHOICES)
@_completed
async def odds(
    interaction: Interaction,
    dice: Text = "",
    ruleset: str | None = None,
    parameters: Text = "",
    where: str | None = None,
    tally: str | None = None,
    given: str | None = None,
    private: bool = False,
    versus: str | None = None,
    sample: int | None = None,
    dialect: str | None = None,
) -> None:
    question = OddsOptions(versus, where, tally, given, sample)
    named = ruleset or dialect or is_notation(dice)
    if not named and (table := await _table_meant(interaction, dice)):
        act = _refuse_question if where or tally or given or sample else moves.preview
        await _at_table(interaction, table, f"{dice} {parameters}", _filled(versus=versus), act)
        return

    async def work() -> Reply:
        subject = await _subject(interaction, dice, ruleset, dialect, parameters)
        reply = partial(odds_reply, subject, question, can_attach(interaction))
        return await interaction.client.questions.work_out(interaction.user.id, reply)

    await answer(interaction, work(), private=private)
