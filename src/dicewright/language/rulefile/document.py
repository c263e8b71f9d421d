"""A rule file's text and data, with `extends` resolved and every key traceable to its line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import field, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any, NamedTuple

from dicewright.dice.written import looks_like_dice
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.rulefile.editions import CURRENT, FIRST, needs_first_edition
from dicewright.language.rulefile.inheriting import REMOVABLE, with_house_rule
from dicewright.language.rulefile.order import action_of, in_written_order
from dicewright.support.files import check_size, read_text
from dicewright.support.names import find_name, fold, hint, plain, shorten
from dicewright.support.records import record
from dicewright.support.toml import check_format, line_of, parse_toml

FORMAT = 1
MAX_ANCESTORS = 16

_BUILT_IN = Path(__file__).parents[2] / "ruleset" / "builtin"
# Before these were built in, their names could only mean a user's own files.
_LATER_GAMES = ("call-of-cthulhu", "chronicles", "d20-check", "fate", "ironsworn", "pbta")
_NOT_INHERITED = (
    "name",
    "description",
    "claims",
    "reasons",
    "extends",
    "edition",
    "based_on",
    "example",
    "in_play",
)
_FREE_KEYS = ("tables", "scores", "swaps", "claims", "reasons", "rules")


class Layer(NamedTuple):
    file: str | None
    text: str
    data: Mapping[str, Any]
    within: tuple[str, ...] = ()
    """Where the data stands in the text, for a rule that is written out under [rules]."""
    built_in: bool = False
    first_edition_for: "Layer | None" = None
    """If it is a game's first edition: the house rule that asked for it, or seemed to."""


@record
class Document:
    """`layers` runs from the file itself to its oldest ancestor.

    `used` has the rulesets that it rolls by, each under the name by which it asks for it.
    """

    data: Mapping[str, Any]
    layers: tuple[Layer, ...]
    lineage: tuple[str, ...]
    used: Mapping[str, "Document"] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    """Doubts about what the notation meant, for a rule that was made from notation."""

    @property
    def stated_edition(self) -> dict[str, int]:
        """What a new house rule on this must say, so as not to be taken for an old one."""
        return {"edition": CURRENT} if _first_edition(self) else {}

    def guessed_edition(self) -> tuple[str | None, int | None] | None:
        """The file and line of an `extends` that was only taken to mean a first edition."""
        asker = self.layers[-1].first_edition_for if self.layers else None
        if asker is None or "edition" in asker.data:
            return None
        return asker.file, line_of(asker.text, [*asker.within, "extends"])

    def place(self, path: Sequence[str], start: str = "") -> tuple[str | None, int | None]:
        """The file and line that last set this key; in a long value, where `start` ends."""
        if not self.layers:
            return None, None
        layer = max(self.layers, key=lambda layer: _depth_in(layer.data, path))
        return layer.file, line_of(layer.text, [*layer.within, *map(action_of, path)], start)

    @contextmanager
    def at(self, path: Sequence[str]) -> Iterator[None]:
        """Errors raised inside are placed at this key's line."""
        try:
            yield
        except DicewrightError as error:
            if error.line is None:
                error.file, error.line = self.place(path)
            raise

    def in_play(self) -> "Document":
        """With the changes under [in_play]. Their errors are placed at their own lines."""
        changes = {key: value for key, value in self.data["in_play"].items() if key != "unless"}
        changed, home = self.changed(changes | self.stated_edition), self.layers[0]
        layer = home._replace(data=changed.layers[0].data, within=(*home.within, "in_play"))
        return replace(changed, layers=(layer, *changed.layers[1:]))

    def changed(self, changes: Mapping[str, Any]) -> "Document":
        data = _normalised(changes, None)
        base = _edition_for(layer := Layer(None, "", data), self)
        layers = (layer, *base.layers)
        kept = {key: value for key, value in base.data.items() if key not in ("example", "in_play")}
        own = {key: value for key, value in data.items() if key != "edition"}
        changed = replace(self, data=with_house_rule(kept, own), layers=layers)
        return _with_used(changed, None, ())

    def standalone(self) -> dict[str, Any]:
        """Its data, with every file that it rolls by written out under [rules]."""
        written = self.data.get("rules", {})
        inner = {
            name: used.standalone()
            for name, used in self.used.items()
            if name in written or not used.layers[0].built_in
        }
        return {**self.data, "rules": {**written, **inner}} if inner else dict(self.data)


def _depth_in(data: Any, path: Sequence[str]) -> int:
    for depth, key in enumerate(path):
        if not isinstance(data, Mapping):
            return len(path)
        if key not in data:
            return depth
        data = data[key]
    return len(path)


@cache
def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _BUILT_IN.glob("*.toml")))


def builtin_name(name: str) -> str | None:
    return find_name(name, builtin_names())


