"""Taking out the options that best play never takes, since the steps might then not end."""

from collections.abc import Sequence
from itertools import chain, compress

from dicewright.exact.procedures.chain import NEVER, UNSETTLED, Row, components


def without_dead_ends(rows: list[Row], order: Sequence[list[int]]) -> set[int]:
    """Takes out each option that can never lead to an end, where the choice has another.

    Gives the states that cannot end.
    """
    stuck = {NEVER}
    for members in order:
        targets = {target for state in members for target in rows[state].targets}
        if targets and stuck.issuperset(targets.difference(members)):
            stuck.update(members)
            continue
        for state in (state for state in members if not rows[state].total):
            options, weights, _, gains = rows[state]
            if not all(kept := [target not in stuck for target in options]):
                gains = gains and list(compress(gains, kept))
                rows[state] = Row([*compress(options, kept)], [*compress(weights, kept)], 0, gains)
    return stuck


def without_risks(rows: list[Row], order: list[list[int]]) -> set[int]:
    """Takes out each option that risks never ending, where the choice has one that is sure to end.

    Gives the states from which no play is sure to end, and puts `order` right for the new rows.
    """
    without_dead_ends(rows, order)  # Those are gone even where every option is a risk.
    trial, every = rows[:], range(len(rows) - 1, UNSETTLED, -1)
    while True:
        risky = without_dead_ends(trial, order)
        stuck = len(risky)
        for state in chain.from_iterable(order):
            targets, _, total, _ = trial[state]
            if targets and (any if total else all)(map(risky.__contains__, targets)):
                risky.add(state)
        if len(risky) == stuck:
            break
        for state in risky - {NEVER}:
            trial[state] = Row([NEVER], [1], 1)
        order[:] = components(trial, every)
    rows[:] = [rows[at] if at in risky else row for at, row in enumerate(trial)]
    order[:] = components(rows, every)
    return risky
