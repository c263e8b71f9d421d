"""Making and advancing a character: XP in The People's Die, and tiers in Echelon."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from dicewright.characters.checking import check
from dicewright.characters.files import (
    FORMAT,
    Character,
    EchelonCharacter,
    PeoplesDieCharacter,
    from_data,
    to_data,
)
from dicewright.errors import DicewrightError
from dicewright.games.echelon.character import LEVELS, read_tier, tier_at
from dicewright.games.peoples_die import xp
from dicewright.games.peoples_die.catalog import Talent
from dicewright.support.names import choose, fold
from dicewright.support.toml import check_format, parse_toml
from dicewright.support.validation import Model, validate


class _TalentFile(Model):
    format: Literal[1]
    talents: Annotated[tuple[Talent, ...], Field(max_length=150)]


def loads_talents(text: str, *, file: str | None = None) -> tuple[Talent, ...]:
    """A table's own talents, from TOML text with `format` and `[[talents]]`."""
    data = parse_toml(text, file)
    check_format({fold(key): value for key, value in data.items()}, FORMAT, file)
    return validate(_TalentFile, data, text=text, file=file).talents


def create(
    data: Mapping[str, Any], *, master: str | None = None, own_talents: Iterable[Talent] = ()
) -> Character:
    """Like `from_data`, for a new character: those of `own_talents` that it takes are copied to
    the sheet, and Weapon Master goes to the `master` weapon, or to the only one."""
    character = from_data({**data, "talents": []} if (own := tuple(own_talents)) else data)
    if isinstance(character, EchelonCharacter):
        if own or master is not None:
            raise DicewrightError("Echelon has no mastered weapon and no list of talents.")
        return character
    if own:
        names = several(data.get("talents", ()))
        character = xp.changed(xp.with_talents(character, own, names), talents=names)
    return xp.with_obvious_mastery(character) if master is None else xp.master(character, master)


def advance(
    character: PeoplesDieCharacter,
    *,
    award: int | None = None,
    raises: Iterable[str] = (),
    talents: Iterable[str] = (),
    assets: Iterable[tuple[str, str]] = (),
    followers: Iterable[tuple[str, int]] = (),
    spend: int | None = None,
    master: str | None = None,
    note: str = "",
    own_talents: Iterable[Talent] = (),
) -> PeoplesDieCharacter:
    """Enter an award, then purchases, all or none. An Asset is (name, size), a Follower
    (name, Cap). Those of `own_talents` that are bought are copied to the sheet."""
    if not isinstance(character, PeoplesDieCharacter):
        raise DicewrightError("Echelon has no XP. Raise the tier or level instead.")
    talents = several(talents)
    after = xp.with_talents(character, tuple(own_talents), talents)
    if award is not None:
        after = xp.award(after, award, note)
    aside = note if award is None else ""
    for name in several(raises):
        after = xp.raise_rating(after, name, aside)
    for name in talents:
        after = xp.buy_talent(after, name, aside)
    for name, size in assets:
        after = xp.buy_asset(after, name, size, aside)
    for name, cap in followers:
        after = xp.buy_follower(after, name, cap, aside)
    if spend is not None:
        after = xp.spend(after, spend, note)
    if master is not None:
        return xp.master(after, master)
    return after if character.has_mastery else xp.with_obvious_mastery(after)


def promote(
    character: EchelonCharacter,
    *,
    tier: str | None = None,
    level: int | None = None,
    talents: Iterable[Mapping[str, Any]] = (),
) -> EchelonCharacter:
    """Set the tier or level, and add talents or change those of the same name."""
    if not isinstance(character, EchelonCharacter):
        raise DicewrightError("In The People's Die, Tier follows total XP. Award XP instead.")
    data = to_data(character)
    if level is not None:
        data["level"] = level
        if "tier" in data:
            data["tier"] = tier_at(validate(EchelonCharacter, data).level or 1)
    if tier is not None:
        data["tier"] = read_tier(tier)
        if level is None and character.level and character.level not in LEVELS[data["tier"]]:
            data["level"] = LEVELS[data["tier"]][0]
    owned = data.setdefault("talents", [])
    for talent in talents:
        names = [own["name"] for own in owned]
        if "kind" in talent and fold(talent.get("name", "")) not in map(fold, names):
            owned.append(dict(talent))
        else:
            name = choose(talent.get("name", ""), names, "talent")
            owned[names.index(name)] |= {**talent, "name": name}
    after = validate(EchelonCharacter, data)
    _refuse_new_errors(character, after)
    return after


def several(names: Iterable[str]) -> tuple[str, ...]:
    """A lone name is one name, not a list of letters."""
    return (names,) if isinstance(names, str) else tuple(names)


def _refuse_new_errors(before: Character, after: Character) -> None:
    known = check(before).errors
    if new := [problem for problem in check(after).errors if problem not in known]:
        raise DicewrightError(" ".join(map(str, new)))
