"""One roll about to be made: a rule, its parameters, and the dice in hand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from dicewright.dice.die import Die, Face
from dicewright.dice.pool import Pool, by_size, check_size, parse_pool
from dicewright.errors import DicewrightError
from dicewright.language.binding.binder import Binder
from dicewright.language.binding.parameters import opposing, overruled, settled, unheeded
from dicewright.language.binding.program import Program, Reroll, build
from dicewright.language.binding.scope import OPPONENT, POOL_FACTS, Scope
from dicewright.language.binding.values import FaceChoice
from dicewright.language.nodes import Node
from dicewright.language.parsing.syntax import Formula
from dicewright.language.rulefile.model import RuleFile, Value
from dicewright.support.names import counted
from dicewright.support.records import mutable_record

PoolLike = int | str | Pool | None
_MOST_KEPT = 512


class Kind(NamedTuple):
    """Dice that are alike: one group's dice of one sort, and what their faces set off."""

    group: str
    die: Die
    reroll: frozenset[Face] = frozenset()
    reroll_once: frozenset[Face] = frozenset()
    explode: frozenset[Face] = frozenset()
    compound: frozenset[Face] = frozenset()
    penetrate: frozenset[Face] = frozenset()
    """If there are any, they are the faces that compound, or else those that explode."""

    @property
    def explodes(self) -> bool:
        """Whether any face adds a die, or adds to its own, or the die has no last face."""
        return bool(self.explode or self.compound or self.die.endless)

    @property
    def deduction(self) -> int:
        """What comes off each further throw of a die that compounds. Its modifier counts once."""
        return self.die.bonus + bool(self.penetrate)

    @property
    def added_less(self) -> int:
        """What comes off each die that an explosion adds."""
        return int(bool(self.explode and self.penetrate))


@lru_cache(maxsize=256)
def kind_of(group: str, die: Die, triggers: tuple[tuple[str, FaceChoice], ...]) -> Kind:
    if not triggers:
        return Kind(group, die)
    faces = {key: choice.on(die) for key, choice in triggers}
    apart = faces.pop("explode_penetrate", None)
    kind = Kind(group, die, **faces)
    if kind.penetrate:
        if kind.compound:
            raise DicewrightError(f"The {die.label} can compound or penetrate, but not both.")
        kind = kind._replace(compound=kind.penetrate)
    if apart:
        if kind.explode or kind.compound:
            raise DicewrightError(
                f"With explode_penetrate, the {die.label} can explode no other way."
            )
        if die.symbolic:
            raise DicewrightError(f"The {die.label} has symbols, so it cannot count 1 less.")
        kind = kind._replace(explode=apart, penetrate=apart)
    lasting = set(die.faces) - kind.reroll
    if not lasting:
        raise DicewrightError(
            f"Every face of the {die.label} is re-rolled, so it would never stop."
        )
    if kind.explodes and lasting <= kind.explode | kind.compound:
        raise DicewrightError(f"The {die.label} always explodes, so it would never stop.")
    if kind.explode and kind.compound:
        raise DicewrightError(f"The {die.label} can explode or compound, but not both.")
    if kind.compound and (die.symbolic or min(kind.compound).value - die.bonus < 1):
        raise DicewrightError(f"The {die.label} can add to itself only on plain faces above 0.")
    # A face that is always re-rolled never lands, so it sets nothing off.
    return kind._replace(explode=kind.explode - kind.reroll, compound=kind.compound - kind.reroll)


def in_order(kinds: Iterable[Kind], program: Program) -> list[Kind]:
    """Each once, in the order in which ties between equal faces go: by group, larger dice first."""
    by_group: dict[str, list[Kind]] = {group.name: [] for group in program.groups}
    for kind in kinds:
        by_group[kind.group].append(kind)
    found: list[Kind] = []
    for own in by_group.values():
        found += sorted(set(own), key=_by_size, reverse=True) if own[1:] else own
    return found


def _by_size(kind: Kind) -> tuple[int, int, str]:
    return by_size(kind.die)


