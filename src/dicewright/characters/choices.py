"""All that a form needs in order to offer a legal character."""

from typing import Any

from dicewright.characters.files import game_named
from dicewright.games.echelon.character import KINDS, LEVELS
from dicewright.games.peoples_die import catalog, legality, xp


def form_choices(game: str) -> dict[str, Any]:
    if game_named(game) == "echelon":
        levels = {tier: [span[0], span[-1]] for tier, span in LEVELS.items()}
        return {"tiers": list(LEVELS), "levels": levels, "kinds": list(KINDS)}
    return {
        "attributes": list(catalog.ATTRIBUTES),
        "array": list(legality.ARRAY),
        "skills": list(catalog.SKILLS),
        "skill_points": legality.SKILL_POINTS,
        "skill_cap": legality.STARTING_SKILL_CAP,
        "starting_xp": xp.STARTING_XP,
        "complication_xp": xp.COMPLICATION_XP,
        "most_complications": xp.MOST_COMPLICATIONS,
        "most_bonds": legality.MOST_BONDS,
        "talents": [
            {"name": talent.name, "cost": talent.cost, "summary": talent.summary}
            for talent in catalog.TALENTS.values()
        ],
        "armor": list(catalog.ARMOR),
        "shields": list(catalog.SHIELDS),
        "weights": list(catalog.WEIGHTS),
        "weapon_kinds": list(catalog.WEAPONS),
        "paths": {key: path.model_dump(mode="json") for key, path in catalog.PATHS.items()},
        "asset_costs": dict(catalog.ASSET_COSTS),
    }
