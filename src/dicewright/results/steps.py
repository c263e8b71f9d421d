"""One roll of a procedure: a `Roll` that also tells what happened at each step."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from types import MappingProxyType
from typing import Any

from dicewright.language.binding.program import uncovered
from dicewright.language.binding.setup import Setup
from dicewright.language.procedures.record import Event, Record, StepTaken
from dicewright.language.procedures.roller import Roller
from dicewright.language.procedures.throwables import loose_dice
from dicewright.language.throwing.thrown import Throw, ThrownDie
from dicewright.results.credit import DieView, die_views
from dicewright.results.roll import Roll
from dicewright.support.grid import Grid

_MOST_SHOWN = 200


@dataclass(frozen=True, eq=False, repr=False)
class ProcedureRoll(Roll):
    steps: tuple[StepTaken, ...]
    _read_as_thrown: bool
    """Whether its results read nothing but its dice, so that each die's part can be shown."""

    @staticmethod
    def rolled(setup: Setup, record: Record) -> "ProcedureRoll":
        roller, program = Roller(setup, record), setup.program
        values = roller.run()
        tallies, effects = (
            MappingProxyType({name: roller.value(node, values) for name, node in nodes.items()})
            for nodes in (program.tallies, program.effects)
        )
        index = roller.value(program.outcome, values)
        if program.outcomes and index < 0:
            raise uncovered(program.scope, "this roll")
        outcome = program.outcomes[index] if program.outcomes else None
        throw = Throw(tuple(record.dice), tuple(record.drawn), stories=tuple(record.stories))
        steps = tuple(step for step in record.steps if step.events)
        read = [*program.tallies.values(), program.outcome]
        plain = roller.reads_only_what_was_thrown(read, values)
        return ProcedureRoll(setup, throw, tallies, outcome, effects, steps, plain)

    @property
    def lines(self) -> list[str]:
        """Each step, in words."""
        return list(map(str, self.steps))

    @cached_property
    def dice(self) -> tuple[DieView, ...]:
        dice = self.throw.dice
        if not self._read_as_thrown:
            return tuple(map(unscored, dice))
        runs = [(kind, len(list(run))) for kind, run in groupby(die.kind for die in dice)]
        groups = loose_dice(self.setup.program.scope, runs).program.groups
        program = replace(self.setup.program, groups=groups)
        return die_views(replace(self.setup, program=program, runs=runs), self.throw)

    def to_json(self) -> dict[str, Any]:
        steps = [{"name": name, "events": list(map(_event_json, did))} for name, did in self.steps]
        return super().to_json() | {"steps": steps}

    def grid(self) -> Grid:
        """A line a step; for notation, and for one step with no choice, a line a die."""
        is_one_throw = len(self.steps) == 1 and all(
            e.action != "choose" for e in self.steps[0].events
        )
        if self.setup.rules.from_notation or (is_one_throw and self._read_as_thrown):
            return super().grid()
        rows = [
            [f"#{number}", name, "; ".join(map(_with_worth, events))]
            for number, (name, events) in enumerate(self.steps, 1)
        ]
        if (left_out := len(rows) - _MOST_SHOWN) > 1:
            rows[_MOST_SHOWN // 2 : -_MOST_SHOWN // 2] = [["", "", f"({left_out:,} more steps)"]]
        return Grid(["", "Step", "What happened"], rows).without_empty("Step")


def unscored(die: ThrownDie) -> DieView:
    return DieView(die.group, die.die, die.faces, die.face, {}, False, True, die.why)


def _with_worth(event: Event) -> str:
    if (choice := event.choice) is None or choice.best is None:
        return str(event)
    taken, best = (
        next(o for o in choice.options if o.label == event.value),
        choice.options[choice.best],
    )
    if taken.worth is None:
        return f"{event} (which may never end)"
    instead = (
        "" if taken.worth == best.worth else f", against {choice.worth_text(best)} for {best.label}"
    )
    return f"{event} (worth {choice.worth_text(taken)}{instead})"


def _event_json(event: Event) -> dict[str, Any]:
    found = {"action": event.action, "name": event.name, "value": event.value}
    return found | ({"choice": event.choice.to_json()} if event.choice else {})
