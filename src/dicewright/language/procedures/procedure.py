"""A procedure with its parameters filled in, ready to be rolled or solved."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import Node
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures import throwables
from dicewright.language.procedures.evaluation import Evaluator
from dicewright.language.procedures.hands import Cast, Hands, Rule
from dicewright.language.procedures.names import OWN, Names, ProcedureScope
from dicewright.language.rulefile import model


class Aim(NamedTuple):
    node: Node
    is_chance: bool
    rule: model.Aim

    @property
    def sign(self) -> int:
        """Times this, more is better."""
        return 1 if self.rule.better == "higher" else -1


@dataclass(eq=False)
class Procedure:
    """`start` has the values that are known before any throw, by key."""

    scope: ProcedureScope
    names: Names
    hands: Hands
    code: list[do.Instruction] = field(default_factory=list)
    start: dict[int, Any] = field(default_factory=dict)
    aim: Aim | None = None
    own: Cast | None = None
    """The file's own pool and groups, once the setup that has them is made."""

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.names, self.hands, self.start)

    @cached_property
    def inputs(self) -> list[Callable[[list[Any]], do.Values]]:
        """For each instruction, the function that works out its inputs."""
        return [self.evaluator.inputs(one.inputs, one.written) for one in self.code]

    @cached_property
    def plays_best(self) -> bool:
        code = self.code if self.aim else ()
        return any(map(do.is_played_best, code))

    def read_at_end(self, setup: Setup) -> list[do.Expression]:
        program, aims = setup.program, [self.aim.node] if self.aim else []
        return [*program.tallies.values(), *program.effects.values(), program.outcome, *aims]

    def own_dice(self) -> Cast:
        assert self.own
        return self.own

    def first_values(self) -> list[Any]:
        return [self.start.get(key) for key in range(len(self.names.variables))]


def finish(procedure: Procedure, setup: Setup) -> None:
    """Gives a procedure its own dice. If the file never reads them, they are not thrown."""
    names, read = procedure.names, procedure.read_at_end(setup)
    read += chain.from_iterable([instruction.inputs for instruction in procedure.code])
    if setup.rules.groups and OWN in names.reads(*read).hands:
        own = replace(setup, has_steps=False)
        stages = throwables.stages_read(names, [*read, *(reroll.when for reroll in setup.rerolls)])
        procedure.own = Cast(own, partial(procedure.hands.ruled, Rule(own, stages)))
    else:
        procedure.code[0] = do.Jump(procedure.code[0].written, target=1)
        procedure.own = Cast(setup, tuple)
