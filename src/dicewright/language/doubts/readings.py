"""Readings that cannot mean what they seem to, given the faces that their dice have."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from math import inf

from dicewright.dice.die import Face
from dicewright.dice.faces import Faces
from dicewright.language.binding.binder import Binder
from dicewright.language.binding.setup import Setup
from dicewright.language.nodes import (
    Cancel,
    Dependent,
    Dice,
    Join,
    Node,
    Only,
    PairOff,
    Rank,
    Reading,
    Total,
    View,
    inputs,
    leaves,
    views_under,
)
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile.model import RuleFile
from dicewright.language.throwing.throw import picked
from dicewright.support.names import listed, shorten

Doubt = tuple[Formula, str]
FacesOf = Callable[[Dice], set[Face]]


def of_one_throw(setup: Setup) -> Iterator[Doubt]:
    return of_readings(read_by_rule(setup), partial(own_faces, setup), setup)


def own_faces(setup: Setup, dice: Dice) -> set[Face]:
    kinds = (kind for kind, _ in setup.runs if dice.has(kind.group, kind.die))
    return {face for kind in kinds for face in kind.die.faces}


def read_by_rule(setup: Setup) -> Iterator[tuple[Formula, Node | View]]:
    """All that the re-rolls, tallies and outcomes read, each with where it is written."""
    rules, program = setup.rules, setup.program
    rerolls = {rule.why: rule for rule in rules.rerolls.values()}
    for step in setup.steps:
        if (rule := rerolls.get(step.why)) and rule.count:
            yield rule.count, picked(step, step.eligible)
    yield from ((one.value, program.tallies[name]) for name, one in rules.tallies.items())
    for name, outcome in rules.outcomes.items():
        yield outcome.when, Binder(program.scope, outcome.when).holds(name)


def possible(view: View, faces_of: FacesOf) -> set[Face]:
    """The faces that can be in a view."""
    if isinstance(view, Dice):
        return faces_of(view)
    if isinstance(view, Join):
        return set().union(*(possible(part, faces_of) for part in view.of))
    found = possible(view.of, faces_of)
    return set(filter(view.passes, found)) if isinstance(view, Only) else found


def of_readings(
    read: Iterable[tuple[Formula, Node | View]], faces_of: FacesOf, setup: Setup
) -> Iterator[Doubt]:
    has_words = setup.program.scope.symbols  # If there are none, the faces do not matter.
    checker = _Checker(cache(faces_of) if has_words else lambda _: set(), setup.rules)
    for formula, expression in read:
        for item in _items(expression):
            yield from ((formula, doubt) for doubt in checker.doubts(item))


def _items(expression: Node | View) -> Iterator[Reading | View]:
    for leaf in [expression] if isinstance(expression, View) else leaves(expression):
        if isinstance(leaf, Dependent):
            yield from _items(leaf.value)
        elif isinstance(leaf, Reading | View):
            yield leaf


class _Checker:
    def __init__(self, faces_of: FacesOf, rules: RuleFile) -> None:
        self._faces_of, self._rules = faces_of, rules

    def doubts(self, item: Reading | View) -> Iterator[str]:
        views = list({id(view): view for view in views_under(item)}.values())
        for term in item.terms if isinstance(item, Total) else ():
            faces = possible(term.of, self._faces_of)
            if term.faces is not None:
                yield from _chosen(term.faces, faces)
                continue
            # Among faces of one value, a sum is the same whichever is taken.
            views = [view for view in views if view is not term.of]
            if (words := _words(faces)) and not any(face.value for face in faces):
                yield (
                    "These dice have only words, which add up to 0. To count a word, write "
                    f"count(..., '{words[-1].symbols[0]}')."
                )
        for view in views:
            if isinstance(view, Only):
                yield from _chosen(view.faces, possible(view.of, self._faces_of))
            elif isinstance(view, Cancel):
                yield from self._cancelling(view)
        for one in (item, *views) if isinstance(item, PairOff) else views:
            if isinstance(one, Rank | PairOff):
                yield from self._ranking(Join(inputs(one)))

    def _cancelling(self, view: Cancel) -> Iterator[str]:
        ours, theirs = (possible(one, self._faces_of) for one in inputs(view))
        # A playing card cancels any other of its number.
        numbers = {face.value for face in ours} & {face.value for face in theirs}
        if _words(ours) and _words(theirs) and ours.isdisjoint(theirs) and numbers <= {0}:
            yield (
                "A die cancels only one that shows the same face, and these never do. To take one "
                "count from another, write max(0, count(...) - count(...))."
            )

    @cached_property
    def _named_together(self) -> set[frozenset[str]]:
        """The lists of words that the file chooses faces by."""
        trees = (tree for one in self._rules.formulas for tree in one.walk())
        return {frozenset(arg.text for arg in tree.args if arg.kind == "word") for tree in trees}

    def _ranking(self, view: View) -> Iterator[str]:
        """It is no matter which of some words is taken, if the file never tells them apart."""
        words = _words(possible(view, self._faces_of))
        counts = {
            tuple(sum(map(some.__contains__, face.symbols)) for some in self._named_together)
            for face in words
        }
        if len(counts) > 1:
            first = words[0].symbols[0]
            yield (
                "Words rank by the alphabet, so from the lowest these are "
                f"{shorten(listed(map(str, words)), 200)}. Pick the dice by name, as in "
                f"only(..., '{first}'), or give each face a number, as in 1+{first}."
            )


def _words(faces: Iterable[Face]) -> list[Face]:
    return sorted(face for face in faces if face.symbols and not face.value)


def _chosen(chosen: Faces, among: set[Face]) -> Iterator[str]:
    most = max((high for low, high in chosen.spans if low == -inf and high < inf), default=-inf)
    least = min((low for low, high in chosen.spans if high == inf and low > -inf), default=inf)
    if least < most:
        yield f"A comma means 'or', so this is every face. For a range, write {least}..{most}."
    elif most > 0 and _words(among) and min((f.value for f in among if f.value), default=0) > 0:
        yield f"A word counts as 0, so it is among these faces. For numbers only, write 1..{most}."
