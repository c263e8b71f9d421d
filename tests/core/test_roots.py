"""Roots and logarithms in notation, held to arithmetic on whole numbers."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import isqrt

import pytest

import dicewright


def powers_within(number, base):
    return next(power for power in range(99) if base ** (power + 1) > number)


@pytest.mark.parametrize(
    ("text", "sides", "exactly"),
    [
        ("floor(sqrt(d60)*sqrt(d60))", (60, 60), lambda a, b: isqrt(a * b)),
        ("ceil(sqrt(d60)*sqrt(d60))", (60, 60), lambda a, b: isqrt(a * b - 1) + 1),
        ("floor(100*sqrt(d60)*sqrt(d60))", (60, 60), lambda a, b: isqrt(10_000 * a * b)),
        ("round(sqrt(d60)*sqrt(d60)/4)", (60, 60), lambda a, b: (isqrt(a * b) + 2) // 4),
        ("sqrt(d60)*sqrt(d60)", (60, 60), lambda a, b: isqrt(a * b)),
        ("sqrt(d60)/sqrt(d60)", (60, 60), lambda a, b: isqrt(a // b)),
        ("trunc(-sqrt(d60)^2)", (60,), lambda a: -a),
        ("floor(sqrt(d60)*sqrt(d60)%3)", (60, 60), lambda a, b: isqrt(a * b) % 3),
        ("sqrt(d60)*sqrt(2)==sqrt(d60)", (60, 60), lambda a, b: 2 * a == b),
        ("sign(sqrt(d60)-3*sqrt(d6))", (60, 6), lambda a, b: (a > 9 * b) - (a < 9 * b)),
        ("floor(3*sqrt(d60/9))", (60,), isqrt),
        ("floor(log(d1000)/log(10))", (1000,), lambda a: len(str(a)) - 1),
        ("floor(log(d1000)/log(d4+1))", (1000, 4), lambda a, b: powers_within(a, b + 1)),
        ("floor(exp(log(d100)))", (100,), lambda a: a),
        ("floor(max(sqrt(d60)*sqrt(3),2))", (60,), lambda a: max(isqrt(3 * a), 2)),
        ("floor(sqrt(sqrt(d100*d100)))", (100, 100), lambda a, b: isqrt(isqrt(a * b))),
        ("floor(sqrt(floor(d100^4/7)))", (100,), lambda a: isqrt(a**4 // 7)),
        ("floor(sqrt(d6*10000000000))", (6,), lambda a: isqrt(a * 10**10)),
        ("floor(log(exp(-d6)))", (6,), lambda a: -a),
        ("floor({sqrt(d20),0}kh1^2)", (20,), lambda a: a),
        ("ceil(exp(-d20)^2)", (20,), lambda _: 1),
        ("ceil(0+exp(-d20)^2+exp(-d20)^2)", (20, 20), lambda *_: 1),
        ("ceil(sqrt(d6)/10^13)", (6,), lambda _: 1),
        ("ceil(exp(-d25))", (25,), lambda _: 1),
        ("floor(9*sqrt(d200/d200+1))", (200, 200), lambda a, b: isqrt(81 * (a + b) // b)),
        (
            "floor(9*sqrt(abs(d200/(2*d200-201)+1)))",
            (200, 200),
            lambda a, b: isqrt(abs(81 * (a + 2 * b - 201)) // abs(2 * b - 201)),
        ),
        ("floor(pow(d6/d6,d4/2))", (6, 6, 4), lambda a, b, c: isqrt(a**c // b**c)),
        ("floor(10000*sqrt(d20)*sqrt(d20))", (20, 20), lambda a, b: isqrt(10**8 * a * b)),
        ("floor(sqrt(d20)^11)", (20,), lambda a: isqrt(a**11)),
        ("floor(sqrt(sqrt(d100)^6))", (100,), lambda a: isqrt(a**3)),
        ("floor(d100^(-2)*sqrt(d6)*100)", (100, 6), lambda a, b: isqrt(10**4 * b // a**4)),
        (
            "floor(max(sqrt(d2)/sqrt(d2),sqrt(d2)/sqrt(d2),sqrt(d2)/sqrt(d2)))",
            (2,) * 6,
            lambda *two: any(a >= b for a, b in zip(two[::2], two[1::2], strict=True)),
        ),
        ("floor(sqrt(d6)^d20)", (6, 20), lambda a, b: isqrt(a**b)),
        ("floor(1.05^d1000)", (1000,), lambda a: 21**a // 20**a),
        ("floor(exp(3*log(d100)))", (100,), lambda a: a**3),
        ("floor(log(exp(-d20)))", (20,), lambda a: -a),
        ("ceil(exp(-d20)^2+d6)", (20, 6), lambda _, b: b + 1),
        ("ceil(exp(-d20)^5)", (20,), lambda _: 1),
        ("floor(sqrt(d200*d200))", (200, 200), lambda a, b: isqrt(a * b)),
        ("floor(sqrt(d1000*d50))", (1000, 50), lambda a, b: isqrt(a * b)),
    ],
)
def test_a_whole_number_is_not_lost_to_rounding(text, sides, exactly):
    ways = Counter(int(exactly(*faces)) for faces in product(*(range(1, n + 1) for n in sides)))
    wanted = {total: Fraction(count, ways.total()) for total, count in ways.items()}
    assert dicewright.notation(text).odds().distribution("total") == wanted


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("floor(log(exp(-2*d{})))", "may be a little wrong"),
        ("floor(1/-exp(-d{}))", "may be a little wrong"),
        ("floor(sin(d6)^2*{}^3)", "may be a little wrong"),
        ("ceil(exp(-d{})^3+d6)", "too small"),
        ("ceil(exp(-3*d{}))", "too small"),
        ("ceil(exp(6-d6-1000*({}-6)))", "too small"),
    ],
)
def test_a_warning_where_places_are_lost(text, warning):
    assert warning in str(dicewright.notation(text.format(20)).warnings)
    assert not dicewright.notation(text.format(6)).warnings


@pytest.mark.parametrize(
    "text",
    [
        "floor(pow(d6/(d4-1),d6))",
        "floor(pow(d6%(d4-1)/d6,d4))",
        "floor(sqrt(d200/(d200-1)+1))",
        "floor(sqrt(sqrt(d200-2)/d200+1))",
    ],
)
def test_a_throw_that_has_no_value_inside_a_function_is_an_error(text):
    with pytest.raises(dicewright.DicewrightError, match="no value"):
        dicewright.notation(text).odds().distribution("total")


def test_roots_that_cancel_are_a_division_by_zero():
    with pytest.raises(dicewright.DicewrightError, match="Division by zero"):
        dicewright.notation("floor(d6/(sqrt(2)^2-d2))").odds().distribution("total")


def test_a_key_of_many_digits_can_still_be_a_word():
    game = dicewright.loads("""format = 1
        parameters.code = { default = "1234567890", choices = ["1234567890", "b"] }
        tables.t = { "1234567890" = 7, b = 1 }
        die = "d2"
        tallies.x = "t(code)"
    """)
    assert game.odds(1).distribution("x") == {7: 1}


def test_a_table_may_have_a_cell_for_each_of_fifty_thousand_throws():
    text = (
        'format = 1\ndie = "d2"\ntables.t = {{ "1..{}" = 7 }}\ntallies.x = "t(49998 + sum(pool))"'
    )
    assert dicewright.loads(text.format(50_000)).odds(1).distribution("x") == {7: 1}
    with pytest.raises(dicewright.DicewrightError, match="limit of 50,000 cells"):
        dicewright.loads(text.format(50_001))
