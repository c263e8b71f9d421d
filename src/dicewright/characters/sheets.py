"""What a character sheet says, for the terminal, the printed page and JSON alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from dicewright.characters.chances import Reckoner
from dicewright.characters.checking import check
from dicewright.characters.files import Character, EchelonCharacter, PeoplesDieCharacter, to_data
from dicewright.characters.pools import echelon_pool, rules_for, uses_alternates
from dicewright.games.echelon.tiers import targets, tier_die
from dicewright.games.peoples_die import catalog, economy, harm, tracks, xp
from dicewright.games.peoples_die.character import NUMERALS
from dicewright.games.peoples_die.usual import usual_rolls
from dicewright.ruleset import Ruleset
from dicewright.support.figures import decimal, percent, ratio
from dicewright.support.grid import Grid
from dicewright.support.names import listed, printable


@dataclass(frozen=True)
class Sheet:
    """`figures` are the headline numbers, and `tracks` the rows of boxes to mark in play."""

    name: str
    subtitle: str
    figures: tuple[tuple[str, str], ...]
    tracks: tuple[tuple[str, int], ...]
    sections: tuple[Grid, ...]
    rolls: Grid
    warnings: tuple[str, ...]
    credit: str
    details: dict[str, Any] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return self.details | {"warnings": list(self.warnings)}

    def html(self) -> str:
        """A page that needs no other file, and prints on one side of A4 or Letter."""
        from dicewright.characters.printing import page

        return page(self)

    @property
    def heading(self) -> tuple[str, ...]:
        """The lines of text that follow the name."""
        figures = ", ".join(f"{name} {figure}" for name, figure in self.figures)
        sizes = ", ".join(f"{name} {size}" for name, size in self.tracks)
        return (self.subtitle, figures, *([f"Track sizes: {sizes}"] if sizes else []))

    def __str__(self) -> str:
        grids = (grid.text() for grid in (*self.sections, self.rolls))
        head = "\n".join((self.name, *self.heading))
        return printable("\n\n".join([head, *grids, *self.warnings]))


def sheet(character: Character, *, rules: Ruleset | None = None, **parameters: Any) -> Sheet:
    """The sheet, with the chances of its usual rolls under the ruleset's `parameters`."""
    game = rules_for(character, rules)
    if isinstance(character, EchelonCharacter):
        return _echelon(character, game, parameters)
    return _peoples_die(character, game, parameters)


