"""What every campaign keeps, whatever its game."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=0, le=1_000_000)]
Size = Annotated[int, Field(ge=1, le=1_000_000)]


class Record(BaseModel):
    """Part of the state. A field added later needs a default, so that old campaigns open."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class Timer(Record):
    segments: Size
    filled: Count = 0
    hidden: bool = False
    campaign: bool = False


CharacterT = TypeVar("CharacterT", bound=Record)
FoeT = TypeVar("FoeT", bound=Record)


class State(Record, Generic[CharacterT, FoeT]):
    title: str = ""
    session: Size = 1
    scene: Size = 1
    scene_title: str = ""
    parameters: dict[str, bool | int | str] = {}
    timers: dict[str, Timer] = {}
    characters: dict[str, CharacterT] = {}
    foes: dict[str, FoeT] = {}
