"""What is legal in a rule file, but very likely not what its writer meant."""

from dicewright.language.binding.setup import Setup
from dicewright.language.doubts.readings import Doubt, of_one_throw


def doubts_about(setup: Setup) -> list[str]:
    """Each is said once, at the first line that gives rise to it."""
    found: list[Doubt] = []
    if setup.has_steps:
        from dicewright.language.doubts.steps import of_steps

        found += of_steps(setup)
    else:
        found += of_one_throw(setup)
    lines = {doubt: formula.place()[1] for formula, doubt in reversed(found)}
    said = [f"Line {line}: {doubt}" if line else doubt for doubt, line in reversed(lines.items())]
    return [*setup.doubts, *said]
