"""Small rules made at random from every part of the language, each with its meaning beside it.

The meanings are written from docs/language.md and import nothing of dicewright, so that
`brute_force` is an outside truth. A face is (value, symbols), and a die is (face, its sort).
"""

import json
import operator
import random
import re
from collections import Counter
from typing import NamedTuple

SIGNS = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">=": "ge", ">": "gt"}
SIGNS = {sign: getattr(operator, name) for sign, name in SIGNS.items()}
FEW = ["d3", "2d3", "d2+d3", "d4", "d4", "2d2", "d4+d3", "d3+1+d2", "2dF", "d4-2", "2d3+2"]
MANY = ["3d3", "3d4", "2d4+d3", "4d3", "d6+d4", "2d2+d3+d4", "4d2"]


class Text(str):
    """An expression. `of(table)` is its value, where `table[group, stage]` is a list of dice."""

    def __new__(cls, text, of):
        made = super().__new__(cls, text)
        made.of = of
        return made


class Sort(NamedTuple):
    """Like dice of one group, with the faces that set off each trigger."""

    group: str
    count: int
    faces: list
    modifier: int
    triggers: dict


class Reroll(NamedTuple):
    when: Text | None
    dice: Text
    faces: Text | None
    count: int | None
    pick: str
    keep_old: bool


def counts(dice):
    return Counter(face for face, _ in dice)


def taking(dice, wanted):
    """So many dice of each face. Of equal faces, earlier sorts go first."""
    left, taken = Counter(wanted), []
    for die in sorted(dice):
        if left[die[0]] > 0:
            left[die[0]] -= 1
            taken.append(die)
    return taken


def ranked(dice, start, stop, from_top):
    faces = sorted((face for face, _ in dice), reverse=from_top)
    return taking(dice, faces[start:stop])


def most_repeated(dice):
    found = counts(dice)
    return taking(dice, sorted(found, key=lambda face: (-found[face], face))[:1])


def total(dice):
    return sum(face[0] for face, _ in dice)


def straight(dice):
    values = {face[0] for face, _ in dice}
    runs = (next(n for n in range(999) if start + n not in values) for start in values)
    return max(runs, default=0)


def paired(ours, theirs, counts_if):
    ours, theirs = (sorted((face for face, _ in dice), reverse=True) for dice in (ours, theirs))
    return sum(map(counts_if, ours, theirs))


READINGS = {
    "sum": total,
    "dice": len,
    "highest": lambda dice: total(ranked(dice, 0, 1, True)),
    "lowest": lambda dice: total(ranked(dice, 0, 1, False)),
    "distinct": lambda dice: len(counts(dice)),
    "sets": lambda dice: sum(n >= 2 for n in counts(dice).values()),
    "pairs": lambda dice: sum(n // 2 for n in counts(dice).values()),
    "largest_set": lambda dice: max(counts(dice).values(), default=0),
    "set_face": lambda dice: max(((n, f[0]) for f, n in counts(dice).items()), default=(0, 0))[1],
    "straight": straight,
}
WITH_A_NUMBER = {
    "best": lambda dice, n: ranked(dice, 0, max(n, 0), True),
    "worst": lambda dice, n: ranked(dice, 0, max(n, 0), False),
    "drop_best": lambda dice, n: ranked(dice, max(n, 0), None, True),
    "drop_worst": lambda dice, n: ranked(dice, max(n, 0), None, False),
    "matched": lambda dice, n: [die for die in dice if counts(dice)[die[0]] >= n],
    "unmatched": lambda dice, n: [die for die in dice if counts(dice)[die[0]] < n],
    "nth_highest": lambda dice, n: total(ranked(dice, n - 1, n, True)),
    "nth_lowest": lambda dice, n: total(ranked(dice, n - 1, n, False)),
}
FUNCTIONS = {
    **READINGS,
    **WITH_A_NUMBER,
    "count": lambda dice, times: sum(times(face) for face, _ in dice),
    "only": lambda dice, times: [die for die in dice if times(die[0])],
    "without": lambda dice, times: [die for die in dice if not times(die[0])],
    "unique": lambda dice: taking(dice, list(counts(dice))),
    "most_repeated": most_repeated,
    "cancel": lambda dice, by: taking(dice, counts(dice) - counts(by)),
    "cancel_all": lambda dice, by: [die for die in dice if die[0] not in counts(by)],
    "wins": lambda ours, theirs: paired(ours, theirs, operator.gt),
    "ties": lambda ours, theirs: paired(ours, theirs, operator.eq),
    "min": min,
    "max": max,
    "abs": abs,
}
FIXED_FACES = {
    "1": lambda face: face[0] == 1,
    "2": lambda face: face[0] == 2,
    ">= 2": lambda face: face[0] >= 2,
    ">= 3": lambda face: face[0] >= 3,
    "1..2": lambda face: 1 <= face[0] <= 2,
    "1, 3": lambda face: face[0] in (1, 3),
    "!= 2": lambda face: face[0] != 2,
    "< 3": lambda face: face[0] < 3,
    "'S'": lambda face: face[1].count("S"),
    "'S', 1": lambda face: max(face[1].count("S"), face[0] == 1),
}
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "floordiv", "%": "mod"}
SYMBOLS = {"S": (0, "S"), "SS": (0, "SS"), "1+S": (1, "S"), "1": (1, ""), "-1+T": (-1, "T")}


