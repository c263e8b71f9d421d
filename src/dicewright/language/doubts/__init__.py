"""What is legal in a rule file, but very likely not what its writer meant."""

from collections.abc import Iterator
from pathlib import PurePath

from dicewright.language.binding.setup import Setup
from dicewright.language.doubts.names import names_like_dice
from dicewright.language.doubts.readings import Doubt, of_one_throw
from dicewright.language.doubts.triggers import modified_triggers
from dicewright.language.parsing.syntax import Formula


def doubts_about(setup: Setup) -> list[str]:
    """Each is said once, at the first line that gives rise to it."""
    found = list(_doubts(setup))
    first: dict[str, Formula] = {}
    for formula, doubt in found:
        first.setdefault(doubt, formula)
    return [*setup.doubts, *(_place(one, setup.ruleset) + doubt for doubt, one in first.items())]


def _doubts(setup: Setup) -> Iterator[Doubt]:
    if extends := setup.rules.guessed_edition:
        doubt = (
            "This clashes with names that its game has gained, so it extends the game as it was "
            "in release 1.0.0. Beside extends, add edition = 1 to keep that, or edition = 2 for "
            "today's."
        )
        yield extends, doubt
    for swap in setup.rules.swaps:
        for old, new in swap.dice.items():
            if swap.dice.get(new, new) not in (new, old):
                doubt = (
                    f"The {old} becomes a {new}, which is swapped too. A roll swaps a die once, "
                    f'but a sheet\'s dice may be swapped twice. To keep it, add {new} = "{new}".'
                )
                yield swap.when, doubt
    yield from modified_triggers(setup)
    yield from names_like_dice(setup.rules)
    for formula in setup.rules.formulas:
        if formula.text.lower() == "false" and formula.what.endswith("'warnings'"):
            yield formula, "To turn warnings off, move this to the top of the file."
    if setup.has_steps:
        from dicewright.language.doubts.steps import inner_rolls, of_steps

        yield from of_steps(setup)
        for inner in inner_rolls(setup):
            yield from _doubts(inner)
    else:
        yield from of_one_throw(setup)


def _place(formula: Formula, ruleset: str) -> str:
    """With the file's name, if it is one that the ruleset extends."""
    file, line = formula.place()
    if file and PurePath(file).stem != ruleset:
        return f"{PurePath(file).name}, line {line}: "
    return f"Line {line}: " if line else ""
