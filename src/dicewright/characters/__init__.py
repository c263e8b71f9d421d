"""Characters of The People's Die and Echelon: read, check, advance, and turn into pools."""

from dicewright.characters.advancing import advance, create, loads_talents, promote
from dicewright.characters.checking import Report, check, waive
from dicewright.characters.files import (
    SAMPLES,
    Character,
    EchelonCharacter,
    PeoplesDieCharacter,
    dumps,
    from_data,
    load,
    loads,
    sample,
    sample_text,
    save,
    to_data,
)
from dicewright.characters.toolkit import import_toolkit

__all__ = [
    "SAMPLES",
    "Character",
    "EchelonCharacter",
    "PeoplesDieCharacter",
    "Report",
    "advance",
    "check",
    "create",
    "dumps",
    "from_data",
    "import_toolkit",
    "load",
    "loads",
    "loads_talents",
    "promote",
    "sample",
    "sample_text",
    "save",
    "to_data",
    "waive",
]