def own_file(name: str | Path, folder: Path = Path(), seen: Sequence[Path] = ()) -> Path | None:
    """A user's file that goes before the built-in game of its name, unless it is being read."""
    if isinstance(name, str) and builtin_name(name) in _LATER_GAMES:
        with suppress(DicewrightError):
            if (path := _find(name, folder)).resolve() not in seen:
                return path.relative_to(folder)
    return None


def open_document(
    name: str | Path, folder: Path | None = None, seen: Sequence[Path] = (), verb: str = "extend"
) -> Document:
    """A built-in ruleset, or the file at a path."""
    known = builtin_name(name) if isinstance(name, str) else None
    path = _BUILT_IN / f"{known}.toml" if known else _find(name, folder or Path())
    if path.resolve() in seen:
        circle = " -> ".join(step.name for step in (*seen, path))
        raise DicewrightError(f"These files {verb} each other in a cycle: {circle}.")
    if len(seen) > MAX_ANCESTORS:
        raise LimitError(f"A rule file may have at most {MAX_ANCESTORS} ancestors.")
    file = path.name if known else str(path)
    text = path.read_text(encoding="utf-8") if known else read_text(path)
    return parse_document(text, path.stem, file, path.parent, (*seen, path.resolve()))


def _find(name: str | Path, folder: Path) -> Path:
    try:
        for path in (folder / name, folder / f"{name}.toml"):
            if path.is_file():
                return path
    except (OSError, ValueError):
        pass
    if re.search(r"[./\\]", str(name)) and not looks_like_dice(str(name)):
        raise DicewrightError(f"There is no rule file at {shorten(str(folder / name), 200)}.")
    raise unknown_ruleset(str(name))


def unknown_ruleset(name: str) -> DicewrightError:
    if looks_like_dice(name):
        return DicewrightError(
            f"'{shorten(name)}' looks like dice, and this needs a ruleset or a rule file. "
            "Dice notation goes to roll, odds and lab compare, or to dicewright.notation."
        )
    return DicewrightError(f"Unknown ruleset '{shorten(name)}'. {hint(name, builtin_names())}")


def parse_document(
    text: str, name: str, file: str | None, folder: Path | None, seen: Sequence[Path] = ()
) -> Document:
    """With no folder, it can name only built-in rulesets, and no path is touched."""
    check_size(len(text.encode("utf-8", "replace")), file)
    data = _normalised(in_written_order(parse_toml(text, file), text), file)
    check_format(data, FORMAT, file)
    layer = Layer(file, text, data, built_in=folder == _BUILT_IN)
    return _with_used(_extended(layer, name, folder, seen), folder, seen)


def _extended(layer: Layer, name: str, folder: Path | None, seen: Sequence[Path]) -> Document:
    file, text, data, within, *_ = layer
    if "extends" not in data:
        stored = data.get("based_on", [])
        older = [str(item) for item in stored] if isinstance(stored, list) else []
        return Document(data, (layer,), tuple(dict.fromkeys([name, *older])))
    try:
        parent = _edition_for(layer, _parent(data["extends"], folder, seen))
    except DicewrightError as error:
        if error.file is None:
            key = "edition" if "edition" in error.fields else "extends"
            error.file, error.line = file, line_of(text, [*within, key])
        raise
    inherited = {key: value for key, value in parent.data.items() if key not in _NOT_INHERITED}
    own = {key: value for key, value in data.items() if key not in ("extends", "edition")}
    for section in REMOVABLE:
        entries, known = own.get(section), inherited.get(section)
        for key, entry in entries.items() if isinstance(entries, Mapping) else ():
            if entry is False and key not in (names := known if isinstance(known, Mapping) else ()):
                message = f"There is no '{shorten(key)}' to remove. {hint(key, names)}"
                line = line_of(text, [*within, section, key])
                raise DicewrightError(message, file=file, line=line)
    layers, lineage = (layer, *parent.layers), (name, *parent.lineage)
    return Document(with_house_rule(inherited, own), layers, lineage, parent.used)


def _first_edition(document: Document) -> Path | None:
    """If it rests on today's edition of a built-in game that has an earlier one."""
    if not document.layers or not document.layers[-1].built_in:
        return None
    path = _BUILT_IN / "first-edition" / str(document.layers[-1].file)
    return path if path.exists() else None


def _edition_for(house_rule: Layer, parent: Document) -> Document:
    """The parent, resting on the edition of its built-in game that the house rule was meant for."""
    stated = house_rule.data.get("edition")
    if stated is not None and (type(stated) is not int or stated not in (FIRST, CURRENT)):
        message = f"The edition is {FIRST}, as in release 1.0.0, or {CURRENT}, which is today's."
        raise DicewrightError(message, fields={"edition": message})
    if stated == CURRENT and parent.layers and (asker := parent.layers[-1].first_edition_for):
        message = f"{asker.file or 'What this extends'} has the first edition. Change it there."
        raise DicewrightError(message, fields={"edition": message})
    if not (path := _first_edition(parent)):
        return parent
    *between, game = parent.layers
    house_rules = [*(layer.data for layer in reversed(between)), house_rule.data]
    if stated != FIRST and any("edition" in data for data in house_rules):
        return parent
    text = path.read_text(encoding="utf-8")
    old = _normalised(parse_toml(text, game.file), game.file)
    first = Layer(game.file, text, old, first_edition_for=house_rule)
    if not (stated or needs_first_edition(house_rules, game.data, old)):
        return parent
    data = reduce(with_house_rule, house_rules[:-1], dict(first.data))
    data = {key: value for key, value in data.items() if key not in _NOT_INHERITED}
    data |= {key: value for key, value in parent.data.items() if key in _NOT_INHERITED}
    return replace(parent, data=data, layers=(*between, first))


