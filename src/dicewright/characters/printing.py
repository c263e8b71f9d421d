"""A sheet as one HTML page."""

from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from dicewright.support.names import printable

if TYPE_CHECKING:
    from dicewright.characters.sheets import Sheet

# Type size in points, by the most lines of text that fit one page at that size.
_SIZES = {44: 10.0, 54: 9.0, 66: 8.0, 80: 7.0}
_SMALLEST = 6.0
_LETTERS_IN_A_COLUMN = 42


def page(sheet: "Sheet") -> str:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    template = Path(__file__).with_name("sheet.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(sheet=sheet, size=_type_size(sheet)) + "\n"


def _type_size(sheet: "Sheet") -> float:
    """A long sheet is set smaller, to stay on one page."""
    in_columns = sum(
        2.5 + sum(1 + max(map(len, row)) // _LETTERS_IN_A_COLUMN for row in grid.rows)
        for grid in sheet.sections
    )
    warnings = sum(2 + len(warning) // (3 * _LETTERS_IN_A_COLUMN) for warning in sheet.warnings)
    lines = 10 + in_columns / 2 + len(sheet.rolls.rows) + warnings
    return next((size for most, size in _SIZES.items() if lines <= most), _SMALLEST)
