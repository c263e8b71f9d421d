"""Saying how many states a procedure has, and which of its values make it so many."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from math import inf

from dicewright.errors import TooBigError
from dicewright.exact.procedures.chain import ALL_LEAD_BACK
from dicewright.exact.procedures.machine import Machine
from dicewright.exact.procedures.reduction import Reduction
from dicewright.exact.procedures.states import FIELD
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.names import DICE_TO_COME, OWN, TIMES_LEFT, Variable
from dicewright.support.budget import names_no_cause, too_big
from dicewright.support.names import listed, shorten

_MANY = 30
# So few states are no cause of a refusal: the tables of their throws are.
_FEW_STATES = 1_000


def _values_seen(machine: Machine, states: Collection[int]) -> dict[int, int]:
    """How many values each key has taken, at the place that has the most states."""
    [(place, _)] = Counter([state & FIELD for state in states if state >= 0]).most_common(1)
    there = [state for state in states if state & FIELD == place]
    held = machine.states.held[place]
    return {key: len({state & field.mask for state in there}) for key, field in held}


def _name_of(variable: Variable) -> str:
    if variable.name == DICE_TO_COME:
        return f"the rest of '{variable.written.text}'"
    if variable.name == TIMES_LEFT:
        return "the number of times left"
    if variable.hidden and variable.kind == "number" and " " in variable.name:
        return variable.name
    return "'pool'" if variable.key == OWN else f"'{variable.name}'"


def _causes(reduction: Reduction, counts: dict[int, int], at_least: str = "") -> str:
    if reduction.readings.names.rules.from_notation:  # Its names are not the user's own.
        return ", in which later dice depend on earlier ones"
    variables, by_key = reduction.readings.names.variables, reduction.readings.by_key
    named: dict[str, int] = {}
    for key in sorted(counts, key=lambda key: -counts[key]):
        home = min(by_key[key].hands) if key in by_key else key
        if not reduction.readings.is_known(home):  # It only repeats other values.
            named.setdefault(_name_of(variables[home]), counts[key])
    largest = [(name, n) for name, n in named.items() if n * 100 > max(counts.values()) and n > 1]
    causes = listed(f"{name} takes {at_least}{count:,} values" for name, count in largest[:3])
    return f", in which {causes}" if causes else ""


def _thrown(machine: Machine, states: Collection[int]) -> str:
    """The throws and draws that have been reached."""
    names, code = machine.reduction.readings.names, machine.reduction.readings.code
    places = sorted({state & FIELD for state in states if state >= 0} - {machine.end})
    throws = (code[at] for at in places if isinstance(code[at], do.ByChance))
    keys = (key for one in throws for key in one.writes[isinstance(one, do.Draw) :])
    thrown = dict.fromkeys(_name_of(names.variables[key]) for key in keys)
    return shorten(listed(thrown), 100) if thrown and not names.rules.from_notation else "its dice"


def too_many(machine: Machine, states: Collection[int]) -> TooBigError:
    if (found := len(states)) < _FEW_STATES:
        return too_big(f"too long, for the many ways that {_thrown(machine, states)} can fall")
    reduction, seen = machine.reduction, _values_seen(machine, states)
    error = too_big(f"over {found:,} states{_causes(reduction, seen, 'at least ')}")
    if reduction.query.for_aim:
        error.message += " Best play must also try every option in each."
    names = reduction.readings.names
    numbers = (seen.get(one.key, 0) for one in names.variables if one.kind == "number")
    if names.rules.has_open_loop and max(numbers, default=0) * 10 > found:
        error.message += " If that has no end, give it one with 'until' or min(...)."
    return error


@contextmanager
def blaming_the_states(machine: Machine, states: Collection[int]) -> Iterator[None]:
    """If the steps just run out, the refusal says what there was so much of."""
    try:
        yield
    except TooBigError as error:
        raise too_many(machine, states) if names_no_cause(error) else error from None


def too_long_a_loop(
    machine: Machine, states: Sequence[int], cycle: Sequence[int], loops: int
) -> TooBigError:
    """It names what makes this loop large, or if they are small, what makes them so many."""
    if loops > len(cycle):
        causes = _causes(machine.reduction, _values_seen(machine, states))
        return too_big(f"too long, for {len(states):,} states in {loops:,} loops{causes}")
    causes = _causes(machine.reduction, _values_seen(machine, [states[at] for at in cycle]))
    which = f"{loops:,} loops. One has" if loops > 1 else "a loop of"
    return too_big(f"too long, for {which} {len(cycle):,} {ALL_LEAD_BACK}{causes}")


def refuse_if_hopeless(machine: Machine, states: Collection[int], most: float) -> None:
    """If every large value is on its way to a limit, how far they have come tells the size."""
    reduction, seen = machine.reduction, _values_seen(machine, states)
    start, full = reduction.readings.procedure.start, {}
    for key in (key for key in seen if seen[key] > _MANY):
        if key not in reduction.limits:
            return
        full[key] = max(
            abs(end - start[key]) for end in reduction.limits[key][:2] if abs(end) < inf
        )
    if full:
        size = len(states) * min(full[key] / seen[key] for key in full) ** len(full)
        if size > 2 * most:
            raise too_big(f"some {int(float(f'{size:.1g}')):,} states{_causes(reduction, full)}")
