"""The verdict on a character of either game, and the GM's waiver."""

from dataclasses import dataclass
from typing import Any, TypeVar, cast

from dicewright.characters.files import Character, EchelonCharacter
from dicewright.errors import DicewrightError
from dicewright.games.echelon import legality as echelon
from dicewright.games.peoples_die import legality as peoples_die
from dicewright.games.peoples_die.xp import Xp, tier_of, xp_of
from dicewright.games.problems import Problem, Waiver
from dicewright.support.validation import validate

AnyCharacter = TypeVar("AnyCharacter", bound=Character)


@dataclass(frozen=True)
class Report:
    """`tier` is a number in The People's Die and a name in Echelon, which has no `xp`."""

    name: str
    game: str
    problems: tuple[Problem, ...]
    tier: int | str
    xp: Xp | None = None
    skill_points_left: int | None = None

    @property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.severity == "error")

    @property
    def legal(self) -> bool:
        return not self.errors

    def to_json(self) -> dict[str, Any]:
        data = {"format": 1, "name": self.name, "game": self.game, "legal": self.legal}
        data |= {"problems": [problem.to_json() for problem in self.problems], "tier": self.tier}
        if self.xp:
            data |= {"xp": self.xp.to_json(), "skill_points_left": self.skill_points_left}
        return data


def check(character: Character) -> Report:
    """Every problem at once, each with its rule and its mend."""
    if isinstance(character, EchelonCharacter):
        return Report(character.name, character.game, echelon.problems(character), character.tier)
    return Report(
        character.name,
        character.game,
        peoples_die.problems(character),
        tier_of(character),
        xp_of(character),
        peoples_die.SKILL_POINTS - sum(character.skills.values()),
    )


def waive(character: AnyCharacter, reason: str) -> AnyCharacter:
    """Excuse the rules that the character breaks now, and no others."""
    bare = character.model_copy(update={"waiver": None})
    rules = list(dict.fromkeys(problem.rule for problem in check(bare).errors))
    if not rules:
        raise DicewrightError(f"{character.name} breaks no rule, so there is nothing to waive.")
    waiver = validate(Waiver, {"reason": reason, "rules": rules})
    return cast(AnyCharacter, character.model_copy(update={"waiver": waiver}))