def _with_used(document: Document, folder: Path | None, seen: Sequence[Path]) -> Document:
    """Opens each ruleset that the file names. An ancestor's paths were followed from there."""
    used: dict[str, Document] = {}
    own = document.layers[0].data if document.layers else document.data
    anew = {identifier(name) for _, name in _rules_named(own)} | set(_written_rules(own))
    for path, name in _rules_named(document.data):
        if (key := identifier(name)) in used:
            continue
        with document.at(path):
            inherited = key in document.used and key not in anew
            used[key] = document.used[key] if inherited else _used(document, name, folder, seen)
    return replace(document, used=used) if used or document.used else document


def _written_rules(data: Mapping[str, Any]) -> Mapping[str, Any]:
    return rules if isinstance(rules := data.get("rules"), Mapping) else {}


def _used(document: Document, name: str, folder: Path | None, seen: Sequence[Path]) -> Document:
    key, written = identifier(name), _written_rules(document.data)
    if key in written:
        if not isinstance(written[key], Mapping):
            raise DicewrightError(f"[rules.{shorten(key)}] must be a table of keys.")
        data = {"format": FORMAT, **_normalised(written[key], None)}
        if not document.layers:
            return _with_used(Document(data, (), (name,)), None, seen)
        home = next(layer for layer in document.layers if key in _written_rules(layer.data))
        if len(home.within) > MAX_ANCESTORS:
            raise LimitError(f"[rules] may be at most {MAX_ANCESTORS // 2} deep.")
        layer = home._replace(data=data, within=(*home.within, "rules", key))
        return _with_used(_extended(layer, Path(name).stem, folder, seen), folder, seen)
    if not builtin_name(name) and fold(name) == fold(document.lineage[0]):
        raise DicewrightError("A ruleset cannot roll by itself. To go round again, use [repeat].")
    if folder is None and not builtin_name(name):
        advice = hint(name, [*written, *builtin_names()])
        raise DicewrightError(
            f"Here, rule can name only a built-in ruleset, or one written under [rules]. {advice}"
        )
    own = own_file(name, folder, seen) if folder else None
    return open_document(own or name, folder, seen, "roll by")


def _rules_named(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each `rule = "NAME"` in the dice and the steps, with where it stands."""
    if isinstance(data, Mapping | list) and len(path) <= 2 * MAX_ANCESTORS:
        for written, value in data.items() if isinstance(data, Mapping) else enumerate(data):
            key = identifier(str(written))
            holder = action_of(path[-2]) if len(path) > 1 else ""
            if key == "rule" and isinstance(value, str) and holder in ("dice", "throw"):
                yield (*path, key), value
            elif not isinstance(value, str) and (path or key in ("dice", "steps")):
                yield from _rules_named(value, (*path, key))


def from_data(data: Mapping[str, Any], name: str, warnings: Sequence[str] = ()) -> Document:
    """A rule that was made by a program, and has no file."""
    return _with_used(Document(data, (), (name,), warnings=tuple(warnings)), None, ())


def _parent(name: object, folder: Path | None, seen: Sequence[Path]) -> Document:
    if not isinstance(name, str):
        raise DicewrightError('extends takes one name, as in: extends = "blades"')
    if folder is None and not builtin_name(name):
        advice = hint(name, builtin_names())
        raise DicewrightError(f"Here, extends can name only a built-in ruleset. {advice}")
    own = own_file(name, folder, seen) if folder else None
    return open_document(own or name, folder, seen)


def identifier(key: str) -> str:
    return re.sub(r"[\s-]+", "_", plain(key).strip().lower())


def _normalised(
    data: Mapping[str, Any], file: str | None, path: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Keys in one spelling, so that `sb-rule` in a house rule replaces `sb_rule`."""
    out: dict[str, Any] = {}
    for written, value in data.items():
        key = identifier(str(written))
        if key in out:
            raise DicewrightError(f"'{shorten(written)}' is given twice.", file=file)
        here = (*path, key)
        free = here[0] in _FREE_KEYS and (len(here) == 2 or here[0] in ("claims", "reasons"))
        descend = isinstance(value, Mapping) and not free and len(here) < 3
        out[key] = _normalised(value, file, here) if descend else value
    return out
