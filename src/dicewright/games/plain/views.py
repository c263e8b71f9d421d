"""A table with no game of its own, as one viewer sees it."""

from dataclasses import replace

from dicewright.games.plain.state import GameState
from dicewright.ruleset import Ruleset
from dicewright.support.grid import Grid
from dicewright.table.calls import shown_call
from dicewright.table.changes import Json
from dicewright.table.choices import Choice, Prompt
from dicewright.table.command import Actor
from dicewright.table.game import Views

_MOST_LISTED = 12


def _view(state: GameState, ruleset: Ruleset, viewer: Actor) -> Json:
    pool = ruleset.rules.pool
    rolls = {name: one.shown.model_dump() for name, one in state.rolling.items() if one.shown}
    return {
        "die": ruleset.die.name if ruleset.die else None,
        "pool": pool and {"usual": list(pool.usual), "optional": pool.optional},
        "asked_in_play": ruleset.asked_in_play,
        "characters": {
            name: {
                "call": shown_call(state, who.call, viewer),
                "roll": rolls.get(name),
                "effects": [f"Called to roll: {who.call}"] * bool(who.call)
                + ([f"A roll is in progress: {rolls[name]['question']}"] if name in rolls else []),
            }
            for name, who in state.characters.items()
        },
        "foes": {name: {"roll": rolls[name]} for name in state.foes if name in rolls},
        "choices": {"rolling": list(rolls)},
    }


def _party(view: Json) -> list[Grid]:
    waiting = [[name, who["roll"]["question"]] for name, who in view["foes"].items()]
    return [
        Grid(["Player"], [[name] for name in view["characters"]]),
        Grid(["Who", "In play"], waiting),
    ]


def _prompt(name: str, who: Json, _: object) -> Prompt | None:
    if not (roll := who["roll"]):
        return None
    from dicewright.language.procedures.choices import LIST_PILES, pile_lines

    choose, best = {"command": "choose", "name": name}, roll["best"]
    measure = "" if best is None else roll["aim"].split(" ", 2)[2]
    choices = [
        Choice(
            one["label"].capitalize(),
            choose | {"option": one["pick"]},
            one["worth"] and f"{measure} {one['worth']}",
        )
        for one in roll["options"]
    ]
    rows = [[one["label"], one["worth"]] for one in roll["options"][:_MOST_LISTED]]
    more = len(choices) + roll["left_out"] - len(rows)
    now = [f"Now: {', '.join(roll['situation'])}."] if roll["situation"] else []
    hint = [f"Type {LIST_PILES} to see what is left."] * bool(roll["piles"])
    lines = [*roll["latest"], *filter(None, [" ".join(now + hint)])]
    lines += Grid(["Option", measure.capitalize()], rows).lines()
    lines += [f"... and {more:,} more."] if more else []
    lines.append(roll["question"] + (f" [{usual}]" if (usual := best or roll["usual"]) else ""))

    def read(typed: str) -> Json | Prompt:
        if typed == LIST_PILES and hint:
            return replace(prompt, question="\n".join([*pile_lines(roll["piles"]), lines[-1]]))
        return choose | {"option": typed or None}

    title = " ".join([*now, roll["question"]])
    prompt = Prompt(title, choices, ["choose"], "\n".join(lines), read, situation="".join(now))
    return prompt


VIEWS = Views(_view, _party, prompt=_prompt)
