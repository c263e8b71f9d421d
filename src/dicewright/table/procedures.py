"""What every table does alike: timers, scenes, notes, options and the GM's last word."""

from typing import Any

from pydantic import BaseModel

from dicewright.errors import DicewrightError
from dicewright.support.names import choose, counted, fold, spoken
from dicewright.support.validation import in_field, validate
from dicewright.table import commands
from dicewright.table.notation import RollNotation, roll_notation
from dicewright.table.play import AnyPlay, Handlers, new_name
from dicewright.table.shared import (
    advance_timer,
    name_scene,
    next_scene,
    next_session,
    parameters,
    with_table_parameters,
)
from dicewright.table.state import Record, Timer


def note(play: AnyPlay, command: commands.Note) -> None:
    play.tell("note", command.text, play.actor.character)


def remove(play: AnyPlay, command: commands.Remove) -> None:
    name = play.combatant(command.name)
    play.state.characters.pop(name, None)
    play.state.foes.pop(name, None)
    play.tell("remove", f"{name} leaves the table.", name)


def options(play: AnyPlay, command: commands.Options) -> None:
    chosen: dict[str, Any] = parameters(play, command.parameters)
    play.ruleset.rules.check_together(chosen)
    cleared = [choose(name, play.ruleset.parameters, "parameter") for name in command.clear]
    if both := chosen.keys() & cleared:
        raise DicewrightError(f"Either set {min(both)} or clear it, not both.")
    kept = with_table_parameters(play, chosen)
    play.state.parameters = {name: value for name, value in kept.items() if name not in cleared}
    own = command.model_dump(exclude={"parameters", "clear"}, exclude_none=True)
    for name, value in own.items():
        setattr(play.state if name == "dialect" else play.state.options, name, value)
    said = [f"{spoken(name)} is {str(value).lower()}" for name, value in (chosen | own).items()]
    said += [f"{spoken(name)} is left to the rules again" for name in cleared]
    if not said:
        raise DicewrightError("Name an option or a parameter to change.")
    play.tell("options", f"At this table, {', '.join(said)}.")


def set_value(play: AnyPlay, command: commands.Set) -> None:
    state = play.state
    owners = _owners(state)
    name = choose(command.name, owners, "character, foe or timer")
    with in_field("field"):
        holder, key, path = _find(owners[name], command.field)
    values = holder if isinstance(holder, dict) else holder.__dict__
    before = values.get(key, 0)
    if isinstance(before, BaseModel | dict):
        inner = ", ".join(f"{path}.{part}" for part in dict(before)) or f"{path}.NAME"
        raise DicewrightError(f"{path} holds several values. Set one of them: {inner}.")
    values[key] = _like(before, command.value)
    try:
        play.state = validate(type(state), state.model_dump(warnings=False))
    except DicewrightError as error:
        reason = next(iter(error.fields.values()))
        message = f"{path} cannot be '{command.value}'. {reason}"
        raise DicewrightError(message, fields={"value": reason}) from None
    owner = _owners(play.state)[name]
    holder, key, path = _find(owner, path)
    after = (holder if isinstance(holder, dict) else holder.__dict__)[key]
    secret = getattr(owner, "hidden", False) or key in getattr(holder, "gm_only", ())
    whose = "the table's" if name == "table" else f"{name}'s"
    text = f"The GM sets {whose} {path} to {_shown(after)} (it was {_shown(before)})."
    play.tell("set", text, None if name == "table" else name, secret=secret)


def _owners(state: Any) -> dict[str, Any]:
    return {**state.timers, **state.foes, **state.characters, "table": state}


def _shown(value: object) -> str:
    if isinstance(value, list):
        return counted(len(value), "item") if value else "none"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _find(owner: BaseModel, field: str) -> tuple[Any, str, str]:
    """The model or dict that holds a dotted field, its key there, and its proper name."""
    holder: Any = None
    inner: Any = owner
    keys = []
    for part in field.split("."):
        holder = inner
        if isinstance(holder, Record):
            known = [name for name in type(holder).model_fields if name not in holder.not_set]
            keys.append(choose(part, [*known, *holder.on_sheet], "value"))
            if keys[-1] not in known:
                raise DicewrightError(f"Set {keys[-1]} by that name alone, with no dot.")
            inner = getattr(holder, keys[-1])
        elif isinstance(holder, dict):
            keys.append(next((key for key in holder if fold(key) == fold(part)), part))
            inner = holder.get(keys[-1])
        else:
            raise DicewrightError(f"There is no '{part}' in {'.'.join(keys)}.")
    return holder, keys[-1], ".".join(keys)


def _like(before: object, value: bool | int | str) -> object:
    if isinstance(before, list):
        parts = [part.strip() for part in str(value).split(",")]
        return [part for part in parts if part and part.lower() != "none"]
    if isinstance(value, str) and not isinstance(before, str) and value.lower() == "none":
        return None
    return str(value) if isinstance(before, str) else value


def start_timer(play: AnyPlay, command: commands.StartTimer) -> None:
    with in_field("timer"):
        name = new_name(command.timer, play.state.timers)
    play.state.timers[name] = Timer(**command.model_dump(exclude={"timer"}))
    text = f"The timer {name} starts, with {counted(command.segments, 'segment')}."
    play.tell("timer", text, secret=command.hidden)


def tick(play: AnyPlay, command: commands.Tick) -> None:
    advance_timer(play, play.timer(command.timer), command.by)


def reveal(play: AnyPlay, command: commands.Reveal) -> None:
    name = play.timer(command.timer)
    timer = play.state.timers[name]
    timer.hidden = False
    play.tell("timer", f"The timer {name} is revealed, at {timer.filled} of {timer.segments}.")


def drop_timer(play: AnyPlay, command: commands.DropTimer) -> None:
    name = play.timer(command.timer)
    play.tell("timer", f"The timer {name} is dropped.", secret=play.state.timers.pop(name).hidden)


def end_session(play: AnyPlay, command: commands.EndSession) -> None:
    next_session(play)
    next_scene(play, "")


def cancel(play: AnyPlay, command: commands.Cancel) -> None:
    name = play.combatant(command.name)
    who = play.state.characters.get(name) or play.state.foes[name]
    for waiting, words in who.waits.items():
        if dropped := getattr(who, waiting):
            setattr(who, waiting, None)
            secret = getattr(dropped, "secret", False)
            play.tell("cancel", f"The GM drops {name}'s {words}.", name, secret=secret)
            return
    raise DicewrightError(f"Nothing waits on {name}.")


HANDLERS: Handlers = {
    commands.Options: options,
    commands.Remove: remove,
    commands.Note: note,
    commands.Set: set_value,
    commands.StartScene: lambda play, command: name_scene(play, command.title),
    commands.EndScene: lambda play, command: next_scene(play, command.title),
    commands.EndSession: end_session,
    commands.StartTimer: start_timer,
    commands.Tick: tick,
    commands.Reveal: reveal,
    commands.DropTimer: drop_timer,
    commands.Cancel: cancel,
    RollNotation: roll_notation,
}
