"""A procedure as a flat list of instructions over numbered values.

The roller, the sampler and the exact solver each go through this list, and nothing else. An
instruction works out its `inputs`, and from them alone gives new values to the keys in `writes`.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from math import comb, prod
from typing import Any, Literal, NamedTuple, TypeGuard

from dicewright.dice.die import Face
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.binding.values import FaceChoice
from dicewright.language.nodes import Node, View
from dicewright.language.parsing.syntax import Formula
from dicewright.language.procedures.hands import Cast, Hand, Hands, parts_of, without
from dicewright.support.names import counted, shorten

MAX_OPTIONS = 100_000

Values = tuple[Any, ...]


@dataclass(frozen=True)
class Whole:
    """A hand just as it is held."""

    key: int


Expression = Node | View | FaceChoice | Whole


@dataclass(eq=False)
class Instruction:
    written: Formula
    inputs: tuple[Expression, ...] = ()
    writes: tuple[int, ...] = ()

    @property
    def may_fail(self) -> bool:
        """Whether it can be impossible: a negative count, too few cards, or no options."""
        return isinstance(self, Throw | Draw | Choose) and bool(self.inputs)


class Begin(Instruction):
    """A step begins, or begins again. Its name is the text of `written`."""


@dataclass(eq=False)
class Assign(Instruction):
    """One number or hand takes the value of the one input."""

    is_next: bool = False
    """Whether it moves an `each` on to the next number of its range."""


@dataclass(eq=False)
class Jump(Instruction):
    """Goes to `target`; with an input, only if that does not hold."""

    target: int = -1


class NotAllowedError(Exception):
    """A choice's own condition does not hold for the option that is being tried."""


@dataclass(eq=False)
class Check(Instruction):
    """`test` raises if the input is not as it must be."""

    test: Callable[[Any], None] = bool  # type: ignore[assignment]


class Lift(Instruction):
    """Picks some dice up from a hand, to be thrown again by the `Land` that follows."""

    def lifted(self, hands: Hands, hand: Hand, chosen: Hand) -> Hand:
        if not isinstance(hand, tuple) or (found := hands.lifted(hand, chosen)) is None:
            raise self.written.error("These dice are no longer among those they were taken from.")
        return found


class Land(Instruction):
    """Throws the dice of a hand that are in the air."""


class Part(NamedTuple):
    """One name in a throw. `cast` takes its own `width` of the throw's inputs."""

    width: int
    cast: Callable[..., Cast]
    just_lands: bool = False
    """Whether it is plain dice, with no faces that are re-rolled or explode."""
    is_positive: bool = False
    """Whether it is plain dice, whose faces are all known to be 1 or more."""
    size: int | None = None
    """How many dice it is, if that is the same every time."""


@dataclass(eq=False)
class Throw(Instruction):
    parts: tuple[Part, ...] = ()
    _casts: dict[tuple[int, Values], Cast] = field(default_factory=dict, init=False)

    def casts(self, inputs: Sequence[Any]) -> list[Cast]:
        return [self.cast(at, inputs) for at in range(len(self.parts))]

    def cast(self, at: int, inputs: Sequence[Any]) -> Cast:
        """That of one part, given the inputs of all."""
        start = sum([part.width for part in self.parts[:at]])
        given = tuple(inputs[start : start + self.parts[at].width])
        if (at, given) not in self._casts:
            self._casts[at, given] = self.parts[at].cast(*given)
        return self._casts[at, given]


@dataclass(eq=False)
class Draw(Instruction):
    """Its inputs are a deck and some counts. It writes the deck, and a hand for each count."""

    weights: Mapping[Face, int] = field(default_factory=dict)

    def check(self, deck: Hand, counts: Sequence[int]) -> None:
        if min(counts) < 0:
            raise self.written.error(f"A number of cards cannot be {min(counts)}.")
        if sum(counts) > len(deck):
            raise self.written.error(
                f"This draws {counted(sum(counts), 'card')}, and '{self.written.text}' has only "
                f"{len(deck)}. Draw fewer, or only when dice({self.written.text}) is enough."
            )


@dataclass(eq=False)
class Take(Instruction):
    """Takes the next die from a hand. It writes the rest, the die, and whether there was one."""

    lowest_first: bool = False

    def taken(self, hands: Hands, hand: Hand, *number: int) -> Values:
        if not hand:
            return (), (), False
        code = (min if self.lowest_first else max)(hand, key=hands.lying.__getitem__)
        return without(hand, [code]), (code,), True


