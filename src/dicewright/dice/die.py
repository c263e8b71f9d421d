"""A die and its faces."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from dicewright.errors import DicewrightError, LimitError, TooBigError
from dicewright.support.names import listed, plain, shorten
from dicewright.support.records import record

if TYPE_CHECKING:
    from fractions import Fraction

MAX_SIDES = 1_000
MAX_FACE = 1_000_000


class Face(NamedTuple):
    """A number, some symbols, or both. A face with symbols alone has the value 0."""

    value: int
    symbols: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [str(self.value)] if self.value or not self.symbols else []
        letters = not parts and all(len(symbol) == 1 for symbol in self.symbols)
        return ("" if letters else "+").join([*parts, *self.symbols])

    @property
    def is_word(self) -> bool:
        return bool(self.symbols) and not self.value

    @property
    def json(self) -> int | str:
        return str(self) if self.symbols else self.value


class Rolled(NamedTuple):
    """A whole roll as a die. `story` tells of the choices that were made in it, if any were."""

    face: Face
    drawn: Sequence[int | str]
    story: str = ""


class Endless(Protocol):
    """The faces of a die that cannot all be listed, such as the total of `d6!`."""

    def up_to(self, level: int) -> Mapping[Face, int]:
        """Their exact weights, with every face from `level` up taken as that one."""

    def mean(self) -> "Fraction | None":
        """None unless it is known exactly."""

    def sample(self, throws: int, seed: int) -> list[Face]:
        """So many random faces, in random order."""


@record
class Die:
    """One face a side. The faces include `bonus`, which a real die does not show."""

    name: str
    faces: tuple[Face, ...] = field(repr=False)
    bonus: int = 0
    weights: tuple[int, ...] = field(default=(), repr=False)
    """How often each face comes up. With none, all are as likely as each other."""
    roll: Callable[[Any, str, str], Rolled] | None = field(default=None, repr=False)
    """For a die that is a whole roll. It is given a source, a reason, and the last such story."""
    endless: Endless | None = field(default=None, repr=False)
    """For a whole roll that has no last face. Its `faces` are then only a stand-in."""

    def __str__(self) -> str:
        return self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Die)
            and self.name == other.name
            and (self.faces, self.weights) == (other.faces, other.weights)
            and self.endless is other.endless
        )

    @cached_property
    def face_weights(self) -> Mapping[Face, int]:
        """Each different face, with how often it comes up."""
        if self.endless:
            raise TooBigError(
                f"This is too big to work out exactly: the {self.label} can fall in endlessly many "
                "ways, and here it has a part in a re-roll, or is read as it was first thrown."
            )
        found = dict.fromkeys(self.faces, 0)
        for face, weight in zip(self.faces, self.weights or [1] * self.sides, strict=True):
            found[face] += weight
        return found

    @property
    def sides(self) -> int:
        """An endless die has more than any other."""
        return MAX_SIDES + 1 if self.endless else len(self.faces)

    @cached_property
    def top(self) -> Face:
        return max(self.faces)

    @cached_property
    def symbolic(self) -> bool:
        return any(face.symbols for face in self.faces)

    def shown(self, face: Face) -> int | str:
        """The face as it reads on the real die."""
        if self.symbolic and face == Face(0):
            return "-"
        return face.value - self.bonus if self.bonus else face.json

    def to_json(self) -> dict[str, object]:
        """What a page needs to ask for this die. `shape` is the real die, which has no modifier."""
        shape = f"d{self.sides}" if self.bonus else self.name
        faces = list(dict.fromkeys(map(self.shown, self.faces)))
        return {"die": self.name, "shape": shape, "faces": faces}

    def face_for(self, typed: object) -> Face:
        """The face that a player means. Its number can be left out if its words are enough."""
        text = plain(str(typed)).strip()
        if face := self.face_named(text):
            return face
        worded = (face for face in self.face_weights if face.symbols)
        meant = [one for one in worded if _spelling(str(Face(0, one.symbols))) == _spelling(text)]
        if len(meant) == 1:
            return meant[0]
        raise DicewrightError(f"A {self.label} has no face '{shorten(text)}'. {self._range()}")

    def face_named(self, text: str) -> Face | None:
        """By its whole name."""
        wanted = {_spelling(text)}
        if self.face_weights.keys() == set(FUDGE.faces):
            wanted |= {{"+": "1", "-": "-1"}.get(text, "")}
        elif self.symbolic and text.lower() in ("0", "blank"):
            wanted |= {"-"}
        elif text in ("0", "00") and self == standard(self.sides, self.bonus):
            wanted |= {{10: "10", 100: "100"}.get(self.sides, "")}
        if re.fullmatch(r"[0-9]{1,4}", text) and 0 < int(text) <= self.sides:
            likely = self.faces[int(text) - 1]
            if self.shown(likely) == int(text):
                return likely
        # A face spelt exactly comes first: 'live' and 'evil' have the same letters.
        for face in sorted(self.faces, key=lambda face: str(face).lower() != text.lower()):
            if _spelling(str(self.shown(face))) in wanted:
                return face
        return None

    @property
    def label(self) -> str:
        return self.name if re.fullmatch(r"d(\d.*|F)", self.name) else f"{self.name} die"

    @property
    def request(self) -> str:
        """How someone with real dice is asked for it."""
        return f"Throw a {self.label}"

    def _range(self) -> str:
        if self == standard(self.sides, self.bonus):
            before = " Type it as thrown, before the modifier." if self.bonus else ""
            return f"Its faces are 1 to {self.sides}.{before}"
        faces = listed(dict.fromkeys(map(self.shown, self.faces)))
        return f"Its faces are {shorten(faces, 200)}."


def _spelling(text: str) -> str:
    """Symbols match in any order and case."""
    if re.fullmatch(r"[-+]?[0-9]{1,9}", text):
        return str(int(text))
    parts = text.lower().split("+")
    return "+".join(sorted(parts)) if len(parts) > 1 else "".join(sorted(parts[0]))


@lru_cache(maxsize=256)
def standard(sides: int, bonus: int = 0) -> Die:
    if sides < 1:
        raise DicewrightError(f"There is no d{sides}: a die needs at least 1 side.")
    if sides > MAX_SIDES:
        raise LimitError(f"A d{sides} is over the limit of {MAX_SIDES:,} sides.")
    if abs(bonus) > MAX_FACE:
        raise LimitError(f"A die's modifier is over the limit of {MAX_FACE:,}.")
    name = f"d{sides}{bonus:+}" if bonus else f"d{sides}"
    return Die(name, tuple(map(Face, range(bonus + 1, bonus + sides + 1))), bonus)


FUDGE = Die("dF", (Face(-1), Face(0), Face(1)))


def die_with(sides: str) -> Die:
    """The die named by what follows the `d`: a number, `%` or `F`."""
    if sides.lower() == "f":
        return FUDGE
    return standard(100 if sides == "%" else int(sides))


def custom(name: str, faces: list[int | str], *, limited: bool = True) -> Die:
    if not faces:
        raise DicewrightError(f"The die '{name}' needs at least one face.")
    if limited and len(faces) > MAX_SIDES:
        raise LimitError(f"The die '{name}' is over the limit of {MAX_SIDES:,} sides.")
    return Die(name, tuple(_parse_face(str(face)) for face in faces))


def _parse_face(text: str) -> Face:
    """`-` is blank, `+` joins parts, and a word in capitals is one symbol a letter."""
    value, symbols = 0, list[str]()
    bare = plain(text).strip()
    for part in [] if bare in ("", "-") else re.split(r"(?<=.)\s*\+\s*", bare):
        if re.fullmatch(r"[-+]?[0-9]{1,7}", part):
            value += int(part)
        elif re.fullmatch(r"[^\W\d]\w{0,39}", part):
            symbols += list(part) if part.isupper() and part.isalpha() else [part]
        else:
            raise DicewrightError(
                f"'{shorten(text)}' is not a face. Write a number, - for a blank, capitals for "
                "one symbol each (SSA), or words joined by + (hit+surge)."
            )
    if abs(value) > MAX_FACE:
        raise LimitError(f"A face of {value:,} is over the limit of {MAX_FACE:,}.")
    return Face(value, tuple(sorted(symbols)))
