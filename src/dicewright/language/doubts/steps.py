"""Steps that very likely do not do what their writer meant."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from dicewright.dice.die import Face
from dicewright.dice.faces import cards_meant
from dicewright.errors import DicewrightError
from dicewright.language.binding.functions import READINGS
from dicewright.language.binding.setup import Setup
from dicewright.language.doubts.choices import earlier_answers, shared_dice
from dicewright.language.doubts.readings import (
    Doubt,
    FacesOf,
    of_readings,
    own_faces,
    possible,
    read_by_rule,
)
from dicewright.language.doubts.repeats import of_repeats
from dicewright.language.doubts.totals import of_totals
from dicewright.language.nodes import Cancel, Const, Dice, Node, View
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.hands import Cards, unsuited
from dicewright.language.procedures.names import OWN
from dicewright.language.procedures.procedure import Procedure
from dicewright.language.procedures.setups import procedure_of
from dicewright.language.rulefile import model
from dicewright.support.names import fold, near_miss

_Doubts = Iterator[Doubt]


def of_steps(setup: Setup) -> _Doubts:
    assert setup.rules.procedure
    procedure, actions = procedure_of(setup), list(model.actions_in(setup.rules.procedure.steps))
    yield from _unread_dice(procedure, setup)
    yield from _unused_rerolls(procedure, setup)
    yield from of_repeats(procedure, actions)
    yield from _counts_without_brackets(procedure, actions)
    yield from of_totals(procedure, actions, faces_of := _faces(procedure, setup))
    yield from _unread_copies(procedure, setup, actions)
    yield from _unknown_cards(procedure, faces_of)
    yield from _misspelt_words(procedure)
    yield from shared_dice(procedure, actions)
    yield from earlier_answers(procedure)
    given = ((one.written, part) for one in procedure.code for part in one.inputs)
    read = [(formula, part) for formula, part in given if isinstance(part, Node | View)]
    yield from of_readings([*read, *read_by_rule(setup)], faces_of, setup)


def _faces(procedure: Procedure, setup: Setup) -> FacesOf:
    """The faces that each name's dice can have, as far as that is known before any throw."""
    names, held = procedure.names, defaultdict[int, set[Face]](set)

    def faces_of(dice: Dice) -> set[Face]:
        key, _ = names.holder(dice)
        return own_faces(setup, dice) if key == OWN else held[key]

    def thrown_as(name: str) -> set[Face]:
        rule = setup.rules.every_group.get(name)
        if not (rule and not rule.sides and (pool := rule.dice or setup.pool)):
            return set()
        swapped = setup.program.swaps[""]
        return {face for die in set(pool.dice) for face in swapped.get(die, die).faces}

    for key, hand in procedure.start.items():
        if isinstance(hand, tuple):
            held[key] = {procedure.hands.lying[code].face for code in hand}
    for one in procedure.code:
        if isinstance(one, do.Throw):
            for key in one.writes:
                held[key] |= thrown_as(names.variables[key].name)
        elif one.inputs and isinstance(source := one.inputs[0], View | do.Whole):
            faces = possible(source, faces_of) if isinstance(source, View) else held[source.key]
            for key in one.writes:
                held[key] = held[key] | faces
    return faces_of


def _unread_dice(procedure: Procedure, setup: Setup) -> _Doubts:
    code, variables = procedure.code, procedure.names.variables
    copies = {one.writes[0]: one.written.text for one in code if isinstance(one, do.Assign)}
    for take in (one for one in code if isinstance(one, do.Take)):
        copies[take.writes[1]] = f"only({take.written.text}, ...)"
    # A question can read a term, though the rule itself may not.
    in_terms = {name for term in setup.rules.terms.values() for name in term.names}
    rerolls = [one.written for one in code if isinstance(one, do.Lift)]
    mentioned = {name for one in setup.rules.formulas if one not in rerolls for name in one.names}
    at_end = procedure.names.reads(*procedure.read_at_end(setup)).hands
    for place, one in enumerate(code):
        named = [variables[key] for key in one.writes if not variables[key].hidden]
        for name, key, *_ in named if isinstance(one, do.Land | do.Throw) else ():
            if name in in_terms or _is_read(procedure, key, place + 1, key in at_end):
                continue
            if isinstance(one, do.Land) and key in copies:
                doubt = (
                    f"'{name}' is a copy of some dice, and nothing reads it after this re-roll. "
                    f'To re-roll them where they lie, write reroll = "{copies[key]}".'
                )
                yield one.written, doubt
            elif isinstance(one, do.Throw) and name not in mentioned and _reads_unnamed(procedure):
                doubt = (
                    f"Nothing reads '{name}'. With no dice named, count(6) and the like read the "
                    f"dice thrown before the first step. For these, write count({name}, 6)."
                )
                yield one.written, doubt


def _unread_copies(procedure: Procedure, setup: Setup, actions: list[model.Action]) -> _Doubts:
    copies = {name for one in actions if isinstance(one, model.StepRule) for name in one.each}
    sets = [one.values for one in actions if isinstance(one, model.Sets)]
    changes = {id(some[name]): name for some in sets for name in copies.intersection(some)}
    for place, one in enumerate(procedure.code if changes else ()):
        if type(one) is do.Assign and (name := changes.get(id(one.written))):
            at_end = one.writes[0] in procedure.names.reads(*procedure.read_at_end(setup)).keys
            if not _is_read(procedure, one.writes[0], place + 1, at_end):
                doubt = (
                    f"'{name}' is a copy, so this changes no die, and nothing reads it afterwards. "
                    "Add up or count the changed faces in a name of your own."
                )
                yield one.written, doubt


