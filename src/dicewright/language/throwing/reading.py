"""Reading one throw by a rule, die by die. The fast methods are all tested against this."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, assert_never

from dicewright.dice.die import Face
from dicewright.language import nodes
from dicewright.language.arithmetic import add_values, apply_to_values
from dicewright.language.binding.program import uncovered
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Fault, Node, PatternKind, View
from dicewright.language.throwing.thrown import Throw
from dicewright.support.names import shorten

_MOST_KEPT = 256


class Lying(NamedTuple):
    """One face on the table. Among equal faces, a rule takes the lowest `order` first."""

    unsuited: Face
    """What it must share with another to match it: its face, less any playing card's suit."""
    face: Face
    order: int
    place: int


class Results(NamedTuple):
    tallies: Mapping[str, int]
    outcome: str | None
    effects: Mapping[str, int]


class DiceReader:
    """`group` gives the dice of a group, at one stage of the roll."""

    def __init__(self, group: Callable[[nodes.Dice], list[Lying]]) -> None:
        self._group = group
        # By id, as a node's hash walks its whole tree. An entry keeps its node, and so its id.
        self._values: dict[int, tuple[Node, Any]] = {}
        self._views: dict[View, list[Lying]] = {}

    def value(self, node: Node) -> int:
        if isinstance(value := self.value_or_fault(node), Fault):
            raise value.error()
        return value

    def value_or_fault(self, node: Node) -> int | Fault:
        if isinstance(node, nodes.Const):
            return node.value
        if (known := self._values.get(id(node))) is None:
            value = self._read(node)
            known = self._values[id(node)] = node, value if isinstance(value, Fault) else int(value)
        return known[1]

    def _read(self, node: Node) -> Any:
        match node:
            case nodes.Op():
                return apply_to_values(node, [*map(self.value_or_fault, node.args)])
            case nodes.Total():
                return sum([t.score(one.face) for t in node.terms for one in self.dice(t.of)])
            case nodes.Sum():
                return add_values(node, [self.value_or_fault(term) for _, term in node.terms])
            case nodes.Const() | Fault():
                return node if isinstance(node, Fault) else node.value
            case nodes.Pattern(of, kind):
                return _pattern(kind, counts_of(self.dice(of)))
            case nodes.PairOff(of, by, ties):
                ours, theirs = ([one.unsuited for one in self.dice(v)[::-1]] for v in (of, by))
                return sum(a == b if ties else a > b for a, b in zip(ours, theirs, strict=False))
            case nodes.Dependent(value, then):
                known = self.value_or_fault(value)
                return known if isinstance(known, Fault) else self.value_or_fault(then(known))
            case nodes.Column():
                raise TypeError("Only the exact engine has columns.")
            case _:
                assert_never(node)

    def dice(self, view: View) -> list[Lying]:
        """The dice in a view, lowest face first."""
        if (found := self._views.get(view)) is None:
            found = self._views[view] = self._select(view)
        return found

    def _select(self, view: View) -> list[Lying]:
        match view:
            case nodes.Dice():
                return sorted(self._group(view))
            case nodes.Join(of):
                return sorted(one for part in of for one in self.dice(part))
            case nodes.Only(of, faces, keep):
                return [one for one in self.dice(of) if bool(faces.times(one.face)) == keep]
            case nodes.Rank(of):
                return ranked(self.dice(of), view)
            case nodes.Sets(of):
                return in_sets(self.dice(of), view)
            case nodes.Cancel(of, by, every):
                return cancelled(self.dice(of), self.dice(by), every)
            case nodes.Compared(of, by):
                other = next((one.unsuited for one in self.dice(by)), None)
                return [one for one in self.dice(of) if view.passes(one.unsuited, other)]
            case nodes.Commonest(of):
                dice = self.dice(of)
                commonest = Counter(counts_of(dice)).most_common(1)
                return _matching(dice, {face: 1 for face, _ in commonest})
            case _:
                assert_never(view)


