"""Words that the dice decide. The engine knows only numbers, so each word has its place in a list.

`if hit then 'up' else 'down'` is the list (up, down), and the number `if hit then 0 else 1`.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from dicewright.errors import DicewrightError
from dicewright.language.arithmetic import apply
from dicewright.language.binding.values import Word, Words
from dicewright.language.nodes import Const, Fault, Node
from dicewright.language.rulefile.model import RuleFile
from dicewright.support.names import gist, spelling


def meanings(rules: RuleFile, words: Collection[str]) -> Callable[[str], object]:
    """What these are compared by: their gist, unless they are two choices, such as 1-2 and 12."""
    own: dict[str, tuple[str, str]] = {}
    for choices in _choices_in(rules):
        by_spelling = {spelling(choice): choice for choice in choices}
        named = {w: w if w in choices else by_spelling.get(spelling(w)) for w in words}
        gists = Counter(map(gist, {*filter(None, named.values())}))
        for word, choice in named.items():
            if choice and gists[gist(choice)] > 1:
                own.setdefault(word, (gist(choice), choice))
    return lambda word: own.get(word) or gist(word)


def _choices_in(rules: RuleFile) -> Iterator[Sequence[str]]:
    yield from (parameter.choices for parameter in rules.parameters.values())
    for roll in rules.rolls():
        yield from _choices_in(roll.rules) if roll.rules else ()


def same(rules: RuleFile, key: Word | int, other: object) -> bool:
    if not isinstance(key, Word) or not isinstance(other, str):
        return key == other
    if key.text == other or other in key.choices or gist(key.text) != gist(other):
        return key.text == other
    meaning = meanings(rules, (key.text, other))
    return meaning(key.text) == meaning(other)


def words_of(*values: Word | Words | Fault) -> tuple[str, ...]:
    """All that these can be. The longest list comes first, so that its places stay as they are."""
    lists = [
        one.words if isinstance(one, Words) else (one.text,)
        for one in values
        if not isinstance(one, Fault)
    ]
    longest_first = sorted(lists, key=len, reverse=True)
    return tuple(dict.fromkeys(word for some in longest_first for word in some))


def place_among(value: Word | Words | Fault, words: Sequence[str]) -> Node:
    """By its very spelling, since as symbols 's' and 'S' differ."""
    return _numbered(value, words.index)


def comparable(rules: RuleFile, *values: Word | Words) -> list[Node]:
    """A number for each, such that words which are the same have the same number."""
    meaning = meanings(rules, words := words_of(*values))
    meant = list(map(meaning, words))
    return [_numbered(one, lambda word: meant.index(meaning(word))) for one in values]


def _numbered(value: Word | Words | Fault, number_of: Callable[[str], int]) -> Node:
    if isinstance(value, Fault):
        return value
    if isinstance(value, Word):
        return Const(number_of(value.text))
    if (numbers := list(map(number_of, value.words))) == list(range(len(numbers))):
        return value.node
    cells = {(at,): number for at, number in enumerate(numbers)}
    return apply("table", value.node, fault=_NO_WORD, cells=cells)


def decided(value: Words, holds: Callable[[Node], int]) -> Word:
    """The word itself, where it chooses what else is read. `holds` settles a condition."""
    low, high = 0, len(value.words)
    if high == 1:
        holds(apply("<", value.node, Const(high)))  # Even a lone word may be missing from a table.
    while high - low > 1:
        middle = (low + high) // 2
        is_earlier = holds(apply("<", value.node, Const(middle)))
        low, high = (low, middle) if is_earlier else (middle, high)
    return Word(value.words[low])


_NO_WORD = Fault(lambda: DicewrightError("This is none of the words that it can be."))