def _grid(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> Grid:
    return Grid(head, [[str(cell) for cell in row] for row in rows], title)


def _filled(*grids: Grid) -> tuple[Grid, ...]:
    return tuple(grid for grid in grids if grid.rows)


def _details(character: Character, **more: Any) -> dict[str, Any]:
    return check(character).to_json() | {"character": to_data(character), **more}


def _faults(character: Character) -> list[str]:
    return [
        f"Waived by the GM: {problem.message}" if problem.waived else f"Not legal: {problem}"
        for problem in check(character).problems
        if problem.waived or problem.severity == "error"
    ]


def _subtitle(character: Character, *parts: str) -> str:
    return "; ".join([*parts, *([f"played by {character.player}"] if character.player else [])])


def _peoples_die(
    character: PeoplesDieCharacter, game: Ruleset, parameters: dict[str, Any]
) -> Sheet:
    reckon = Reckoner(game, parameters)
    dv, position = reckon.called["dv"], str(reckon.called["position"])
    rolls = [(roll, reckon(character, roll)) for roll in usual_rolls(character)]
    rows = []
    never: dict[str, list[str]] = {}
    for roll, odds in rolls:
        unusual = [f"DV {odds.dv}"] * (odds.dv != dv)
        unusual += [odds.position.title()] * (odds.position != position)
        name = f"{roll} ({', '.join(unusual)})" if unusual else str(roll)
        rows.append(
            (name, odds.pool, percent(odds.hit), percent(odds.clean), decimal(odds.mean_sb))
        )
        if odds.never_clean:
            never.setdefault(odds.never_clean, []).append(f"{roll.lead or roll} ({odds.pool})")
    warnings = [f"{listed(names)} can never be Clean: {why}." for why, names in never.items()]
    points, tier = xp.xp_of(character), NUMERALS[xp.tier_of(character) - 1]
    marks = _tracks(character)
    return Sheet(
        character.name,
        _subtitle(character, f"{game.name}, Tier {tier}", str(points)),
        tuple((name.title(), str(character.rating(name))) for name in catalog.ATTRIBUTES),
        marks,
        _peoples_die_sections(character),
        _grid(
            f"Usual rolls at DV {dv}, {position.title()}",
            ("Roll", "Pool", "Hit", "Clean", "Mean SB"),
            rows,
        ),
        (*warnings, *_faults(character)),
        "The People's Die is by Nicholas A. Gasper, under CC BY-NC-SA 4.0. Unofficial.",
        _details(
            character,
            attributes={name: character.rating(name) for name in catalog.ATTRIBUTES},
            skills={name: character.rating(name) for name in catalog.SKILLS},
            talents=[
                {"name": talent.name, "cost": talent.cost, "summary": talent.summary}
                for talent in character.known_talents
            ],
            paths=list(character.open_paths),
            tracks={name.lower(): size for name, size in marks},
            rolls=[{"roll": str(roll), **odds.to_json()} for roll, odds in rolls],
        ),
    )


def _tracks(character: PeoplesDieCharacter) -> tuple[tuple[str, int], ...]:
    sizes = {
        "backlash": tracks.BACKLASH_SIZE,
        "obligation": tracks.obligation_size(character),
        "corruption": tracks.corruption_size(character),
        "promise": tracks.PROMISE_SIZE,
    }
    own = {track for key in character.open_paths for track in catalog.PATHS[key].tracks}
    return (
        ("Fatigue", character.fatigue_track),
        ("Harm", harm.MOST_HARM),
        ("Boons", economy.MOST_BOONS),
        *((name.title(), size) for name, size in sizes.items() if name in own),
    )


def _peoples_die_sections(character: PeoplesDieCharacter) -> tuple[Grid, ...]:
    skills = [(name.title(), character.rating(name) or "-") for name in catalog.SKILLS]
    weapons = (
        (
            weapon.name,
            f"{weapon.weight} {weapon.kind}{', mastered' if weapon.mastered else ''}",
            weapon.blow,
            *("-" if (n := weapon.dice_at(band)) is None else f"{n:+}" for band in catalog.RANGES),
        )
        for weapon in character.weapons
    )
    magic = [
        (
            path.name,
            f"{'No roll, or ' * path.roll_optional}{path.attribute.title()} + {path.skill.title()}"
            f"; risks {listed(track.title() for track in path.tracks)}.",
        )
        for path in map(catalog.PATHS.__getitem__, character.open_paths)
    ]
    magic += [("Patron", character.patron)] * bool(character.patron)
    ties = [("Bond", _noted(bond.name, bond.note)) for bond in character.bonds]
    ties += [
        ("Resolved" if one.resolved else "Complication", _noted(one.name, one.note))
        for one in character.complications
    ]
    holdings = [
        (asset.name, _noted(f"{asset.size.title()} Asset, {asset.state.title()}", asset.note))
        for asset in character.assets
    ]
    holdings += [
        (
            one.name,
            _noted(f"Cap {one.cap}, {one.loyalty.title()}, {one.fitness.title()}", one.note),
        )
        for one in character.followers
    ]
    ledger = [
        _noted(f"{line.what} ({line.xp:+})", line.note) for line in xp.ledger_lines(character)
    ]
    earlier = [f"{len(ledger) - 8} earlier entries"] * (len(ledger) > 9)
    recent = "; ".join(earlier + ledger[-8:] if earlier else ledger)
    talents = character.known_talents
    return _filled(
        _grid("Skills", [""] * 4, (a + b for a, b in zip(skills[:8], skills[8:], strict=True))),
        _grid("Talents", ("", ""), ((talent.name, talent.summary) for talent in talents)),
        _grid("Weapons", ("", "", "Harm", *(band.title() for band in catalog.RANGES)), weapons),
        _grid("Gear", ("", ""), _gear(character)),
        _grid("Magic", ("", ""), magic),
        _grid("Bonds and Complications", ("", ""), ties),
        _grid("Assets and Followers", ("", ""), holdings),
        _grid("Ledger", ("",), [(recent,)] * bool(recent)),
        _notes(character),
    )


def _gear(character: PeoplesDieCharacter) -> list[tuple[str, str]]:
    rows = []
    if character.armor != "none":
        armor = catalog.ARMOR[character.armor]
        results = (harm.convert(blow + 1, character.armor) for blow in range(harm.MOST_HARM))
        becomes = "; ".join(
            f"Harm {blow} becomes {f'Harm {left} and ' * bool(left)}Fatigue {fatigue}"
            for blow, (left, fatigue) in enumerate(results, 1)
        )
        rows.append((armor.name, f"{armor.summary} {becomes}.".strip()))
    if character.shield != "none":
        shield = catalog.SHIELDS[character.shield]
        rows.append((shield.name, shield.summary))
    return rows + [("Carried", ", ".join(character.gear))] * bool(character.gear)


def _noted(text: str, note: str) -> str:
    return f"{text}: {note}" if note else text


def _notes(character: Character) -> Grid:
    return _grid("Notes", ("",), [(character.notes,)] * bool(character.notes))


def _echelon(character: EchelonCharacter, game: Ruleset, parameters: dict[str, Any]) -> Sheet:
    alternate = uses_alternates(character, game, parameters.get("alternate"))

    def die(tier: str) -> str:
        return tier_die(game, tier, alternate=alternate).name

    pools = [
        *(
            (own.name, echelon_pool(character, weapon=own.name, rules=game, **parameters))
            for own in character.weapons
        ),
        *(
            (tag, echelon_pool(character, [tag], rules=game, **parameters))
            for tag in character.tags
        ),
        ("Anything else", echelon_pool(character, rules=game, **parameters)),
    ]
    by_pool = {pool.pool: pool for _, pool in pools}
    figures = {
        name: (odds.chance("success"), odds.mean("value"), odds.mean("stunts"))
        for name, odds in ((name, pool.odds()) for name, pool in by_pool.items())
    }
    rows, rolls = [], []
    for name, pool in pools:
        success, value, stunts = figures[pool.pool]
        fixed = pool.details["fixed"]
        rows.append((name, pool.pool, percent(success), decimal(value), decimal(stunts), fixed))
        exact = {"success": success, "mean_value": value, "mean_stunts": stunts}
        rolls.append(
            {"roll": name, "pool": pool.pool, "fixed": fixed}
            | {key: ratio(figure) for key, figure in exact.items()}
        )
    bonus = {key: value for key, value in parameters.items() if key in ("match_bonus", "alternate")}
    weapons = []
    for weapon in character.weapons:
        effect = echelon_pool(character, weapon=weapon.name, effect=True, rules=game, **bonus)
        parts = [weapon.die, *(f"{name} {one}" for name, one in weapon.properties.items())]
        mean = decimal(effect.odds().mean("value"))
        weapons.append((_noted(weapon.name, weapon.note), ", ".join(parts), effect.pool, mean))
    talents = (
        (
            _noted(one.name, one.note),
            one.kind,
            f"{one.tier.title()} {die(one.tier)}",
            ", ".join(one.tags),
        )
        for one in character.talents
    )
    row = targets(game, character.tier)
    tier, tn = character.tier.title(), pools[-1][1].odds().parameters["tn"]
    level = [("Level", str(character.level))] * bool(character.level)
    return Sheet(
        character.name,
        _subtitle(character, f"{game.name}, {tier} tier"),
        (("Tier", tier), *level, ("Tier die", die(character.tier))),
        (),
        _filled(
            _grid("Talents", ("", "Kind", "Tier", "Tags"), talents),
            _grid("Weapons", ("", "Dice", "Effect", "Mean"), weapons),
            _grid(f"{tier} target numbers", [name.title() for name in row], [list(row.values())]),
            _notes(character),
        ),
        _grid(
            f"Usual rolls at target {tn}",
            ("Situation", "Pool", "Success", "Mean value", "Mean stunts", "Fixed"),
            rows,
        ),
        tuple(_faults(character)),
        "Echelon is by Keith Davies. Unofficial.",
        _details(character, tn=tn, rolls=rolls),
    )
