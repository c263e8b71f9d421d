"""What every result knows: which rule, which dice and which parameters it is about."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from types import MappingProxyType
from typing import Any, Self

from dicewright.errors import DicewrightError
from dicewright.language.binding.scope import OPPONENT
from dicewright.language.binding.setup import Setup
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile import model
from dicewright.language.rulefile.document import identifier
from dicewright.language.rulefile.model import Value
from dicewright.language.rulefile.steps import BEST_PLAY
from dicewright.language.throwing.throw import POLICIES
from dicewright.results.figure import Figure, Line, Statistics
from dicewright.support.figures import percent
from dicewright.support.names import counted, listed, option

WARNING = "Warning: "
THEIRS = "The opponent's choices"
FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class About:
    """What a roll and its odds both know: the rule, the pool and the parameters."""

    setup: Setup

    @property
    def ruleset(self) -> str:
        return self.setup.ruleset

    @property
    def pool(self) -> str:
        return self.ruleset if self.setup.pool is None else str(self.setup.pool)

    @property
    def versus(self) -> str | None:
        return None if self.setup.versus is None else str(self.setup.versus)

    @property
    def parameters(self) -> Mapping[str, Value]:
        return MappingProxyType(self.setup.parameters)

    def _heading(self) -> dict[str, Any]:
        against = {} if self.versus is None else {"versus": self.versus}
        return {"pool": self.pool, **against, "parameters": dict(self.parameters)}

    def label_of(self, name: str) -> str:
        """An outcome or a tally in the game's words; any other expression as it was written."""
        rules = self.setup.rules
        if self.versus is not None and name in self.setup.program.outcomes:
            return name.capitalize()
        if self.versus is not None and name == f"{OPPONENT}{rules.contest}":
            return f"Opponent's {self.label_of(name.removeprefix(OPPONENT)).lower()}"
        named = rules.tallies.get(name) or rules.outcomes.get(name)
        return named.label if named else name

    @property
    def title(self) -> str:
        if self.setup.rules.from_notation:
            return self.pool
        against = f" against {self.versus}" if self.versus else ""
        given = f" ({settings(self.setup)})" if settings(self.setup) else ""
        pool = "" if self.setup.pool is None else f": {self.pool}"
        return f"{self.setup.rules.name}{pool}{against}{given}"

    @property
    def best_play(self) -> str | None:
        """The aim, if there are choices and they are played best."""
        within = dict.fromkeys(_aims_within(self.setup.rules))
        return listed(filter(None, [self._own_aim, *within])) or None

    @property
    def _own_aim(self) -> str | None:
        if not self.setup.has_steps:
            return None
        from dicewright.language.procedures.choices import aim_in_words
        from dicewright.language.procedures.setups import procedure_of

        procedure = procedure_of(self.setup)
        return aim_in_words(procedure) if procedure.plays_best else None

    def _how_played(self) -> list[str]:
        policies = fixed_policies(self.setup).items()
        fixed = [f"{whose} follow the fixed policy '{policy}'." for whose, policy in policies]
        best = f"{'Other c' if fixed else 'C'}hoices are played best, for {self.best_play}."
        return fixed + [best] * bool(self.best_play)

    def assumptions(self) -> list[str]:
        """What was settled without being asked for."""
        setup = self.setup
        found = [f"Read as: {setup.rules.description}."] if setup.rules.from_notation else []
        found += [WARNING + doubt for doubt in doubts(setup)]
        if setup.derived:
            values = [f"{option(name)} is {setup.parameters[name]}" for name in setup.derived]
            found.append(f"Not given, so worked out by the rule: {listed(values)}.")
        return found


