"""A People's Die table as one viewer sees it."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import lru_cache
from typing import NamedTuple

from dicewright.games.peoples_die import economy, prompts, status, tracks, xp
from dicewright.games.peoples_die.catalog import ATTRIBUTES, SKILLS
from dicewright.games.peoples_die.character import Character as Sheet
from dicewright.games.peoples_die.harm import MOST_HARM
from dicewright.games.peoples_die.legality import SKILL_POINTS
from dicewright.games.peoples_die.plan import positions
from dicewright.games.peoples_die.pool import known_tags
from dicewright.games.peoples_die.reference import reference
from dicewright.games.peoples_die.table.bookkeeping import ally_in, sb_cap, sheet_of
from dicewright.games.peoples_die.table.in_hand import InHand
from dicewright.games.peoples_die.table.magic import patrons
from dicewright.games.peoples_die.table.rolling import advice
from dicewright.games.peoples_die.table.state import Character, Foe, GameState, OpenRoll
from dicewright.games.shared.files import read_sheet
from dicewright.games.shared.seating import notes_version
from dicewright.ruleset import Ruleset
from dicewright.table.calls import shown_call
from dicewright.table.changes import Json
from dicewright.table.command import Actor
from dicewright.table.game import Views

_PATH_COMMANDS = {"caster": "cast", "runekeeper": "rite", "invoker": "invoke", "cantor": "sing"}
_PATH_COMMANDS |= {"witchcraft": "hedge", "summoning": "summon"}


class _Around(NamedTuple):
    """All that the table and the viewer bring to what is shown of a character."""

    party: tuple[str, ...]
    backlash_size: int
    call: Json | None
    owed: int


def _view(state: GameState, ruleset: Ruleset, viewer: Actor) -> Json:
    party, size = tuple(state.characters), state.options.backlash_size
    return {
        "choices": {
            "attribute": ATTRIBUTES,
            "skill": SKILLS,
            "position": positions(ruleset),
        },
        "sb": state.sb,
        "sb_cap": sb_cap(state),
        "surplus": state.surplus,
        "round": state.round,
        "downtime": state.downtime,
        **({"rulings": state.rulings} if viewer.gm else {}),
        "characters": {
            name: _Around(party, size, shown_call(state, who.call, viewer), who.owed * viewer.gm)
            for name, who in state.characters.items()
        },
        "foes": {name: _foe(state, name, foe, viewer) for name, foe in state.foes.items()},
    }


@lru_cache(maxsize=512)
def _from_sheet(text: str) -> Json:
    sheet = read_sheet(text, Sheet)
    assets = [{"name": a.name, "kind": "asset", "state": a.state} for a in sheet.assets]
    followers = [
        {"name": f.name, "kind": "follower", "state": f"{f.loyalty}, {f.fitness}"}
        for f in sheet.followers
    ]
    optional = (name for name, effect in sheet.effects if effect.chosen and effect.changes_roll)
    return {
        "fatigue_track": sheet.fatigue_track,
        "tier": xp.tier_of(sheet),
        "xp": xp.xp_of(sheet).to_json(),
        "attributes": {name: sheet.rating(name) for name in ATTRIBUTES},
        "skills": {name: sheet.rating(name) for name in SKILLS},
        "talents": [{"name": one.name, "text": one.summary} for one in sheet.known_talents],
        "paths": sheet.open_paths,
        "moves": [
            *(_PATH_COMMANDS[path] for path in sheet.open_paths),
            *(["patrons-gift"] if sheet.can("patrons-gift") else []),
            *(
                ["master"]
                if sheet.has_mastery and not any(w.mastered for w in sheet.weapons)
                else []
            ),
            *(["inspire"] if any(effect.ally_dice for _, effect in sheet.effects) else []),
        ],
        "skill_points_left": max(0, SKILL_POINTS - sum(sheet.skills.values())),
        "weapons": [
            one.model_dump(include={"name", "weight", "kind", "mastered"}) for one in sheet.weapons
        ],
        "patron": sheet.patron,
        "notes_version": notes_version(sheet),
        "armor": sheet.armor,
        "shield": sheet.shield,
        "holdings": assets + followers,
        "choices": {
            "weapon": [*(weapon.name for weapon in sheet.weapons), "unarmed"],
            "carried": [weapon.name for weapon in sheet.weapons],
            "talent": [talent.name for talent in sheet.known_talents],
            "use": list(dict.fromkeys(optional)),
            "tag": known_tags(sheet),
            "asset": [held["name"] for held in assets],
            "follower": [held["name"] for held in followers],
            "holding": [held["name"] for held in assets + followers],
            "bond": [bond.name for bond in sheet.bonds],
            "complication": [one.name for one in sheet.complications if not one.resolved],
        },
    }


def _character(character: Character, ruleset: Ruleset, around: _Around) -> Json:
    shown, turn = _from_sheet(character.sheet), character.turn
    choices = shown["choices"] | {
        "broken": character.broken,
        "patron": patrons(character),
        "promise": [*character.promises, *character.symbols],
        "spirit": list(character.spirits),
    }
    return {
        "boons": character.boons,
        "boon_cap": economy.MOST_BOONS,
        "fatigue": character.fatigue,
        "harm": character.harm,
        "harm_limit": MOST_HARM,
        "status": character.status,
        **shown,
        "choices": choices,
        "bonds": [{"name": one, "ally": ally_in(around.party, one)} for one in choices["bond"]],
        "turn": {"action": turn.action, "move": turn.move, "attacks": turn.attacks},
        "openings": character.openings,
        "moves": [*shown["moves"], *_moves_now(character)],
        "effects": list(_effects(character, around.owed)),
        "tracks": [
            {"name": name, "filled": filled, "size": size}
            for name, filled, size in _tracks(character, around.backlash_size, shown["paths"])
        ],
        "symbols": character.symbols,
        "dues": [str(due) for due in character.dues],
        "marks": character.marks,
        "threats": character.threats,
        "call": around.call,
        "roll": character.roll and _open_roll(ruleset, character.roll, character.boons),
    }


def _moves_now(who: Character) -> Iterator[str]:
    if any(who.obligation.values()):
        yield "service"
    if any(state != "maintained" for state in who.symbols.values()):
        yield "restore"
    if who.promises:
        yield "keep"
    if who.spirits:
        yield from ("strain", "soothe", "dismiss")


def _open_roll(ruleset: Ruleset, roll: OpenRoll, boons: int) -> Json:
    hand = InHand.restored(ruleset, roll)
    offer = hand.offer
    return hand.record() | {
        "effect": roll.effect,
        # A whole roll has no face to type in. The table asks for its own dice, one by one.
        "kinds": {k.die.name: k.die.to_json() for k in hand.setup.kinds if not k.die.roll},
        "benefits": hand.benefits,
        "benefit_choices": hand.benefit_choices,
        "chosen": roll.benefits,
        "can_reroll": offer is None and boons > 0,
        "offer": offer
        and {
            "why": offer.why,
            "eligible": [place + 1 for place in offer.eligible],
            "default": [place + 1 for place in offer.default],
            "most": offer.most,
            "optional": offer.optional,
        },
    }


def _tracks(who: Character, backlash_size: int, paths: list[str]) -> Iterator[tuple[str, int, int]]:
    sheet = sheet_of(who)
    if "caster" in paths or who.backlash:
        yield "Backlash", who.backlash, backlash_size
    for patron, owed in who.obligation.items():
        yield f"Obligation: {patron}", owed, tracks.obligation_size(sheet)
    if "cantor" in paths or who.corruption:
        yield "Corruption", who.corruption, tracks.corruption_size(sheet)
    for promise, filled in who.promises.items():
        yield f"Promise: {promise}", filled, tracks.PROMISE_SIZE
    for name, spirit in who.spirits.items():
        yield f"Leash: {name}", spirit.leash, tracks.leash_size(sheet, spirit.cap)


def _effects(who: Character, owed: int) -> Iterator[str]:
    flags = {
        "A roll is in progress": who.roll,
        f"Called to roll: {who.call}": who.call,
        "Defending": who.defending,
        "Dashed: the next defense is Desperate": who.dashed,
        "Hiding": who.hiding,
        "Disengaged": who.turn.disengaged,
        f"Protecting {who.protecting}": who.protecting,
        f"Another attack of {who.turn.flurry or 'a flurry'}": who.turn.attacks,
        f"Boons owed from secret rolls: {owed}": owed,
    }
    yield from (text for text, holds in flags.items() if holds)
    for edge in who.edges:
        gives = {"Position": edge.position, "Effect": edge.effect, "die": edge.dice}
        yield from (
            f"{n:+} {what} on the next roll ({edge.source})" for what, n in gives.items() if n
        )
    yield from (f"Must resist {threat.foe} (Harm {threat.harm})" for threat in who.threats)
    yield from (f"A free attack on {foe}" for foe in who.openings)
    yield from (f"Broken: {gear}" for gear in who.broken)
    for patron, state in who.symbols.items():
        if state != "maintained":
            yield f"Symbol of {patron}: {state.title()}"
    yield from (f"For the GM to settle: {due}" for due in who.dues)
    yield from (f"Corruption: {mark}" for mark in who.marks)


def _foe(state: GameState, name: str, foe: Foe, viewer: Actor) -> Json:
    return {
        "harm": foe.harm,
        "limit": foe.limit,
        "fatigue": foe.fatigue,
        "fatigue_track": foe.fatigue_track,
        "staggered": foe.staggered,
        "down": foe.down,
        "armor": foe.armor,
        "ranges": {character: state.range(name, character) for character in state.characters},
        "turn": {"action": foe.turn.action, "move": foe.turn.move},
        **({"dv": foe.dv, "blow": foe.blow, "pool": foe.pool} if viewer.gm else {}),
    }


VIEWS = Views(
    _view,
    status.party,
    character=_character,
    fixed={"spend_menu": [{"on": on, **asdict(spend)} for on, spend in economy.SPENDS.items()]},
    headline=status.headline,
    details=status.details,
    reference=reference,
    prompt=prompts.prompt,
    waiting=prompts.waiting,
    before_throw=prompts.before_throw,
    advice=advice,
)
