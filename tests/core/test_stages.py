"""Arithmetic cut into stages gives what it gives whole, faults included."""

import random
from itertools import product

import pytest

from dicewright.errors import DicewrightError
from dicewright.exact.plan.stages import stages
from dicewright.language.arithmetic import evaluate
from dicewright.language.nodes import Const, Dice, Fault, Op, Pattern, Sum, leaves

# Two readings for each of three stages.
READINGS = [Pattern(Dice(group), kind) for group in "abc" for kind in ("straight", "set_face")]
FAULT = Fault(lambda: DicewrightError("Division by zero."))


def number(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([*READINGS, Const(rng.randint(0, 2))])
    args = [number(rng, depth - 1) for _ in range(rng.randint(2, 4))]
    match rng.choice(["+", "+", "min", "max", "*", "/", "if", "truth"]):
        case "+":
            return Sum(tuple((rng.choice([1, 1, -1, 2]), arg) for arg in args), rng.randint(-1, 1))
        case "truth":
            return truth(rng, depth)
        case "if":
            return Op("if", (truth(rng, depth - 1), *args[:2]))
        case "*" | "/" as name:
            return Op(name, tuple(args[:2]), FAULT if name == "/" else None)
        case name:
            return Op(name, tuple(args))


def truth(rng, depth):
    if depth and rng.random() < 0.6:
        args = [truth(rng, depth - 1) for _ in range(rng.randint(2, 4))]
        return Op(rng.choice(["and", "or"]), tuple(args))
    sides = (number(rng, min(depth, 1)), number(rng, rng.randint(0, 1)))
    return Op(rng.choice(["<", "==", ">="]), sides)


def stage_of(leaf):
    return "abc".index(leaf.of.group)


def in_stages(cut, readings):
    row = []
    for own, kept, _ in cut:
        columns = [*row, *(evaluate(node, readings.get) for node in own)]
        row = [evaluate(node, lambda leaf, columns=columns: columns[leaf.key]) for node in kept]
    return row


@pytest.mark.parametrize("seed", range(60))
def test_the_last_stage_keeps_the_answers(seed):
    rng = random.Random(seed)
    nodes = [number(rng, 3), truth(rng, 2), number(rng, 1)]
    cut = stages(nodes, 3, stage_of)
    for stage, (own, _, _) in enumerate(cut):
        assert all(stage_of(leaf) == stage for node in own for leaf in leaves(node))
    for values in rng.sample(list(product(range(-1, 3), repeat=6)), 25):
        readings = dict(zip(READINGS, values, strict=True))
        assert in_stages(cut, readings) == [evaluate(node, readings.get) for node in nodes]


@pytest.mark.parametrize("name", ["max", "*"])
def test_an_associative_operation_keeps_one_column(name):
    a, _, b, _, c, _ = READINGS
    cut = stages([Op(name, (c, Op(name, (a, b))))], 3, stage_of)
    assert [len(stage.kept) for stage in cut] == [1, 1, 1]