@dataclass(frozen=True, eq=False, repr=False)
class Asked(About, ABC):
    """Odds or their estimate. The figures of both can be read alike, each with its basis."""

    condition: str | None = field(default=None, kw_only=True)
    """What is given: only the throws in which it holds are counted."""

    @property
    def tallies(self) -> tuple[str, ...]:
        return tuple(self.setup.program.tallies)

    def given(self, condition: str) -> Self:
        """The same question, counting only the throws in which the condition holds."""
        self.setup.expression(condition, truth=True)
        both = f"({self.condition}) and ({condition})" if self.condition else condition
        return self._under(both)

    @abstractmethod
    def _under(self, condition: str) -> Self: ...

    @abstractmethod
    def given_figure(self) -> Figure:
        """The chance of what is given, among all throws."""

    @abstractmethod
    def outcome_figures(self) -> dict[str, Figure]: ...

    @abstractmethod
    def chance_figure(self, condition: str) -> Figure: ...

    @abstractmethod
    def mean_figure(self, tally: str) -> Figure | None: ...

    @abstractmethod
    def statistics(self, tally: str) -> Statistics: ...

    @abstractmethod
    def value_lines(self, tally: str, *, short: bool = False) -> list[Line]:
        """A line a value. A `short` list joins the rare ends, and then neighbours if it must."""

    def _lines_to_write(self, tally: str) -> list[Line]:
        """Those lines, for writing out every figure of each."""
        return self.value_lines(tally)

    def assumptions(self) -> list[str]:
        found = super().assumptions()
        # How notation was read already says which dice are thrown again.
        for reroll in () if self.setup.rules.from_notation else self.setup.rerolls:
            if reroll.most is not None:
                dice = counted(reroll.most, "die", "dice")
                found.append(f"{reroll.why} re-rolls {dice}, taking {POLICIES[reroll.pick]}.")
            elif reroll.optional:
                found.append(f"{reroll.why} is always taken, with every die that it allows.")
        found += self._how_played()
        if self.condition:
            chance = self.given_figure().chance_text()
            found.append(f"Given {self.condition}, which has a chance of {chance}.")
        return found

    @property
    def never_ends(self) -> Fraction:
        """The chance that the steps go on for ever, as far as it is known."""
        return Fraction()

    @property
    def never_ends_at_least(self) -> Fraction:
        """The same, or a little less where the odds leave some chance unsettled."""
        return Fraction()

    def _in_brief(self) -> list[str]:
        """What a player must know of these odds, where there is no room for all that is assumed."""
        best = [f"Choices are played best, for {self.best_play}."] * bool(self.best_play)
        never = self.never_ends_at_least
        return best + [f"It never ends, with a chance of {percent(never)}."] * bool(never)

    def _heading(self) -> dict[str, Any]:
        about = {"given": self.condition, "best_play": self.best_play}
        return super()._heading() | {key: text for key, text in about.items() if text}

    def _about(self) -> str:
        """The dice and settings, for a message."""
        return self.pool + (f" ({settings(self.setup)})" if settings(self.setup) else "")


def fixed_policies(setup: Setup) -> dict[str, object]:
    """Whose choices follow a fixed policy, in the words of a note, and its name."""
    procedure, found = setup.rules.procedure, dict[str, object]()
    if procedure and procedure.policies:
        found["Choices"] = setup.parameters["policy"]
    if procedure and setup.versus is not None:
        # A contest's rule rolls once for each side.
        for whose, roll in zip(("Your choices", THEIRS), setup.rules.rolls(), strict=False):
            if roll.rules and roll.rules.procedure and roll.rules.procedure.policies:
                found[whose] = roll.parameters["policy"]
    return {whose: policy for whose, policy in found.items() if policy != BEST_PLAY}


def _aims_within(rules: model.RuleFile) -> Iterator[str]:
    """The aim of each rule that this one rolls by, however deep, if it is played best."""
    for roll in rules.rolls():
        if roll.rules and (steps := roll.rules.procedure) and steps.aim:
            policy = steps.policies.get(identifier(str(roll.parameters.get("policy"))), {})
            choices = (
                one for one in model.actions_in(steps.steps) if isinstance(one, model.Chooses)
            )
            if any(policy.keys().isdisjoint(choice.options) for choice in choices):
                kinds = dict.fromkeys(roll.rules.tallies, "mean")
                kinds |= dict.fromkeys(roll.rules.outcomes, "chance of")
                aim = steps.aim.in_words(kinds.get(steps.aim.value.text.strip(), ""))
                yield f"{aim} in {roll.rules.name}"
        yield from _aims_within(roll.rules) if roll.rules else ()


def share_of(percent: int | float | Fraction) -> Fraction:
    if not isinstance(percent, int | float | Fraction) or not 0 < percent <= 100:
        raise DicewrightError("Give a percentile as a number above 0 and up to 100, such as 90.")
    return Fraction(str(percent)) / 100


def texts(given: Iterable[str]) -> list[str]:
    """Several expressions, or one by itself."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def written(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def settings(setup: Setup, without: frozenset[str] = frozenset()) -> str:
    """The parameters in force, leaving out flags that are off by default and still off."""
    known = setup.rules.parameters
    return ", ".join(
        option(name) if value is True else f"{option(name)} {written(value)}"
        for name, value in setup.parameters.items()
        if name not in without and not (value is False and known[name].default is False)
    )


def doubts(setup: Setup) -> list[str]:
    """Where a rule file may not say what its writer meant. Notation has warnings of its own."""
    if setup.rules.from_notation:
        return list(setup.doubts)
    if setup.rules.is_quiet:
        return []
    from dicewright.language.doubts import doubts_about

    return doubts_about(setup)


def doubts_of_questions(setup: Setup, questions: Iterable[str]) -> list[str]:
    """Notation is read out as "the sum of ...", but that is its `total`, and not its `sum`."""
    if not setup.rules.from_notation or not any("sum" in Formula(one).names for one in questions):
        return []
    doubt = (
        "'sum' adds up all the dice, with no bonus and none dropped. For the result "
        "of the roll, write 'total'."
    )
    return [doubt] * (setup.expression("sum") != setup.expression("total"))


def how_read(setup: Setup, questions: Iterable[str] = ()) -> dict[str, Any]:
    """What JSON says of how the rule was read, and of any doubts about that."""
    if read := setup.rules.how_read:
        return read | {"warnings": [*read["warnings"], *doubts_of_questions(setup, questions)]}
    return {"warnings": found} if (found := doubts(setup)) else {}