@mutable_record
class Setup:
    ruleset: str
    program: Program = field(repr=False)
    pool: Pool | None
    versus: Pool | None
    parameters: Mapping[str, Value]
    derived: tuple[str, ...]
    """The parameters that were not given, and were worked out from the pool."""
    runs: Sequence[tuple[Kind, int]] = field(repr=False)
    expressions: dict[tuple[str, bool], Node] = field(repr=False, compare=False)
    has_steps: bool = False
    """Whether it is a procedure, in which these dice are at most the first throw."""
    doubts: tuple[str, ...] = ()
    """Where notation within the rule file, or a setting, may not do what its writer meant."""

    @property
    def rules(self) -> RuleFile:
        return self.program.scope.rules

    @property
    def rerolls(self) -> tuple[Reroll, ...]:
        return self.program.rerolls

    steps = rerolls  # Its released name.

    @property
    def dice(self) -> list[Kind]:
        """One entry a die, in the order in which typed faces are read."""
        return [kind for kind, count in self.runs for _ in range(count)]

    @property
    def counts(self) -> dict[Kind, int]:
        counts: dict[Kind, int] = {}
        for kind, count in self.runs:
            counts[kind] = counts.get(kind, 0) + count
        return counts

    @cached_property
    def kinds(self) -> dict[Kind, int]:
        counts = self.counts
        return {kind: counts[kind] for kind in in_order(counts, self.program)}

    def expression(self, text: str, *, truth: bool = False) -> Node:
        """A user's question, as nodes."""
        if not isinstance(text, str):
            raise DicewrightError("Give the expression as text, as in 'total >= 7'.")
        if not truth and text in self.program.tallies:
            return self.program.tallies[text]
        if (text, truth) in self.expressions:
            return self.expressions[text, truth]
        scope = self.program.scope
        formula = Formula(text, "the condition" if truth else "the expression")
        by_pool = _read_from_the_pool(self.rules)
        per_pool = bool(formula.names & (by_pool | {OPPONENT + name for name in by_pool}))
        if per_pool:
            theirs = scope.opponent and replace(scope.opponent, pool=self.versus, known={})
            scope = replace(scope, pool=self.pool, opponent=theirs, known={})
        binder = Binder(scope, formula)
        node = binder.condition() if truth else binder.number()
        if not per_pool and len(self.expressions) < _MOST_KEPT:
            self.expressions[text, truth] = node
        return node


