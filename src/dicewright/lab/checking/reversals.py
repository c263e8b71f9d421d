"""Steps that should help and do harm: one more die, a bigger die, a better setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from dicewright.dice.pool import Pool
from dicewright.lab.checking.findings import Severity, Sighting, on, some
from dicewright.lab.checking.survey import Point, Setting, Survey
from dicewright.lab.common.measure import Measure
from dicewright.lab.common.pools import Ladder
from dicewright.lab.common.variant import written
from dicewright.language.rulefile.model import Parameter, Value
from dicewright.support.names import listed

_SERIOUS = Fraction(1, 10)
_SLIGHT = Fraction(1, 1000)


@dataclass(frozen=True)
class _Gauge:
    """A tally's mean, or the chance of some outcomes. `sign` is 1 where more is better."""

    measure: Measure
    sign: int
    outcomes: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return self.measure.expression

    @property
    def words(self) -> str:
        kind = "the chance of" if self.outcomes else "the mean of"
        return f"{kind} {self.measure.label}"

    def read(self, point: Point) -> Fraction | None:
        if not self.outcomes:
            return point.means.get(self.subject)
        return sum((point.outcomes[name] for name in self.outcomes), Fraction())

    def step(self, pool: Pool, before: Point, after: Point, to: Pool) -> "_Step | None":
        """None if there is nothing to read here that a narrower gauge does not read."""
        was, now = self.read(before), self.read(after)
        narrower = self.outcomes[1:] and not any(p.outcomes[self.subject] for p in (before, after))
        if was is None or now is None or narrower:
            return None
        is_sure = not self.outcomes or abs(was - now) > before.margin + after.margin
        return _Step(pool, to, was, now, (was - now) * self.sign * is_sure)


class _Step(NamedTuple):
    pool: Pool
    to: Pool
    was: Fraction
    now: Fraction
    harm: Fraction


def _gauges(survey: Survey) -> list[_Gauge]:
    """Good outcomes are summed from the best down, and bad ones from the worst up.

    Read alone, a plain success would seem to get worse whenever it turned into a critical one.
    """
    rules, gauges = survey.rules, []
    rated = all(outcome.good is not None for outcome in rules.outcomes.values())
    for good, sign in ((True, 1), (False, -1)):
        names = [name for name, outcome in rules.outcomes.items() if outcome.good is good]
        if names and names[-1] == list(rules.outcomes)[-1]:
            names = _extreme_first(survey, names)
            if rated:
                names = names[:-1]  # The whole of this side would only mirror the other.
        for count, name in enumerate(names, 1):
            label = listed((rules.outcomes[one].label for one in names[:count]), "or")
            gauges.append(_Gauge(Measure("chance", name, label), sign, tuple(names[:count])))
    return gauges + [
        _Gauge(Measure("mean", name, tally.label), 1 if tally.better == "higher" else -1)
        for name, tally in rules.tallies.items()
        if tally.better
    ]


def _extreme_first(survey: Survey, names: list[str]) -> list[str]:
    """A file may end on its plain outcome (botch, failure) or its extreme one (failure, botch).

    The extreme one is the rarer on the smallest pool that tells them apart.
    """
    for point in survey.points(()).values():
        first, last = point.outcomes[names[0]], point.outcomes[names[-1]]
        if abs(first - last) > point.margin:
            return names if first < last else names[::-1]
    return names


def reversals(survey: Survey) -> Iterator[Sighting]:
    gauges = _gauges(survey)
    for setting in survey.settings:
        for ladder in survey.ladders:
            yield from _up_the_ladder(survey, setting, ladder, gauges)
        for name, values in survey.values.items():
            parameter = survey.rules.parameters[name]
            if parameter.better and name not in dict(setting):
                improving = values if parameter.better == "higher" else values[::-1]
                for pair in pairwise(improving):
                    yield from _better_setting(survey, setting, parameter, pair, gauges)


