"""What tells a campaign, or a character, from a later one of the same name.

Each is known by the move that brought it in. The log never forgets a move, so an identity
outlasts a renamed file, a copy, and an export that is imported again.
"""

import os

from dicewright.support.encoding import encode
from dicewright.table.store import Move, Store


def founding_key() -> str:
    """The first move's key, which tells apart two campaigns made alike in the same second."""
    return f"new:{os.urandom(16).hex()}"


def campaign_identity(first: Move) -> str:
    return _digest(first.at, first.key, first.events[0]["text"])


class CharacterIdentities:
    """Reads each part of the log once, since a server asks at every request."""

    def __init__(self, store: Store, campaign: str) -> None:
        self._store = store
        self._campaign = campaign
        self._replacements = 0
        self._read_to = 0
        self._arrivals: list[tuple[str, int]] = []
        # Each character's identity, and the move as of which that holds.
        self._known: dict[str, str] = {}
        self._move = -1

    def by_name(self) -> dict[str, str]:
        store = self._store
        with store.transaction():
            if self._replacements != store.replacements:
                self._replacements, self._read_to = store.replacements, 0
                self._arrivals, self._move = [], -1
            seated, move = store.document("state")["characters"], store.links().number
            # It takes two moves for a namesake to take someone's place.
            if move > self._move + 1 or seated.keys() != self._known.keys():
                self._arrivals += store.additions("characters", since=self._read_to)
                self._read_to = store.seq
                latest = {
                    name: (number, at)
                    for name, number in self._arrivals
                    if name in seated and (at := store.done_at(number))
                }
                self._known = {n: _digest(self._campaign, n, latest.get(n)) for n in seated}
            self._move = move
            return dict(self._known)


def _digest(*parts: object) -> str:
    from hashlib import sha256  # It loads OpenSSL, which a move in a terminal can do without.

    return sha256(encode(parts).encode()).hexdigest()[:32]
