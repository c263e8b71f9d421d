"""One rule file: its model, and the methods that roll it, work out its odds and sample it."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dicewright.dice.die import Die
from dicewright.dice.pool import parse_range, pools_in
from dicewright.dice.sources import Source, Typed, source_for
from dicewright.errors import DicewrightError, LimitError
from dicewright.language.binding.setup import Kind, PoolLike, Setup, Setups
from dicewright.language.rulefile import model
from dicewright.language.rulefile.document import Document, open_document, own_file, parse_document
from dicewright.language.rulefile.schema import read_rules
from dicewright.language.throwing.throw import play
from dicewright.results.roll import Roll
from dicewright.ruleset.picks import Choose, Pick, Picks
from dicewright.support.names import choose, plain

if TYPE_CHECKING:
    from dicewright.language.procedures.choices import Decide
    from dicewright.results.estimate import Estimate
    from dicewright.results.odds import Odds

MAX_ROWS = 2_000
Given = Mapping[str, object] | None


class Ruleset:
    """Parameters are keywords. One named like an argument goes in `parameters={...}`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.id = document.lineage[0]
        self.rules = rules = read_rules(document)
        for formula in rules.formulas:
            formula.items  # noqa: B018 - a fault of syntax is reported now, not when first used
        self._setups = _setups_for(document, rules)
        self.name: str = rules.name
        self.die: Die | None = rules.die
        self.pool_spec: model.PoolRule | None = rules.pool
        self.parameters: Mapping[str, model.Parameter] = rules.parameters
        self.tallies: Mapping[str, model.Tally] = rules.tallies
        self.outcomes: Mapping[str, model.Outcome] = rules.outcomes
        self.contest: str | None = rules.contest
        self.terms, self.rerolls, self.tables = rules.terms, rules.rerolls, rules.tables
        self.reasons, self.claims = rules.reasons, rules.claims

    def __repr__(self) -> str:
        return f"<Ruleset {self.id!r}>"

    @property
    def lineage(self) -> tuple[str, ...]:
        """Its own id, then those of the rulesets that it extends."""
        return self._document.lineage

    @property
    def data(self) -> Mapping[str, Any]:
        return self._document.data

    @property
    def text(self) -> str:
        layers = self._document.layers
        whole = layers and layers[0].text and not layers[0].within
        return layers[0].text if whole else self.standalone_text()

    def standalone_text(self) -> str:
        """A rule file that says all of this by itself, with nothing left to `extends`."""
        layers, data = self._document.layers, self._document.standalone()
        if len(layers) == 1 and data == self.data:
            return layers[0].text
        from dicewright.language.rulefile.writing import rule_text

        return rule_text(data | {"name": self.name, "based_on": list(self.lineage[1:])})

    def with_changes(self, changes: Mapping[str, Any]) -> "Ruleset":
        """This ruleset, as a file that extends it with these entries would have it."""
        if not isinstance(changes, Mapping):
            raise DicewrightError("Give changes by section, as in {'parameters': {'dv': 3}}.")
        return Ruleset(self._document.changed(changes))

    def _varied(self, changes: Mapping[str, Any]) -> "Ruleset":
        """The same, for changes that were made from this ruleset, and so are for its edition."""
        return self.with_changes({**self._document.stated_edition, **changes})

    def in_play(self, parameters: Given = None) -> "Ruleset":
        """The rule for a person who can be asked, and who has given these parameters.

        That is this ruleset with its [in_play] changes, unless a parameter settles the choice.
        """
        if "in_play" not in self.data:
            return self
        for name, value in (parameters or {}).items():
            known = self.parameters[choose(name, self.parameters, "parameter")]
            settles = known.name in self.asked_in_play and value is not None
            if settles and known.accept(value) != known.default:
                return self
        return self._in_play

    @property
    def asked_in_play(self) -> list[str]:
        """The parameters that stand for a choice which a person makes after the throw."""
        unless = self.data.get("in_play", {}).get("unless", ())
        return [choose(name, self.parameters, "parameter") for name in unless]

    @cached_property
    def _in_play(self) -> "Ruleset":
        return Ruleset(self._document.in_play())

    def setup(
        self,
        pool: PoolLike = None,
        /,
        *,
        versus: PoolLike = None,
        parameters: Given = None,
        **named: object,
    ) -> Setup:
        return self._setups.make(pool, versus, _together(parameters, named))

    def roll(
        self,
        pool: PoolLike = None,
        *,
        faces: Typed | None = None,
        seed: int | None = None,
        pick: Pick | None = None,
        versus: PoolLike = None,
        parameters: Given = None,
        **named: object,
    ) -> Roll:
        """Throw the dice, or read real ones from `faces`. `pick` makes the player's choices."""
        rule = self if pick is None else self.in_play(_together(parameters, named))
        setup = rule.setup(pool, versus=versus, parameters=parameters, **named)
        return roll_of(setup, source_for(faces, seed), pick)

    def odds(
        self,
        pool: PoolLike = None,
        *,
        versus: PoolLike = None,
        parameters: Given = None,
        **named: object,
    ) -> "Odds":
        from dicewright.results.odds import Odds

        return Odds.of([self.setup(pool, versus=versus, parameters=parameters, **named)])[0]

    def sweep(
        self,
        pools: Iterable[PoolLike] | str,
        *,
        versus: PoolLike = None,
        parameters: Given = None,
        **named: object,
    ) -> "list[Odds]":
        """The odds of each pool, in order. They share their working, so this beats a loop."""
        from dicewright.results.odds import Odds

        if isinstance(pools, str):
            pools = self.pools(pools)
        written = pools if isinstance(pools, Iterable) else [pools]
        return Odds.of(self._setups.each(written, versus, _together(parameters, named)))

    def sample(
        self,
        pool: PoolLike = None,
        samples: int | None = None,
        *,
        seed: int | None = None,
        versus: PoolLike = None,
        parameters: Given = None,
        **named: object,
    ) -> "Estimate":
        """Estimated odds, for a question too big to work out."""
        from dicewright.results.estimate import Estimate

        if samples is None:
            if self.pool_spec is not None or not isinstance(pool, int):
                example = "sample(5, 100_000)" if self.pool_spec else "sample(100_000)"
                raise DicewrightError(f"Say how many throws, as in {example}.")
            samples = pool
            pool = None
        setup = self.setup(pool, versus=versus, parameters=parameters, **named)
        return Estimate(setup, samples, fresh_seed() if seed is None else seed)

    def pools(self, text: str) -> list[str]:
        """The pools in `2..8`, `1..4d12` or `d6,d8`."""
        pools: list[str] = []
        for part in plain(text).split(","):
            pools += pools_in(part)
            _check_rows(len(pools))
        return pools

    def parameter_values(self, name: str, text: object) -> list[model.Value]:
        """The values in `1..4` or `dominant,controlled`."""
        parameter = self.parameters[choose(name, self.parameters, "parameter")]
        values: list[model.Value] = []
        for part in str(text).split(","):
            span = parse_range(part) if parameter.kind == "number" else None
            _check_rows(len(values) + len(span or "1"))
            values += [parameter.accept(value) for value in span or [part]]
        return values

    def setups(self, pools: str | None, versus: PoolLike, given: Mapping[str, str]) -> list[Setup]:
        """Every pool in a range with every value in the parameters' ranges."""
        axes: list[list[Any]] = [[None] if pools is None else list(self.pools(pools))]
        size = len(axes[0])
        for name, text in given.items():
            axes.append(self.parameter_values(name, text))
            _check_rows(size := size * len(axes[-1]))
        return [
            self._setups.make(pool, versus, dict(zip(given, values, strict=True)))
            for pool, *values in product(*axes)
        ]