class TakeAlike(Take):
    """Takes all the dice that show its second input. It writes those that come later, and them."""

    def is_later(self, shown: int, number: int) -> bool:
        return shown > number if self.lowest_first else shown < number

    def taken(self, hands: Hands, hand: Hand, *number: int) -> Values:
        shown = [(code, hands.lying[code].face.value) for code in hand]
        later = tuple([code for code, value in shown if self.is_later(value, *number)])
        return later, tuple([code for code, value in shown if (value,) == number])


@dataclass(eq=False)
class Choose(Instruction):
    """The player's choice. An option is a value for each key that it writes.

    Its inputs are: for named options, whether each is open; for a number, its two ends; for dice,
    those to choose from and the fewest and most. A fixed policy's inputs come after those.
    """

    kind: Literal["named", "number", "dice"] = "named"
    names: tuple[str, ...] = ()
    policy: tuple[Formula | None, ...] = ()
    """For each name, how a fixed policy decides it. Empty under best play."""
    conditional: bool = False
    """Whether the next instruction is a `Check` that rules some options out."""

    def options(self, hands: Hands, inputs: Sequence[Any]) -> list[Values]:
        found: list[Values]
        if self.kind == "named":
            places = range(len(self.names))
            found = [tuple(at == one for at in places) for one in places if inputs[one]]
        elif self.kind == "number":
            self._few(inputs[1] - inputs[0] + 1)
            found = [(number,) for number in range(inputs[0], inputs[1] + 1)]
        else:
            hand, least, most = inputs[:3]
            if len(hand) > 16:
                copies = Counter(hand).values()
                few = comb(len(copies) + min(max(most, 0), len(hand)), len(copies))
                self._few(min(few, prod(count + 1 for count in copies)))
            found = [(part,) for part in parts_of(hands.in_order(hand), least, most)]
        if not found:
            raise self.no_options()
        return found

    def _few(self, options: int) -> None:
        if options > MAX_OPTIONS:
            message = f"This is over the limit of {MAX_OPTIONS:,} options."
            raise self.written.error(message, None, LimitError)

    def no_options(self) -> DicewrightError:
        return self.written.error(
            "This can be left with no options. Keep one always open, or give the step a 'when'."
        )

    def by_policy(self, hands: Hands, inputs: Sequence[Any]) -> Values:
        wanted = inputs[len(inputs) - len(self.policy) :]
        if self.kind == "named":
            open_ = [(option.index(True), option) for option in self.options(hands, inputs)]
            asked = (option for at, option in open_ if self.policy[at] and wanted[at])
            others = (option for at, option in open_ if not self.policy[at])
            only = open_[0][1] if len(open_) == 1 else None
            if found := only or next(asked, None) or next(others, None):
                return found
            problem = "It takes none of the options that are open."
        elif self.kind == "number":
            if inputs[0] <= wanted[0] <= inputs[1]:
                return (int(wanted[0]),)
            problem = f"It gives {wanted[0]}, where the choice is {inputs[0]}..{inputs[1]}."
        else:
            hand, least, most, chosen = inputs
            if least <= len(chosen) <= most and without(hand, chosen) is not None:
                return (chosen,)
            taken, all_ = (shorten(str(hands.faces(dice))) for dice in (chosen, hand))
            problem = f"It takes {taken} from {all_}, which the choice does not allow."
        raise next(formula for formula in self.policy if formula).error(problem)


ByChance = Throw | Land | Draw


def is_played_best(one: Instruction) -> TypeGuard[Choose]:
    return isinstance(one, Choose) and not one.policy


def comes_round_again(code: Sequence[Instruction], end: int) -> bool:
    """Whether what is just before this place is inside a loop that goes on past it."""
    return any(isinstance(one, Jump) and one.target < end for one in code[end:])


def laid_out(replacements: Sequence[Sequence[Instruction]]) -> list[Instruction]:
    """One list, given what stands for each place. A jump goes to the start of what it led to."""
    starts = list(accumulate(map(len, replacements), initial=0))
    return [
        replace(one, target=starts[one.target]) if type(one) is Jump else one
        for one in chain.from_iterable(replacements)
    ]


def successors(code: Sequence[Instruction], place: int) -> tuple[int, ...]:
    """The end is the place after the last instruction."""
    if isinstance(jump := code[place], Jump):
        return (jump.target, place + 1) if jump.inputs else (jump.target,)
    return (place + 1,)
