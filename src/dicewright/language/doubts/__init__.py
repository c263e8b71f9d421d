"""What is legal in a rule file, but very likely not what its writer meant."""

from pathlib import PurePath

from dicewright.language.binding.setup import Setup
from dicewright.language.doubts.readings import of_one_throw
from dicewright.language.doubts.triggers import modified_triggers
from dicewright.language.parsing.syntax import Formula


def doubts_about(setup: Setup) -> list[str]:
    """Each is said once, at the first line that gives rise to it."""
    found = list(modified_triggers(setup))
    if setup.has_steps:
        from dicewright.language.doubts.steps import of_steps

        found += of_steps(setup)
    else:
        found += of_one_throw(setup)
    first: dict[str, Formula] = {}
    for formula, doubt in found:
        first.setdefault(doubt, formula)
    return [*setup.doubts, *(_place(one, setup.ruleset) + doubt for doubt, one in first.items())]


def _place(formula: Formula, ruleset: str) -> str:
    """With the file's name, if it is one that the ruleset extends."""
    file, line = formula.place()
    if file and PurePath(file).stem != ruleset:
        return f"{PurePath(file).name}, line {line}: "
    return f"Line {line}: " if line else ""
