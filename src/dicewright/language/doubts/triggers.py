"""A trigger that names a face by its number, on dice whose faces a modifier has moved."""

from collections.abc import Iterator

from dicewright.dice.die import Die, standard
from dicewright.language.binding.setup import Setup
from dicewright.language.doubts.readings import Doubt
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile.model import GroupRule


def modified_triggers(setup: Setup) -> Iterator[Doubt]:
    for group in setup.rules.every_group.values():
        for key, faces in group.triggers.items():
            # A sum or a name shows that the writer knows.
            is_bare = {tree.kind for tree in faces.walk()} <= {"number", "span", "bound"}
            if is_bare and not all(_is_plain(faces, die) for die in _dice(setup, group)):
                doubt = (
                    f"'{key}' sees each face with the modifier added. For the highest face, write "
                    '"top". For another, add the modifier here too, as in "1 + bonus".'
                )
                yield faces, doubt


def _dice(setup: Setup, group: GroupRule) -> list[Die | None]:
    """With None for dice whose modifier is worked out only when a step throws them."""
    if group is setup.rules.groups.get(group.name):
        return [kind.die for kind, _ in setup.runs if kind.group == group.name]
    added = group.modifier.text.strip() if group.modifier else "0"
    if not (group.dice and added.removeprefix("-").isdecimal()):
        return [None] * (added != "0")
    return [standard(d.sides, d.bonus + int(added)) if int(added) else d for d in group.dice.dice]


def _is_plain(faces: Formula, die: Die | None) -> bool:
    """Whether it has no modifier, or the trigger is just its highest or its lowest face."""
    if die is None:
        return False
    return not die.bonus or faces.text.strip() in (str(die.top), str(min(die.faces)))
