"""From a rule file's [state], [[steps]], [repeat], [decks], [aim] and [policies] to their model."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import field, replace
from itertools import takewhile

from dicewright.dice.die import Die
from dicewright.errors import LimitError
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile import model
from dicewright.language.rulefile.dice import Dice
from dicewright.language.rulefile.document import identifier
from dicewright.language.rulefile.entry import MAX_ENTRIES, Entry
from dicewright.language.rulefile.order import action_of
from dicewright.support.names import hint
from dicewright.support.records import mutable_record

SECTIONS = ("state", "steps", "repeat", "decks", "aim", "policies")
BEST_PLAY = "best"
MAX_NESTING = 8

_REPEATS = "times while until"
_ACTIONS = ("throw", "draw", "choose", "reroll", "set", "steps")


def read_procedure(top: Entry, dice: Dice, usual: Die | None) -> model.Procedure | None:
    if "steps" not in top.data:
        for key in SECTIONS:
            if key in top.data:
                raise top.error(
                    f"[{key}] belongs to a rule with [[steps]], and this has none.", key
                )
        return None
    reader = _Reader(dice, usual)
    state = top.child("state").each_required("the start of")
    for start in state.values():
        if re.fullmatch(r"[0-9]+(\.\.[0-9]+|([\s,]+[0-9]+)+)", start.text.strip()):
            raise start.error("To start with several dice or tiles, list them under [decks].")
    decks = top.section("decks", dice.deck, "faces")
    for name in state.keys() & decks.keys():
        raise top.error(f"'{name}' is in both [state] and [decks]. Rename one.", "decks", name)
    reader.names |= state | {name: one.written for name, one in decks.items()}
    repeat = top.child("repeat").allow(_REPEATS)
    if "repeat" in top.data and not repeat.data:
        raise repeat.error("[repeat] needs one of times, while and until.")
    steps = model.StepRule("", tuple(reader.steps(top)), None, *_repeats(repeat, "[repeat]"))
    choices = [one for one in model.actions_in(steps) if isinstance(one, model.Chooses)]
    aim = _aim(top)
    if choices and not aim:
        raise choices[0].written.error(
            'A choice needs something to play for. Add, say: [aim] with highest = "win".'
        )
    if aim and not choices:
        raise top.error("There is an aim, but no step has a choose.", "aim")
    chosen = [name for one in choices for name in one.options]
    policies = top.section("policies", lambda entry: _policy(entry, chosen))
    return model.Procedure(state, decks, steps, aim, policies, reader.names)


def policy_parameter(top: Entry, procedure: model.Procedure | None) -> dict[str, model.Parameter]:
    """A file with fixed policies has a parameter to say which is played."""
    if not procedure or not procedure.policies:
        return {}
    choices = (BEST_PLAY, *(name.replace("_", "-") for name in procedure.policies))
    about = "How the choices are made"
    parameter = model.Parameter("policy", "choice", BEST_PLAY, choices=choices, help=about)
    usual = top.child("parameters").data.get("policy", BEST_PLAY)
    if isinstance(usual, Mapping) and usual.keys() == {"default"}:  # As a house rule leaves it.
        usual = usual["default"]
    if not isinstance(usual, str):
        message = "[policies] makes the parameter 'policy'. Give yours another name."
        raise top.error(message, "parameters", "policy")
    with top.at("parameters", "policy"):
        return {"policy": replace(parameter, default=parameter.accept(usual))}


def without_policy(top: Entry) -> Entry:
    """Beside [policies], `policy = "timid"` only says which is usual, and is read with them."""
    if not top.data.get("policies"):
        return top
    others = {name: one for name, one in top.child("parameters").data.items() if name != "policy"}
    return replace(top, data={**top.data, "parameters": others})


def _aim(top: Entry) -> model.Aim | None:
    if "aim" not in top.data:
        return None
    entry = top.child("aim", "highest").allow("highest lowest")
    if len(entry.data) != 1:
        raise entry.error('The aim needs either highest or lowest, as in highest = "win".')
    if "highest" in entry.data:
        return model.Aim(entry.required("highest", "the aim"), "higher")
    return model.Aim(entry.required("lowest", "the aim"), "lower")


def _policy(entry: Entry, chosen: list[str]) -> dict[str, Formula]:
    if entry.name == BEST_PLAY or not entry.data:
        raise entry.error("A policy needs a name other than 'best', and something to decide.")
    for name in entry.data:
        if name not in chosen:
            raise entry.error(f"No step chooses '{name}'. {hint(name, chosen)}", name)
    return {name: entry.required(name, f"the policy '{entry.name}'") for name in entry.data}


def _repeats(entry: Entry, what: str) -> tuple[Formula | None, Formula | None, Formula | None]:
    times, while_, until = (entry.formula(key, f"'{key}' of {what}") for key in _REPEATS.split())
    return times, while_, until


@mutable_record
class _Reader:
    dice: Dice
    usual: Die | None
    names: dict[str, Formula] = field(default_factory=dict)
    count: int = 0

    def steps(self, holder: Entry) -> Iterator[model.StepRule]:
        listed = holder.data["steps"]
        if not (
            isinstance(listed, list) and listed and all(isinstance(s, Mapping) for s in listed)
        ):
            raise holder.error("Each step is a table of its own, under [[steps]].", "steps")
        for place, data in enumerate(listed):
            entry = holder.inner(data, "steps", str(place))
            self.count += 1
            if self.count > MAX_ENTRIES or len(entry.path) > 2 * MAX_NESTING:
                with entry.at():
                    raise LimitError(f"A rule has at most {MAX_ENTRIES} steps, {MAX_NESTING} deep.")
            yield self._step(entry.respelt())

    def _step(self, entry: Entry) -> model.StepRule:
        keys = [key for key in entry.data if action_of(key) in _ACTIONS]
        own = replace(entry, data={key: None for key in entry.data if key not in keys})
        own.allow(f"name when {_REPEATS} each order {' '.join(_ACTIONS)}")
        name = entry.get("name", str) or ""
        what = f"the step '{name}'" if name else "this step"
        each = self._table(entry, "each").each_required("each") if "each" in entry.data else {}
        if "order" in entry.data and not each:
            raise entry.error("'order' goes with 'each', which goes through the dice.", "order")
        actions = [one for key in keys for one in self._action(entry, key)]
        if not actions:
            raise entry.error(f"This step does nothing. It needs one of: {', '.join(_ACTIONS)}.")
        if when := entry.formula("when", f"'when' of {what}"):
            _check_asked_first(entry, when)
        usual = "lowest" if any(one.items[0].kind == "span" for one in each.values()) else "highest"
        return model.StepRule(
            name,
            tuple(actions),
            when,
            *_repeats(entry, what),
            each,
            (entry.one_of("order", ("highest", "lowest")) or usual) == "lowest",
        )

    def _table(self, step: Entry, key: str) -> Entry:
        """A table whose keys are the names that it gives values to."""
        value = step.data[key]
        if key == "choose" and isinstance(value, list):
            value = {identifier(word): "true" for word in step.words(key)}
        if not isinstance(value, Mapping):
            example = {"throw": 'attack = "d20"', "set": 'hp = "hp - 1"'}.get(key, 'one = "..."')
            raise step.error(
                f"'{key}' needs a name for each thing, as in {key} = {{ {example} }}.", key
            )
        table = step.inner(value, key).respelt()
        if not table.data:
            raise table.error(
                "This choice has no options." if key == "choose" else f"'{key}' is empty."
            )
        for name in table.names():
            self.names.setdefault(name, table.mark(name, f"'{action_of(key)}'", name))
        return table

    def _action(self, step: Entry, key: str) -> Iterator[model.Action]:
        if key == "steps":
            yield from self.steps(step)
            return
        if key == "reroll":
            yield model.Rerolls(step.required(key, "the re-roll"))
            return
        table = self._table(step, key)
        names, key = list(table.data), action_of(key)
        if key == "throw":
            thrown = {name: self.dice.thrown(table, name, self.usual) for name in names}
            texts = {
                n: table.mark(t, "the throw", n) for n, t in table.data.items() if type(t) is str
            }
            yield model.Throws(table.mark("", "the throw"), thrown, texts)
        elif key == "set":
            yield model.Sets(table.each_required("setting"))
        elif key == "draw":
            yield model.Draws(
                {name: _selection(table, name, "draw", "from count") for name in names}
            )
        else:
            options = {name: _selection(table, name, "choice", "from count when") for name in names}
            yield model.Chooses(table.mark("", "the choice"), options)


def _check_asked_first(step: Entry, when: Formula) -> None:
    """Below a throw, a `when` looks as if it saw the new dice, but it would read the old ones."""
    for key in takewhile(lambda key: key != "when", step.data):
        if action_of(key) in ("throw", "draw", "choose"):
            for name in sorted(when.names & {identifier(str(one)) for one in step.data[key]}):
                raise when.error(
                    f"It is asked before the whole step, so it cannot see this step's '{name}'. "
                    f"Put a new [[steps]] line above it. If you mean an earlier '{name}', move the "
                    "'when' to the top of the step."
                )


def _selection(table: Entry, name: str, kind: str, keys: str) -> model.Selection:
    if kind == "draw" and re.match(r"\s*[0-9(]", str(table.data[name])):
        message = f'To draw several, write {name} = {{ from = "deck", count = 5 }}.'
        raise table.error(message, name)
    entry, what = table.child(name, "from").respelt().allow(keys), f"the {kind} '{name}'"
    return model.Selection(
        entry.required("from", what), entry.formula("count", what), entry.formula("when", what)
    )