class Setups:
    """Makes setups for one rule file. Pools that differ only in their dice share a program."""

    def __init__(self, name: str, rules: RuleFile) -> None:
        self._name = name
        self._scope: Callable[..., Scope] = Scope
        self._rules = rules
        derives = [parameter.derive for parameter in rules.parameters.values()]
        formulas = (text for text in rules.formulas if not any(text is one for one in derives))
        by_pool = _read_from_the_pool(rules)
        self._per_pool = any(text.names & by_pool for text in formulas)
        self._overrules = bool(overruled(rules))
        self._programs: dict[object, tuple[Program, dict[tuple[str, bool], Node]]] = {}

    def make(self, written: PoolLike, against: PoolLike, given: Mapping[str, object]) -> Setup:
        return self.each([written], against, given)[0]

    def each(
        self, pools: Iterable[PoolLike], against: PoolLike, given: Mapping[str, object]
    ) -> list[Setup]:
        rules = self._rules
        setups: list[Setup] = []
        if against is not None and rules.contest is None:
            raise _no_contests(rules)
        versus = None if against is None else self._pool_in("versus", against)
        for written in pools:
            pool = self._pool_in("pool", written)
            if not setups or setups[-1].derived or self._per_pool:
                parameters, derived = self._parameters(given, pool)
                theirs = None if versus is None else opposing(rules, parameters, derived, pool)
                program, expressions = self._program(parameters, theirs, pool, versus)
            runs = self._runs(program, pool, versus)
            setups.append(
                Setup(self._name, program, pool, versus, parameters, derived, runs, expressions)
            )
        if setups and self._overrules:
            doubts = tuple(unheeded(rules, given))
            for setup in setups:
                setup.doubts = doubts
        return setups

    def _parameters(
        self, given: Mapping[str, object], pool: Pool | None
    ) -> tuple[dict[str, Value], tuple[str, ...]]:
        return settled(self._rules, given, pool)

    def _runs(
        self, program: Program, pool: Pool | None, versus: Pool | None
    ) -> list[tuple[Kind, int]]:
        runs: list[tuple[Kind, int]] = []
        size = 0
        for name, dice, triggers in program.groups:
            theirs = name not in self._rules.groups
            if dice is None:
                dice = named.dice if (named := versus if theirs else pool) else ()
            swaps = program.swaps[OPPONENT if theirs else ""]
            size += len(dice)
            for die, count in runs_of(dice):
                runs.append((kind_of(name, swaps.get(die, die) if swaps else die, triggers), count))
        check_size(size)
        return runs

    def _program(
        self,
        parameters: Mapping[str, Value],
        theirs: Mapping[str, Value] | None,
        pool: Pool | None,
        versus: Pool | None,
    ) -> tuple[Program, dict[tuple[str, bool], Node]]:
        sides = (*parameters.items(), None if theirs is None else tuple(theirs.items()))
        key = (*sides, self._per_pool and (pool, versus))
        if (made := self._programs.get(key)) is None:
            if len(self._programs) > _MOST_KEPT:
                self._programs.clear()
            rules = self._rules
            opponent = None if theirs is None else self._scope(rules, theirs, versus, OPPONENT)
            program = build(self._scope(rules, parameters, pool, "", opponent))
            made = self._programs[key] = program, {}
        return made

    def _pool_in(self, field: str, written: PoolLike) -> Pool | None:
        try:
            return self.pool(written)
        except DicewrightError as error:
            error.fields = {field: error.message}
            raise

    def pool(self, written: PoolLike) -> Pool | None:
        rules = self._rules
        if written is None and rules.pool and rules.pool.optional:
            return None
        if rules.pool is None or written is None:
            if rules.pool is not None:
                example = rules.pool.usual[len(rules.pool.usual) // 2 :][:1] or ("5",)
                raise DicewrightError(f"{rules.name} needs a pool, such as {example[0]}.")
            if written is not None:
                name = "Dice notation" if rules.from_notation else rules.name
                raise DicewrightError(f"{name} names its own dice, and takes no pool.")
            return None
        pool = parse_pool(written, rules.die, rules.dice)
        if rules.die and pool.dice.count(rules.die) < len(pool):
            raise _wrong_die(rules, rules.die, pool)
        if not rules.pool.min <= len(pool.dice) <= rules.pool.max:
            low = len(pool) < rules.pool.min
            bound = counted(rules.pool.min if low else rules.pool.max, "die", "dice")
            limit = f"needs at least {bound}" if low else f"takes at most {bound}"
            raise DicewrightError(f"A pool for {rules.name} {limit}; {pool} has {len(pool)}.")
        return pool


def runs_of(dice: Sequence[Die]) -> list[tuple[Die, int]]:
    """Each die with how many of it come in a row. Most groups are a single run."""
    if dice and dice[0] is dice[-1] and dice.count(dice[0]) == len(dice):
        return [(dice[0], len(dice))]
    runs: list[tuple[Die, int]] = []
    for die in dice:
        if runs and die is runs[-1][0]:
            runs[-1] = die, runs[-1][1] + 1
        else:
            runs.append((die, 1))
    return runs


def _read_from_the_pool(rules: RuleFile) -> frozenset[str]:
    """A parameter that another excludes is derived only if it is read, and so from that pool."""
    known = rules.parameters
    excluded = (name for one in known.values() for name in one.excludes)
    return POOL_FACTS.union(name for name in excluded if name in known and known[name].derive)


def _no_contests(rules: RuleFile) -> DicewrightError:
    if rules.from_notation:
        return DicewrightError("Dice notation has no contests. Compare rolls, as in '3d6 > 2d8'.")
    return DicewrightError(
        f"{rules.name} has no contests. A rule file allows them by naming the tally "
        'that decides one: contest = "TALLY".'
    )


def _wrong_die(rules: RuleFile, usual: Die, pool: Pool) -> DicewrightError:
    stray = next(die for die in pool.dice if die != usual)
    for name, group in rules.groups.items():
        if name in rules.parameters and group.dice and stray in group.dice.dice:
            return DicewrightError(
                f"The pool of {rules.name} is {usual} only. Give the {stray} dice with "
                f"--{rules.parameters[name].option} {pool.dice.count(stray)}."
            )
    return DicewrightError(
        f"{rules.name} is played with {usual} only, not {stray}. "
        f"Write {Pool((usual,) * len(pool))}, or just {len(pool)}."
    )