def _up_the_ladder(
    survey: Survey, setting: Setting, ladder: Ladder, gauges: Sequence[_Gauge]
) -> Iterator[Sighting]:
    pairs = [
        (small, before, after, large)
        for small, large in pairwise(ladder.pools)
        if (before := survey.at(setting, small))
        and (after := survey.step_up(setting, before, large))
    ]
    for gauge in gauges:
        steps = [step for pair in pairs if (step := gauge.step(*pair))]
        worse = [step for step in steps if step.harm > 0]
        # A cost that every die can add to is the price of more dice, and growth is checked apart.
        cost = not gauge.outcomes and gauge.sign < 0 and ladder.by == "count"
        if not worse or (cost and all(step.harm >= 0 for step in steps)):
            continue
        runs = _runs(worse)
        figures = [
            f"from {was} on {run.pool} to {now} on {run.to}"
            for run in runs
            for was, now in [gauge.measure.show_apart(run.was, run.now)]
        ]
        lead = "More dice make" if ladder.by == "count" else "A bigger die makes"
        verb = "falls" if gauge.sign > 0 else "rises"
        message = f"{lead} things worse: {gauge.words} {verb} {listed(figures[:3])}."
        if runs[3:]:
            message += f" It does so again on {some([run.to for run in runs[3:]])}."
        if runs[2:]:
            message += " The curve is a saw-tooth."
        size = max(run.harm for run in runs)
        severity = _severity(survey, gauge, setting, size)
        pools = [step.to for step in worse]
        yield Sighting(
            "reversal", gauge.subject, ladder.by, setting, pools, message, severity, size
        )


def _runs(steps: Sequence[_Step]) -> list[_Step]:
    """Steps that follow one another, joined."""
    runs: list[_Step] = []
    for step in steps:
        if runs and (runs[-1].to, runs[-1].now) == (step.pool, step.was):
            runs[-1] = runs[-1]._replace(to=step.to, now=step.now, harm=runs[-1].harm + step.harm)
        else:
            runs.append(step)
    return runs


def _better_setting(
    survey: Survey,
    setting: Setting,
    parameter: Parameter,
    values: tuple[Value, Value],
    gauges: Sequence[_Gauge],
) -> Iterator[Sighting]:
    poor, better = (survey.setting({**dict(setting), parameter.name: value}) for value in values)
    if poor not in survey.settings or better not in survey.settings:
        return
    before, after = survey.points(poor), survey.points(better)
    pairs = [(pool, before[pool], after[pool], pool) for pool in before if pool in after]
    choice = parameter.kind == "choice"
    winner, loser = (str(v).capitalize() if choice else written(parameter.name, v) for v in values)
    for gauge in gauges:
        worse = [step for pair in pairs if (step := gauge.step(*pair)) and step.harm > 0]
        if not worse:
            continue
        worst = max(worse, key=lambda step: step.harm)
        figures = [
            " against ".join(gauge.measure.show_apart(step.was, step.now))
            + (on([step.pool]) if worse[1:] else "")
            for step in dict.fromkeys([*worse[:2], worst])
        ]
        pools = [step.pool for step in worse]
        where = on(pools, "every pool tried" if len(pools) == len(pairs) > 2 else "")
        message = (
            f"{winner} beats {loser}{where}, though it should be the worse "
            f"{parameter.option if choice else 'setting'}: {gauge.words} is {listed(figures)}."
        )
        cause = parameter.name, values if choice else None
        severity = _severity(survey, gauge, setting, worst.harm)
        yield Sighting(
            "reversal", gauge.subject, cause, setting, pools, message, severity, worst.harm
        )


def _severity(survey: Survey, gauge: _Gauge, setting: Setting, size: Fraction) -> Severity:
    """A game with outcomes is decided by them, so its tallies matter less."""
    if not gauge.outcomes:
        return "minor" if survey.rules.outcomes or size < _SLIGHT else "notable"
    if size < _SLIGHT:
        return "minor"
    return "serious" if size >= _SERIOUS and not setting else "notable"
