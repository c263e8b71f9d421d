"""What a check reports. One fault seen under many settings is one finding."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, get_args

from dicewright.dice.pool import Pool
from dicewright.lab.checking.survey import Setting, Survey, describe
from dicewright.language.rulefile.model import Value
from dicewright.support.names import listed

Kind = Literal["error", "impossible", "certain", "outgrows", "reversal", "idle", "plateau"]
Severity = Literal["serious", "notable", "minor"]


@dataclass(frozen=True)
class Finding:
    """`pool` is where it first shows, and `parameters` what had to be changed for it to show."""

    kind: Kind
    subject: str
    pool: str
    message: str
    severity: Severity
    pools: tuple[str, ...]
    parameters: Mapping[str, Value]
    _cause: Hashable = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "subject": self.subject,
            "pool": self.pool,
            "message": self.message,
            "severity": self.severity,
            "pools": list(self.pools),
            "parameters": dict(self.parameters),
        }


@dataclass(frozen=True)
class Sighting:
    """A fault under one setting. Those of one kind, subject and `cause` are the same fault."""

    kind: Kind
    subject: str
    cause: Hashable
    setting: Setting
    pools: Sequence[Pool]
    message: str
    severity: Severity
    size: Fraction = Fraction()


def gather(survey: Survey, sightings: Iterable[Sighting]) -> tuple[Finding, ...]:
    """Worst first. Each is told under the setting nearest the variant's own."""
    groups: dict[Hashable, list[Sighting]] = {}
    for one in sightings:
        groups.setdefault((one.kind, one.subject, one.cause), []).append(one)

    def nearness(one: Sighting) -> tuple[int, int, Fraction]:
        return len(one.setting), survey.distance(one.setting), -one.size

    told = [(min(group, key=nearness), group) for group in groups.values()]
    told.sort(key=lambda pair: _rank(pair[0]))
    return tuple(
        Finding(
            one.kind,
            one.subject,
            str(one.pools[0]),
            _message(survey, one, {other.setting for other in group}),
            one.severity,
            tuple(filter(None, map(str, one.pools))),
            dict(one.setting),
            one.cause,
        )
        for one, group in told
    )


def _rank(one: Sighting) -> tuple[int, int, Fraction]:
    return get_args(Severity).index(one.severity), get_args(Kind).index(one.kind), -one.size


def _message(survey: Survey, one: Sighting, seen: set[Setting]) -> str:
    message = f"With {describe(one.setting)}: {one.message}" if one.setting else one.message
    if one.setting:
        alike = (s for s in survey.settings if one.setting[1:] or len(s) == 1)
        others = [describe(s) for s in alike if s in seen - {one.setting}]
        return f"{message} Likewise with {some(others)}." if others else message
    runs_away = one.kind == "outgrows" and one.severity == "serious"
    curable = runs_away or one.kind in ("impossible", "certain")
    if not curable or len(survey.settings) == 1:
        return message
    cures = [
        describe(setting)
        for setting in survey.settings
        if len(setting) == 1 and setting not in seen and _cures(survey, one, setting)
    ]
    if not cures:
        return f"{message} No other setting tried avoids this."
    lead = "On these pools, that" if on(one.pools) else "That"
    return f"{message} {lead} is not so with {some(cures, 'or')}."


def _cures(survey: Survey, one: Sighting, setting: Setting) -> bool:
    points = [survey.at(setting, pool) for pool in one.pools]
    if one.kind == "outgrows":
        return all(point and point.means.get(one.subject) for point in points)
    return all(point and 0 < point.outcomes[one.subject] < 1 for point in points)


def on(pools: Sequence[Pool], words: str = "") -> str:
    """The words " on 5d6 and 6d6", or these others. A rule with no pool needs none."""
    return f" on {words or some(pools)}" if any(map(str, pools)) else ""


def some(items: Sequence[object], word: str = "and", most: int = 4) -> str:
    if len(items) <= most + 1:
        return listed(items, word)
    return listed([*items[:most], f"{len(items) - most:,} more"], word)
