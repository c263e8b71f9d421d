"""Characters that have no seat yet: what the builder offers, and its verdict on a build or a file."""

from functools import cache
from typing import Any

from dicewright import characters
from dicewright.characters import Character, EchelonCharacter
from dicewright.characters.choices import form_choices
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
    return _verdict(characters.from_data(data))


def read_upload(text: str) -> dict[str, Any]:
    """A character file keeps its own text, comments and all."""
    text = clean_text(text)
    if not _is_json(text):
        return {"format": 1, "characters": [_verdict(characters.loads(text), text)], "dropped": []}
    found = characters.import_toolkit(text)
    losses = [
        f"{one.character.name}: {line}"
        for one in found.characters
        for line in (*one.changed, *one.dropped)
    ]
    return {
        "format": 1,
        "characters": [_verdict(one.character) for one in found.characters],
        "dropped": [*losses, *found.skipped, *found.dropped],
    }


def _is_json(text: str) -> bool:
    """No character file starts with a table, since `format` and `game` come before any."""
    return text.lstrip().startswith(("{", "["))


def _verdict(character: Character, text: str | None = None) -> dict[str, Any]:
    return characters.check(character).to_json() | {"text": text or characters.dumps(character)}
