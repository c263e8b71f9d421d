"""Characters of The People's Die and Echelon: read, check, advance, and turn into pools."""

from dicewright.characters.advancing import advance, create, loads_talents, promote
from dicewright.characters.chances import Purchase, purchases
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
from dicewright.characters.pools import CharacterPool, echelon_pool, peoples_die_pool
from dicewright.characters.sheets import Sheet, sheet
from dicewright.characters.toolkit import import_toolkit

__all__ = [
    "SAMPLES",
    "Character",
    "CharacterPool",
    "EchelonCharacter",
    "PeoplesDieCharacter",
    "Purchase",
    "Report",
    "Sheet",
    "advance",
    "check",
    "create",
    "dumps",
    "echelon_pool",
    "from_data",
    "import_toolkit",
    "load",
    "loads",
    "loads_talents",
    "peoples_die_pool",
    "promote",
    "purchases",
    "sample",
    "sample_text",
    "save",
    "sheet",
    "to_data",
    "waive",
]
