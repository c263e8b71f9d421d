"""One roll of a procedure, with real or random dice."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from dicewright.dice.die import Face
from dicewright.language.binding.setup import Kind, Setup
from dicewright.language.nodes import Node
from dicewright.language.procedures import choices
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.choices import Choice, Shown
from dicewright.language.procedures.hands import Cards, CardsLeft, Cast, Hand, hand_of
from dicewright.language.procedures.instructions import Values
from dicewright.language.procedures.names import OWN, Variable
from dicewright.language.procedures.record import MOST_LINES, Event, Record, StepTaken, best_of
from dicewright.language.procedures.running import Run, open_options
from dicewright.language.throwing.throw import Offer, play
from dicewright.language.throwing.thrown import Throw, ThrownDie

OPPOSING_THROW = "opponent"
"""In a contest, how the name of the other side's throw begins."""

_MOST_LATEST = 8
_MOST_IN_VIEW = 18
_MOST_CARDS_LISTED = 20


class _Seen(NamedTuple):
    """How much of the record the player has been shown at a choice."""

    dice: int
    steps: int
    stories: int


class Roller(Run):
    """`within` names the throw that this roll is made for, if another rule rolls by this one."""

    def __init__(self, setup: Setup, record: Record, within: str = "") -> None:
        super().__init__(setup)
        self._within = self._step = within
        self.record, self._variables = record, self.procedure.names.variables
        self._shown = self.procedure.first_values()
        self._lying: dict[int, list[int]] = {}
        """For each hand, the places of its dice in the record."""
        self._in_view: dict[int, list[int]] = {}
        """The same, with its last few earlier dice if no choice has been made in between."""
        self._seen = _Seen(len(record.dice), len(record.steps) - 1, len(record.stories))
        self._picked_up: list[tuple[int, int | None]] = []
        self._taken: dict[str, Event] = {}
        """The dice that `each` has taken for the step that is about to begin."""

    def throw(self, key: int, cast: Cast) -> Hand | Callable[[str], int]:
        record, name = self.record, "" if key == OWN else self._variables[key].name
        record.purpose, first = self._named(name.replace("_", " ")), len(record.dice)
        if cast.setup.has_steps:
            within = record.purpose.strip().capitalize()
            record.steps.append(StepTaken(within, []))
            opposes = self.setup.versus is not None and name.startswith(OPPOSING_THROW)
            results = Roller(cast.setup, record.unasked() if opposes else record, within).results()
            record.steps.append(StepTaken(self._step, []))
            self._lay(key, first, len(record.dice))
            return results
        # With real dice, it matters which of the dice that `each` goes through this throw is for.
        taken = "; ".join(str(one) for one in record.steps[-1].events if one.action == "take")
        record.purpose += f" ({taken})" * bool(taken)
        throw = play(cast.setup, record, self._asking(name.replace("_", " ")))
        record.stories += throw.stories
        own_names = len(cast.setup.rules.groups) > 1 and not cast.setup.rules.from_notation
        for die in throw.dice:
            ruled = own_names and self._variables[key].rules and die.group != "pool"
            group = f"{name} {die.group}".strip() if ruled else name or die.group
            record.dice.append(replace(die, kind=die.kind._replace(group=group)))
        self._lay(key, first, len(record.dice))
        for group in dict.fromkeys(die.group for die in record.dice[first:]) or [name or "pool"]:
            faces = [_face(die) for die in record.dice[first:] if die.group == group]
            record.note(Event("throw", group, faces))
        return self.hand_thrown(cast, throw)

    def _asking(self, name: str) -> Callable[[Throw, Offer], Sequence[int]] | None:
        """A re-roll's question names its step and its throw, as many may be by one rule."""
        choose, place = self.record.choose, ", ".join(filter(None, (self._step, name)))
        if not (choose and place):
            return choose
        place = place[0].upper() + place[1:]
        return lambda throw, offer: choose(throw, replace(offer, why=f"{place}: {offer.why}"))

    def _lay(self, key: int, first: int, end: int) -> None:
        self._lying[key], in_view = list(range(first, end)), self._in_view.setdefault(key, [])
        if in_view and in_view[0] < self._seen.dice:
            in_view.clear()
        in_view += self._lying[key]
        del in_view[:-_MOST_IN_VIEW]

    def _named(self, step: str) -> str:
        return ", ".join(filter(None, (self._within, step)))

    def lift(self, key: int, chosen: Hand) -> None:
        """Of equal dice the first is taken. Those that were moved to this hand are not traced."""
        free, found = list(self._lying.get(key, ())), []
        for code in self.hands.in_order(chosen):
            piece, dice = self.hands.pieces[code], self.record.dice
            alike = [
                at for at in free if (dice[at].die, dice[at].face) == (piece.kind.die, piece.face)
            ]
            place = min(
                alike, key=lambda at: not dice[at].group.endswith(piece.kind.group), default=None
            )
            free = [at for at in free if at != place]
            found.append((code, place))
        self._picked_up = sorted(
            found, key=lambda one: len(self.record.dice) if one[1] is None else one[1]
        )

    def land(self, key: int, hand: Hand) -> Hand:
        record, name = self.record, "the dice" if key == OWN else self._variables[key].name
        if not self._picked_up:
            return hand
        record.purpose = self._named(f"the re-roll of {name}")
        hand, throw = self.thrown_again(hand, [code for code, _ in self._picked_up], record)
        record.stories += throw.stories
        places = [place for _, place in self._picked_up]
        for die, place in zip(throw.dice, places + [None] * len(throw.dice), strict=False):
            if place is None:
                self._lying.setdefault(key, []).append(len(record.dice))
                record.dice.append(replace(die, kind=die.kind._replace(group=die.group or name)))
            else:
                old = record.dice[place]
                faces, why = old.faces + die.faces, (*old.why, "re-rolled", *die.why)
                later = (*old.later, die.face)
                record.dice[place] = replace(old, face=die.face, faces=faces, why=why, later=later)
        groups = dict.fromkeys(die.group for die in throw.dice) if key == OWN else {name: None}
        for group in groups:
            record.note(Event("reroll", group, self._faces_of(hand, group if key == OWN else None)))
        return hand

    def draw(
        self, key: int, deck: list[int], weights: Mapping[Face, int], nth: int, of: int
    ) -> int:
        name, lying = self._variables[key].name, self.hands.lying
        purpose = name + f", {nth} of {of}" * (of > 1)
        copies = Counter(lying[code].face for code in deck)
        die = self.hands.pieces[deck[0]].kind.die
        self.record.purpose, rules = "", self.setup.rules.procedure
        thrown = rules.decks[die.name].thrown if rules and die.name in rules.decks else None
        if thrown and thrown.dice:
            die = thrown.dice.dice[0]
            faces = [self.record.draw(die, purpose)]
            while faces[-1] not in copies:
                faces.append(self.record.draw(die, f"re-rolling the repeated {faces[-1]}"))
        else:
            shares = tuple(count * weights.get(face, 1) for face, count in copies.items())
            suits = tuple(self.procedure.scope.suits)
            gone = tuple([face for face in die.faces if face not in copies])
            left = CardsLeft(die.name, tuple(copies), die.bonus, shares, suits=suits, others=gone)
            faces = [self.record.draw(left, purpose)]
        face, why = faces[-1], tuple(f"re-rolled the repeated {one}" for one in faces[:-1])
        self.record.dice.append(ThrownDie(Kind(name, die), face, tuple(faces), why, face))
        return next(code for code in deck if lying[code].face == face)

    def choose(self, place: int, values: list[Any], inputs: Values) -> Values:
        record, procedure, choose = self.record, self.procedure, self.procedure.code[place]
        assert isinstance(choose, do.Choose) and procedure.aim
        options = open_options(procedure, place, values, inputs)
        listed, choice, taken = choices.described(choose, self.hands, options), None, 0
        if len(options) > 1:
            advice = None if record.picks else record.advise(self.setup, place, values, options)
            if advice:
                listed = [
                    one._replace(worth=worth) for one, worth in zip(listed, advice[0], strict=True)
                ]
            in_view = sorted({*chain(*self._lying.values(), *self._in_view.values())})
            stories = record.stories[self._seen.stories :][-MOST_LINES:]
            lines = (*record.lines(), *stories)
            choice = Choice(
                f"{self._within}: " * bool(self._within) + choices.question_at(procedure, place),
                tuple(listed),
                options.index(advice[1]) if advice else None,
                choices.aim_in_words(procedure),
                procedure.aim.is_chance,
                self._situation(values),
                tuple(record.drawn),
                lines,
                tuple(record.dice[at] for at in in_view),
                tuple(procedure.scope.suits),
                self._piles(values),
                lines[-min(self._steps_unseen() + len(stories), _MOST_LATEST) :],
            )
            self._seen = _Seen(len(record.dice), len(record.steps) - 1, len(record.stories))
            taken = record.decide(choice) if record.decide else best_of(choice)
        record.note(Event("choose", _chosen_name(choose), listed[taken].label, choice, not choice))
        return options[taken]

    def reads_only_what_was_thrown(self, nodes: Sequence[Node], values: list[Any]) -> bool:
        """Whether these read no number, and only hands that are as their one throw left them."""
        numbers, hands, _ = self.procedure.names.reads(*nodes)
        for variable in (self._variables[key] for key in hands):
            own = variable.key == OWN
            groups = self.setup.rules.groups if own else [variable.name]
            thrown = sorted(die.face for die in self.record.dice if die.group in groups)
            held = values[variable.key]
            if held is None or not (own or variable.kind == "dice"):
                return False
            if thrown != sorted(die.face for die in self.hands.dice(held)):
                return False
        return not numbers

    def _steps_unseen(self) -> int:
        """At least one. The step of the last choice counts if it went on after that."""
        first, *later = (step.events for step in self.record.steps[self._seen.steps :])
        return max(1, sum(map(bool, later)) + bool(first and not first[-1].choice))

    def _piles(self, values: list[Any]) -> tuple[str, ...]:
        """What is drawn from, and any other heap of cards that is too big to take in."""
        decks = {one.writes[0] for one in self.procedure.code if isinstance(one, do.Draw)}
        return tuple(
            one.name
            for one in self._variables
            if one.key in decks
            or (
                isinstance(hand := values[one.key], tuple)
                and len(hand) > _MOST_CARDS_LISTED
                and isinstance(self.hands.pieces[hand[-1]].kind.die, Cards)
            )
        )

    def _situation(self, values: list[Any]) -> dict[str, Shown]:
        choosing = (one for one in self.procedure.code if isinstance(one, do.Choose))
        chosen = {key for one in choosing for key in one.writes}
        # A die that `each` has finished with is no longer held.
        taking = (one.writes[1] for one in self.procedure.code if isinstance(one, do.Take))
        chosen |= {key for key in taking if not values[key]}
        found: dict[str, Shown] = {}
        for one in self._variables:
            value = values[one.key]
            if not isinstance(value, int | tuple) or one.key in chosen:
                continue
            if one.key == OWN:
                for group in dict.fromkeys(kind.group for kind in self.setup.kinds):
                    found[group] = self._faces_of(values[OWN], group)
            elif not one.hidden and one.name.isidentifier():
                found[one.name] = self._shown_as(one, value)
        return found

    def _faces_of(self, hand: Hand, group: str | None) -> Shown:
        return self.hands.faces(hand_of(self.hands.dice(hand, "final", group)))

    def _shown_as(self, variable: Variable, value: Any) -> Shown:
        if variable.holds_dice:
            return self.hands.faces(value)
        if variable.words:
            return variable.words[int(value)]
        return bool(value) if variable.kind == "flag" else int(value)

    def done(self, instruction: do.Instruction, values: list[Any]) -> None:
        record, written = self.record, [self._variables[key] for key in instruction.writes]
        match instruction:
            case do.Begin():
                self._step = self._named(instruction.written.text)
                record.steps.append(StepTaken(self._step, [*self._taken.values()]))
                self._taken.clear()
            case do.Assign(is_next=True) if not written[0].hidden:
                name = written[0].name
                self._taken[name] = Event("take", name, [values[written[0].key]])
            case do.Assign() if not written[0].hidden:
                self._note_change(written[0], values[written[0].key])
            case do.Draw():
                end = len(record.dice) - sum(len(values[one.key]) for one in written[1:])
                for one in written[1:]:
                    self._lay(one.key, end, end := end + len(values[one.key]))
                    record.note(Event("draw", one.name, self.hands.faces(values[one.key])))
            case do.Take() if isinstance(instruction, do.TakeAlike) or values[written[2].key]:
                name, die = written[1].name, values[written[1].key]
                self._taken[name] = Event("take", name, self.hands.faces(die))
            case do.Take() | do.Assign(is_next=True):
                self._taken.clear()
            case do.Choose(policy=policy) if policy:
                taken_option = tuple(values[key] for key in instruction.writes)
                [option] = choices.described(instruction, self.hands, [taken_option])
                record.note(Event("choose", _chosen_name(instruction), option.label))

    def _note_change(self, variable: Variable, value: Any) -> None:
        shown, events = self._shown_as(variable, value), self.record.steps[-1].events
        lately = (*events, *self._taken.values())
        just_thrown = any(event[1:3] == (variable.name, [shown]) for event in lately)
        if value != self._shown[variable.key] and not just_thrown:
            self.record.note(Event("set", variable.name, shown))
        self._shown[variable.key] = value


def _chosen_name(choose: do.Choose) -> str:
    return "" if choose.kind == "named" else choose.names[0]


def _face(die: ThrownDie) -> int | str:
    return "-" if die.die.shown(die.face) == "-" else die.face.json
