"""Who sits down and who leaves, stunt points, damage by the GM's word, and the end of a scene."""

from typing import Any

from dicewright.dice.pool import Pool
from dicewright.errors import DicewrightError
from dicewright.games.echelon.character import Character as Sheet
from dicewright.games.echelon.character import Weapon
from dicewright.games.echelon.pool import Hand, usual_target
from dicewright.games.echelon.table import attacks, commands
from dicewright.games.echelon.table.hands import effect_hand, foe_hand, sheet_of
from dicewright.games.echelon.table.state import Character, Creature, Foe, GameState, Table
from dicewright.games.shared.files import dumps, from_data, to_data
from dicewright.games.shared.seating import amend, seat, sheet_field
from dicewright.support.names import counted
from dicewright.support.validation import in_field, validate
from dicewright.table import bare, procedures
from dicewright.table import commands as common
from dicewright.table.play import Handlers


def add_or_update(play: Table, command: common.Add | common.Update) -> None:
    name = seat(play, command, Sheet, Character)
    for weapon in sheet_of(play.state.characters[name]).weapons:
        effect_hand(play, name, weapon.name)  # The view shows each, so each must be dice.


def set_value(play: Table, command: common.Set) -> None:
    if not (found := sheet_field(play, command)):
        procedures.set_value(play, command)
        for foe in play.state.foes.values():
            foe_hand(play.ruleset, foe.pool, foe.effect)  # Every die must be some tier's.
        return
    name, key = found
    character = play.state.characters[name]
    before = sheet_of(character)
    data = to_data(before)
    if key != "alternate":  # Tier and level say the same thing, so the new one replaces both.
        data = {other: value for other, value in data.items() if other not in ("tier", "level")}
    character.sheet = dumps(from_data(data | {key: command.value}), character.sheet)
    was, now = (str(getattr(sheet, key)).lower() for sheet in (before, sheet_of(character)))
    play.tell("set", f"The GM sets {name}'s {key} to {now} (it was {was}).", name)


def add_weapon(play: Table, command: commands.AddWeapon) -> None:
    name = play.character(command.name)
    sheet = sheet_of(play.state.characters[name])
    weapon = validate(Weapon, {"name": command.weapon, "die": command.die, "tags": command.tags})
    amend(play, name, sheet.model_copy(update={"weapons": (*sheet.weapons, weapon)}))
    with in_field("die"):
        effect = effect_hand(play, name, weapon.name).pool
    play.tell("sheet", f"{name} takes up {weapon.name}, for damage of {effect}.", name)


def drop_weapon(play: Table, command: commands.DropWeapon) -> None:
    name = play.character(command.name)
    character = play.state.characters[name]
    sheet = sheet_of(character)
    weapon = sheet.weapon(command.weapon)
    if character.hit and character.hit.weapon == weapon.name:
        raise DicewrightError(f"{name} has damage still to roll with {weapon.name}.")
    kept = tuple(one for one in sheet.weapons if one is not weapon)
    amend(play, name, sheet.model_copy(update={"weapons": kept}))
    play.tell("sheet", f"{name} puts {weapon.name} aside.", name)


def _usual_tn(play: Table, hand: Hand) -> int:
    target = usual_target(play.ruleset, hand, {"task": hand.tier})
    return int(play.ruleset.setup(hand.pool, parameters=target).parameters["tn"])


def add_foe(play: Table, command: commands.AddFoe) -> None:
    with in_field("name"):
        name = play.new_combatant(command.name)
    with in_field("pool"):
        hand = foe_hand(play.ruleset, command.pool)
    with in_field("effect"):
        effect = foe_hand(play.ruleset, command.effect).pool if command.effect else None
    play.state.foes[name] = Foe(
        pool=str(hand.pool),
        effect=str(effect or Pool(hand.pool.dice[:1])),
        tn=command.tn or _usual_tn(play, hand),
        limit=command.limit,
    )
    play.tell("foe", f"{name} appears.", name)


def _everyone(state: GameState) -> dict[str, Creature]:
    return {**state.characters, **state.foes}


def remove(play: Table, command: common.Remove) -> None:
    name = play.combatant(command.name)
    procedures.remove(play, command)
    for who in _everyone(play.state).values():
        if who.hit and who.hit.target == name:
            who.hit = None


def stunt(play: Table, command: commands.Stunt) -> None:
    name = play.combatant(command.name)
    who, points = play.state.anyone(name), counted(command.points, "stunt point")
    reason = f"That takes {points}, and {name} has {who.stunts}."
    play.require(who.stunts >= command.points, "stunt points", reason)
    who.stunts = max(0, who.stunts - command.points)
    play.tell("stunt", f"{name} spends {points}: {command.words}", name)


def harm(play: Table, command: commands.Harm) -> None:
    attacks.wound(play, play.combatant(command.name), command.amount)


def heal(play: Table, command: commands.Heal) -> None:
    name = play.combatant(command.name)
    attacks.wound(play, name, -(command.amount or play.state.anyone(name).damage))


def end_scene(play: Table, command: Any) -> None:
    for name, who in _everyone(play.state).items():
        play.require(not who.hit, "finish the roll", f"{name} has damage still to roll.")
        lost, who.stunts, who.hit = who.stunts, 0, None
        if lost:
            play.tell("stunt", f"{name} lets {counted(lost, 'stunt point')} go unspent.", name)
    for character in play.state.characters.values():
        character.call = None
    procedures.HANDLERS[type(command)](play, command)


HANDLERS: Handlers = {
    common.Add: add_or_update,
    common.Update: add_or_update,
    commands.Options: procedures.options,
    common.Remove: remove,
    common.Set: set_value,
    common.EndScene: end_scene,
    common.EndSession: end_scene,
    bare.Throw: bare.throw,
    commands.AddWeapon: add_weapon,
    commands.DropWeapon: drop_weapon,
    commands.Stunt: stunt,
    commands.AddFoe: add_foe,
    commands.Harm: harm,
    commands.Heal: heal,
}
