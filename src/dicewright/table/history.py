"""Undo and redo. Both append a move; each move carries the tops of the two stacks."""

from dicewright.errors import DicewrightError
from dicewright.table.changes import Json, inverse
from dicewright.table.store import Links, Store


def next_links(store: Store, verb: str) -> Links:
    last = store.links()
    number = last.number + 1
    if verb not in ("undo", "redo"):
        # The move that makes the campaign cannot be undone.
        return Links(number, number, undo=number if last.number else 0)
    target = _target(store, verb)
    origin, below = store.links(target).origin, store.links(target - 1)
    if verb == "undo":
        return Links(number, origin, undo=below.undo, redo=number)
    return Links(number, origin, undo=number, redo=below.redo)


def _target(store: Store, verb: str) -> int:
    last = store.links()
    if target := last.undo if verb == "undo" else last.redo:
        return target
    raise DicewrightError(f"There is nothing to {verb}.")


def reversal(store: Store, verb: str) -> Json:
    """The event of an undo or a redo: a redo is the undoing of an undo."""
    target = _target(store, verb)
    changes = [change for event in store.move(target).events for change in event["changes"]]
    told = store.move(store.links(target).origin).events
    headline = min(told, key=lambda event: (event["secret"], event["kind"] != "roll"))
    return {
        "kind": verb,
        "name": headline["name"],
        "text": f"{verb.title()}ne: {headline['text']}",
        "secret": headline["secret"],
        "roll": None,
        "changes": inverse(changes),
    }
