"""For plain enumeration: every way that a throw, a draw or a choice can go."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from dicewright.exact.procedures.decks import deals
from dicewright.exact.procedures.landings import Landings, endless
from dicewright.exact.procedures.rows import Factor, crossed
from dicewright.exact.procedures.throws import SolveInner, weights_of
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.evaluation import Memo
from dicewright.language.procedures.hands import Cast
from dicewright.language.procedures.names import OWN
from dicewright.language.procedures.procedure import Procedure
from dicewright.support.budget import spend

ChosenBy = Callable[[do.Choose], Landings | None]


class _Results(NamedTuple):
    """A whole roll, held as just what is asked of it."""

    names: tuple[str, ...]
    values: tuple[int, ...]

    def __call__(self, name: str) -> int:
        return self.values[self.names.index(name)]


class Ways:
    def __init__(
        self, procedure: Procedure, landings: Landings, solve_inner: SolveInner, chosen_by: ChosenBy
    ) -> None:
        self._chosen_by, self._listed_options = chosen_by, Memo(self._options_of)
        self._procedure, self._landings, self._solve_inner = procedure, landings, solve_inner
        self._known: dict[object, Mapping[Any, int]] = {}
        self._options: dict[do.Values, do.Values] = {}

    def options(self, choice: do.Choose, inputs: do.Values) -> list[do.Values]:
        """Just those that the states would weigh, in their order, so that a tie falls the same."""
        landings = self._chosen_by(choice) if choice.kind == "dice" else None
        if landings and (alike := landings.as_landed(inputs[0])) != inputs[0]:
            found = landings.real_options(
                inputs[0], self._listed_options[choice, alike, *inputs[1:]]
            )
            spend(8 + 2 * len(found), "Listing the choices")
        else:
            found = self._options_of((choice, *inputs))
        # Many hands have the same dice to choose, so each option is held only once.
        return list(map(self._options.setdefault, found, found))

    def _options_of(self, given: tuple[Any, ...]) -> list[do.Values]:
        choice, *inputs = given
        found: list[do.Values] = choice.options(self._procedure.hands, inputs)
        spend(5 + len(found) * (1 if choice.kind == "dice" else 0.2), "Listing the choices")
        return found

    def of(self, one: do.Instruction, keys: Sequence[int], inputs: do.Values) -> Mapping[Any, int]:
        """Each way has a value for each of these keys, and a weight."""
        if (name := (one, keys, inputs)) not in self._known:
            self._known[name] = self._listed(*name)
        return self._known[name]

    def _listed(
        self, one: do.Instruction, keys: Sequence[int], inputs: do.Values
    ) -> Mapping[Any, int]:
        if isinstance(one, do.Draw):
            one.check(inputs[0], inputs[1:])
            return deals(self._procedure.hands, inputs[0], inputs[1:], one.weights)
        if isinstance(one, do.Throw):
            casts = dict(zip(one.writes, one.casts(inputs), strict=True))
            tables = [self._thrown(key, casts[key]) for key in keys]
        else:
            tables = [self._landings.landed(inputs[0])]
        found = Factor([], {(): 1}, 1)
        for table in tables:
            found = crossed(found, Factor([], {(held,): w for held, w in table.items()}, 1))
        return found.rows

    def _thrown(self, key: int, cast: Cast) -> Mapping[Any, int]:
        """No step can read the dice of notation, or of a rule with steps."""
        names, setup = self._procedure.names, cast.setup
        held = names.variables[key]
        if key == OWN or held.kind != "roll" or (held.rules and not held.rules.procedure):
            return self._landings.thrown(cast)
        asked = tuple([name for roll, name in names.asks if roll == key])
        nodes = list(map(setup.expression, asked))
        rows, denominator, whole = weights_of(setup, nodes, lambda _: True, self._solve_inner)
        if not whole or sum(rows.values()) < denominator:
            raise endless("steps loop over what they give")
        return {_Results(asked, row): weight for row, weight in rows.items()}
