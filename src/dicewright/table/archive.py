"""A campaign as JSON Lines: a heading line, then one line for each move."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from dicewright.errors import DicewrightError, StorageError
from dicewright.support.toml import check_format
from dicewright.support.validation import validate
from dicewright.table import history
from dicewright.table.changes import Json, applied
from dicewright.table.command import GM
from dicewright.table.game import game_named, ruleset_of
from dicewright.table.shapes import RollRecord, Shape, Text
from dicewright.table.store import FORMAT, Move, Store
from dicewright.table.view import Viewing

MAX_LINE = 50_000_000


class _Rules(Shape):
    id: Text
    text: Text


class _Heading(Shape):
    format: int
    kind: Literal["campaign"]
    game: Text
    ruleset: _Rules
    moves: int = Field(ge=1)


class _Change(Shape):
    path: list[Text] = Field(min_length=1, max_length=10)
    old: Any = Field(None, alias="from")
    to: Any = None


class _Event(Shape):
    kind: Text
    name: Text | None
    text: Text
    secret: bool
    roll: RollRecord | None
    changes: list[_Change]


class _Said(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True, defer_build=True)
    command: Text


class _Move(Shape):
    move: int
    at: Text
    actor: Text
    key: Text | None
    command: _Said
    events: list[_Event] = Field(min_length=1)


def _line(data: Json) -> str:
    return json.dumps(data, separators=(",", ":")) + "\n"


def whole(store: Store) -> Iterator[str]:
    count = store.links().number
    yield _line({"format": FORMAT, "kind": "campaign", **store.document("setting"), "moves": count})
    for number in range(1, count + 1):
        move = store.move(number)
        said = {"at": move.at, "actor": move.actor, "key": move.key, "command": move.command}
        yield _line({"move": number, **said, "events": move.events})


def public(store: Store, entries: Iterable[Json]) -> Iterator[str]:
    yield _line({"format": FORMAT, "kind": "log", **store.document("setting")})
    yield from map(_line, entries)


def read(store: Store, lines: Iterable[str]) -> None:
    """Fill an empty store from an export, checking every line against those before it."""
    heading: Json | None = None
    state: Json = {}
    for number, line in enumerate(lines, 1):
        if not line.strip("\ufeff \t\r\n"):
            continue
        try:
            if heading is None:
                heading = _read_heading(_parse(line))
                store.put("setting", {"game": heading["game"], "ruleset": heading["ruleset"]})
            else:
                state = _read_move(store, _parse(line), state)
                validate(game_named(heading["game"]).table.state, state)
        except StorageError:
            raise
        except DicewrightError as error:
            raise DicewrightError(error.message, line=number) from None
    if heading is None:
        raise DicewrightError("The export is empty.")
    if (found := store.links().number) != heading["moves"]:
        raise DicewrightError(f"The export should hold {heading['moves']} moves, but has {found}.")
    _check_playable(heading, state)
    store.put("state", state)


def _parse(line: str) -> Json:
    if len(line) > MAX_LINE:
        raise DicewrightError(f"A line is over the limit of {MAX_LINE:,} characters.")
    try:
        data = json.loads(line.lstrip("\ufeff"), parse_float=_whole, parse_constant=_whole)
        if "\\u" in line or not line.isascii():
            json.dumps(data, ensure_ascii=False).encode()  # Half a surrogate pair is not text.
    except (ValueError, RecursionError) as error:
        reason = getattr(
            error, "msg", "a value is too long or deep, or is not text or a whole number"
        )
        raise DicewrightError(f"This is not a line of an export: {reason}.") from None
    if not isinstance(data, dict):
        raise DicewrightError("Each line of an export is a JSON object.")
    return data


def _whole(text: str) -> int:
    raise ValueError(text)


def _read_heading(data: Json) -> Json:
    if data.get("kind") == "log":
        raise DicewrightError("This is a player's log. Only the GM's export can be imported.")
    if "kind" not in data or type(data.get("format")) is not int:
        raise DicewrightError("This is not a campaign export: its heading line is missing.")
    check_format(data, FORMAT)
    validate(_Heading, data)
    try:
        ruleset = ruleset_of(data)
    except DicewrightError as error:
        raise DicewrightError(f"Its ruleset cannot be read. {error.message}") from None
    game = game_named(data["game"])
    if game.name != data["game"] or not game.plays(ruleset):
        raise DicewrightError(f"Its ruleset does not play the game {data['game']}.")
    return data


def _read_move(store: Store, data: Json, state: Json) -> Json:
    validate(_Move, data)
    verb = data["command"]["command"]
    links = history.next_links(store, verb)
    if data.pop("move") != links.number:
        raise DicewrightError(f"Move {links.number} should come here.")
    if data["key"] is not None and store.move_with(data["key"]):
        raise DicewrightError("An earlier move has the same key.")
    changes = [change for event in data["events"] for change in event["changes"]]
    if verb in ("undo", "redo") and changes != history.reversal(store, verb)["changes"]:
        raise DicewrightError(f"This {verb} does not match the move that it concerns.")
    state = applied(state, changes)
    store.append(Move(**data), links)
    return state


def _check_playable(heading: Json, state: Json) -> None:
    """A view reads every sheet and every roll in progress."""
    game = game_named(heading["game"])
    model = game.table.state.model_validate(state)
    Viewing(game, ruleset_of(heading)).shown(model, state, GM, seq=0)
