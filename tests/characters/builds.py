from dicewright import characters


def build(**changes):
    """A legal People's Die character with no talents or gear, but for the changes."""
    return characters.from_data(
        {
            "format": 1,
            "game": "peoples-die",
            "name": "Tam",
            "bonds": ["Mira"],
            "attributes": {"body": 3, "wits": 3, "spirit": 2, "presence": 2},
            "skills": {"melee": 2, "ranged": 2, "unarmed": 1, "insight": 1, "lore": 2},
        }
        | changes
    )


def hero(tier="champion", **changes):
    data = {"format": 1, "game": "echelon", "name": "Ode", "tier": tier}
    return characters.from_data(data | changes)


def talent(name, kind, tier, tags="axe"):
    return {"name": name, "kind": kind, "tier": tier, "tags": tags}
