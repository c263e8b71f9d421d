"""A roll that is about to be thrown, as a preview shows it."""

from dicewright.games.peoples_die.economy import ASSIST_DICE, MOST_HELP
from dicewright.games.peoples_die.plan import PlannedRoll
from dicewright.games.peoples_die.table.bookkeeping import sheet_of
from dicewright.games.peoples_die.table.intent import Intent, make_plan
from dicewright.games.peoples_die.table.state import Edge, Table, Terms
from dicewright.table.changes import Json
from dicewright.table.play import Proposal


def propose(play: Table, name: str, intent: Intent, terms: Terms, plan: PlannedRoll) -> Proposal:
    def figures(advice: bool) -> Json:
        if not advice:
            return {}
        from dicewright.games.peoples_die.table.advice import boon_advice

        return {"advice": boon_advice(play.ruleset, _hands(play, name, intent, terms))}

    notes = [f"{source} could be used." for source, _ in plan.sheet.offered]
    if intent.purpose.kind == "attack":
        notes.insert(0, f"A hit deals Harm {plan.sheet.harm}, before armor.")
    if plan.spare_steps:
        best = plan.parameters["position"].title()
        notes.append(f"Steps past {best} do nothing. The GM might lower the DV, or raise Effect.")
    return Proposal(
        name,
        intent.title(plan),
        str(play.ruleset.setup(plan.sheet.dice, parameters=plan.parameters).pool),
        plan.parameters,
        plan.items,
        steps=plan.steps,
        effect=plan.effect,
        notes=notes,
        summary=[_summary(plan)],
        figures=figures,
    )


def _summary(plan: PlannedRoll) -> str:
    position = plan.parameters["position"]
    steps = ", ".join(f"{source} {step}" for source, step in plan.steps)
    why = "" if plan.steps == [("GM", position)] else f" ({steps})"
    return f"Position: {position.title()}{why}. Effect: {plan.effect.title()}."


def _hands(play: Table, name: str, intent: Intent, terms: Terms) -> dict[str, tuple[int, Json]]:
    """The roll with no Boon, and with each use of one that would change it."""
    character = play.state.characters[name]
    bare = make_plan(play, name, intent, terms, boon=False)
    plans = {"position": make_plan(play, name, intent, terms, boon=True)}
    edges = character.edges
    followers = {follower.name for follower in sheet_of(character).followers}
    helped = followers & dict(bare.sheet.applied).keys() or any(edge.helper for edge in edges)
    if not helped and sum(edge.dice for edge in edges) < MOST_HELP:
        character.edges = [*edges, Edge(source="Assist", dice=ASSIST_DICE, helper=True)]
        plans["assist"] = make_plan(play, name, intent, terms, boon=False)
        character.edges = edges
    plans = {"none": bare} | {use: one for use, one in plans.items() if one.stakes != bare.stakes}
    return {use: (one.sheet.dice, one.parameters) for use, one in plans.items()}
