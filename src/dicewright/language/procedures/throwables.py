"""What a step throws: the expressions that it depends on, and its dice given those."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

from dicewright.dice.die import Die, Face, standard
from dicewright.dice.faces import Faces, in_suits
from dicewright.dice.pool import MAX_DICE, check_size
from dicewright.errors import DicewrightError
from dicewright.language.arithmetic import TRUE
from dicewright.language.binding.binder import Binder
from dicewright.language.binding.calls import face_choice
from dicewright.language.binding.program import GroupPlan, Program, Reroll, modified, swaps
from dicewright.language.binding.scope import Scope
from dicewright.language.binding.setup import Kind, Setup, kind_of, runs_of
from dicewright.language.binding.values import FaceChoice, Word, Words
from dicewright.language.nodes import Const, Node, Op, Stage, Sum
from dicewright.language.parsing.syntax import Formula
from dicewright.language.procedures.hands import Cards, Cast, Hand, Hands, Rule
from dicewright.language.procedures.instructions import Expression, Part
from dicewright.language.procedures.names import Names
from dicewright.language.rulefile import model
from dicewright.support.budget import spend

RollSetup = Callable[[model.RollRule, str | int | None, Mapping[str, object]], Setup]
"""The setup of a whole roll, from its notation or pool, and its parameters."""

_STAGES: tuple[Stage, ...] = ("final", "first", "thrown")
_ADDING_DICE = {"explode", "explode_penetrate"}


class Throwable(NamedTuple):
    inputs: tuple[Expression, ...]
    part: Part


@contextmanager
def placed_at(written: Formula) -> Iterator[None]:
    """An error that does not know its line is given this one."""
    try:
        yield
    except DicewrightError as error:
        if error.line is None and (place := written.place())[1] is not None:
            error.file, error.line = place
            if not error.message.startswith("In "):
                error.message = f"In {written.what}: {error.message}"
        raise


def loose_dice(
    scope: Scope, runs: Sequence[tuple[Kind, int]], rerolls: tuple[Reroll, ...] = ()
) -> Setup:
    """Just these dice, with no rule to read them, as the roller and the solver take them."""
    groups = tuple({kind.group: GroupPlan(kind.group, (), ()) for kind, _ in runs}.values())
    program = Program(scope, groups, {}, rerolls, {}, {}, (), TRUE)
    return Setup("", program, None, None, {}, (), runs, {})


def plain_dice(
    scope: Scope, hands: Hands, rule: model.GroupRule, group: str, written: Formula
) -> Throwable:
    """With neither a die nor sides, the rule is for the pool, as the file's [pool] has it."""
    dice = rule.dice.dice if rule.dice is not None else None
    if dice is None and rule.sides is None:
        rule = scope.rules.groups["pool"]
        own = scope.rules.die
        dice = (own,) if rule.count and own else scope.pool.dice if scope.pool else ()
    given = [(rule.count, 1), (rule.sides, 1), (rule.modifier, 0), *zip(rule.counts, repeat(1))]
    numbers = [Binder(scope, text).number() if text else Const(usual) for text, usual in given]
    # Each face by itself, since the cases of several that depend on the dice would multiply.
    keys = [key for key, text in rule.triggers.items() for _ in text.items]
    triggers = [
        Binder(scope, text).by_cases(partial(face_choice, trees=[tree]))
        for text in rule.triggers.values()
        for tree in text.items
    ]
    swapped = swaps(scope)

    def cast(count: int, sides: int, modifier: int, *others: Any) -> Cast:
        counts, faces = others[: len(rule.counts)], others[len(rule.counts) :]
        if (least := min([count, *counts])) < 0:
            raise (rule.count or written).error(_negative(least, scope))
        with placed_at(rule.sides or rule.count or written):
            one = dice if dice is not None else (standard(int(sides)),) if count else ()
            if counts:
                check_size(sum(counts))
                one = tuple(chain.from_iterable(map(repeat, one, counts)))
            check_size(count * len(one))
            one = modified(one, int(modifier), rule.modifier) if rule.modifier else one
            named = list(zip(keys, faces, strict=True))
            set_off = tuple([(key, _any_of(named, key)) for key in rule.triggers])
            runs = [
                (kind_of(group, swapped.get(die, die) if swapped else die, set_off), alike)
                for die, alike in runs_of(one * count)
            ]
        return plain_cast(scope, hands, runs)

    inputs = (*numbers, *triggers)
    is_positive = not (rule.modifier or swapped) and are_positive(dice or ())
    count, size = numbers[0], None
    if isinstance(count, Const) and not (rule.counts or rule.triggers.keys() & _ADDING_DICE):
        size = count.value * (1 if dice is None else len(dice))
    return Throwable(inputs, Part(len(inputs), cast, not triggers, is_positive, size))


def are_positive(dice: Iterable[Die]) -> bool:
    return all(not die.roll and min(die.faces).value > 0 for die in set(dice))


def _negative(count: int, scope: Scope) -> str:
    advice = "" if scope.rules.from_notation else " Write max(0, ...), or end the steps on <= 0."
    return f"A number of dice cannot be {count}.{advice}"


def _any_of(named: Sequence[tuple[str, FaceChoice]], trigger: str) -> FaceChoice:
    some = [choice for key, choice in named if key == trigger]
    spans = tuple(span for choice in some for span in choice.faces.spans)
    symbols = tuple(symbol for choice in some for symbol in choice.faces.symbols)
    exactly = frozenset(face for choice in some for face in choice.faces.exactly)
    return FaceChoice(Faces(spans, symbols, exactly), any(choice.top for choice in some))


