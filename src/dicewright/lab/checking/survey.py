"""The settings and pools that a check tries, and the figures at each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import inf, prod
from typing import NamedTuple

from dicewright.dice.pool import Pool
from dicewright.errors import DicewrightError, InexactError, LimitError, TooBigError
from dicewright.lab.common.pools import Ladder, Pools, ladders
from dicewright.lab.common.variant import Variant, every_way, usual_values, values_of, written
from dicewright.lab.common.work import refuse_over, step
from dicewright.language.rulefile.model import RuleFile, Value
from dicewright.results.odds import Odds
from dicewright.support.budget import STEPS_A_SECOND
from dicewright.support.names import choose, counted, listed, option

# The parameters that differ from the variant's own, in the file's order.
Setting = tuple[tuple[str, Value], ...]

_MOST_CROSSED = 24
# Each setting of a rule with steps can take seconds. Unless the caller says which to try, no
# further one is begun after so much work.
_ENOUGH_STEPS = 10 * STEPS_A_SECOND
# Nor does a setting go on to larger pools once one has taken so many steps, and so many times
# what it takes as the rule stands, if the caller has named neither pools nor settings.
_SLOW_STEPS, _SLOW_TIMES = STEPS_A_SECOND, 10


class Point(NamedTuple):
    """The figures of one pool under one setting."""

    odds: Odds
    outcomes: Mapping[str, Fraction]
    """A chance that needs an infinite sum is the middle of its bounds, so never 0 or 1."""
    means: Mapping[str, Fraction]
    """It leaves out an endless tally whose mean is known only as a bound."""
    margin: Fraction
    """The most by which any sum of the outcomes can be out."""


def _point_of(odds: Odds) -> Point:
    bounds = odds.outcome_bounds
    chances = {name: (low + high) / 2 for name, (low, high) in bounds.items()}
    margin = sum((high - low for low, high in bounds.values()), Fraction()) / 2
    return Point(odds, chances, dict(_means(odds)), margin)


def describe(setting: Setting) -> str:
    return " and ".join(written(name, value) for name, value in setting)


@dataclass
class Survey:
    variant: Variant
    ladders: Sequence[Ladder]
    values: Mapping[str, Sequence[Value]]
    settings: list[Setting] = field(default_factory=list)
    skipped: dict[tuple[Setting, Pool], str] = field(default_factory=dict)
    """Settings that the rule file refuses on some pool, with its reason."""
    broken: dict[tuple[Setting, Pool], DicewrightError] = field(default_factory=dict)
    untried: list[Setting] = field(default_factory=list)
    """The usual settings that were left out, as the others had taken so long."""
    spent: float = 0
    is_hurried: bool = False
    _steps: dict[Pool, float] = field(default_factory=dict)
    """What each pool takes as the rule stands."""
    _too_slow: dict[Setting, Pool] = field(default_factory=dict)
    _too_big: dict[Setting, Pool] = field(default_factory=dict)
    _sweeps: dict[Setting, dict[Pool, Odds]] = field(default_factory=dict)
    _points: dict[tuple[Setting, Pool], Point | None] = field(default_factory=dict)

    @property
    def rules(self) -> RuleFile:
        return self.variant.rules

    @cached_property
    def pools(self) -> list[Pool]:
        return list(dict.fromkeys(pool for ladder in self.ladders for pool in ladder.pools))

    @property
    def example(self) -> Setting:
        """The file's example, as far as it is not held still. Some rules need several settings."""
        settings = self.rules.example.parameters.items()
        return self.setting({name: value for name, value in settings if name in self.values})

    def setting(self, changes: Mapping[str, Value]) -> Setting:
        own = self.variant.in_force
        return tuple(
            (name, changes[name])
            for name in self.rules.parameters
            if name in changes and changes[name] != own.get(name)
        )

    def distance(self, setting: Setting) -> int:
        """How far it is from the variant's own."""
        own = self.variant.in_force
        return sum(
            abs(value - usual) if isinstance(value, int) and isinstance(usual, int) else 1
            for name, value in setting
            for usual in [own.get(name)]
        )

    def leave_out(self, untried: list[Setting]) -> None:
        """A parameter with no other value left is then held still."""
        self.untried, self.settings = untried, [one for one in self.settings if one not in untried]
        tried = {
            name: [value for value in values if self.setting({name: value}) in self.settings]
            for name, values in self.values.items()
        }
        example = self.example if self.example in self.settings else ()
        self.values = {n: v for n, v in tried.items() if v[1:] or n in dict(example)}

    def at(self, setting: Setting, pool: Pool) -> Point | None:
        key = setting, pool
        if key not in self._points:
            done = min(1, len(self._points) / (len(self.settings) * len(self.pools)))
            with step(f"Checking {self.variant.label}", done) as work:
                self._points[key] = self._point(setting, pool)
            self.spent += work.spent
            usual = self._steps.setdefault(pool, work.spent)
            # The first pool can pay for work that the others share.
            is_slow = work.spent > max(_SLOW_STEPS, _SLOW_TIMES * usual) and pool != self.pools[0]
            if is_slow and self.is_hurried:
                self._too_slow.setdefault(setting, pool)
        return self._points[key]

    def _point(self, setting: Setting, pool: Pool) -> Point | None:
        """Only the variant's own setting must work, on every pool that is not too big for it."""
        odds = None
        for slow, least in self._too_slow.items():
            if set(slow) <= set(setting) and _is_as_big(pool, least):
                self.skipped[setting, pool] = "This is slow to work out. Give --pools to try it."
                return None
        for tried in (setting, ()):
            if tried in self._too_big and _is_as_big(pool, self._too_big[tried]):
                self.skipped[setting, pool] = self.skipped[tried, self._too_big[tried]]
                return None
        try:
            return _point_of(odds := self._odds(setting, pool))
        except DicewrightError as error:
            outgrown = isinstance(error, TooBigError) and pool != self.pools[0]
            if not (setting or outgrown) and (odds or not self._works_elsewhere(pool)):
                raise
            if isinstance(error, TooBigError):
                self._too_big[setting] = pool
            if odds is None or isinstance(error, LimitError | InexactError):
                self.skipped[setting, pool] = error.message.partition("\n")[0]
            else:
                self.broken[setting, pool] = error
            return None

    def _odds(self, setting: Setting, pool: Pool) -> Odds:
        """The pools of one setting share their working."""
        variant = self.variant.with_settings(dict(setting))
        if setting not in self.settings:
            return variant.odds(pool)
        if setting not in self._sweeps:
            setups = {}
            for one in self.pools:
                with suppress(DicewrightError):
                    setups[one] = variant.setup(one)
            self._sweeps[setting] = dict(zip(setups, Odds.of([*setups.values()]), strict=True))
        return self._sweeps[setting].get(pool) or variant.odds(pool)

    def _works_elsewhere(self, pool: Pool) -> bool:
        """A pool that the file allows can still fall on a blank cell of one of its tables."""
        limits = self.rules.pool
        if not limits or not limits.min <= len(pool) <= limits.max or self.rules.die:
            return False
        for other in self.pools:
            with suppress(DicewrightError):
                self.variant.odds(other)
                return True
        return False

    def points(self, setting: Setting, ladder: Ladder | None = None) -> dict[Pool, Point]:
        """On each pool that has odds: those of the ladder, or else all."""
        pools = ladder.pools if ladder else self.pools
        return {pool: point for pool in pools if (point := self.at(setting, pool))}

    def step_up(self, setting: Setting, point: Point, pool: Pool) -> Point | None:
        """The next pool at the same task: what was derived from this one is held still."""
        own = self.at(setting, pool)
        if own and own.odds.parameters == point.odds.parameters:
            return own
        held = dict(setting)
        for name in point.odds.setup.derived:
            if self.rules.can_set(name, {**self.variant.parameters, **held}):
                held[name] = point.odds.parameters[name]
        return self.at(self.setting(held), pool)

    def scope(self) -> str:
        spans = [
            " to ".join(dict.fromkeys(map(str, (ladder.pools[0], ladder.pools[-1]))))
            for ladder in self.ladders
        ]
        names = [option(name) for name in self.values]
        swept = f"{counted(len(self.settings), 'setting')} of {listed(names)}" if names else ""
        return (
            ", with ".join(filter(None, [listed(dict.fromkeys(spans)), swept])) or "it as written"
        )


