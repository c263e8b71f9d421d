"""Checks, the GM's call for one, and contests."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from dicewright.dice.sources import Source
from dicewright.errors import DicewrightError, InexactError
from dicewright.games.echelon.pool import TARGET, Hand, has_target, usual_target
from dicewright.games.echelon.table import commands, hands
from dicewright.games.echelon.table.hands import ScoredHand
from dicewright.games.echelon.table.state import Table, Terms
from dicewright.games.echelon.tiers import fixed_result
from dicewright.games.shared.wording import tally_text
from dicewright.language.binding.parameters import opposing
from dicewright.language.binding.setup import Setup
from dicewright.language.rulefile.model import NoEntryError
from dicewright.support.figures import ratio
from dicewright.support.names import counted, fold
from dicewright.support.validation import in_field
from dicewright.table.calls import make_call, on_the_call
from dicewright.table.changes import Json
from dicewright.table.play import Handlers, Proposal, aside
from dicewright.table.records import NO_EXACT_ODDS, chance_row, contest_odds
from dicewright.table.shared import advance_timer


def terms_of(play: Table, command: commands.Situation) -> Terms:
    terms = Terms.model_validate(command.model_dump(include=set(Terms.model_fields)))
    for key in ("task", "difficulty"):
        if word := getattr(terms, key):
            with in_field(key):
                setattr(terms, key, play.ruleset.parameters[key].accept(word))
    if terms.tn and (terms.task or terms.difficulty):
        message = "Give either a target number, or a task and a difficulty, not both."
        raise DicewrightError(message, fields={"tn": message})
    terms.timer = terms.timer and play.timer(terms.timer)
    return terms


def _answer(play: Table, name: str, given: Terms) -> Terms:
    """The given terms, with those of the call that waits."""
    character = play.state.characters.get(name)
    if character is None or character.call is None or play.secret:
        return given
    call, character.call = character.call, None
    on_the_call(play, "the target", call.target or None, given.target or None)
    against = {*map(fold, given.rule_in)} & {*map(fold, call.rule_out)}
    against |= {*map(fold, given.rule_out)} & {*map(fold, call.rule_in)}
    play.require(
        play.actor.gm or not against, "the GM sets the terms", f"The GM called for {call}."
    )
    return Terms(
        **(given if given.target else call).model_dump(include=set(TARGET)),
        tags=call.tags + given.tags,
        rule_in=[one for one in call.rule_in if fold(one) not in against] + given.rule_in,
        rule_out=[one for one in call.rule_out if fold(one) not in against] + given.rule_out,
        extra=on_the_call(play, "the extra dice", call.extra, given.extra),
        fixed=call.fixed or given.fixed,
        timer=call.timer or given.timer,
        note=given.note or call.note,
    )


def _setup(play: Table, terms: Terms, hand: Hand) -> tuple[Setup, bool]:
    """A check on these terms, and whether its task is of the roller's own tier."""
    target = {key: value for key in TARGET if (value := getattr(terms, key))}
    usual = {key: value for key, value in play.state.parameters.items() if key in TARGET}
    if not target or ("tn" not in target and "tn" not in usual):
        target = usual | target
    own = not has_target(play.ruleset, target)
    target |= {"task": hand.tier} if own else {}
    try:
        setup = play.ruleset.setup(hand.pool, parameters=hands.parameters_at(play, target))
    except NoEntryError as error:
        advice = "That tier has no such difficulty. Choose another, or set a target number."
        error.fields = {"difficulty": advice}
        raise
    return setup, own


def _tn(play: Table, setup: Setup, own_tier: bool) -> tuple[int, str, Json]:
    """The target number, where it came from, and the parameters that give it to the ruleset."""
    values, why = setup.parameters, ""
    if "tn" in setup.derived:
        why = f"{values['difficulty']} {str(values['task']).title()}"
        why += ", their own tier" * own_tier
    tn, known = int(values["tn"]), play.ruleset.parameters["tn"].derive
    others = (one for one in play.ruleset.rules.formulas if one is not known)
    # A house rule may read the task or the difficulty for more than the number.
    if why and any(one.names & {"task", "difficulty"} for one in others):
        return tn, aside(why), {key: values[key] for key in ("task", "difficulty")}
    return tn, aside(why), {"tn": tn}


def proposal_for(
    play: Table, name: str, title: str, hand: Hand, parameters: Json, figures: Json | None = None
) -> Proposal:
    """`figures` replace those that the ruleset gives for a throw of the whole hand."""
    fixed = f"The fixed result is {fixed_result(play.ruleset, hand.pool, hand.tier)}."
    proposal = Proposal(name, title, str(hand.pool), parameters, hand.items)
    return replace(proposal, notes=[*hand.notes, fixed], figures=lambda _: figures or {})


def spread(
    play: Table, hand: Hand, parameters: Json, tally: str, fixed: bool
) -> Mapping[int, Fraction]:
    if fixed:
        return {hands.fixed(play, hand, parameters).tallies[tally]: Fraction(1)}
    return play.ruleset.odds(hand.pool, parameters=parameters).distribution(tally)


def able(play: Table, typed: str) -> str:
    name = play.combatant(typed)
    foe = play.state.foes.get(name)
    play.require(not (foe and foe.down), "damage", f"{name} is down.")
    return name


