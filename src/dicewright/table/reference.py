"""A game's quick reference, drawn from the figures that the table itself plays by."""

from dicewright.games.echelon import tiers
from dicewright.games.peoples_die import catalog, economy, harm, position
from dicewright.ruleset import Ruleset
from dicewright.support.grid import Grid
from dicewright.table.changes import Json
from dicewright.table.registry import commands_of

_ACTIONS = "attack disengage dash charge skirmish observe setup assist protect interact defend"


def card(ruleset: Ruleset, view: Json) -> list[Grid]:
    outcomes = [[one.label, one.when.text] for one in ruleset.outcomes.values()]
    parameters = [
        [
            name.replace("_", "-"),
            str("" if one["value"] is None else one["value"]).lower(),
            one["help"],
        ]
        for name, one in view["parameters"].items()
    ]
    grids = [
        Grid(["Outcome", "The first that holds"], outcomes),
        Grid(["Parameter", "Here", "Meaning"], parameters),
    ]
    grids += _peoples_die(view) if view["game"] == "peoples-die" else []
    grids += [_targets(ruleset)] if view["game"] == "echelon" else []
    return [grid for grid in grids if grid.rows]


def _peoples_die(view: Json) -> list[Grid]:
    commands = commands_of("peoples-die")
    ladders = [
        ["DV", ", ".join(f"{dv} {word}" for word, dv in position.DIFFICULTIES.items())],
        ["Position", ", ".join(position.POSITIONS)],
        ["Effect", ", ".join(position.EFFECTS)],
        ["Range", ", ".join(position.BANDS)],
        ["Harm", "1 costs related rolls a die, 2 costs most rolls a die, 3 is down and dying"],
    ]
    limits = [
        ["Boons held", str(economy.MOST_BOONS)],
        ["Boons kept at a scene's end", str(economy.BOONS_KEPT)],
        ["SB banked", str(view["sb_cap"])],
        ["Dice from help", str(economy.MOST_HELP)],
    ]
    spends = [
        [f"{one.cost}{'+' if one.open else ''}", on, one.text] for on, one in economy.SPENDS.items()
    ]
    armor = [
        [worn, *(harm.in_words(*left) for left in row)] for worn, row in harm.CONVERSION.items()
    ]
    weapons = [
        [f"{weight} {kind}", str(one.harm)]
        + [f"{one.dice[band]:+}" if band in one.dice else "" for band in catalog.RANGES]
        for kind, weights in catalog.WEAPONS.items()
        for weight, one in weights.items()
    ]
    return [
        Grid(["Ladder", "Steps"], ladders),
        Grid(["Limit", "At most"], limits),
        Grid(["SB", "Spend", "Buys"], spends),
        Grid(
            ["Action", "Does"], [[name, commands[name].__doc__ or ""] for name in _ACTIONS.split()]
        ),
        Grid(["Weapon", "Harm", *(f"Dice at {band.title()}" for band in catalog.RANGES)], weapons),
        Grid(["Armor", "A Harm 1 blow", "A Harm 2 blow", "A Harm 3 blow"], armor),
    ]


def _targets(ruleset: Ruleset) -> Grid:
    words = tiers.difficulties(ruleset)
    rows = [
        [tier.title(), tiers.tier_die(ruleset, tier).name]
        + [str(tiers.targets(ruleset, tier).get(word, "")) for word in words]
        for tier in tiers.TIERS
    ]
    return Grid(["Tier", "Die", *map(str.title, words)], rows)
