"""A rule with its parameters filled in: arithmetic over readings of views of the dice.

The roller, the exact engine and the sampler each interpret these nodes, and nothing else. Code that
must know every kind ends its `match` with `assert_never`, so mypy lists the places that a new one
has to be added to.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import field
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar, assert_never

from dicewright.dice.die import Die, Face
from dicewright.dice.faces import Faces
from dicewright.errors import DicewrightError
from dicewright.support.records import quick_record

T = TypeVar("T", int, Face)
Stage = Literal["final", "first", "thrown"]
PatternKind = Literal["largest_set", "set_face", "straight"]


@quick_record
class Dice:
    """A group as it finally lies, as first thrown, or with every face that it has shown.

    With `sides`, only its dice of those sizes. The exact engine divides all the dice into
    numbered parts, and names a `part` instead.
    """

    group: str
    stage: Stage = "final"
    part: int = -1
    sides: Faces | None = None

    def has(self, group: str, die: Die) -> bool:
        """Whether these dice include that group's dice of that sort."""
        return group == self.group and (not self.sides or self.sides.times(Face(die.sides)) > 0)


@quick_record
class Join:
    of: tuple["View", ...]


@quick_record
class Only:
    """The dice that show these faces; with `keep` off, the others."""

    of: "View"
    faces: Faces
    keep: bool = True

    def passes(self, face: Face) -> bool:
        return bool(self.faces.times(face)) == self.keep


@quick_record
class Rank:
    """In order from one end: pass over `skip` dice, then take `take`, or all the rest."""

    of: "View"
    skip: int
    take: int | None
    from_top: bool


@quick_record
class Sets:
    """Chooses by how many dice share a face.

    Of a set of at least `size`: `matched` keeps all, `one` keeps one die, `unmatched` none (and
    all of a smaller set). `each` keeps one die for every `size` that share a face.
    """

    of: "View"
    keep: Literal["matched", "unmatched", "one", "each"]
    size: int

    def kept(self, count: int) -> int:
        match self.keep:
            case "each":
                return count // self.size
            case "one":
                return int(count >= self.size)
            case "matched":
                return count if count >= self.size else 0
            case "unmatched":
                return count if count < self.size else 0
            case _:
                assert_never(self.keep)


@quick_record
class Cancel:
    """What is left when each die of `by` removes one die of its face, or `every` such die.

    `inside` says that `by` was taken from `of`, so that no faces have to be matched up.
    """

    of: "View"
    # A re-roll's `by` holds `of` again, so to hash both would double the work at each re-roll.
    by: "View" = field(hash=False)
    every: bool = False
    inside: bool = False


@quick_record
class Commonest:
    """One die of the most repeated face, the lowest on a tie. Any set of `cap` dice will do."""

    of: "View"
    cap: int | None = None


@quick_record
class Compared:
    """The dice that are below, level with or above the one die of `by`, as `keep` says of each.

    If `by` has no die, all are above it. Only the exact engine writes this, for a `Dependent`.
    """

    of: "View"
    by: "View"
    keep: tuple[bool, bool, bool]

    def passes(self, face: T, other: T | None) -> bool:
        return self.keep[2 if other is None else (face >= other) + (face > other)]


View = Dice | Join | Only | Rank | Sets | Cancel | Commonest | Compared


class Term(NamedTuple):
    """`times` the number of these faces among the dice; with no faces, their sum."""

    times: int
    of: View
    faces: Faces | None

    def score(self, face: Face) -> int:
        return self.times * (face.value if self.faces is None else self.faces.times(face))

    def scores(self, faces: Iterable[Face]) -> list[int]:
        """Each face's `score`. A sum, or a count of one range, is far quicker all at once."""
        times, _, chosen = self
        if chosen is None:
            return [times * value for value, _ in faces]
        if len(chosen.spans) != 1 or chosen.symbols or chosen.exactly:
            return [times * chosen.times(face) for face in faces]
        ((low, high),) = chosen.spans
        return [times if low <= value <= high else 0 for value, _ in faces]


_VIEW_OF = attrgetter("of")


@quick_record
class Total:
    terms: tuple[Term, ...]


@quick_record
class Pattern:
    """The size of the largest set, its face (the highest on a tie), or the longest run."""

    of: View
    kind: PatternKind


@quick_record
class PairOff:
    """Both sides sorted and paired from the top: the pairs that `of` wins, or those tied."""

    of: View
    by: View
    ties: bool = False


