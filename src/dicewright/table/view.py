"""The table as one viewer sees it. What is hidden from them is left out, not marked."""

from functools import lru_cache
from typing import Any, NamedTuple

from dicewright.ruleset import Ruleset
from dicewright.ruleset.successes import success_tally
from dicewright.support.encoding import members
from dicewright.table.changes import Json
from dicewright.table.command import Actor
from dicewright.table.game import Game
from dicewright.table.state import State


class Shown(NamedTuple):
    """A view as JSON text. All players see the same, so it serves each of them."""

    seq: int
    names: tuple[str, ...]
    # The view's members but for `seq` and `viewer`, without the braces.
    table: str

    def json(self, viewer: Actor, before: str = "", after: str = "") -> str:
        """The whole view, within any other text, so that it is copied only once."""
        own = _viewer(viewer.gm, viewer.character)
        return f'{before}{{{self.table},"seq":{self.seq},{own}}}{after}'


@lru_cache(maxsize=1024)
def _viewer(gm: bool, character: str | None) -> str:
    return members({"viewer": {"gm": gm, "character": character}})


class _Written(NamedTuple):
    """A character's member of a view, and all that it was made from."""

    source: tuple[Json, Any]
    text: str


class Viewing:
    """One campaign's views. A move leaves most characters as they were, so their text is kept."""

    def __init__(self, game: Game, ruleset: Ruleset) -> None:
        self._game = game
        self._ruleset = ruleset
        # The table's parameters, and the members that hang on nothing else.
        self._played: tuple[Json | None, str] = (None, "")
        # The characters as last shown to a player, and to the GM.
        self._written: list[dict[str, _Written]] = [{}, {}]

    def shown(self, state: State, stored: Json, viewer: Actor, seq: int, **more: object) -> Shown:
        """`stored` is the state as JSON, and `more` is further members."""
        own = self._game.views.view(state, self._ruleset, viewer)
        written = self._written[viewer.gm] = {
            name: self._character(name, state, (stored["characters"][name], given))
            for name, given in own.pop("characters").items()
        }
        choices = own.get("choices", {}) | {"table_parameter": list(state.parameters)}
        table = {
            "title": state.title,
            "session": state.session,
            "scene": state.scene,
            "scene_title": state.scene_title,
            "options": stored.get("options", {}) | {"dialect": state.dialect},
            "timers": {
                name: timer for name, timer in state.timers.items() if viewer.gm or not timer.hidden
            },
            "foes": {},
            **own,
            "choices": choices | (_settable(state) if viewer.gm else {}),
            **more,
        }
        characters = ",".join([one.text for one in written.values()])
        if self._played[0] != state.parameters:
            self._played = dict(state.parameters), _played(self._game, self._ruleset, state)
        text = f'{self._played[1]},{members(table)},"characters":{{{characters}}}'
        return Shown(seq, tuple(state.characters), text)

    def _character(self, name: str, state: State, source: tuple[Json, Any]) -> _Written:
        for written in self._written:
            if name in written and written[name].source == source:
                return written[name]
        shown = self._game.views.character(state.characters[name], self._ruleset, source[1])
        usual: Json = {"call": None, "effects": [], "choices": {}}
        return _Written(source, members({name: usual | shown}))


def _settable(state: State) -> dict[str, tuple[str, ...]]:
    """What the GM may set of each kind of thing that is at the table."""
    kinds = {"character": state.characters, "foe": state.foes, "timer": state.timers}
    examples = {kind: next(iter(some.values())) for kind, some in kinds.items() if some}
    return {f"{kind}_value": one.settable() for kind, one in (examples | {"table": state}).items()}


def _played(game: Game, ruleset: Ruleset, state: State) -> str:
    about = {
        "id": ruleset.id,
        "name": ruleset.name,
        "success_tally": success_tally(ruleset),
        "tallies": {name: tally.label for name, tally in ruleset.tallies.items()},
        "contest": ruleset.contest,
    }
    listed = {
        name: {
            "kind": parameter.kind,
            "value": state.parameters.get(name, parameter.default),
            "choices": parameter.choices,
            "min": parameter.min,
            "max": parameter.max,
            "help": parameter.help,
        }
        for name, parameter in ruleset.parameters.items()
    }
    played = {"format": 1, "game": game.name, "ruleset": about, "parameters": listed}
    return members(played | game.views.fixed)
