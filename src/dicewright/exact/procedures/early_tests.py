"""Testing a thrown number as it is thrown, so that no state need hold it.

After `throw.attack = "d12! + d10!"`, later steps may ask only whether `attack >= 10` and whether
`attack >= 15`. Each test becomes a value of its own, set along with `attack`. Hundreds of totals
are then three states, and the endless ones are settled.

A *test* here is any arithmetic on thrown numbers alone that can tell less than they do, such as
`attack / 4` or `attack - defence`.
"""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cache
from typing import cast

from dicewright.exact.procedures.around_loops import filled
from dicewright.exact.procedures.readings import may_be_a_fault
from dicewright.language.arithmetic import CONDITIONS, plain_sum
from dicewright.language.nodes import Column, Const, Node, Op, Sum, leaves
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure


def with_early_tests(procedure: Procedure) -> Procedure:
    """Best play is left alone, since it knows its choices by their places."""
    if procedure.plays_best:
        return procedure
    names, code = procedure.names, procedure.code
    sets = [one for one in code if type(one) is do.Assign and names.reads(*one.inputs).hands]
    keys = {one.writes[0] for one in sets if names.variables[one.writes[0]].kind == "number"}
    # A number that is also read whole must be held in any case.
    while keys:
        tests = _Tests(procedure, keys)
        if not tests.found:
            break
        whole = names.reads(*(read for one in tests.code for read in one.inputs)).numbers
        if keys.isdisjoint(whole):
            return tests.procedure()
        keys -= whole
    return procedure


class _Tests:
    """`code` reads the tests of these numbers that were `found`, but does not yet set them."""

    def __init__(self, procedure: Procedure, keys: Set[int]) -> None:
        self._procedure, self._keys = procedure, keys
        self._targets = {one.target for one in procedure.code if type(one) is do.Jump}
        self._set_together = cache(self._places_that_set)
        self.found: dict[Node, Column] = {}
        self.code = [self._changed(one) for one in procedure.code]

    def _changed(self, one: do.Instruction) -> do.Instruction:
        if self._procedure.names.reads(*one.inputs).numbers.isdisjoint(self._keys):
            return one
        inputs = [self._tested(read) if isinstance(read, Node) else read for read in one.inputs]
        return replace(one, inputs=tuple(inputs))

    def _tested(self, node: Node) -> Node:
        if isinstance(node, Op | Sum) and self._is_test(node):
            key = len(self._procedure.names.variables) + len(self.found)
            return self.found.setdefault(node, Column(key))
        if isinstance(node, Op):
            return replace(node, args=tuple(map(self._tested, node.args)))
        if not isinstance(node, Sum):
            return node
        terms = list(node.terms)
        own = [term for term in terms if self._numbers_in(term[1])]
        if 1 < len(own) < len(terms) and self._is_test(together := Sum(tuple(own))):
            terms = [(1, together), *(term for term in terms if term not in own)]
        return plain_sum([(times, self._tested(term)) for times, term in terms], node.constant)

    def _numbers_in(self, node: Node) -> frozenset[int]:
        """Empty unless it reads nothing but the thrown numbers."""
        found = [one.key if isinstance(one, Column) else -1 for one in leaves(node)]
        return frozenset(found) if self._keys >= set(found) else frozenset()

    def _is_test(self, node: Op | Sum) -> bool:
        # What can fail is left where it stands, as a condition there may guard it.
        if not (keys := self._numbers_in(node)) or may_be_a_fault(node):
            return False
        is_whole = isinstance(node, Sum) and [term for _, term in node.terms] == [Column(min(keys))]
        return not is_whole and bool(self._set_together(keys))

    def _places_that_set(self, keys: frozenset[int]) -> list[Sequence[int]]:
        """Empty unless the numbers are always set anew, all in one unbroken row of sets."""
        code, started = self._procedure.code, keys & self._procedure.start.keys()
        if started and started != keys:
            return []
        places = [at for at, one in enumerate(code) if not keys.isdisjoint(one.writes)]
        rows = [places[start : start + len(keys)] for start in range(0, len(places), len(keys))]
        sets_each = all({key for at in row for key in code[at].writes} == keys for row in rows)
        return [*rows] if sets_each and all(self._is_unbroken(r[0], r[-1]) for r in rows) else []

    def _is_unbroken(self, first: int, last: int) -> bool:
        """Whether these places are sets that are always done together, and read none of them."""
        row, names = self._procedure.code[first : last + 1], self._procedure.names
        read = names.reads(*(part for one in row for part in one.inputs)).keys
        is_entered = not self._targets.isdisjoint(range(first + 1, last + 1))
        return not is_entered and all(type(s) is do.Assign and s.writes[0] not in read for s in row)

    def procedure(self) -> Procedure:
        old = self._procedure
        names, start = old.names.copied(), dict(old.start)
        after: list[list[do.Instruction]] = [[one] for one in self.code]
        for test, column in self.found.items():
            keys = self._numbers_in(test)
            # It has the number's name, for the fault of reading that before it is set.
            is_flag = isinstance(test, Op) and test.name in CONDITIONS
            variable = names.variables[min(keys)]._replace(key=column.key)
            names.variables.append(variable._replace(kind="flag") if is_flag else variable)
            if keys <= start.keys():
                first = filled(test, {key: Const(start[key]) for key in keys})
                assert isinstance(first, Const)
                start[column.key] = first.value
            for places in self._set_together(keys):
                sets = [self.code[at] for at in places]
                value = filled(test, {one.writes[0]: cast("Node", one.inputs[0]) for one in sets})
                after[places[-1]].append(do.Assign(sets[-1].written, (value,), (column.key,)))
        return replace(old, names=names, code=do.laid_out(after), start=start)