def _unknown_cards(procedure: Procedure, faces_of: FacesOf) -> _Doubts:
    """Known playing cards, which are taken out of a deck that has none like them."""
    scope = procedure.scope
    assert scope.rules.procedure
    decks, suited = scope.rules.procedure.decks, Cards("", (), suits=tuple(scope.suits))
    for one in procedure.code if scope.suits else ():
        match one.inputs:
            case [Cancel(Dice(deck), Dice(known))] if deck in decks and known in decks:
                cards = sorted(faces_of(Dice(deck)))
                numbers = {unsuited(suited, card) for card in cards}
                for card in sorted(faces_of(Dice(known))):
                    if decks[deck].suits and cards and unsuited(suited, card) not in numbers:
                        like, *_ = *cards_meant(str(card), cards, scope.suits), cards[-1]
                        doubt = (
                            f"'{deck}' has no {card} to take out. Write a card in full, as {like}."
                        )
                        yield one.written, doubt


def _misspelt_words(procedure: Procedure) -> _Doubts:
    """A word that is written only once, and is very like another that the same name holds."""
    if not (named := [one for one in procedure.names.variables if one.words]):
        return
    rules = procedure.scope.rules
    quoted = [(one, t.text) for one in rules.formulas for t in one.walk() if t.kind == "word"]
    rows = (row for table in rules.tables.values() for row in table.cells.items())
    in_tables = (str(part) for key, cell in rows for part in (*key, cell))
    written = Counter(map(fold, [*(word for _, word in quoted), *in_tables]))
    keys = [k for one in rules.tables.values() for row in one.cells for k in row if type(k) is str]
    for variable in named:
        usual = [*keys, *(word for word in variable.words if written[fold(word)] > 1)]
        for formula, word in quoted:
            is_lone = word in variable.words and written[fold(word)] == 1 and word.isalpha()
            if is_lone and (meant := near_miss(word, usual, 0.75)):
                yield formula, f"'{word}' is written nowhere else. Did you mean '{meant}'?"


def inner_rolls(setup: Setup) -> Iterator[Setup]:
    """The rolls by other rules that are the same every time."""
    for one in (procedure := procedure_of(setup)).code[1:]:
        fixed = [part.value for part in one.inputs if isinstance(part, Const)]
        rolls = [procedure.names.variables[key].rules for key in one.writes]
        if isinstance(one, do.Throw) and any(rolls) and len(fixed) == len(one.inputs):
            with suppress(DicewrightError):  # Its fault counts only if it is ever thrown.
                inner = (
                    cast.setup for cast, rules in zip(one.casts(fixed), rolls, strict=True) if rules
                )
                yield from (
                    own for own in inner if not (own.rules.from_notation or own.rules.is_quiet)
                )


def _unused_rerolls(procedure: Procedure, setup: Setup) -> _Doubts:
    throws = [one for one in procedure.code if isinstance(one, do.Throw)]
    if setup.rerolls and throws and OWN not in throws[0].writes:
        doubt = (
            "[rerolls] are only for the dice thrown before the first step, and nothing reads "
            "those. To re-roll what a step throws, give that step a 'reroll'."
        )
        yield throws[0].written, doubt


def _reads_unnamed(procedure: Procedure) -> bool:
    """Whether any reading leaves out its dice, as count(6) does."""
    rules = procedure.scope.rules
    own = {*procedure.names.by_group, *rules.tallies, *rules.terms, *rules.parameters}
    for formula in rules.formulas:
        for tree in formula.walk():
            if tree.kind == "call" and tree.text in READINGS:
                first = tree.args[0] if tree.args else tree
                if first.kind in ("number", "word", "span", "bound"):
                    return True
            elif tree.kind == "name" and tree.text in READINGS.keys() - own:
                return True
    return False


def _is_read(procedure: Procedure, key: int, start: int, at_end: bool) -> bool:
    """Whether some way on from a place reads this value, other than to re-roll it."""
    places = [start]
    for place in places:
        if place == len(procedure.code):
            if at_end:
                return True
            continue
        one = procedure.code[place]
        if not (isinstance(one, do.Lift | do.Land) and key in one.writes):
            if key in procedure.names.reads(*one.inputs).keys:
                return True
            if key in one.writes:
                continue
        places += set(do.successors(procedure.code, place)).difference(places)
    return False


def _counts_without_brackets(procedure: Procedure, actions: list[model.Action]) -> _Doubts:
    for action in (one for one in actions if isinstance(one, model.Sets)):
        for name, formula in action.values.items():
            left = formula.tree.args[0] if formula.tree.kind == "compare" else None
            adds = left and left.kind == "sum" and left.args[0].text == name
            if adds and procedure.names.by_group[name].kind == "number":
                doubt = (
                    f"This adds first and then compares, so '{name}' becomes 1 or 0. To count, "
                    f"put the condition in brackets, as in {name} + (roll >= 4)."
                )
                yield formula, doubt
