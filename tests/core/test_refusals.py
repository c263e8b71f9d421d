"""A question that is too big is refused after little work, and one that is not is answered."""

import pytest

import dicewright
from dicewright.support.budget import afford, budget, each_case, paced, reserve, spend


def rule(die, tally, more=""):
    return dicewright.loads(f'format = 1\ndie = "{die}"\ntallies.x = "{tally}"\n{more}')


def spending(steps):
    spend(steps, "Counting")
    return steps


def test_cases_come_back_in_the_order_given():
    assert each_case(str, range(37), "numbers") == list(map(str, range(37)))


@pytest.mark.parametrize(
    "costs",
    [
        pytest.param([500_000] * 22, id="a little too much"),
        pytest.param([50_000 * n for n in range(40)], id="rising"),
        pytest.param([50_000 * n for n in range(40, 0, -1)], id="falling"),
        pytest.param([8_000_000] * 40, id="each nearly the whole budget"),
    ],
)
def test_cases_that_cannot_all_be_paid_for_are_refused_early(costs):
    with budget() as work, pytest.raises(dicewright.TooBigError, match=f"{len(costs)} sums"):
        each_case(spending, costs, "sums")
    assert work.spent < 2_000_000


@pytest.mark.parametrize(
    "costs",
    [
        pytest.param([400_000] * 22, id="even"),
        pytest.param([10_000 * n for n in range(40)], id="rising"),
        pytest.param([10_000 * n for n in range(40, 0, -1)], id="falling"),
        pytest.param([1_000_000 * (n == 20) for n in range(40)], id="one dear case"),
        pytest.param([2**n * 100 for n in range(16)], id="half of it in the last"),
        pytest.param([2**n * 100 for n in range(15, -1, -1)], id="half of it in the first"),
    ],
)
def test_cases_that_fit_the_budget_are_all_done(costs):
    with budget():
        assert each_case(spending, costs, "sums") == costs


def test_a_case_that_is_too_big_for_memory_says_so():
    with budget(), pytest.raises(dicewright.TooBigError, match="too much memory"):
        each_case(reserve, [10**12] * 40, "tables")


def test_a_case_sees_only_its_share_and_so_is_not_begun():
    with budget() as work, pytest.raises(dicewright.TooBigError, match="40 tables"):
        each_case(lambda steps: afford(steps, "a table"), [5_000_000] * 40, "tables")
    assert work.spent < 100


def test_a_steady_pace_that_is_a_little_too_slow_is_refused_early():
    with budget() as work, pytest.raises(dicewright.TooBigError, match="100 sums"):
        for steps in paced([120_000] * 100, "sums"):
            spending(steps)
    assert work.spent < 500_000


UNMATCHED_AGAIN = '[rerolls.again]\ndice = "unmatched(all, 2)"'
MATCHED_BY_K = 'terms.m = "matched(pool, highest(k))"'
REPEATED_AGAIN = '[rerolls.again]\ncount = 2\npick = "most-repeated"'


@pytest.mark.parametrize(
    ("dice", "rules", "costly"),
    [
        (16, ("d20", "sum(matched) * pairs", UNMATCHED_AGAIN), "ways to share the dice"),
        (20, ("d20", "sum(best(count(1))) * largest_set", "[pool]\nexplode = 2"), "21 values"),
        (8, ("d100", "set_face", REPEATED_AGAIN), "ways to share the dice"),
    ],
)
def test_a_question_that_is_far_too_big_is_refused_within_two_seconds_of_steps(dice, rules, costly):
    with budget() as work, pytest.raises(dicewright.TooBigError, match=costly):
        rule(*rules).odds(dice).spread("x")
    assert work.spent < 2_000_000


@pytest.mark.parametrize(
    ("dice", "rules", "question"),
    [
        pytest.param(
            31, ("d20", "sum(drop_worst(1))", "[pool]\ncompound = 20"), None, id="one more depth"
        ),
        pytest.param(
            20,
            ("d20", "sum(m) * pairs(m) * straight(m)", f'groups.k = "d16"\n{MATCHED_BY_K}'),
            None,
            id="the last case is the dearest",
        ),
        pytest.param(
            33,
            ("d6", "sum(matched) * sum(best(5))", '[rerolls.ones]\nfaces = "1"\ncount = 5'),
            None,
            id="enumeration only just out of reach",
        ),
        pytest.param(
            49,
            ("d10", "min(highest, 15) * largest_set", "[pool]\ncompound = 10"),
            "x >= 60",
            id="polynomials that stop growing",
        ),
    ],
)
def test_a_question_that_looks_dearer_than_it_is_is_answered(dice, rules, question):
    odds = rule(*rules).odds(dice)
    if question:
        assert odds.bounds(question).at_least > 0.99
    else:
        assert odds.spread("x").tail < 1e-4
