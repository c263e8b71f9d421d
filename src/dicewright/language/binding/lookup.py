"""Looking a value up in one of a rule file's tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, groupby, repeat
from typing import Any

from dicewright.errors import DicewrightError
from dicewright.language.arithmetic import TRUE, apply
from dicewright.language.binding.context import Context
from dicewright.language.binding.values import Bound, Number, Word, Words
from dicewright.language.binding.words import decided, meanings, place_among, same, words_of
from dicewright.language.nodes import Const, Fault, Node
from dicewright.language.parsing.grammar import Syntax
from dicewright.language.rulefile.model import NoEntryError, RuleFile
from dicewright.support.names import listed

Key = Word | Words | Node
Cells = Mapping[tuple[Any, ...], Any]


def look_up(binder: Context, tree: Syntax, width: int) -> Bound:
    """The call has `width` keys, and then perhaps a value for any that the table lacks."""
    table = binder.scope.rules.tables[tree.text]
    values = [_word_or_number(binder, arg) for arg in tree.args[width:]]
    keys: list[Key] = []
    for arg, column in zip(tree.args, zip(*table.cells, strict=True), strict=False):
        words = list(dict.fromkeys(key for key in column if isinstance(key, str)))
        only_words = not any(isinstance(key, int) for key in column)
        if words and arg.kind == "name" and (shown := _word_shown(binder, arg, words)):
            if not only_words:
                message = "A table looks up a die by number or by word. For both, use [scores]."
                raise binder.formula.error(message, arg.at)
            keys.append(shown)
            continue
        keys.append(key := _word_or_number(binder, arg))
        if only_words and values and not isinstance(key, Word | Words | Fault):
            message = f"This is a number, and the keys of the {tree.text} table are words."
            raise binder.formula.error(message, arg.at)
    return _cell(binder.scope.rules, tree.text, keys, binder.branch_on, *values)


def _word_or_number(binder: Context, tree: Syntax) -> Key:
    value = binder.settled(tree)
    return value if isinstance(value, Word | Words) else binder.as_number(value, tree)


def _word_shown(binder: Context, die: Syntax, keys: Sequence[str]) -> Words | None:
    """The first of these keys that one die or card shows. None if it can show none of them."""
    scope, at = binder.scope, die.at
    words = [
        word
        for key in keys
        for word in ([key] if scope.names_the_blank(key) else scope.symbols)
        if same(scope.rules, Word(word), key)
    ]
    is_dice = die.text in scope.rules.groups and die.text not in scope.rules.parameters
    if not words or not (is_dice or scope.held_dice(die, binder.stage, binder.formula)):
        return None
    shows = (Syntax("compare", at, ("==",), (die, Syntax("word", at, word))) for word in words)
    # For any other face, it is a word that no table has.
    return Words(apply("first", *map(binder.condition, shows), TRUE), (*words, "(any other face)"))


def _cell(
    rules: RuleFile,
    name: str,
    keys: Sequence[Key],
    known: Callable[[Node], int],
    otherwise: Key | None = None,
) -> Bound:
    """`known` gives a key's value, where that decides if the cell is a word or a number."""
    table = rules.tables[name]

    def missing(which: str) -> Fault:
        other = repr(cell) if isinstance(cell := next(iter(table.cells.values())), str) else 0
        advice = f"Add one, or give a value for any other key: {name}(..., {other})."
        advice = table.missing or advice
        message = f"The {name} table has no entry for {which}. {advice}"
        if not table.missing:
            return Fault(lambda: DicewrightError(message))
        return Fault(lambda: NoEntryError(message, fields={"": table.missing}))

    if faults := [key for key in keys if isinstance(key, Fault)]:
        return faults[0]
    if not all(isinstance(key, Word | Const) for key in keys):
        texts = [cell for cell in table.cells.values() if isinstance(cell, str)]
        if not texts and not isinstance(otherwise, Word | Words):
            return Number(_by_numbers(rules, table.cells, keys, otherwise, missing("this throw")))
        if len(texts) == len(table.cells) and isinstance(otherwise, Word | Words | Fault | None):
            words = tuple(dict.fromkeys([*(words_of(otherwise) if otherwise else ()), *texts]))
            cells = dict(zip(table.cells, map(words.index, texts), strict=True))
            other = place_among(otherwise, words) if otherwise else None
            return Words(_by_numbers(rules, cells, keys, other, missing("this throw")), words)
    settled = (decided(key, known) if isinstance(key, Words) else key for key in keys)
    wanted = [key if isinstance(key, Word) else known(key) for key in settled]
    spelt = tuple([part.text if isinstance(part, Word) else part for part in wanted])
    for row, cell in [(spelt, table.cells[spelt])] if spelt in table.cells else table.cells.items():
        if all(map(same, repeat(rules), wanted, row)):
            return Word(cell) if isinstance(cell, str) else Number(Const(cell))
    if otherwise is not None:
        return otherwise if isinstance(otherwise, Word | Words | Fault) else Number(otherwise)
    return missing(listed(spelt))


def _by_numbers(
    rules: RuleFile, cells: Cells, keys: Sequence[Key], otherwise: Node | None, fault: Fault
) -> Node:
    """A look-up that the dice decide, with only numbers for its keys."""
    for at, key in reversed(list(enumerate(keys))):
        if isinstance(key, Word | Words):
            cells = _by_place(rules, cells, at, key)
        else:
            cells = {row: cell for row, cell in cells.items() if isinstance(row[at], int)}
    numbers = [k.node if isinstance(k, Words) else k for k in keys if not isinstance(k, Word)]
    found = apply("table", *numbers, fault=fault, cells=cells)
    return found if otherwise is None else apply("if", _is_among(numbers, cells), found, otherwise)


def _by_place(rules: RuleFile, cells: Cells, at: int, key: Word | Words) -> Cells:
    """The rows for these words, each under its place among them. A fixed word needs no key."""
    keys, found = {row[at] for row in cells}, dict[tuple[Any, ...], Any]()
    meaning = meanings(rules, [*words_of(key), *(one for one in keys if isinstance(one, str))])
    places: dict[object, list[tuple[str, tuple[int, ...]]]] = {}
    for place, word in enumerate(words_of(key)):
        places.setdefault(meaning(word), []).append((word, (place,) * isinstance(key, Words)))
    for row, cell in cells.items():
        for word, own in places.get(meaning(row[at]), ()) if isinstance(row[at], str) else ():
            if word == row[at] or word not in keys:  # Its very spelling comes first.
                found.setdefault((*row[:at], *own, *row[at + 1 :]), cell)
    return found


def _is_among(keys: Sequence[Node], rows: Iterable[tuple[int, ...]]) -> Node:
    """Rows whose last keys are neighbours are asked about together, as a range."""
    runs = groupby(enumerate(sorted(rows)), lambda one: (one[1][:-1], one[1][-1] - one[0]))
    cases = []
    for _, run in runs:
        low, *rest = (row for _, row in run)
        ends = zip(keys, map(Const, low), map(Const, rest[-1] if rest else low), strict=True)
        within = ((apply(">=", key, first), apply("<=", key, last)) for key, first, last in ends)
        cases.append(apply("and", *chain.from_iterable(within)))
    return apply("or", *cases)
