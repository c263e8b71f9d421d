"""What the names in an expression mean, for one setting of the parameters."""

from collections.abc import Mapping
from dataclasses import field
from functools import cached_property

from dicewright.dice.die import Die, Face
from dicewright.dice.faces import NONE, card_named, cards_meant, in_suits
from dicewright.dice.pool import Pool, by_size
from dicewright.errors import DicewrightError
from dicewright.language.binding.functions import FUNCTIONS
from dicewright.language.binding.values import NO_FACES, Bound, FaceChoice, Word, literal
from dicewright.language.nodes import Const, Dice, Fault, Join, Node, Stage, View
from dicewright.language.parsing.grammar import Syntax
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile.model import Deck, RuleFile, Value
from dicewright.support.records import mutable_record, quick_record

POOL_FACTS = frozenset({"size", "largest_die", "pool_modifier"})
CONTEST_OUTCOMES = {"win": ">", "tie": "==", "loss": "<"}
OPPONENT = "versus_"


@quick_record
class Known:
    """A name's value, with what writing it out in full would cost."""

    value: Bound
    size: int = 0
    depth: int = 0


@mutable_record
class Scope:
    """One side of a roll. The opponent in a contest has a scope and a prefix of its own."""

    rules: RuleFile
    parameters: Mapping[str, Value]
    pool: Pool | None
    prefix: str = ""
    opponent: "Scope | None" = None
    known: dict[tuple[str, Stage], Known] = field(default_factory=dict)

    def held(self, tree: Syntax, stage: Stage, formula: Formula) -> Bound | None:
        """What a name or a call means, if it reads a value that a procedure's steps have set."""
        return None

    def held_dice(self, tree: Syntax, stage: Stage, formula: Formula) -> View | None:
        """The same, where dice can stand."""
        return None

    def rolled_dice(self) -> Mapping[Die, Die]:
        """The dice that are whole rolls, each under the die that stands in for it."""
        return {}

    def formula(self, name: str) -> Formula | None:
        rules = self.rules
        if name in rules.parameters:
            return None if name in self.parameters else rules.parameters[name].derive
        if name in rules.tallies:
            return rules.tallies[name].value
        return rules.effects[name].value if name in rules.effects else rules.terms.get(name)

    def group(self, name: str, stage: Stage) -> Dice:
        return Dice(self.prefix + name, stage)

    def all_dice(self, stage: Stage) -> View:
        if self.rules.hides_dice:
            raise DicewrightError(
                "This notation is worked out in stages, so a question can read only its total, as "
                "in total >= 7. To ask about its dice, write it as a rule file."
            )
        groups = [Dice(self.prefix + name, stage) for name in self.rules.groups]
        return groups[0] if len(groups) == 1 else Join(tuple(groups))

    def parameter(self, name: str) -> Bound:
        parameter = self.rules.parameters[name]
        value = self.parameters.get(name, parameter.default)
        if isinstance(value, str):
            return Word(value, parameter.choices)
        return literal(int(value or 0), parameter.kind == "flag")

    def built_in(self, name: str, stage: Stage) -> Bound | None:
        """The names that need no brackets. A file's own names come before these."""
        if name in ("true", "false"):
            return literal(int(name == "true"), True)
        if name in ("none", "top"):
            return NO_FACES if name == "none" else FaceChoice(NONE, top=True)
        if name in ("all", "first", "thrown"):
            return self.all_dice(
                stage if name == "all" else "first" if name == "first" else "thrown"
            )
        if name == "size":
            return literal(len(self.pool or ()))
        if name == "pool_modifier":
            return literal(sum(die.bonus for die in self.pool.dice) if self.pool else 0)
        if name == "largest_die":
            return self._largest_die()
        return None

    def _largest_die(self) -> Bound:
        if not self.pool:
            return Fault(lambda: DicewrightError("An empty pool has no largest die."))
        dice = set(self.pool.dice)
        if len(dice) > 1 and dice & self.rules.rolled.keys():
            message = f"{self.pool} has no largest die, since one of them is a whole roll."
            return Fault(lambda: DicewrightError(message))
        return Word(max(dice, key=by_size).name)

    @property
    def faces(self) -> list[Face]:
        """Those of the file's own dice and decks."""
        dice: list[Die | Deck] = [*self.rules.dice.values(), *self.decks]
        return [face for one in dice for face in one.faces]

    @cached_property
    def symbols(self) -> list[str]:
        return sorted({symbol for face in self.faces for symbol in face.symbols}.union(self.suits))

    @cached_property
    def cards(self) -> list[Face]:
        """Those that the decks list, each in its suits."""
        return [
            card for one in self.decks for face in one.faces for card in in_suits(face, one.suits)
        ]

    def cards_named(self, word: str) -> list[Face]:
        """For a name of several parts, such as `jack+hearts` or `11s`. A whole name comes first."""
        card = card_named(word, self.suits)
        if card and any(one.span and card.symbols[0] in one.suits for one in self.decks):
            return [card]
        on_dice = (face for die in self.rules.dice.values() for face in die.faces)
        if not self.decks or cards_meant(word, on_dice, ()):
            return []
        meant = cards_meant(word, self.cards, self.suits) if card or "+" in word else []
        parts = len(str(card or word).split("+"))
        return [one for one in meant if len(str(one).split("+")) == parts] or meant

    def names_the_blank(self, word: str) -> bool:
        """Words count as 0 too, so the number cannot choose the face that has no word."""
        return word in ("-", "0", "blank") and word not in self.symbols and Face(0) in self.faces

    @property
    def decks(self) -> list[Deck]:
        return list(self.rules.procedure.decks.values()) if self.rules.procedure else []

    @property
    def suits(self) -> list[str]:
        return list(dict.fromkeys(suit for deck in self.decks for suit in deck.suits))

    def names(self) -> list[str]:
        rules = self.rules
        contest = [*CONTEST_OUTCOMES, *(OPPONENT + name for name in rules.tallies)]
        return [
            *rules.tallies,
            *rules.outcomes,
            *(contest if self.opponent else []),
            *rules.parameters,
            *rules.terms,
            *rules.effects,
            *rules.scores,
            *rules.groups,
            *rules.tables,
            *FUNCTIONS,
            *sorted(POOL_FACTS),
        ]


def fixed(node: Node) -> int | None:
    """The node's value if the dice have no say in it."""
    if isinstance(node, Fault):
        raise node.error()
    return node.value if isinstance(node, Const) else None