Reading = Total | Pattern | PairOff


@quick_record
class Const:
    value: int


@quick_record
class Fault:
    """A value that cannot be had, such as a division by zero. An error only if it is used.

    All faults are equal, so that an expression equals itself each time it is bound.
    """

    error: Callable[[], DicewrightError] = field(compare=False)


@quick_record
class Sum:
    terms: tuple[tuple[int, "Node"], ...]
    constant: int = 0


@quick_record
class Op:
    """An operation of `language.arithmetic`. `cells` is the table of a look-up."""

    name: str
    args: tuple["Node", ...]
    fault: Fault | None = None
    cells: Mapping[tuple[int, ...], int] | None = field(default=None, hash=False)


@quick_record
class Dependent:
    """A reading whose faces or rank depend on the dice: `then(v)` is it, where `value` is v.

    `example` is one of its cases, when all of them read the same dice.
    """

    value: "Node"
    then: Callable[[int], "Node"]
    example: "Node | None" = field(default=None, compare=False)


@quick_record
class Column:
    """A value that the exact engine has already worked out."""

    key: int


Leaf = Dependent | Column | Reading
Node = Const | Fault | Sum | Op | Leaf


def leaves(node: Node) -> Iterator[Leaf]:
    """Everything under the arithmetic, but for constants."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Op):
            waiting += node.args[::-1]
        elif isinstance(node, Sum):
            waiting += [term for _, term in node.terms[::-1]]
        elif not isinstance(node, (Const, Fault)):
            yield node


def dice_read(node: Node) -> set[Dice] | None:
    """The dice that a value reads, or None if the throw decides that."""
    found: set[Dice] = set()
    for leaf in leaves(node):
        if isinstance(leaf, Dependent):
            value = dice_read(leaf.value)
            cases = None if leaf.example is None else dice_read(leaf.example)
            if value is None or cases is None:
                return None
            found |= value | cases
        elif not isinstance(leaf, Column):
            found |= sources(leaf)
    return found


def inputs(item: View | Reading) -> tuple[View, ...]:
    """The views that a view or a reading is made from."""
    match item:
        case Dice():
            return ()
        case Total():
            return tuple(map(_VIEW_OF, item.terms))
        case Join():
            return item.of
        case Only() | Rank() | Sets() | Commonest() | Pattern():
            return (item.of,)
        case Cancel() | Compared() | PairOff():
            return item.of, item.by
        case _:
            assert_never(item)


def views_under(item: View | Reading) -> Iterator[View]:
    """Every view that goes into this, each after its own inputs."""
    for view in inputs(item):
        yield from views_under(view)
    if not isinstance(item, Reading):
        yield item


def sources(item: View | Reading) -> set[Dice]:
    found: set[Dice] = set()
    waiting = [item]
    while waiting:
        if isinstance(item := waiting.pop(), Dice):
            found.add(item)
        else:
            waiting += inputs(item)
    return found


def drawn_from(view: View) -> list[str]:
    """The groups whose dice can be in a view, as against those that only cancel them."""
    match view:
        case Dice():
            return [view.group]
        case Join():
            return [group for part in view.of for group in drawn_from(part)]
        case Only() | Rank() | Sets() | Cancel() | Commonest() | Compared():
            return drawn_from(view.of)
        case _:
            assert_never(view)


def is_plain(item: View | Reading) -> bool:
    """Whether each die is in or out, or scored, by its own face alone."""
    match item:
        case Dice():
            return True
        case Total() | Join() | Only():
            return all(map(is_plain, inputs(item)))
        case Rank() | Sets() | Cancel() | Commonest() | Compared() | Pattern() | PairOff():
            return False
        case _:
            assert_never(item)


def matches_faces(item: View | Reading) -> bool:
    """Whether this, apart from its inputs, tells dice of one face from those of neighbours."""
    match item:
        case Dice() | Join() | Only() | Rank() | Total():
            return False
        case Cancel():
            return not item.inside
        case Sets() | Commonest() | Compared() | Pattern() | PairOff():
            return True
        case _:
            assert_never(item)


def is_whole(view: View) -> bool:
    """Whether the view is whole groups of dice, with none left out."""
    return all(map(is_whole, view.of)) if isinstance(view, Join) else isinstance(view, Dice)


def joined(*views: View) -> View:
    parts = [part for view in views for part in (view.of if isinstance(view, Join) else [view])]
    return parts[0] if len(parts) == 1 else Join(tuple(parts))


NOTHING = Join(())
