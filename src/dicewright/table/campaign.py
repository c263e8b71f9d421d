"""A campaign: commands go in; the log and each viewer's picture of the table come out."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dicewright.errors import DicewrightError
from dicewright.language.rulefile.document import own_file
from dicewright.ruleset import Ruleset, builtin_names, load, load_builtin
from dicewright.support.encoding import decode
from dicewright.support.names import choose, fold
from dicewright.support.validation import validate
from dicewright.table import history
from dicewright.table.changes import Json, applied
from dicewright.table.command import GM, Actor, Command, ForbiddenError
from dicewright.table.database import damaged
from dicewright.table.game import commands_of, game_named, game_of, games, ruleset_of
from dicewright.table.identity import CharacterIdentities, campaign_identity, founding_key
from dicewright.table.numbering import Numbering
from dicewright.table.play import AnyPlay, Play, Proposal
from dicewright.table.records import preview_json
from dicewright.table.state import State
from dicewright.table.store import Move, Store

if TYPE_CHECKING:
    from dicewright.table.view import Shown, Viewing

Said = Command | Mapping[str, Any]
_MOST = 2**62


@dataclass(frozen=True)
class Result:
    """What a command did, as its giver may see it. `repeated` marks a retry that did nothing."""

    entries: list[Json]
    seq: int
    repeated: bool = False

    def to_json(self) -> Json:
        return {"format": 1, "seq": self.seq, "repeated": self.repeated, "entries": self.entries}


class Campaign:
    """One campaign file. Make it with `create`, `open` or `restore`; any thread may use it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._setting = store.document("setting")
        self._game = game_named(self._setting["game"])
        self.path = store.path
        self._founding = store.move(1)
        self._gapless = (store.replacements, Numbering())
        # The state as it was last stored or read, and the same as a model.
        self._modelled: tuple[Json, State] | None = None
        self.game = self._game.name
        self.ruleset = ruleset_of(self._setting)
        self.commands = commands_of(self.game)

    @classmethod
    def create(
        cls,
        path: str | Path,
        ruleset: Ruleset | str | Path,
        title: str = "",
        parameters: Mapping[str, Any] | None = None,
    ) -> Self:
        """Start a campaign with its own copy of the ruleset. No file is ever overwritten."""
        rules = (
            ruleset if isinstance(ruleset, Ruleset) else ruleset_named(own_file(ruleset) or ruleset)
        )
        game = game_of(rules)
        game.check_ruleset(rules)
        play = Play(game.table.state(), {}, rules, GM)
        play.state.title = " ".join((title or Path(path).stem).split())[:100]
        play.tell("campaign", f"{play.state.title} begins, playing {rules.name}.")
        if parameters:
            from dicewright.table.commands import Options
            from dicewright.table.procedures import options

            options(play, validate(Options, {"parameters": dict(parameters)}))
        setting = {"game": game.name, "ruleset": {"id": rules.id, "text": rules.standalone_text()}}
        with Store.creating(Path(path)) as store:
            store.put("setting", setting)
            move = Move(_now(), str(GM), {"command": "new"}, play.close(), founding_key())
            store.append(move, history.next_links(store, "new"))
            store.put("state", play.told)
        return cls.open(path)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        store = Store.open(Path(path))
        try:
            return cls(store)
        except BaseException:
            store.close()
            raise

    @classmethod
    def restore(cls, path: str | Path, lines: str | Iterable[str]) -> Self:
        """Make a new campaign file from the GM's export of one."""
        from dicewright.table import archive

        with Store.creating(Path(path)) as store:
            archive.read(store, lines.split("\n") if isinstance(lines, str) else lines)
            store.put("import", {"format": 1, "at": _now()})
        return cls.open(path)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def identity(self) -> str:
        """The same after a rename, a copy or an export; no other campaign has it."""
        return campaign_identity(self._founding)

    @property
    def seq(self) -> int:
        """The newest number in the log, whichever process wrote it."""
        return self._store.seq

    @property
    def replacements(self) -> int:
        """How often an older or a diverged copy has been put over the file since it was opened."""
        return self._store.replacements

    @property
    def imported(self) -> str | None:
        """When this file was made from an export, if it was."""
        return self._store.document("import")["at"] if self._store.has("import") else None

    def snapshot(self, *, write: bool = False) -> AbstractContextManager[None]:
        """Reads inside this `with` all see the same moment. It holds up writers, so be brief.

        With `write` it may hold moves too, which are stored when it ends, unless by an error.
        """
        return self._store.transaction(write=write)

    def identities(self) -> dict[str, str]:
        """Each character's identity, by name. A newcomer never has an earlier namesake's."""
        return self._characters.by_name()

    @cached_property
    def _characters(self) -> CharacterIdentities:
        return CharacterIdentities(self._store, self.identity)

    def execute(
        self,
        command: Said,
        actor: Actor = GM,
        *,
        key: str | None = None,
        override: bool = False,
        seed: int | None = None,
        seen: int | None = None,
    ) -> Result:
        """Do one command in one durable transaction. With a `key`, a retry does nothing more.

        `seen` is the newest entry that the giver had seen. If a later one bears on the command,
        it is refused.
        """
        said = self._accept(command, actor, override)
        verb = said.spec.name
        record = {"command": verb, **said.model_dump(mode="json", exclude_defaults=True)}
        key = _scoped(key, actor)
        store = self._store
        with store.transaction(write=True):
            if key and (number := store.move_with(key)):
                if store.move(number).command != record:
                    raise DicewrightError("That key was already used for another command.")
                return self._result(actor, *store.span_of(number), repeated=True)
            before, since = store.document("state"), store.seq
            if verb in ("undo", "redo"):
                events = [history.reversal(store, verb)]
                state = unchecked = applied(before, events[0]["changes"])
            else:
                play = self._play(actor, override=override, seed=seed)
                self._judge(play, said)
                events, state, unchecked = play.close(), play.told, play.to_check()
            self._modelled = state, validate(self._game.table.state, unchecked)
            if seen is not None:
                from dicewright.table.unseen import Unseen

                unseen = Unseen(store, self._numbering(actor).stored(seen), actor.gm, key)
                changes = [change for event in events for change in event["changes"]]
                unseen.check(said, record, before, changes)
            links = history.next_links(store, verb)
            store.append(Move(_now(), str(actor), record, events, key), links)
            store.put("state", state)
            return self._result(actor, since)

    def preview(self, command: Said, actor: Actor = GM, advice: bool = True) -> Json:
        """The pool that a command would throw, itemised, with its odds. Nothing changes."""
        said = self._accept(command, actor)
        play = self._play(actor, previewing=True)
        try:
            if said.spec.previews:
                self._judge(play, said)
        except Proposal as proposal:
            return preview_json(self.ruleset, proposal, [*map(str, play.refusals)], advice)
        raise DicewrightError(f"This {said.spec.name} throws no dice, so it has no preview.")

    def advice(self, name: str, actor: Actor = GM) -> Json:
        """For a roll in progress: the chances that re-rolling each die would give."""
        if (advise := self._game.views.advice) is None:
            raise DicewrightError("This game has no re-rolls to advise on.")
        return advise(self._play(actor), name)

    def view(self, viewer: Actor = GM) -> Json:
        """The table as it stands, without what is hidden from this viewer."""
        view: Json = decode(self._shown(viewer).json(viewer))
        return view

    def _shown(self, viewer: Actor) -> "Shown":
        """The view as JSON text, for a server to send to many."""
        with self._store.transaction():
            (stored, state), links = self._state(), self._store.links()
            undo, redo = (bool(top) and viewer.gm for top in (links.undo, links.redo))
            numbers = self._numbering(viewer)
            seq = numbers.shown(numbers.newest)
            return self._viewing.shown(state, stored, viewer, seq, can_undo=undo, can_redo=redo)

    @cached_property
    def _viewing(self) -> "Viewing":
        from dicewright.table.view import Viewing

        return Viewing(self._game, self.ruleset)

    def log(
        self,
        viewer: Actor = GM,
        *,
        since: int = 0,
        before: int | None = None,
        last: int | None = None,
        limit: int | None = None,
    ) -> list[Json]:
        """Entries between two numbers, oldest first: all, the `last` so many, or the first."""
        if any(not 0 <= number <= _MOST for number in (since, before, last, limit) if number):
            raise DicewrightError("A place in the log, or a number of entries, is 0 or more.")
        entries = self._entries(viewer, since, before, newest_first=last is not None)
        if last is not None:
            return list(islice(entries, last))[::-1][:limit]
        return list(islice(entries, limit))

    def export(self, viewer: Actor = GM) -> Iterator[str]:
        """JSON Lines: the whole campaign for the GM, and for a player the log that they see."""
        from dicewright.table import archive

        store = self._store
        return archive.whole(store) if viewer.gm else archive.public(store, self._entries(viewer))

    def recap(self, viewer: Actor = GM) -> str:
        """The story so far in Markdown, by session and scene, without what was undone."""
        from dicewright.table.recap import recap

        return recap(self.view(viewer), self._store.entries(viewer.gm))

    def luck(self, viewer: Actor = GM) -> Json:
        """Each roller's dice beside the exact expectation."""
        from dicewright.table.luck import luck_report

        return luck_report(self.ruleset, self._store.entries(viewer.gm))

    def sheet(self, name: str) -> str:
        """A character's file as it now stands, with the XP won and spent at the table."""
        characters = self._store.document("state")["characters"]
        character = characters[choose(name, characters, "character")]
        if "sheet" not in character:
            raise DicewrightError("This ruleset has no character sheets.")
        return str(character["sheet"])

    def verify(self) -> None:
        """Read the whole file, and check that its log folds to its state."""
        store, folded = self._store, Json()
        with store.transaction():
            store.check()
            for number in range(1, store.links().number + 1):
                for event in store.move(number).events:
                    folded = applied(folded, event["changes"])
            if folded != store.document("state"):
                raise damaged(self.path, "its log does not add up to its state")

    def _numbering(self, viewer: Actor) -> Numbering:
        if viewer.gm or not viewer.gapless:
            return Numbering(self.seq)
        with self._store.transaction():
            replacements, numbering = self._gapless
            if replacements != self.replacements:
                numbering = Numbering()
            self._gapless = (self.replacements, numbering.extended(self._store))
            return self._gapless[1]

    def _entries(
        self, viewer: Actor, since: int = 0, before: int | None = None, newest_first: bool = False
    ) -> Iterator[Json]:
        numbers = self._numbering(viewer)
        end = min(numbers.newest + 1, _MOST if before is None else numbers.stored(before))
        entries = self._store.entries(viewer.gm, numbers.stored(since), end, newest_first)
        return map(numbers.renumbered, entries)

    def _result(
        self, actor: Actor, since: int, before: int | None = None, repeated: bool = False
    ) -> Result:
        numbers = self._numbering(actor)
        entries = [*map(numbers.renumbered, self._store.entries(actor.gm, since, before))]
        return Result(entries, numbers.shown(numbers.newest), repeated)

    def _accept(self, command: Said, actor: Actor, override: bool = False) -> Command:
        if isinstance(command, Mapping):
            fields = dict(command)
            verb = str(fields.pop("command", ""))
            model = self.commands.get(verb) or self.commands[choose(verb, self.commands, "command")]
            command = validate(model, fields)
        elif type(command) not in self.commands.values():
            raise DicewrightError(f"{type(command).__name__} is not a command of this game.")
        if not actor.gm:
            _check_player(command, actor, override)
        return command

    def _state(self) -> tuple[Json, State]:
        stored = self._store.document("state")
        if self._modelled is None or self._modelled[0] is not stored:
            self._modelled = stored, self._game.table.state.model_validate(stored)
        return self._modelled

    def _play(self, actor: Actor, **how: Any) -> AnyPlay:
        with self._store.transaction():
            # A play changes its model, so nobody else may have that one again.
            (stored, state), self._modelled = self._state(), None
        return Play(state, stored, self.ruleset, actor, **how)

    def _judge(self, play: AnyPlay, command: Command) -> None:
        play.secret = getattr(command, "secret", False)
        self._game.table.judge(play, command)


