"""A name that one throw wears down to a limit, held as the number of hits that it has taken.

If all that is asked of `theirs` is whether it has reached 0, it does not matter how far it has got.
After so many hits of d8+2 that it has survived, the next has a known chance to be the last. So 20
hit points are 7 states and not 20, and each has 3 edges: a miss, a hit, and the last hit.
"""

from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.rows import Table, table_with
from dicewright.exact.procedures.shortcuts.common import ShortCut, only_added
from dicewright.exact.procedures.uses import WHOLE
from dicewright.language.nodes import Const
from dicewright.language.procedures import instructions as do
from dicewright.support.budget import spend

# Each number of hits has a denominator of its own. Past these, that costs more than it saves.
_MOST_HITS, _FARTHEST = 100, 1_000


def by_hits(machine: Machine, place: int) -> ShortCut | None:
    reduction, readings = machine.reduction, machine.reduction.readings
    code, start = readings.code, readings.procedure.start
    if type(code[place]) is not do.Throw or reduction.corrections.uncertain:
        return None
    written, inputs = machine.tables.written(place), readings.inputs[place]
    if len(written) != 1 or not (added := only_added(machine, place, written[0])):
        return None
    key, times, rest = added
    if not reduction.may_count_hits(key) or rest.terms or abs(times) != 1:
        return None
    low, high, _ = reduction.uses[key]
    writers = [
        at for at in reduction.needed if {key, *written} & {*code[at].writes, *reduction.needed[at]}
    ]
    varies = reduction.uses_at(place) or not all(type(one) is Const for one in inputs)
    if len(writers) != 2 or varies:
        return None
    way, limit = (-1, low) if start[key] >= high else (1, high)
    rows, weights, total = (table_of := machine.table_finder(place))([])
    amounts = [way * (times * value + rest.constant) for (value,) in rows]
    harms = dict(zip(amounts, weights, strict=True))
    misses, distance = harms.pop(0, 0), way * (limit - start[key])
    if not harms or distance > min(_FARTHEST, _MOST_HITS * min(harms)):
        return ShortCut(place, table_of)

    # One hit is held as a harm of 1, and the last as the whole distance.
    rows = [((way * harm - rest.constant) * times,) for harm in (0, 1, distance)]
    tables, hit, before = {limit: Table(rows[:1], [sum(weights)], total)}, sum(harms.values()), 1
    for hits, after in enumerate(_survivals(harms, distance)):
        ways = misses * before, after, hit * before - after
        possible = {row: weight for row, weight in zip(rows, ways, strict=True) if weight}
        tables[start[key] + way * hits], before = table_with(possible, total * before), after
    return ShortCut(place, lambda values: tables[values[key]], {key: WHOLE})


def _survivals(harms: dict[int, int], distance: int) -> list[int]:
    """The weight of one hit coming to less than the distance, then of two, and so on down to 0."""
    most = distance // min(harms) + 1
    width = most * sum(harms.values()).bit_length() + 1
    spend(most * (3 + len(harms) * distance * width / 5_000), "Listing the throws")
    so_far, mask, found = 1, (1 << width * distance) - 1, []
    while so_far:
        so_far = sum([so_far * w << width * harm for harm, w in harms.items() if harm < distance])
        so_far &= mask
        found.append(so_far % ((1 << width) - 1))  # The sum of its digits.
    return found
