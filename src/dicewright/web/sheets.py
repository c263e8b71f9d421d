"""Characters that have no seat yet: the builder's lists, and the verdict on a build or a file."""

import re
from functools import cache
from typing import Any

from dicewright import characters
from dicewright.characters import Character, EchelonCharacter, PeoplesDieCharacter
from dicewright.characters.choices import form_choices
from dicewright.games.peoples_die import xp
from dicewright.games.peoples_die.catalog import ATTRIBUTES, SKILLS
from dicewright.support.files import clean_text


@cache
def catalog(game: str) -> dict[str, Any]:
    choices = form_choices(game)
    samples = [
        {"name": one.name, "summary": _summary(one), "text": characters.sample_text(name)}
        for name in characters.SAMPLES
        if (one := characters.sample(name)).game == game
    ]
    blank: dict[str, Any] = {"format": 1, "game": game, "talents": []}
    if game == "echelon":
        blank["tier"] = choices["tiers"][0]
    else:
        blank["attributes"] = dict(zip(choices["attributes"], choices["array"], strict=True))
        blank["skills"] = {}
    return {"format": 1, "game": game, "samples": samples, "blank": blank, **choices}


def _summary(character: Character) -> str:
    if isinstance(character, EchelonCharacter):
        return f"{character.tier.title()} tier: {', '.join(character.tags)}."
    best = sorted(character.skills, key=character.rating, reverse=True)[:3]
    talents = ", ".join(talent.name for talent in character.known_talents)
    return f"{', '.join(skill.title() for skill in best)}. {talents}."


def check_build(data: dict[str, Any]) -> dict[str, Any]:
    return verdict(characters.from_data(data))


def read_upload(text: str) -> dict[str, Any]:
    """A character file keeps its own text, comments and all."""
    text = clean_text(text)
    if not _is_json(text):
        return {"format": 1, "characters": [verdict(characters.loads(text), text)], "dropped": []}
    found = characters.import_toolkit(text)
    losses = [
        f"{one.character.name}: {line}"
        for one in found.characters
        for line in (*one.changed, *one.dropped)
    ]
    return {
        "format": 1,
        "characters": [verdict(one.character) for one in found.characters],
        "dropped": [*losses, *found.skipped, *found.dropped],
    }


def _is_json(text: str) -> bool:
    return bool(re.match(r"\s*(\{|\[\s*[{\]])", text))


def verdict(character: Character, text: str | None = None) -> dict[str, Any]:
    """What `character check` says, with the character's file and all that XP could buy next."""
    shown = characters.check(character).to_json() | {"text": text or characters.dumps(character)}
    if isinstance(character, PeoplesDieCharacter):
        shown["prices"] = _prices(character)
    return shown


def _prices(character: PeoplesDieCharacter) -> list[dict[str, Any]]:
    rows = [
        ("rating", name, f"{name.title()} {new}", xp.raise_cost(name, new), "")
        for name in ATTRIBUTES + SKILLS
        if (new := character.rating(name) + 1) <= xp.HIGHEST_RATING
    ]
    rows += [
        ("talent", name, name, talent.cost, talent.summary)
        for name, talent in character.talent_list.items()
        if not character.has(name)
    ]
    return [dict(zip(("kind", "what", "label", "cost", "summary"), r, strict=True)) for r in rows]
