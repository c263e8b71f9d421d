"""Best play as tables that a player could use: a row for each situation that can come up."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from dicewright.dice.die import Die, Face
from dicewright.exact.bounds.intervals import ValueBounds
from dicewright.exact.procedures.best_play import Listed
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.uses import WHOLE
from dicewright.exact.weights import rows_of
from dicewright.language.arithmetic import CONDITIONS
from dicewright.language.nodes import Op
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.choices import described, shown_text
from dicewright.language.procedures.hands import Hand, Hands, without
from dicewright.language.procedures.names import OWN, TIMES_LEFT
from dicewright.results.headings import choice_title, reading_name, spellings, times_left
from dicewright.results.situations import (
    ANY,
    Rows,
    Situation,
    shortened,
    usual_choice,
    without_column,
)
from dicewright.support.budget import spend
from dicewright.support.grid import Grid

_FEW_HANDS = 3
_SHORT_WORD = 8


class _Die(NamedTuple):
    """`word` names all the faces that the rule cannot tell from this one, as 2-5."""

    group: str
    face: Face
    word: str


_Dice = tuple[_Die, ...]


class _Column(NamedTuple):
    """Numbers at or beyond the `limits` are one situation."""

    name: str
    holds_dice: bool
    is_flag: bool
    limits: tuple[Any, Any]
    is_deck: bool = False
    is_derived: bool = False
    """Whether it is worked out from the dice, which a player would sooner look up themselves."""


def policy_grids(listed: Listed) -> list[Grid]:
    """A table a choice."""
    return [_table(listed.machine, place, listed.taken[place]) for place in sorted(listed.taken)]


def _table(machine: Machine, place: int, taken: dict[Situation, Any]) -> Grid:
    """For one choice, from the option that is taken in each situation."""
    procedure, readings = machine.reduction.readings.procedure, machine.reduction.readings.by_key
    choose, hands, spelt = procedure.code[place], procedure.hands, dict(spellings(procedure))
    assert isinstance(choose, do.Choose)
    keys = [key for key, _ in machine.states.held[place]]
    decks = {one.writes[0] for one in procedure.code if isinstance(one, do.Draw)}
    spend(len(taken) * len(keys) * 3, "Listing the best play")

    def column(key: int) -> _Column:
        limits = machine.reduction.limits.get(key, WHOLE)[:2]
        if key in readings:
            name = reading_name(machine.reduction.readings, key, spelt)
            node = readings[key].node
            is_condition = isinstance(node, Op) and node.name in CONDITIONS
            return _Column(name, False, is_condition, limits, is_derived=isinstance(node, Op))
        one = procedure.names.variables[key]
        name = "pool" if key == OWN else one.name
        name = times_left(procedure, one.written) if name == TIMES_LEFT else name
        return _Column(name, one.holds_dice, one.kind == "flag", limits, key in decks)

    @cache
    def die(key: int, code: int) -> _Die:
        kind, face = hands.pieces[code].kind, hands.lying[code].face
        word = _faces_text(kind.die, machine.tables.landings_of(key).faces_like(kind.die, face))
        return _Die(kind.die.name if kind.group in ("", "pool") else kind.group, face, word)

    @cache
    def dice(key: int, hand: Hand | None) -> _Dice | None:
        return (
            None if hand is None else tuple(sorted(die(key, one) for one in hands.in_order(hand)))
        )

    options = list(dict.fromkeys(taken.values()))
    labels: list[Any] = [
        dice(choose.writes[0], option[0]) if choose.kind == "dice" else one.label
        for option, one in zip(options, described(choose, hands, options), strict=True)
    ]
    label_of = dict(zip(options, labels, strict=True))
    columns, cells = list(map(column, keys)), list(zip(*taken, strict=True))
    for at, key in enumerate(keys):
        if key not in readings and (words := procedure.names.variables[key].words):
            cells[at] = tuple(_words_text(words, one, *columns[at].limits) for one in cells[at])
        if columns[at].is_deck and (gone := _gone(machine, key, cells[at])):
            columns[at], cells[at] = columns[at]._replace(name=f"out of {columns[at].name}"), gone
        if columns[at].holds_dice:
            for name, values in _settings(hands, cells[at]):
                columns.append(_Column(name, False, type(values[0]) is bool, WHOLE[:2]))
                cells.append(values)
            cells[at] = tuple(dice(key, hand) for hand in cells[at])
    rows: dict[Situation, str | _Dice] = {}
    for held, option in zip(rows_of(cells, len(taken)), taken.values(), strict=True):
        if rows.setdefault(held, label_of[option]) != label_of[option]:
            note = "It depends on an earlier throw of the same dice. A roll shows the best choice."
            return Grid([], [], choice_title(procedure, place), note)
    return _grid(choice_title(procedure, place), columns, rows)


def _faces_text(die: Die, alike: Sequence[Face]) -> str:
    """As 2-5, or as clubs/spades, where that names just these faces."""
    low, high, words = alike[0].value, alike[-1].value, sorted({face.symbols for face in alike})
    by_number = [face for face in sorted(die.face_weights) if low <= face.value <= high]
    if len(alike) > 1 and by_number == sorted(alike) and (low > 0 or not die.symbolic):
        return f"{low}-{high}" if low < high else str(low)
    if (
        len(alike) > len(words)
        and all(words)
        and all(face in alike for face in die.faces if face.symbols in words)
    ):
        return "/".join(map("+".join, words))
    return "/".join("-" if die.shown(face) == "-" else str(face) for face in alike)


def _words_text(words: Sequence[str], place: int | None, low: float, high: float) -> str | None:
    """As rain/fog, for all the words that are one situation with the one at this place."""
    alike = (word for at, word in enumerate(words) if min(max(at, low), high) == place)
    return None if place is None else "/".join(alike) or words[place]


def _settings(hands: Hands, held: Sequence[Hand | None]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """The parameters of the rule that threw these dice, where they are not always the same."""
    rules = [hands.rule_of(hand or ()) for hand in held]
    given = [rule.setup.parameters if rule else {} for rule in rules]
    for name in dict.fromkeys(name for one in given for name in one):
        if len(set(values := tuple(one.get(name) for one in given)) - {None}) > 1:
            yield name, values


def _gone(machine: Machine, deck: int, left: Sequence[Hand]) -> tuple[Hand | None, ...]:
    """The cards that are out of a deck in each situation, if those are the fewer to list."""
    full = machine.reduction.readings.procedure.start.get(deck) or ()
    full = machine.tables.landings_of(deck).as_landed(full)
    if None in left or 2 * sum(map(len, left)) <= len(full) * len(left):
        return ()
    gone = tuple(without(full, cards) for cards in left)
    return () if None in gone else gone


def _grid(question: str, columns: list[_Column], taken: dict[Situation, str | _Dice]) -> Grid:
    every_column = len(columns)
    # A deck is the hardest to look up. So it is left out first, and nothing else is for its sake.
    for at_decks, at_derived in ((True, False), (False, True), (False, False)):
        for at in reversed(range(len(columns))):
            needs_deck = not at_decks and any(column.is_deck for column in columns)
            if needs_deck and len({held[at] for held in taken}) > 1:
                continue
            is_due = (columns[at].is_deck, columns[at].is_derived) == (at_decks, at_derived)
            if is_due and (fewer := without_column(taken, at)) is not None:
                taken, columns = fewer, columns[:at] + columns[at + 1 :]
    for at in reversed(range(len(columns))):
        if not columns[at].holds_dice and _follows_from_dice(taken, columns, at):
            taken, columns = without_column(taken, at) or {}, columns[:at] + columns[at + 1 :]
    # A player looks up the dice that lie in front of them, and then the rest.
    order = sorted(
        range(len(columns)), key=lambda at: (columns[at].is_deck, not columns[at].holds_dice)
    )
    columns = [columns[at] for at in order]
    taken = {tuple(held[at] for at in order): best for held, best in taken.items()}
    chosen = {best: None for best in taken.values() if isinstance(best, tuple)}
    hands = [value for held in taken for value in held if type(value) is tuple]
    mixed = any(len({die.group for die in dice}) > 1 for dice in (*hands, sum(chosen, ())))
    if chosen and [at for at, column in enumerate(columns) if column.holds_dice] == [0]:
        rows = _by_faces(taken, mixed)
    else:
        rows = {held: _cell(None, best, mixed) for held, best in _lone_dice(taken).items()}
    rows = shortened(rows, next((at for at, one in enumerate(columns) if one.is_deck), 0))
    usual = usual_choice(rows)
    body = [
        [*(_cell(*pair, mixed) for pair in zip(columns, held, strict=True)), rows[held]]
        for held in sorted(rows, key=lambda held: list(map(_sortable, held)))
        if rows[held] != usual
    ]
    if usual:
        body.append(["any other", *[""] * (len(columns) - 1), usual])
    head = [_heading(one, columns) for one in columns]
    is_short = usual or len(columns) < every_column or any(ANY in held[1:] for held in rows)
    note = (
        "This covers what best play can lead to. After any other choice, ask a roll."
        if is_short
        else ""
    )
    return Grid([*head, "Best"], body, question, note)


def _follows_from_dice(taken: Collection[Situation], columns: Sequence[_Column], at: int) -> bool:
    """Whether one column of dice settles this column, as a card settles its number."""
    hands = (place for place, one in enumerate(columns) if one.holds_dice and not one.is_deck)
    return any(
        len({(held[hand], held[at]) for held in taken}) == len({held[hand] for held in taken})
        for hand in hands
    )


def _heading(column: _Column, columns: Sequence[_Column]) -> str:
    name = column.name
    if not column.holds_dice and any(one.holds_dice and one.name == name for one in columns):
        name = f"total of {name}"
    return (name[:1].upper() + name[1:]).replace("_", " ")


def _lone_dice(taken: dict[Situation, Any]) -> dict[Situation, Any]:
    """A column that always has one numbered die becomes its number, and so can have ranges."""

    def numbered(column: Sequence[Any]) -> Sequence[Any]:
        lone = all(type(v) is tuple and len(v) == 1 and v[0].word.isdecimal() for v in column)
        if lone and len({value[0].group for value in column}) == 1:
            return [int(value[0].word) for value in column]
        return column

    columns = list(map(numbered, zip(*taken, strict=True)))
    return dict(zip(zip(*columns, strict=True), taken.values(), strict=True)) if columns else taken


def _by_faces(taken: dict[Situation, Any], mixed: bool) -> Rows:
    """Where each die of the first column is taken or left by its own face, the row says so."""
    faces: dict[Situation, set[_Die]] = {}
    for held, best in taken.items():
        faces.setdefault(held[1:], set()).update(best)

    def in_words(dice: set[_Die]) -> str:
        return "every die that shows " * bool(dice) + _dice_text(sorted(dice), mixed)

    def follows(held: Situation, dice: set[_Die]) -> bool:
        return bool(tuple(filter(dice.__contains__, held[0] or ())) == taken[held])

    if len(taken) > _FEW_HANDS * len(faces) and all(follows(one, faces[one[1:]]) for one in taken):
        return {(ANY, *rest): in_words(dice) for rest, dice in faces.items()}
    every = set().union(*faces.values())
    each = {held: _dice_text(best, mixed) for held, best in taken.items()}
    ruled = each | {held: in_words(every) for held in taken if follows(held, every)}
    return ruled if usual_choice(shortened(ruled)) == in_words(every) else each


def _dice_text(dice: Sequence[_Die], mixed: bool) -> str:
    parts = (
        " ".join(_counted([die.word for die in some])) + f" ({group})" * mixed
        for group, some in groupby(dice, lambda die: die.group)
    )
    return ", ".join(parts) or "none"


def _counted(words: Sequence[str]) -> Iterator[str]:
    """A long name for several faces is written once, as in bolt/claw x3."""
    for word, run in groupby(words):
        alike = list(run)
        yield from [f"{word} x{len(alike)}"] if alike[1:] and len(word) > _SHORT_WORD else alike


def _cell(column: _Column | None, value: Any, mixed: bool) -> str:
    if isinstance(value, ValueBounds):
        return "very high" if value.high > abs(value.low) else "very low"
    if isinstance(value, tuple):
        return _dice_text(value, mixed)
    if not (column and isinstance(value, range)):
        return str(value or "")
    first, last, (low, high) = value[0], value[-1], column.limits
    if column.is_flag:
        return "either" if first < last else shown_text(bool(first))
    if first == low:
        return ANY if last == high else f"{last} or less"
    if last == high:
        return f"{first} or more"
    return f"{first} to {last}" if first < last else str(first)


def _sortable(value: Any) -> Sequence[Any]:
    if type(value) is tuple:
        return [len(value), *(die.face for die in value)]
    if isinstance(value, str):
        return [] if value == ANY else list(map(ord, value))
    return [value[0]] if isinstance(value, range) else []
