"""Characters of The People's Die and Echelon: read, check, advance, and turn into pools."""

from dicewright.characters.checking import check, waive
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

__all__ = [
    "SAMPLES",
    "Character",
    "EchelonCharacter",
    "PeoplesDieCharacter",
    "check",
    "dumps",
    "from_data",
    "load",
    "loads",
    "sample",
    "sample_text",
    "save",
    "to_data",
    "waive",
]
