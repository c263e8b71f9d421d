"""What is legal in a rule file, but very likely not what its writer meant."""

from collections.abc import Iterator
from pathlib import PurePath

from dicewright.language.binding.setup import Setup
from dicewright.language.doubts.readings import Doubt, of_one_throw
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile.model import RuleFile


def doubts_about(setup: Setup) -> list[str]:
    """Each is said once, at the first line that gives rise to it."""
    found = list(_modified_triggers(setup.rules))
    if setup.has_steps:
        from dicewright.language.doubts.steps import of_steps

        found += of_steps(setup)
    else:
        found += of_one_throw(setup)
    first: dict[str, Formula] = {}
    for formula, doubt in found:
        first.setdefault(doubt, formula)
    return [*setup.doubts, *(_place(one, setup.ruleset) + doubt for doubt, one in first.items())]


def _modified_triggers(rules: RuleFile) -> Iterator[Doubt]:
    """Only a bare number is doubted, since a sum or a name shows that the writer knows."""
    for group in rules.every_group.values():
        for key, faces in group.triggers.items() if group.modifier else ():
            if {tree.kind for tree in faces.walk()} <= {"number", "span", "bound"}:
                doubt = (
                    f"'{key}' sees each face with the modifier added. For the highest face, write "
                    '"top". For another, add the modifier here too, as in "1 + bonus".'
                )
                yield faces, doubt


def _place(formula: Formula, ruleset: str) -> str:
    """With the file's name, if it is one that the ruleset extends."""
    file, line = formula.place()
    if file and PurePath(file).stem != ruleset:
        return f"{PurePath(file).name}, line {line}: "
    return f"Line {line}: " if line else ""