class Reader(DiceReader):
    def __init__(self, setup: Setup, throw: Throw) -> None:
        order = {kind: place for place, kind in enumerate(setup.kinds)}
        super().__init__(partial(_thrown, order, throw))


def _thrown(order: dict[Kind, int], throw: Throw, view: nodes.Dice) -> list[Lying]:
    found = []
    for place, die in enumerate(throw.dice):
        if view.has(die.kind.group, die.kind.die):
            faces: tuple[Face, ...] = (die.face,)
            if view.stage != "final":
                faces = () if die.first is None else (die.first,)
                faces += die.later if view.stage == "thrown" else ()
            for face in faces:
                found.append(Lying(face, face, order[die.kind], place))
    return found


def counts_of(dice: list[Lying]) -> dict[Face, int]:
    """How many match each face. A Counter takes several times as long over so few."""
    counts: dict[Face, int] = {}
    for one in dice:
        counts[one.unsuited] = counts.get(one.unsuited, 0) + 1
    return counts


def ranked(dice: list[Lying], view: nodes.Rank) -> list[Lying]:
    """Those of these sorted dice that the view takes. Of equal faces, they are the first."""
    faces = [one.face for one in (dice[::-1] if view.from_top else dice)]
    return taken_from(dice, Counter(faces[view.skip :][: view.take]))


def cancelled(dice: list[Lying], others: list[Lying], every: bool) -> list[Lying]:
    """What is left of these sorted dice. Of equal faces, it is the first."""
    if every:
        against = counts_of(others)
        return [one for one in dice if one.unsuited not in against]
    # A card cancels the very same card, before any other of its number.
    left = _less(dice, others, attrgetter("face"))
    if len(dice) - len(left) == len(others):
        return left
    return _less(left, _less(others, dice, attrgetter("face")), attrgetter("unsuited"))


def _less(dice: list[Lying], others: list[Lying], by: Callable[[Lying], Face]) -> list[Lying]:
    left: dict[Face, int] = {}
    for face in map(by, dice):
        left[face] = left.get(face, 0) + 1
    for face in map(by, others):
        left[face] = left.get(face, 0) - 1
    return taken_from(dice, left, by)


def in_sets(dice: list[Lying], view: nodes.Sets) -> list[Lying]:
    return _matching(dice, {face: view.kept(count) for face, count in counts_of(dice).items()})


def taken_from(
    dice: list[Lying], wanted: Mapping[Face, int], by: Callable[[Lying], Face] = attrgetter("face")
) -> list[Lying]:
    left, taken = dict(wanted), []
    for one in dice:
        if left.get(face := by(one), 0) > 0:
            left[face] -= 1
            taken.append(one)
    return taken


_matching = partial(taken_from, by=attrgetter("unsuited"))


def _pattern(kind: PatternKind, counts: Mapping[Face, int]) -> int:
    match kind:
        case "largest_set":
            return max(counts.values(), default=0)
        case "set_face":
            return max(counts, key=lambda face: (counts[face], face), default=Face(0)).value
        case "straight":
            return longest_run(face.value for face in counts)
        case _:
            assert_never(kind)


def longest_run(values: Iterable[int]) -> int:
    runs: dict[int, int] = {}
    for value in sorted(values):
        runs[value] = runs.get(value - 1, 0) + 1
    return max(runs.values(), default=0)


def read(setup: Setup, throw: Throw) -> Results:
    program, reader = setup.program, Reader(setup, throw)
    values = tuple(map(reader.value_or_fault, program.leaves))
    known: Results | None = program.results.get(values)
    if known:
        return known
    tallies = {name: reader.value(node) for name, node in program.tallies.items()}
    outcome = None
    if program.outcomes:
        if (index := reader.value(program.outcome)) < 0:
            faces = shorten(", ".join(str(die.face) for die in throw.dice))
            raise uncovered(program.scope, f"the throw {faces}")
        outcome = program.outcomes[index]
    effects = {name: reader.value(node) for name, node in program.effects.items()}
    reading = Results(tallies, outcome, effects)
    if len(program.results) < _MOST_KEPT:
        program.results[values] = reading
    return reading
