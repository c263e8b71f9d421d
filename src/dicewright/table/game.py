"""What the table needs of a game, and the way to a registered one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, Protocol

from dicewright.ruleset import Ruleset, loads
from dicewright.support.grid import Grid
from dicewright.support.names import choose
from dicewright.support.records import record
from dicewright.table.changes import Json
from dicewright.table.choices import Choice, Prompt
from dicewright.table.command import Actor, Command
from dicewright.table.play import AnyPlay, Handlers
from dicewright.table.state import State


@record
class TableRules:
    """A game's state, and its commands with their handlers.

    Each of `handlers` is a mapping, or the name of a module that has one as `HANDLERS` and is not
    imported until a command is looked for in it. The first to have a command's name holds.
    """

    state: type[State]
    handlers: Sequence[Handlers | str]
    _found: Handlers = field(default_factory=dict, compare=False, repr=False)

    def each_handler(self) -> Iterator[tuple[type[Command], Callable[[Any, Any], None]]]:
        for part in self.handlers:
            yield from (import_module(part).HANDLERS if isinstance(part, str) else part).items()

    def judge(self, play: AnyPlay, command: Command) -> None:
        if (kind := type(command)) not in self._found:
            self._found[kind] = next(one for model, one in self.each_handler() if model is kind)
        self._found[kind](play, command)


def _nothing(*_: object) -> Any:
    return ()


@record
class Views:
    """How a game's table is shown. All but `view`, `character` and `advice` read only a view."""

    # The game's part of what one viewer sees of the state.
    view: Callable[[Any, Ruleset, Actor], Json]
    # The party, and any foes: a row for each, with the name first.
    party: Callable[[Json], Sequence[Grid]]
    # What is shown of a character, from their record and what `view` put under their name. It
    # reads nothing else, and is called again only when one of the two has changed.
    character: Callable[[Any, Ruleset, Any], Json] = lambda who, rules, shown: shown
    # Members of every view that never change.
    fixed: Json = field(default_factory=dict)
    # Sentences that follow the session and scene, such as the round and the GM's bank.
    headline: Callable[[Json], Sequence[str]] = _nothing
    # One character's sheet, from their part of the view.
    details: Callable[[Json], Sequence[Grid]] = _nothing
    # The quick reference, given the tables of the ruleset's tallies, outcomes and parameters.
    reference: Callable[[Ruleset, Json, list[Grid]], list[Grid]] = lambda rules, view, usual: usual
    # What a roll in progress asks, by the name and their part of the view. The last argument
    # works out the advice, if any can be had.
    prompt: Callable[[str, Json, Callable[[], Json | None]], Prompt | None] = lambda *_: None
    # Besides a call, the rolls that a character has to make.
    waiting: Callable[[str, Json], Sequence[Choice]] = _nothing
    # Other ways to make a roll, by the roller's part of the view, the command and its preview.
    before_throw: Callable[[Json, Json, Json], Sequence[Choice]] = _nothing
    # The chances of each re-roll that a character's roll in progress allows.
    advice: Callable[[AnyPlay, str], Json] | None = None


class Game(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def any_ruleset(self) -> bool: ...
    @property
    def rule_file(self) -> str: ...
    @property
    def table(self) -> TableRules: ...
    @property
    def views(self) -> Views: ...
    def plays(self, rules: Ruleset) -> bool: ...
    def check_ruleset(self, rules: Ruleset) -> None: ...


def games() -> Mapping[str, Game]:
    """Games are built on the table, so it finds them as it would plug-ins: when it runs."""
    registered: Mapping[str, Game] = import_module("dicewright.games.registry").GAMES
    return registered


def game_named(name: str) -> Game:
    return games()[choose(name, games(), "game")]


def game_of(ruleset: Ruleset) -> Game:
    """The game that the ruleset is or extends, before one that can play any.

    A game's own table reads one throw, and would pass over any steps.
    """
    able = (game for game in games().values() if game.plays(ruleset))
    has_steps = bool(ruleset.rules.procedure) or "in_play" in ruleset.data
    return min(able, key=lambda game: game.any_ruleset != has_steps)


def ruleset_of(setting: Json) -> Ruleset:
    """A campaign's own copy of its ruleset."""
    return _ruleset(setting["ruleset"]["id"], setting["ruleset"]["text"])


@lru_cache(maxsize=32)
def _ruleset(name: str, text: str) -> Ruleset:
    return loads(text, name=name)


class _Commands(Mapping[str, type[Command]]):
    """Finding one command imports no more of the game than it has to."""

    def __init__(self, rules: TableRules) -> None:
        self._rules = rules
        self._found: dict[str, type[Command]] = {}

    def _models(self) -> Iterator[type[Command]]:
        yield from (model for model, _ in self._rules.each_handler())
        from dicewright.table.commands import Redo, Undo

        yield from (Undo, Redo)

    def __getitem__(self, name: str) -> type[Command]:
        if name not in self._found:
            for model in self._models():
                if self._found.setdefault(model.spec.name, model).spec.name == name:
                    break
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter({model.spec.name: None for model in self._models()})

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def commands_of(game: str) -> Mapping[str, type[Command]]:
    """A game's commands by name. The game is named as in `Campaign.game`."""
    return _Commands(game_named(game).table)