def constant(number):
    return Text(str(number), lambda _: number)


def call(name, *args):
    function = FUNCTIONS[name]
    return Text(f"{name}({', '.join(args)})", lambda t: function(*[arg.of(t) for arg in args]))


def infix(left, sign, right):
    function = SIGNS.get(sign) or getattr(operator, ARITHMETIC[sign])
    return Text(f"({left} {sign} {right})", lambda t: function(left.of(t), right.of(t)))


def chosen(faces):
    return Text(faces, lambda _: FIXED_FACES[faces])


class Rules:
    """`pools` replaces the usual few small dice."""

    explosions = ("explode", "compound")

    def __init__(self, seed, *, steps=False, exploding=False, pools=None):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.groups = ["pool", "other", "third"][
            : self.pick([1, 1, 1, 2, 2, 2 if exploding else 3])
        ]
        self.stages = self.often(0.6 if steps else 0.2 * exploding)
        self.symbols = not exploding and self.often(0.2)
        self.odd = list(SYMBOLS)[: self.pick([4, 5])] if self.symbols else [-1, 2, 2, 5]
        self.pool = self.pick(pools or (FEW if exploding else FEW + MANY[: 1 if steps else None]))
        if self.symbols and not pools and self.often(0.5):
            self.pool = self.pick(["2 odd", "d3+1 odd"])
        self.sorts, self.rerolls = [], []
        lines = ["format = 1", "[dice]", f"odd = {json.dumps(self.odd)}", "[pool]"]
        lines += self._group("pool", self.pool, exploding)
        for group in self.groups[1:]:
            dice = self.pick(["d3", "d2", "odd", *([] if exploding or steps else ["2d2", "d4"])])
            lines += [f"[groups.{group}]", f'die = "{dice}"']
            lines += self._group(group, dice, exploding and self.often(0.3))
        for number in range(self.pick([1, 1, 2]) if steps else 0):
            lines += self._step(number)
        depth = self.pick([0, 0, 1]) if steps and exploding else 2
        self.tallies = {name: self.number(depth) for name in "ab"}
        lines += ["[tallies]", *(f'{name} = "{text}"' for name, text in self.tallies.items())]
        self.text = "\n".join(lines)

    def often(self, chance):
        return self.random.random() < chance

    def _sides(self, written):
        """Each run of dice as (count, faces, modifier), larger dice first."""
        found = re.findall(r"(\d*) ?(odd|dF|d\d+)([-+]\d(?![ d\d]))?", written)
        runs = []
        for count, die, modifier in found:
            plus = int(modifier or 0)
            if die == "odd":
                faces = [SYMBOLS[face] if self.symbols else (face, "") for face in self.odd]
            else:
                values = (-1, 0, 1) if die == "dF" else range(1, int(die[1:]) + 1)
                faces = [(value + plus, "") for value in values]
            runs.append((int(count or 1), faces, plus))
        return sorted(runs, key=lambda run: (len(run[1]) + run[2], len(run[1])), reverse=True)

    def _group(self, group, written, exploding):
        runs = self._sides(written)
        while True:
            triggers = {"reroll_once": self.pick(["1", "top"])} if self.often(0.1) else {}
            triggers |= {"reroll": self.pick(["1", "top"])} if self.often(0.07) else {}
            if exploding:
                faces = self.pick(["top", "top", "top", ">= 3", "2"])
                triggers[self.pick(self.explosions)] = faces
            sorts = [
                Sort(group, *run, {key: _faces_of(run[1], text) for key, text in triggers.items()})
                for run in runs
            ]
            if all(map(_stops, sorts)):
                self.sorts += sorts
                return [f'{key} = "{text}"' for key, text in triggers.items()]

    def _step(self, number):
        every = self.group("all")
        dice = [*map(self.group, self.groups), call("worst", every, constant(self.pick([1, 2])))]
        dice += [call("unmatched", every, constant(2)), call("unique", every)]
        options = {
            "faces": self.fixed_faces(),
            "dice": self.pick(dice),
            "count": self.pick([1, 1, 2]),
            "pick": self.pick(["lowest", "highest", "most-repeated", "most-repeated"]),
        }
        step = {key: value for key, value in options.items() if self.often(0.55)}
        if "count" not in step:
            step.pop("pick", None)
        step |= {"when": self.condition(1)} if self.often(0.4) else {}
        step |= {"keep_old": True} if self.often(0.25) else {}
        usual = dict.fromkeys(Reroll._fields) | {"dice": every, "pick": "lowest"}
        self.rerolls.append(Reroll(**usual | step))
        return [f"[rerolls.r{number}]", *(f"{k} = {json.dumps(v)}" for k, v in step.items())]

    def group(self, name, stage="final"):
        groups = self.groups if name == "all" else [name]
        text = name if stage == "final" else f"{stage}({name})"
        return Text(text, lambda table: [die for group in groups for die in table[group, stage]])

    def fixed_faces(self):
        return chosen(self.pick(list(FIXED_FACES)[: None if self.symbols else -2]))

    def faces(self, depth):
        if not (depth and self.often(0.15)):
            return self.fixed_faces()
        sign, value = self.pick(["==", ">=", "<", ">"]), self.reading(self.often(0.1))

        def of(table):
            known = value.of(table)
            return lambda face: SIGNS[sign](face[0], known)

        return Text(f"{sign} {value}", of)

    def dice(self, depth):
        if depth <= 0 or self.often(0.35):
            staged = self.stages and self.often(0.3)
            stage = self.pick(["first", "thrown"]) if staged else "final"
            group = self.group(self.pick([*self.groups, "all"]), stage)
            return self._with_sides(group) if len(self.sorts) > 1 and self.often(0.08) else group
        inner, other = self.dice(depth - 1), self.dice(depth - 1)
        rank = self.pick(["best", "worst", "drop_best", "drop_worst"])
        return self.pick(
            [
                call(self.pick(["only", "without"]), inner, self.fixed_faces()),
                call(rank, inner, constant(self.pick([0, 1, 1, 2, 2, 3]))),
                call(rank, inner, constant(self.pick([1, 2]))),
                call(self.pick(["matched", "unmatched"]), inner, constant(self.pick([2, 2, 3]))),
                call(self.pick(["unique", "most_repeated"]), inner),
                call(self.pick(["cancel", "cancel_all"]), inner, other),
                Text(f"({inner} + {other})", lambda table: inner.of(table) + other.of(table)),
            ]
        )

    def _with_sides(self, dice):
        least = self.pick([3, 4])
        return Text(
            f"with_sides({dice}, >= {least})",
            lambda t: [die for die in dice.of(t) if len(self.sorts[die[1]].faces) >= least],
        )

    def reading(self, depth):
        dice, kind = self.dice(depth), self.random.randrange(15)
        if kind < 3:
            return call("count", dice, self.faces(depth))
        if kind < 12:
            return call("sum" if kind < 7 else self.pick(list(READINGS)), dice)
        if kind == 12:
            return call(self.pick(["nth_highest", "nth_lowest"]), dice, constant(self.pick([2, 3])))
        if kind == 13 or not depth:
            return call(self.pick(["wins", "ties"]), dice, self.dice(depth - 1))
        return call("sum", call("best", dice, call("count", self.group("all"), chosen("1"))))

    def condition(self, depth):
        other = self.reading(0) if self.often(0.25) else constant(self.random.randint(0, 5))
        left = infix(self.number(depth - 1), self.pick(list(SIGNS)), other)
        if depth <= 0 or self.often(0.75):
            return left
        right, word = self.condition(0), self.pick(["and", "or", "and not"])
        if word == "or":
            return Text(f"({left} or {right})", lambda t: left.of(t) or right.of(t))
        wanted = word == "and"
        return Text(f"({left} {word} {right})", lambda t: left.of(t) and right.of(t) == wanted)

    def number(self, depth):
        if depth <= 0 or self.often(0.5):
            return self.reading(self.pick([0, 1, 1, 2]))
        left, right, when = self.number(depth - 1), self.number(0), self.condition(0)
        guard, quotient = infix(right, "!=", constant(0)), infix(left, "/", right)
        return self.pick(
            [
                infix(left, "+", right),
                infix(left, "-", infix(constant(self.pick([1, 2])), "*", right)),
                infix(left, "*", right),
                infix(left, self.pick("/%"), constant(self.pick([2, 3, -2]))),
                call(self.pick(["min", "max"]), left, self.pick([right, constant(2)])),
                call(self.pick(["min", "max"]), left, right, self.reading(0)),
                call("abs", infix(left, "-", constant(3))),
                _either(*self.pick([(when, left, right)] * 3 + [(guard, quotient, right)])),
            ]
        )


def _either(when, yes, no):
    text = f"(if {when} then {yes} else {no})"
    return Text(text, lambda table: yes.of(table) if when.of(table) else no.of(table))


def _faces_of(faces, text):
    return {max(faces)} if text == "top" else set(filter(FIXED_FACES[text], faces))


def _stops(sort):
    """Whether the rule is one that can be played."""
    triggers = sort.triggers.get
    again = {face for key, faces in sort.triggers.items() if key != "reroll_once" for face in faces}
    adds = all(face[0] > sort.modifier for face in triggers("compound", ()))
    return adds and not again.issuperset(sort.faces)
