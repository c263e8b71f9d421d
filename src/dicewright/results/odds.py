"""The exact odds of one pool. Each question is worked out when it is first asked."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import sqrt
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, cast

from dicewright.errors import DicewrightError, InexactError, TooBigError
from dicewright.exact.bounds.excess import Excess, explosion_excess
from dicewright.exact.bounds.intervals import ValueBounds, ends
from dicewright.exact.means import linear_mean
from dicewright.exact.solver import Solver
from dicewright.exact.weights import Weights, mean_of
from dicewright.language.binding.program import uncovered
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import Const, Node
from dicewright.results.distribution import (
    Bounds,
    Chances,
    Listing,
    Spread,
    bounds_of,
)
from dicewright.results.figure import Figure, Line, Statistics
from dicewright.results.given import Conditional, Enough, Solves
from dicewright.results.tables import Tabled
from dicewright.results.tally import Known, Tally, bounds_json, endless
from dicewright.support.budget import budget
from dicewright.support.figures import decimal, percent, ratio
from dicewright.support.grid import Grid
from dicewright.support.names import shorten

if TYPE_CHECKING:
    from dicewright.exact.procedures.solver import ProcedureSolver

_MOST_KEPT = 256


def solver_for(setups: Sequence[Setup]) -> Solves:
    """The setups share a program."""
    if not setups[0].has_steps:
        return Solver(setups)
    from dicewright.exact.procedures.solver import ProcedureSolver
    from dicewright.language.procedures.setups import procedure_of

    return ProcedureSolver(procedure_of(setups[0]))


@dataclass(frozen=True, eq=False, repr=False)
class Odds(Tabled):
    """The exact chances of one pool, under one choice of parameters."""

    _solver: Solves
    _place: int
    _known: dict[object, Any] = field(default_factory=dict)

    @staticmethod
    def of(setups: Sequence[Setup]) -> "list[Odds]":
        """Pools under the same parameters share their working."""
        if len(setups) == 1:
            return [Odds(setups[0], solver_for(setups), 0)]
        together: dict[int, list[Setup]] = {}
        keys, places = [], []
        for setup in setups:
            keys.append(key := id(setup.program))
            places.append(len(alike := together.setdefault(key, [])))
            alike.append(setup)
        solvers = dict(zip(together, map(solver_for, together.values()), strict=True))
        return list(map(Odds, setups, map(solvers.__getitem__, keys), places))

    def __deepcopy__(self, memo: object) -> Self:
        """Its figures never change, and its solver holds a lock, which cannot be copied."""
        return self

    def _under(self, condition: str) -> Self:
        found = replace(self, _known={}, condition=condition)
        if not found.given_figure().low:
            found._weights(Const(0))  # This refuses an impossible condition, and not a rare one.
        return found

    @cached_property
    def _conditional(self) -> Solves:
        """The solver, over the throws in which what is given holds."""
        assert self.condition is not None
        node = self.setup.expression(self.condition, truth=True)
        return Conditional(self._solver, node, self.condition, self._about())

    @property
    def _procedure(self) -> "ProcedureSolver | None":
        return cast("ProcedureSolver", self._solver) if self.setup.has_steps else None

    @property
    def _given_node(self) -> Node | None:
        return self.setup.expression(self.condition, truth=True) if self.condition else None

    @property
    def never_ends(self) -> Fraction:
        """The chance that the steps go on for ever. Such a roll has no outcome, and no tallies."""
        chance, is_exact = self._unending
        if not is_exact:
            raise InexactError(
                "The chance of never ending needs an infinite sum. never_ends_at_least is a bound."
            )
        return chance

    @property
    def never_ends_at_least(self) -> Fraction:
        return self._unending[0]

    @property
    def _unending(self) -> tuple[Fraction, bool]:
        asked = self._procedure if not self.condition else None
        return asked.never_ends() if asked else (Fraction(), True)

    def policy(self) -> list[Grid]:
        """Best play, as a table for each choice."""
        if not self.best_play:
            raise DicewrightError(f"{self.setup.rules.name} leaves no choice to best play here.")
        if not (self._procedure and self._own_aim):
            alone = "with no opponent" if self.versus else "about that rule by itself"
            note = f"Choices are made for {self.best_play}. To list them, ask {alone}."
            return [Grid([], [], "Not listed", note)]
        from dicewright.results.policy import policy_grids

        with budget():
            return policy_grids(self._procedure.policy())

    def _how_played(self) -> list[str]:
        found = super()._how_played()
        with suppress(TooBigError):
            if never := self.never_ends_at_least:
                found.append(
                    f"It never ends, with a chance of {percent(never)}. So the chances here add up "
                    'to less than 100%, and no tally has a mean. Given "true", only the rolls that '
                    "end are counted."
                )
        return found

    @cached_property
    def _given_bounds(self) -> Bounds:
        return replace(self, _known={}, condition=None).bounds(self.condition or "true")

    def _weights(self, *nodes: Node, enough: Enough | None = None) -> Weights:
        solver = self._solver if self.condition is None else self._conditional
        try:
            return solver.weights(self._place, nodes, enough)
        except TooBigError as error:
            tallies = self.setup.program.tallies
            names = [name for name, node in tallies.items() if node is nodes[0]]
            if names and len(tallies) > 1:
                error.message += f" That is for the tally '{names[0]}' of {self.pool}."
            elif nodes[0] is self.setup.program.outcome and tallies:
                error.message += f" That is for the outcomes of {self.pool}."
            raise

    def _tally(self, name: str) -> Tally:
        node = self.setup.expression(name)
        if (known := self._known.get(("tally", name))) is None:
            self._keep(("tally", name), known := Known())
        return Tally(self, name, node, known)

    def _keep(self, key: object, answer: Any) -> None:
        if len(self._known) >= _MOST_KEPT:
            self._known.clear()
        self._known[key] = answer

    @cached_property
    def outcome_bounds(self) -> Mapping[str, Bounds]:
        program = self.setup.program
        if not program.outcomes:
            return MappingProxyType({})
        table = self._weights(program.outcome)
        if (-1,) in table.rows:
            raise uncovered(program.scope, self._uncovered_throws())
        rows, denominator, whole = table
        odd = () if whole else rows.items()
        spans = [(*ends(v), w) for (v,), w in odd if isinstance(v, ValueBounds)]
        found = {}
        for index, name in enumerate(program.outcomes):
            unsure = sum([w for low, high, w in spans if low <= index <= high]) if spans else 0
            found[name] = bounds_of(rows.get((index,), 0), unsure, denominator)
        return MappingProxyType(found)

    def _uncovered_throws(self) -> str:
        program = self.setup.program
        rows = self._weights(program.outcome, *program.tallies.values()).rows
        values = next(row[1:] for row in rows if row[0] == -1)
        known = zip(program.tallies, values, strict=True)
        example = ", ".join(f"{name} {value}" for name, value in known if isinstance(value, int))
        return f"some throws of {self.pool}" + (f" (such as {example})" if example else "")

    @property
    def outcomes(self) -> Mapping[str, Fraction]:
        return {name: _exactly(name, one) for name, one in self.outcome_bounds.items()}

    def bounds(self, condition: str) -> Bounds:
        """A chance that may need an infinite sum, as two figures that it lies between."""
        node = self.setup.expression(condition, truth=True)
        if condition in self.setup.program.outcomes:
            return self.outcome_bounds[condition]
        if (found := self._known.get(("bounds", condition))) is None:
            table = self._weights(node)
            unsure = sum(w for (value,), w in table.rows.items() if isinstance(value, ValueBounds))
            found = bounds_of(table.rows.get((1,), 0), unsure, table.denominator)
            self._keep(("bounds", condition), found)
        return found

    def chance(self, condition: str) -> Fraction:
        """The chance of an outcome, or of any condition on the tallies."""
        return _exactly(condition, self.bounds(condition))

    def spread(self, tally: str) -> Spread:
        """The distribution and mean of a tally or an expression, even an endless one."""
        return self._tally(tally).spread

    def _exact_mean(self, node: Node, solve_parts: bool) -> Fraction | None:
        """The mean, where it can be had without the value's own distribution."""
        if self._procedure:
            return self._procedure.mean(node, self._given_node)
        if self.condition:
            return None

        def solved(part: Node) -> Fraction | None:
            if part is node or not solve_parts:
                return None
            table = self._solver.weights(self._place, (part,), Listing())
            return mean_of(table) if table.whole else None

        return linear_mean(self.setup, node, solved)

    def _exact_variance(self, node: Node) -> Fraction | None:
        return self._procedure.variance(node, self._given_node) if self._procedure else None

    def mean(self, tally: str) -> Fraction:
        found = self._tally(tally)
        if found.is_listed and self._procedure:
            return found.mean()
        mean = self._exact_mean(self.setup.expression(tally), False)
        return found.mean() if mean is None else mean

    def variance(self, tally: str) -> Fraction:
        return self._tally(tally).variance()

    def standard_deviation(self, tally: str) -> float:
        """The square root of the variance. For an endless tally, `statistics` has bounds on it."""
        return sqrt(self.variance(tally))

    def percentile(self, tally: str, percent: int | float | Fraction) -> int:
        """The least value that at least this percentage of throws do not exceed."""
        return self._tally(tally).percentile(percent)

    def median(self, tally: str) -> int:
        return self.percentile(tally, 50)

    def distribution(self, tally: str) -> Mapping[int, Fraction]:
        return self._tally(tally).distribution()

    def at_most(self, tally: str) -> Mapping[int, Fraction]:
        """The chance of each value or less; for an endless tally, as far as it is listed."""
        return self._tally(tally).at_most()

    def at_least(self, tally: str) -> Mapping[int, Fraction]:
        """The chance of each value or more; for an endless tally, as far as it is listed."""
        return self._tally(tally).at_least()

    def joint(self, *tallies: str) -> Mapping[tuple[int, ...], Fraction]:
        """The chance of each combination of values."""
        if not tallies:
            raise DicewrightError("Name the tallies, as in joint('successes', 'sb').")
        table = self._weights(*map(self.setup.expression, tallies))
        if not table.whole:
            raise endless(", ".join(tallies))
        return Chances(table.rows, table.denominator)

    def given_figure(self) -> Figure:
        return Figure(*self._given_bounds)

    def outcome_figures(self) -> dict[str, Figure]:
        return {name: Figure(*bounds) for name, bounds in self.outcome_bounds.items()}

    def chance_figure(self, condition: str) -> Figure:
        return Figure(*self.bounds(condition))

    def mean_figure(self, tally: str) -> Figure | None:
        try:
            return Figure.of(self.mean(tally))
        except InexactError:
            return self._tally(tally).bounded_mean()

    def _excess(self, node: Node) -> Excess:
        if self._procedure:
            return lambda *_: None
        within = self._given_bounds.at_least if self.condition else Fraction(1)
        return explosion_excess(self.setup, node, within)

    def statistics(self, tally: str) -> Statistics:
        """The mean, standard deviation and percentiles, each exact or between two bounds."""
        return self._tally(tally).statistics

    def value_lines(self, tally: str, *, short: bool = False) -> list[Line]:
        return self._tally(tally).lines(short=short)

    def _lines_to_write(self, tally: str) -> list[Line]:
        return self._tally(tally).lines_to_write()

    def explain(self) -> list[str]:
        """The methods used for the questions asked so far; before any, for the usual ones."""
        if not self._solver.methods:
            self.to_json()
        return sorted(self._solver.methods)

    def to_json(
        self, where: Iterable[str] = (), tallies: Iterable[str] | None = None
    ) -> dict[str, Any]:
        from dicewright.results.exports import exact_json

        with budget():
            return exact_json([self], where, tallies)[0]

    def _json(
        self,
        outcomes: Mapping[str, Bounds] | TooBigError,
        tallies: Mapping[str, Any],
        where: Mapping[str, Bounds],
    ) -> dict[str, Any]:
        marks = {}
        if isinstance(outcomes, TooBigError):
            marks, outcomes = {"outcomes_too_big": outcomes.message}, {}
        asked = {"outcomes": outcomes, "where": where}
        exact, bounded = (
            {
                key: {name: b for name, b in found.items() if (b[0] == b[1]) == wanted}
                for key, found in asked.items()
            }
            for wanted in (True, False)
        )
        data = self._heading() | {
            "outcomes": {name: ratio(b[0]) for name, b in exact["outcomes"].items()},
            **marks,
            "tallies": tallies,
            "where": {name: ratio(b[0]) for name, b in exact["where"].items()},
        }
        if any(bounded.values()):
            data["bounds"] = {key: bounds_json(found) for key, found in bounded.items()}
        if self.condition and (chance := self.given_figure().exact) is not None:
            data["given_chance"] = ratio(chance)
        return data

    def _unending_json(self) -> dict[str, Any]:
        """Any other figure finds this on its way, so to ask for it first would double the work."""
        never, is_exact = self._unending
        return {"never_ends" if is_exact else "never_ends_at_least": ratio(never)} if never else {}


def _exactly(condition: str, bounds: Bounds) -> Fraction:
    if bounds.at_least is not bounds.at_most and bounds.at_least != bounds.at_most:
        low, high = (decimal(end, 15) for end in bounds)
        raise InexactError(
            f"The chance of '{shorten(condition)}' needs an infinite sum. It is between {low} and "
            f"{high}; bounds(...) gives these."
        )
    return bounds.at_least