def _setups_for(document: Document, rules: model.RuleFile) -> Setups:
    if not (rules.procedure or rules.rolled):
        return Setups(document.lineage[0], rules)
    from dicewright.ruleset.contests import ContestSetups

    return ContestSetups(document, rules)


def _together(parameters: Given, named: Mapping[str, object]) -> Mapping[str, object]:
    if parameters is None:
        return named
    if not isinstance(parameters, Mapping) or not all(isinstance(key, str) for key in parameters):
        raise DicewrightError("Give parameters by name, as in parameters={'dv': 2}.")
    return {**parameters, **named}


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"That is over the limit of {MAX_ROWS:,} rows. Narrow a range.")


def dice_to_throw(setup: Setup) -> list[Kind]:
    """What someone with real dice throws first. Any other dice are asked for one at a time."""
    dice = setup.dice
    if setup.has_steps:
        from dicewright.ruleset.procedures import first_dice

        dice = first_dice(setup)
    # A die that stands for a whole roll has no face of its own to show.
    return [] if any(kind.die.roll for kind in dice) else dice


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4))


def roll_of(
    setup: Setup,
    source: Source,
    pick: Pick | None = None,
    choose: Choose | None = None,
    decide: "Decide | None" = None,
) -> Roll:
    """When the picks run out, `choose` is asked about an optional re-roll, and `decide` about a
    procedure's choice."""
    picks = None if pick is None else Picks(pick, setup)
    if setup.has_steps:
        from dicewright.language.procedures.record import best_of
        from dicewright.ruleset.procedures import roll_steps

        decide = picks.deciding(decide or best_of) if picks else decide
        roll: Roll = roll_steps(setup, source, decide, picks or choose)
    else:
        roll = Roll.of(setup, play(setup, source, picks or choose))
    source.finish()
    if picks:
        picks.finish()
    return roll


def load(name: str | os.PathLike[str]) -> Ruleset:
    """A built-in ruleset by its name, or a rule file by its path."""
    if not isinstance(name, str | os.PathLike):
        raise DicewrightError("Give a ruleset's name or a rule file's path.")
    return Ruleset(open_document((own_file(name) or name) if isinstance(name, str) else Path(name)))


def load_builtin(name: str) -> Ruleset:
    """For a name from `builtin_names`, whatever files lie in the working folder."""
    return Ruleset(open_document(name))


def loads(text: str, *, name: str = "custom") -> Ruleset:
    """A rule file from its text. It reads no file, so it can extend only a built-in ruleset."""
    if not isinstance(text, str) or not isinstance(name, str):
        raise DicewrightError("Give the rule file, and any name, as text. For a path use load.")
    return Ruleset(parse_document(text, name, None, None))
