"""For plain enumeration: which values can still matter at each place, and so which steps do."""

from collections.abc import Sequence, Set

from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.procedure import Procedure
from dicewright.support.budget import spend


def matters(one: do.Instruction, live_after: Set[int]) -> bool:
    if isinstance(one, do.Jump | do.Check) or (isinstance(one, do.Choose) and one.conditional):
        return True
    return not live_after.isdisjoint(one.writes)


def live_keys(
    procedure: Procedure, at_end: Set[int], for_aim: Sequence[set[int]] = ()
) -> list[set[int]]:
    """By place. Once best play is known, a choice reads all that is live there `for_aim`."""
    code = procedure.code
    reads = [procedure.names.reads(*one.inputs).keys for one in code]
    live: list[set[int]] = [*(set() for _ in code), set(at_end)]
    before = -1
    while before != (before := sum(map(len, live))):
        spend(3 * len(code), "Reading the steps")
        for place, one in reversed(list(enumerate(code))):
            after = set[int]().union(*map(live.__getitem__, do.successors(code, place)))
            live[place] = after.difference(one.writes)
            if matters(one, after):
                live[place] |= reads[place]
                if for_aim and do.is_played_best(one):
                    live[place] |= for_aim[place]
    return live
