"""The one pool builder: from a sheet, the GM's terms and the state of play to a roll."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from dicewright.dice.pool import MAX_DICE, check_size
from dicewright.errors import DicewrightError
from dicewright.games.peoples_die.character import Character
from dicewright.games.peoples_die.harm import hinders
from dicewright.games.peoples_die.pool import Modifier, SheetPool, Situation, sheet_pool, traits
from dicewright.games.peoples_die.position import EFFECTS, footing, stepped
from dicewright.support.records import record

if TYPE_CHECKING:
    from dicewright.ruleset import Ruleset


class Bonus(NamedTuple):
    """Help, a Setup, a crit: anything from outside the sheet that bears on this roll."""

    source: str
    position: int = 0
    effect: int = 0
    dice: int = 0


class Circumstances(NamedTuple):
    """All that the sheet cannot know. `dice` are the GM's, `harder` is added to the DV, and
    `desperate` names a rule that replaces the GM's Position."""

    dice: int = 0
    effect: str = "standard"
    harder: int = 0
    fatigue: int = 0
    harm: int = 0
    related: bool = False
    exempt: bool = False
    bonuses: tuple[Bonus, ...] = ()
    defending: bool = False
    desperate: str = ""


@record
class PlannedRoll:
    """`steps` starts with the Position that was called, and lists all that moved it."""

    sheet: SheetPool
    parameters: dict[str, Any]
    effect: str
    steps: list[tuple[str, str]]
    spare_steps: int

    @property
    def items(self) -> list[tuple[str, str]]:
        return [(line.source, f"{line.dice:+}") for line in self.sheet.modifiers]

    @property
    def traits(self) -> str:
        return traits(self.sheet.attribute, self.sheet.skill)

    @property
    def stakes(self) -> tuple[int, str]:
        return self.sheet.dice, self.parameters["position"]


def positions(rules: "Ruleset") -> tuple[str, ...]:
    """From the worst to the best."""
    parameter = rules.parameters["position"]
    return parameter.choices[::-1] if parameter.better == "lower" else parameter.choices


def called(rules: "Ruleset", parameters: Mapping[str, Any], name: str) -> Any:
    """The DV or Position that the GM calls, or else the ruleset's usual one."""
    parameter = rules.parameters[name]
    value = parameter.default if parameters.get(name) is None else parameters[name]
    if value is None:
        message = f"This ruleset has no usual {name}. Give one."
        raise DicewrightError(message, fields={name: "This ruleset has no usual one. Set it."})
    return parameter.accept(value)


def allowed_dv(rules: "Ruleset", dv: int) -> int:
    parameter = rules.parameters["dv"]
    least = 1 if parameter.min is None else parameter.min
    return max(least, dv if parameter.max is None else min(dv, parameter.max))


def allowed_dice(rules: "Ruleset", dice: int) -> int:
    bounds = rules.pool_spec
    # The limit on every roll is no rule of the game, so a pool past it is refused and not cut.
    if bounds is None or bounds.max == MAX_DICE:
        check_size(dice)
    return max(1, min(max(dice, bounds.min), bounds.max) if bounds else dice)


def plan_roll(
    rules: "Ruleset",
    character: Character,
    roll: Situation,
    around: Circumstances,
    parameters: Mapping[str, Any],
) -> PlannedRoll:
    """`parameters` are the ruleset's, with `dv` and `position` as the GM calls them."""
    sheet = sheet_pool(character, roll)
    forced = around.desperate or ("A shot at Close" if sheet.desperate else "")
    start = "desperate" if forced else called(rules, parameters, "position")
    steps = [(bonus.source, bonus.position) for bonus in around.bonuses]
    steps += [(source, effect.position) for source, effect in sheet.applied]
    moved = sum(n for _, n in steps)
    stand = footing(positions(rules), start, moved, around.fatigue, around.defending)
    steps += [("Defend", around.defending - stand.defend_dice), ("Fatigue", -around.fatigue)]

    extra = [
        *((bonus.source, bonus.dice) for bonus in around.bonuses),
        ("Defend", stand.defend_dice),
        ("The GM", around.dice),
        (f"Harm {around.harm}", -hinders(around.harm, around.related, around.exempt)),
        ("Fatigue", stand.fatigue_dice),
    ]
    dice = sheet.dice + sum([n for _, n in extra])
    extra.append(("Never under one die", max(0, 1 - dice)))
    extra.append(("The ruleset's limit", allowed_dice(rules, dice) - max(1, dice)))
    lines = [Modifier(source, n) for source, n in extra if n]

    dv = allowed_dv(rules, called(rules, parameters, "dv") + around.harder + sheet.total("dv"))
    gain = sum(bonus.effect for bonus in around.bonuses) + sheet.total("effect")
    return PlannedRoll(
        replace(sheet, modifiers=(*sheet.modifiers, *lines)) if lines else sheet,
        {**parameters, "dv": dv, "position": stand.position},
        stepped(EFFECTS, around.effect, gain),
        [(forced or "GM", start), *((source, f"{n:+}") for source, n in steps if n)],
        stand.spare_steps,
    )