def _is_as_big(pool: Pool, other: Pool) -> bool:
    ours, theirs = (sum(die.sides for die in one.dice) for one in (pool, other))
    return len(pool) >= len(other) and ours >= theirs


def _means(odds: Odds) -> Iterator[tuple[str, Fraction]]:
    for name in odds.setup.rules.tallies:
        with suppress(InexactError):
            yield name, odds.mean(name)


def survey(variant: Variant, pools: Pools, vary: Mapping[str, object] | None) -> Survey:
    """Parameters that the caller varies are tried in every combination.

    Otherwise each that is not already set is tried alone, and those with a better end are also
    tried together if that is little work. So are those of the file's example.
    """
    known, is_hurried = variant.rules.parameters, pools is None and vary is None
    found = Survey(variant, ladders(variant, pools), {}, [()], is_hurried=is_hurried)
    if vary is not None:
        names = {choose(name, known, "parameter"): values for name, values in vary.items()}
        crossed = {name: values_of(known[name], values) for name, values in names.items()}
        found.values = {
            name: sorted(values, key=known[name].choices.index if known[name].choices else int)
            for name, values in crossed.items()
        }
    else:
        middle = found.ladders[0].pools[len(found.ladders[0].pools) // 2]
        point = found.at((), middle)
        centre = point.odds.parameters if point else variant.in_force
        found.values = {
            name: usual_values(one, centre.get(name))
            for name, one in known.items()
            if name not in variant.parameters and variant.rules.can_set(name, variant.parameters)
        }
        crossed = {
            name: list(values) for name, values in found.values.items() if known[name].better
        }
        if prod(map(len, crossed.values())) > _MOST_CROSSED:
            crossed = {}
    alone = [{name: value} for name, values in found.values.items() for value in values]
    ways = max(prod(map(len, crossed.values())), len(alone))
    made_of = f"{counted(ways, 'setting')} on {counted(len(found.pools), 'pool')}"
    refuse_over(ways * len(found.pools), made_of, "Give fewer pools, or vary less.")
    example = [found.example] if vary is None else []
    tried = [*map(found.setting, [{}, *alone, *every_way(crossed)]), *example]
    found.settings = list(dict.fromkeys(tried))
    waiting = _nearest_first(found)
    try_all = vary is not None or not found.rules.procedure
    while waiting and (try_all or not waiting[0] or found.spent < _ENOUGH_STEPS):
        found.points(waiting.pop(0))
    if waiting:
        found.leave_out(waiting)
    return found


def _nearest_first(found: Survey) -> list[Setting]:
    """The rule as it stands and its example; then each parameter in turn, ever further away."""
    places = {found.example: 1, (): 0}
    for name in found.values:
        alone = [one for one in found.settings if [*dict(one)] == [name]]
        for place, setting in enumerate(sorted(alone, key=found.distance), 2):
            places.setdefault(setting, place)
    return sorted(found.settings, key=lambda setting: places.get(setting, inf))
