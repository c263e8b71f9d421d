"""A roll as the log keeps it, and as a preview shows it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from dicewright.results.credit import DieView
from dicewright.results.roll import Roll
from dicewright.ruleset import Ruleset
from dicewright.ruleset.ruleset import dice_to_throw
from dicewright.support.figures import percent, ratio
from dicewright.support.names import spoken
from dicewright.table.changes import Json
from dicewright.table.play import Items, Proposal

_MOST_STEPS = 100
NO_EXACT_ODDS: Json = {"odds": [], "hit": None, "means": {}}
"""For a preview's figures, where dice explode. The roll can be made all the same."""


def labelled(items: Items) -> list[Json]:
    return [{"label": label, "value": value} for label, value in items]


def roll_record(
    ruleset: Ruleset, roll: Roll, title: str, items: Items, *, typed: bool, basis: Json | None
) -> Json:
    """`basis` is the roll before any choice was made: what `luck` sets beside the exact odds."""
    outcome = ruleset.outcomes.get(roll.outcome or "")
    return {
        "pool": roll.pool,
        "title": title,
        "parameters": dict(roll.parameters),
        "typed": typed,
        "items": labelled(items),
        "steps": [],
        "dice": list(map(die_record, roll.dice)),
        "tallies": dict(roll.tallies),
        "outcome": roll.outcome,
        "label": roll.label,
        "good": outcome.good if outcome else None,
        "basis": basis,
        "effects": dict(roll.effects),
    }


def die_record(view: DieView) -> Json:
    return {
        "die": view.die.name,
        "face": view.face.json,
        "faces": [face.json for face in view.faces],
        "counts": dict(view.counts),
        "matched": view.matched,
        "kept": view.kept,
        "group": view.group,
    }


def numbered_steps(lines: Sequence[str]) -> list[Json]:
    """The last steps of a roll that has several."""
    steps = [(str(number), line) for number, line in enumerate(lines, 1)]
    return labelled(steps[-_MOST_STEPS:]) if len(steps) > 1 else []


def faces_text(roll: Roll) -> str:
    """`2>5` is a 2 that was followed by a 5, and `5-1` is a 5 that counts 1 less."""
    return " ".join(map(_thrown_text, roll.dice))


def _thrown_text(view: DieView) -> str:
    is_less = bool(view.faces) and view.faces[-1].value - view.face.value == 1
    return ">".join(map(str, view.faces)) + "-1" * is_less


def chance_row(name: str, label: str, good: bool | None, chance: Fraction) -> Json:
    figures = {"chance": ratio(chance), "percent": percent(chance)}
    return {"outcome": name, "label": label, "good": good, **figures}


def contest_odds(leads: Iterable[tuple[int, Fraction]]) -> Json:
    """From the chance of each lead over the other side."""
    chances = {"win": Fraction(), "tie": Fraction(), "loss": Fraction()}
    for lead, chance in leads:
        chances["win" if lead > 0 else "loss" if lead else "tie"] += chance
    good = {"win": True, "tie": None, "loss": False}
    return {
        "odds": [chance_row(key, key.title(), good[key], p) for key, p in chances.items()],
        "hit": ratio(chances["win"]),
    }


def preview_json(ruleset: Ruleset, proposal: Proposal, refusals: list[str], advice: bool) -> Json:
    shown: Json = {
        "format": 1,
        "name": proposal.name,
        "title": proposal.title,
        "pool": proposal.pool,
        "items": labelled(proposal.items),
        "steps": labelled(proposal.steps),
        "effect": proposal.effect,
        "refusals": refusals,
        "summary": proposal.summary,
        "advice": [],
    }
    shown |= _odds(ruleset, proposal)
    shown |= proposal.figures(advice) if proposal.figures else {}
    contest = (
        any(row["outcome"] == "win" for row in shown["odds"]) and "win" not in ruleset.outcomes
    )
    return shown | {"target": "" if contest else _target(ruleset, shown["parameters"])}


def _target(ruleset: Ruleset, parameters: Json) -> str:
    """What a roll must reach, as in "DV 2": the numbers that the rule says are better lower."""
    return ", ".join(
        f"{spoken(name)} {parameters[name]}"
        for name, one in ruleset.parameters.items()
        if (one.kind, one.better) == ("number", "lower") and parameters.get(name)
    )


def _odds(ruleset: Ruleset, proposal: Proposal) -> Json:
    odds = ruleset.odds(proposal.pool, versus=proposal.versus, parameters=proposal.parameters)
    rows, rough, hit = [], [], []
    for name, (low, high) in odds.outcome_bounds.items():
        outcome = ruleset.outcomes.get(name)
        label, good = (outcome.label, outcome.good) if outcome else (name.title(), name == "win")
        rows.append(chance_row(name, label, good, low))
        rough.append(f"{label} {' to '.join(dict.fromkeys(map(percent, (low, high))))}")
        hit += [low] if good else []
    # A chance that is known only between bounds must not go under a key for exact ones.
    exact = all(low == high for low, high in odds.outcome_bounds.values())
    means = {name: odds.spread(name).mean for name in ruleset.tallies}
    notes = [] if exact else [f"Roughly: {', '.join(rough)}."]
    notes += odds._in_brief()
    if not proposal.versus and ruleset.in_play(proposal.parameters) is not ruleset:
        notes.append("These odds leave out any choice that is offered after the throw.")
    return {
        "parameters": dict(odds.parameters),
        "dice": [kind.die.to_json() | {"group": kind.group} for kind in dice_to_throw(odds.setup)],
        "odds": rows if exact else [],
        "hit": ratio(sum(hit)) if hit and exact else None,
        "means": {name: ratio(mean) for name, mean in means.items() if mean is not None},
        "notes": proposal.notes + notes,
    }