def check(
    play: Table,
    command: commands.Roll | commands.Attack,
    terms: Terms,
    title: str,
    source: Source,
    weapon: str | None = None,
) -> tuple[ScoredHand, int]:
    """Make a check, tell of it, and book its stunt points. Gives its target number too."""
    name = able(play, command.name)
    hand = hands.check_hand(play, name, terms, weapon)
    tn, why, target = _tn(play, *_setup(play, terms, hand))
    title += aside(terms.note)
    parameters = hands.parameters_at(play, target)
    result = hands.fixed(play, hand, parameters) if terms.fixed else None
    if play.previewing:
        figures = _certain(play, result) if result else None
        raise proposal_for(play, name, title, hand, parameters, figures)
    result = result or hands.throw(play, hand, parameters, title, source)
    scored, tallies = result.scored, result.tallies
    verdict = scored.label
    if verdict == "Success" and tallies["successes"]:
        verdict = tally_text(scored, "successes", tallies["successes"])
    text = f"{name} {title} against {tn}{why}, with {result.shown}. "
    text += f"{verdict}, {scored.label_of('value').lower()} {tallies['value']}."
    play.tell("roll", " ".join([text, *hand.notes]), name, roll=result.record)
    effects = dict(scored.effects)
    # Stunt points from a secret check would give its result away.
    if (points := effects.pop("stunt_points", 0)) > 0 and not (play.secret or terms.fixed):
        who = play.state.anyone(name)
        who.stunts += points
        gained = counted(points, "stunt point")
        play.tell("stunt", f"{name} gains {gained}, and holds {who.stunts}.", name)
    # What a house rule adds is told, since only the table can know what it means.
    for note in replace(scored, effects=effects).notes:
        play.tell("ruling", note, name)
    return result, tn


def _certain(play: Table, result: ScoredHand) -> Json:
    rows = [
        chance_row(name, outcome.label, outcome.good, Fraction(name == result.scored.outcome))
        for name, outcome in play.ruleset.outcomes.items()
    ]
    return {"odds": rows, "hit": ratio(Fraction(result.succeeds)), "means": {}, "dice": []}


def roll(play: Table, command: commands.Roll) -> None:
    terms = _answer(play, play.combatant(command.name), terms_of(play, command))
    source = play.dice(command.faces)
    result, _ = check(play, command, terms, "makes a check", source)
    source.finish()
    if result.succeeds and result.tallies["successes"]:
        advance_timer(play, terms.timer, result.tallies["successes"])


def call(play: Table, command: commands.Call) -> None:
    terms = terms_of(play, command)
    make_call(play, command, terms, lambda trial, name: roll(trial, commands.Roll(name=name)))


def _contest_parameters(play: Table, ours: Hand) -> tuple[Json, Json]:
    """Each side's, as the ruleset gives them in any contest."""
    usual = hands.parameters_at(play, usual_target(play.ruleset, ours, play.state.parameters))
    setup = play.ruleset.setup(ours.pool, parameters=usual)
    _, _, target = _tn(play, setup, own_tier=False)
    own, rules = hands.parameters_at(play, target), setup.rules
    theirs = opposing(rules, setup.parameters, setup.derived, setup.pool)
    changed = {
        key: value
        for key, value in theirs.items()
        if key in rules.opponent or value != setup.parameters.get(key)
    }
    # The number says all, unless the rule reads the task and the file gives no number.
    by_number = "tn" in own or "tn" in rules.opponent
    unsaid = ("task", "difficulty") if by_number else ("tn",)
    return own, {key: value for key, value in (own | changed).items() if key not in unsaid}


def contest(play: Table, command: commands.Contest) -> None:
    name = able(play, command.name)
    rival = able(play, play.other_than(name, command.against))
    ours = hands.check_hand(play, name, terms_of(play, command))
    theirs = hands.check_hand(play, rival, Terms(tags=list(command.their_tags)))
    title, tally = f"contests {rival}{aside(command.note)}", play.ruleset.contest or "value"
    own, defending = _contest_parameters(play, ours)
    if play.previewing:
        figures = dict(NO_EXACT_ODDS)
        with suppress(InexactError):
            mine = spread(play, ours, own, tally, command.fixed).items()
            other = spread(play, theirs, defending, tally, command.their_fixed).items()
            figures = contest_odds((a - b, p * q) for a, p in mine for b, q in other)
        figures |= {"parameters": {}, "means": {}} | ({"dice": []} if command.fixed else {})
        raise proposal_for(play, name, title, ours, own, figures)

    def side(who: str, doing: str, hand: Hand, given: Json, faces: str | None, fixed: bool) -> int:
        source = play.dice(faces)
        if fixed:
            result = hands.fixed(play, hand, given)
        else:
            result = hands.throw(play, hand, given, doing, source, tally)
        source.finish()
        figure = f"{result.scored.label_of(tally)} {result.tallies[tally]}"
        text = f"{who} {doing}, with {result.shown}. {figure}."
        play.tell("roll", " ".join([text, *hand.notes]), who, roll=result.record)
        return result.tallies[tally]

    first = side(name, title, ours, own, command.faces, command.fixed)
    second = side(rival, "defends", theirs, defending, command.their_faces, command.their_fixed)
    if first == second:
        text = f"A tie at {first}: {rival}, the defender, holds."
    else:
        winner = name if first > second else rival
        text = f"{winner} wins the contest, {max(first, second)} to {min(first, second)}."
    play.tell("contest", text, name)


HANDLERS: Handlers = {commands.Call: call, commands.Roll: roll, commands.Contest: contest}