def plain_cast(scope: Scope, hands: Hands, runs: Sequence[tuple[Kind, int]]) -> Cast:
    def air() -> Hand:
        return tuple(sorted([code for kind, alike in runs for code in [hands.plain(kind)] * alike]))

    return Cast(loose_dice(scope, runs), air)


def whole_roll(
    scope: Scope, rule: model.RollRule, setup_of: RollSetup
) -> tuple[tuple[Node, ...], Callable[..., Setup]]:
    """The numbers that a whole roll depends on, and its setup given those."""
    template = rule.dice.parts if rule.dice else ()
    if template == ("pool",):
        template = (str(scope.pool),)
    inputs = [Binder(scope, part).number() for part in template if isinstance(part, Formula)]
    words: dict[str, object] = {}
    # Those that depend on the dice, each with the words that its number stands for, if any.
    numbered: dict[str, Sequence[str]] = {}
    for name, given in rule.parameters.items():
        if not isinstance(given, Formula):
            words[name] = given
        elif isinstance(value := Binder(scope, given).settled(given.tree), Word):
            words[name] = value.text
        elif isinstance(value, Words):
            numbered[name] = value.words
            inputs.append(value.node)
        else:
            numbered[name] = ()
            inputs.append(Binder(scope, given).as_number(value, given.tree))

    def setup(*values: int) -> Setup:
        numbers = map(int, values)
        dice: str | int
        if rule.rules and len(template) == 1 and isinstance(template[0], Formula):
            if (dice := next(numbers)) < 0:
                raise rule.written.error(_negative(dice, scope))
        else:
            dice = "".join(p if isinstance(p, str) else _written(next(numbers)) for p in template)
        spend(500, "Setting up the rolls")
        with placed_at(rule.written):
            pairs = zip(numbered.items(), numbers, strict=True)
            given = words | {name: among[n] if among else n for (name, among), n in pairs}
            return setup_of(rule, None if dice == "" else dice, given)

    return tuple(inputs), setup


def _written(number: int) -> str:
    return f"({number})" if number < 0 else str(number)


def rule_for(setup: Setup, asked: Sequence[str]) -> Rule:
    """Its hand keeps earlier throws of the dice only if the rule reads them."""
    program = setup.program
    nodes = [*program.tallies.values(), *program.effects.values(), program.outcome]
    nodes += [*map(setup.expression, asked), *(reroll.when for reroll in setup.rerolls)]
    names = Names(setup.rules)
    if "first" not in (stages := stages_read(names, nodes)):
        return Rule(setup, stages)
    for term in setup.rules.terms:
        with suppress(DicewrightError):  # It is dice or faces, which no other file can read.
            nodes.append(setup.expression(term))
    first_read = [part for node in nodes for part in _reading_first(names, node)]
    apart = all(dice.stage == "first" for dice in names.reads(*first_read).dice)
    return Rule(setup, stages, tuple(dict.fromkeys(first_read)) if apart else ())


def _reading_first(names: Names, node: Node) -> Iterator[Node]:
    """The largest parts that read only the first throw, and any reading that mixes it with more."""
    stages = {dice.stage for dice in names.reads(node).dice}
    if "first" in stages and len(stages) > 1 and isinstance(node, Sum | Op):
        for part in node.args if isinstance(node, Op) else (term for _, term in node.terms):
            yield from _reading_first(names, part)
    elif "first" in stages:
        yield node


def stages_read(names: Names, expressions: Sequence[Expression]) -> tuple[Stage, ...]:
    read = {"final", *(dice.stage for dice in names.reads(*expressions).dice)}
    return tuple(stage for stage in _STAGES if stage in read)


def full_hand(
    scope: Scope, hands: Hands, name: str, deck: model.Deck
) -> tuple[Hand, dict[Face, int]]:
    """A deck before any draw, and its faces' weights if it has any."""
    faces = deck.faces
    with placed_at(deck.written):
        if deck.span:
            spans = Binder(scope, deck.span).fixed_faces().faces.spans
            check_size(int(min(sum(max(high - low + 1, 0) for low, high in spans), MAX_DICE + 1)))
            faces = tuple(Face(n) for low, high in spans for n in range(int(low), int(high) + 1))
        copies = [Binder(scope, formula).constant() for formula in deck.copies]
        if min(copies) < 0:
            raise deck.copies[0].error(f"A number of copies cannot be {min(copies)}.")
        copies *= len(faces) if len(copies) == 1 else 1
        # Each card, with the place of its face in the file.
        cards = [(at, card) for at, face in enumerate(faces) for card in in_suits(face, deck.suits)]
        check_size(sum(copies[at] for at, _ in cards))
    weighed = {(card, deck.weights[at]) for at, card in cards if deck.weights}
    if len(weights := dict(weighed)) < len(weighed):
        raise deck.written.error("A face is listed twice, with different weights.")
    die = Cards(name, tuple(dict.fromkeys(card for _, card in cards)), suits=tuple(scope.suits))
    kind, hand = Kind("", die), list[int]()
    for at, card in cards:
        hand += [hands.plain(kind, card)] * copies[at]
    return tuple(sorted(hand)), weights
