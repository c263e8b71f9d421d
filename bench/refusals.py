"""How soon a question that is too big is refused: `python -m bench.refusals`.

The rules are made at random from every part of the language, as in the tests, but for large pools.
A quarter have re-rolls, and a quarter explode. They are far more tangled than any game's.
"""

from multiprocessing import Pool
from statistics import median
from time import process_time

import dicewright
from dicewright.support.budget import budget
from dicewright.support.grid import Grid
from tests.core.generated import Rules

SEEDS = range(2_000, 2_300)
POOLS = ["12d6", "40d6", "100d6", "15d10", "20d10", "30d10", "10d20", "20d20", "6d12+6d8", "8d100"]
SOON = 2


def ask(seed):
    """A chance of every third rule, and a whole tally of the others."""
    rules = Rules(seed, steps=seed % 4 == 1, exploding=seed % 4 == 2, pools=POOLS)
    odds, start = dicewright.loads(rules.text).odds(rules.pool), process_time()
    try:
        with budget():
            odds.spread("a") if seed % 3 else odds.bounds("a >= 3")
    except dicewright.TooBigError:
        return "Refused", process_time() - start
    return "Answered", process_time() - start


def main():
    times = {"Answered": [], "Refused": []}
    # Each has a new process, as a command does.
    with Pool(1, maxtasksperchild=1) as pool:
        for result, seconds in pool.imap(ask, SEEDS):
            times[result].append(seconds)
    rows = [
        [name, str(len(own)), str(sum(one <= SOON for one in own))]
        + [f"{seconds:.2f} s" for seconds in (median(own), max(own))]
        for name, own in times.items()
    ]
    head = ["", "Questions", f"Within {SOON} s", "Median", "Slowest"]
    print(Grid(head, rows, f"{len(SEEDS)} generated questions about large pools").markdown())


if __name__ == "__main__":
    main()
