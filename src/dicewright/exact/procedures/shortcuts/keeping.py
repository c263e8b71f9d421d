"""A throw from which the player keeps some dice for their score, taken with that choice as one.

Where the score only goes towards the aim, the best 3 dice to keep are the 3 that score best. So all
that there is to choose is how many, and no state need hold the hand.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from dicewright.dice.faces import EVERY
from dicewright.exact.procedures.chain import Row
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.rows import Table
from dicewright.exact.procedures.shortcuts.common import ShortCut, like_dice, only_counted
from dicewright.exact.procedures.small_throws import scores
from dicewright.exact.procedures.uses import Uses
from dicewright.language.nodes import Dice, Node, Total
from dicewright.language.procedures import instructions as do
from dicewright.support.budget import spend


class Keeping(NamedTuple):
    """So many dice are thrown, and some are kept. Its row has an edge for each of the `counts`."""

    gains: Mapping[int, int]
    """What a die gains if it is kept, with the weights."""
    dice: int
    counts: range

    def played(self, row: Row, edges: Sequence[int], unit: int) -> Row:
        """The row under best play, given what each edge is worth, and a gain of 1.

        The dice are placed from the best face down, noting the best place so far to have stopped.
        """
        worths, dice = dict(zip(self.counts, edges, strict=True)), self.dice
        placed: list[dict[tuple[int, Any, Any], int]] = [{} for _ in range(dice + 1)]
        placed[0][0, worths.get(0, -inf), (0, 0)] = 1
        found, later = Counter[tuple[int, int]](), sum(self.gains.values())
        for gain, weight in sorted(self.gains.items(), reverse=unit > 0):
            spend(sum(map(len, placed)) * dice + dice**2 / 4, "Finding the best play")
            for before in reversed(range(dice)):
                more = [w + (n - before) * gain * unit for n, w in worths.items() if n > before]
                hope, going_on = max(more, default=None), placed[before]
                for (total, best, kept), ways in list(going_on.items()):
                    if hope is None or hope + total * unit <= best:  # No later die matters.
                        found[kept] += going_on.pop((total, best, kept)) * later ** (dice - before)
                        continue
                    for now in range(before + 1, dice + 1):
                        total += gain
                        ways = ways * weight * (dice - now + 1) // (now - before)
                        if now in worths and (worth := worths[now] + total * unit) > best:
                            best, kept = worth, (now, total)
                        case = total, best, kept
                        placed[now][case] = placed[now].get(case, 0) + ways
            later -= weight
        for (_, _, kept), ways in placed[dice].items():
            found[kept] += ways
        gains, merged = row.gains or [0] * len(edges), Counter[tuple[int, int]]()
        for (count, total), ways in found.items():
            at = count - self.counts[0]
            merged[row.targets[at], gains[at] + total] += ways
        targets, gains = zip(*merged, strict=True)
        return Row(targets, list(merged.values()), merged.total(), gains)


def by_scores(machine: Machine, place: int) -> ShortCut | None:
    """Its table has a row for each number of dice, with no score, and a `Keeping` for weights."""
    reduction, readings = machine.reduction, machine.reduction.readings
    last = machine.next[place + 1]
    if not reduction.query.only_as_played or reduction.corrections.uncertain or last == machine.end:
        return None
    code, names = readings.code, readings.names
    throw, choice = code[place], code[last]
    if type(throw) is not do.Throw or type(choice) is not do.Choose or choice.kind != "dice":
        return None
    hand, kept = (names.variables[one.writes[0]] for one in (throw, choice))
    (source, *ends), uses = readings.inputs[last], Uses()
    uses.note(ends, names)
    if choice.policy or choice.conditional or source != Dice(hand.group) or hand.key in uses:
        return None
    written = machine.tables.written(last)
    if (
        machine.tables.written(place) != [hand.key]
        or {hand.key, kept.key} & reduction.live[last + 1]
    ):
        return None
    per_die = [_per_die(readings.by_key[key].node, Dice(kept.group)) for key in written]
    scored = [key for key, each in zip(written, per_die, strict=True) if not each]
    if len(reduction.counters) != 1 or not (gain := only_counted(machine, last, scored)):
        return None
    dice = like_dice(machine, place)
    if not (die := dice and scores(dice[0], readings.by_key[scored[0]].node, kept.group)):
        return None
    gains = {gain * score: weight for score, weight in die.items()}
    inputs, how_many = machine.inputs[place], machine.evaluator.inputs(ends, choice.written)

    def table(values: list[Any]) -> Table:
        thrown = sum([some for _, some in throw.casts(inputs(values))[0].setup.runs])
        least, most = how_many(values)
        if not (counts := range(max(least, 0), min(most, thrown) + 1)):
            raise choice.no_options()
        rows = [tuple([some * each for each in per_die]) for some in counts]
        return Table(rows, Keeping(gains, thrown, counts), 0)

    return ShortCut(last, table, uses)


def _per_die(reading: Node, kept: Dice) -> int:
    """What each die adds, if the reading only counts them. Otherwise 0."""
    if isinstance(reading, Total) and all(term[1:] == (kept, EVERY) for term in reading.terms):
        return sum(term.times for term in reading.terms)
    return 0