def ruleset_named(name: str | Path) -> Ruleset:
    """A game's own ruleset, a built-in one, or a rule file."""
    game = games().get(name) if isinstance(name, str) else None
    source = game.rule_file if game and not game.any_ruleset else name
    return load_builtin(str(source)) if source in builtin_names() else load(source)


def _check_player(command: Command, actor: Actor, override: bool) -> None:
    if override:
        raise ForbiddenError("Only the GM can override a rule.")
    if command.spec.who == "gm":
        raise ForbiddenError(f"Only the GM can give the command {command.spec.name}.")
    if fields := command.gm_fields():
        raise ForbiddenError(f"Only the GM can use {fields[0]}.")
    if command.spec.who == "player":
        named = getattr(command, "name", "")
        if actor.character is None or fold(named) != fold(actor.character):
            raise ForbiddenError(f"You can act only for your own character, not for {named}.")


def _scoped(key: str | None, actor: Actor) -> str | None:
    """One actor's key never answers for another's."""
    if key is None:
        return None
    if not 0 < len(key) <= 200 or not key.isprintable():
        raise DicewrightError("A key is 1 to 200 printable characters.")
    return f"{'gm' if actor.gm else ascii(actor.character)}:{key}"


def _now() -> str:
    return datetime.now(UTC).isoformat()[:19] + "Z"
