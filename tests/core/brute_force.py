"""Every throw of a generated rule, die by die, in plain fractions and with none of dicewright."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product
from math import prod

from tests.core.generated import most_repeated, ranked, taking


class TooManyThrowsError(Exception):
    pass


def _lands(sort):
    """How one die lands, after `reroll` and `reroll_once`."""
    faces = [face for face in sort.faces if face not in sort.triggers.get("reroll", ())]
    chances = Counter()
    for face in faces:
        for last in faces if face in sort.triggers.get("reroll_once", ()) else [face] * len(faces):
            chances[last] += Fraction(1, len(faces) ** 2)
    return chances


def _policy(step, table):
    dice = step.dice.of(table)
    dice = [die for die in dice if step.faces is None or step.faces.of(table)(die[0])]
    if step.count is None:
        return dice
    if step.pick != "most-repeated":
        return ranked(dice, 0, step.count, step.pick == "highest")
    left, faces = list(dice), []
    for _ in range(step.count):
        for die in most_repeated(left):
            left.remove(die)
            faces.append(die[0])
    return taking(dice, faces)


class BruteForce:
    """A throw is (final, first, thrown). `unfinished` is the chance of those still exploding."""

    def __init__(self, rules, most=400):
        self._rules, self._most = rules, most
        self._lands = [
            [((face, place), chance) for face, chance in _lands(sort).items()]
            for place, sort in enumerate(rules.sorts)
        ]
        places = [place for place, sort in enumerate(rules.sorts) for _ in range(sort.count)]
        throws = {
            (dice, *[dice if rules.stages else ()] * 2): chance
            for dice, chance in self._thrown(places).items()
        }
        for step in rules.rerolls:
            throws = self._rerolled(throws, step)
        throws = self._exploded(throws)
        self.unfinished = 1 - sum(throws.values())
        self._tables = [(self._table(throw), chance) for throw, chance in throws.items()]

    def joint(self, *expressions):
        found = defaultdict(list)
        for table, chance in self._tables:
            found[tuple([int(one.of(table)) for one in expressions])].append(chance)
        return {values: sum(chances) for values, chances in found.items()}

    def _thrown(self, places):
        found = Counter()
        for throw in product(*(self._lands[place] for place in places)):
            found[tuple(sorted(die for die, _ in throw))] += prod(chance for _, chance in throw)
        return found

    def _table(self, throw):
        table = defaultdict(list)
        for stage, dice in zip(("final", "first", "thrown"), throw, strict=True):
            for die in dice:
                table[self._rules.sorts[die[1]].group, stage].append(die)
        return table

    def _rerolled(self, throws, step):
        found, known = Counter(), {}
        for throw, chance in throws.items():
            (final, first, thrown), table = throw, self._table(throw)
            gone = _policy(step, table) if step.when is None or step.when.of(table) else []
            left = final if step.keep_old else tuple((Counter(final) - Counter(gone)).elements())
            if (places := tuple(sorted(place for _, place in gone))) not in known:
                known[places] = self._thrown(places)
            for new, more in known[places].items():
                seen = tuple(sorted(thrown + new)) if self._rules.stages else ()
                found[tuple(sorted(left + new)), first, seen] += chance * more
            if len(found) > 10 * self._most or len(places) > 6:
                raise TooManyThrowsError
        return found

    def _exploded(self, throws):
        """One further die at a time. A die that is still going is (its place, its sum so far)."""
        done, going = Counter(), Counter()
        for (final, *earlier), chance in throws.items():
            state = (), ()
            for die in final:
                state = self._with(*state, die, 0)
            (going if state[1] else done)[*state, *earlier] += chance
        while going and len(done) + len(going) < self._most and sum(going.values()) > 1e-6:
            before, going = going, Counter()
            for (lying, ((place, so_far), *others), *earlier), chance in before.items():
                for die, more in self._lands[place]:
                    state = self._with(lying, tuple(others), die, so_far)
                    (going if state[1] else done)[*state, *earlier] += chance * more
        return {(lying, *earlier): chance for (lying, _, *earlier), chance in done.items()}

    def _with(self, lying, going, die, so_far):
        (value, symbols), place = die
        sort = self._rules.sorts[place]
        if die[0] in sort.triggers.get("compound", ()):
            return lying, tuple(sorted([*going, (place, so_far + value - sort.modifier)]))
        if die[0] in sort.triggers.get("explode", ()):
            going = tuple(sorted([*going, (place, 0)]))
        if die[0] in sort.triggers.get("explode_penetrate", ()):
            going = tuple(sorted([*going, (place, -1)]))
        return tuple(sorted([*lying, ((value + so_far, symbols), place)])), going
