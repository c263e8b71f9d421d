"""Exact odds beside icepool: `python -m bench.odds [LETTERS]`.

Every timing is a new process, so no cache is warm. Imports and parsing the rule file are outside
the clock on both sides; everything from the pool and parameters to the answer is inside.
"""

import gc
import hashlib
import importlib
import json
import platform
import subprocess
import sys
import time
from fractions import Fraction
from importlib.metadata import version
from statistics import geometric_mean, median

RUNS = 5
WORK = {
    "a": ("People's Die successes x SB, pools 1..30", "peoples-die", "successes_and_sb"),
    "b": ("People's Die outcomes when Dominant, pools 1..12", "peoples-die", "dominant"),
    "c": ("d10 successes x SB, pools 1..30", "fates-edge", "successes_and_sb"),
    "d": ("Echelon value x successes, 714 pools", "echelon", "echelon"),
    "e": ("500d6", "500d6", "total"),
    "f": ("40d20kh20", "40d20kh20", "total"),
    "g": ("Roll and keep 10k5, target 50", "roll-and-keep", "roll_and_keep"),
    "h": ("Neon City, 11 against 11", "neon-city", "neon_city"),
    "i": ("Risk, 10 against 10", "risk", "risk"),
    "j": ("Largest set in 4d12+4d10+4d8+4d6", "cortex", "largest_set"),
    "k": ("Genesys, three dice of each kind", "genesys", "genesys"),
    "l": ("Vampire, 15 and 5 Hunger", "vampire-v5", "vampire"),
}
POSITIONS = ("controlled", "dominant", "desperate")
SCALING = [
    *(
        (ruleset, pool, position)
        for ruleset in ("peoples-die", "fates-edge")
        for position in POSITIONS
        for pool in ("5", "50", "100")
    ),
    ("echelon", "d12+d10+d8+d6", ""),
    ("echelon", "10d12+10d10+10d8+10d6", ""),
]


def peak_megabytes():
    try:
        import resource
    except ImportError:
        return float("nan")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def fingerprint(answers):
    """The same for two answers only if every chance is the same fraction."""
    rows = [
        sorted((key if isinstance(key, int | str) else tuple(key), p) for key, p in one if p)
        for one in answers
    ]
    return hashlib.sha256(repr(rows).encode()).hexdigest()


def timed(work):
    gc.collect()
    start = time.process_time()
    answers = work()
    return answers, {"seconds": time.process_time() - start, "megabytes": peak_megabytes()}


def warm_imports():
    for name in ("flint", "dicewright.results.odds"):
        importlib.import_module(name)
    return importlib.import_module("dicewright")


def measure_ours(letter):
    dicewright, (_, name, question) = warm_imports(), WORK[letter]
    ask = getattr(importlib.import_module("bench.odds_ours"), question)
    game = dicewright.notation(name) if name[0].isdigit() else dicewright.load(name)
    answers, figures = timed(lambda: ask(game))
    return figures | {"answer": fingerprint(one.items() for one in answers)}


def measure_icepool(form):
    dice, figures = timed(getattr(importlib.import_module("bench.odds_icepool"), form))
    answers = ([(k, Fraction(n, die.denominator())) for k, n in die.items()] for die in dice)
    return figures | {"answer": fingerprint(answers)}


def measure_scaling(ruleset, pool, position):
    game = warm_imports().load(ruleset)
    outcomes, figures = timed(
        lambda: game.odds(pool, parameters={"position": position} if position else {}).outcomes
    )
    assert sum(outcomes.values()) == 1
    return figures


def fresh(*arguments):
    command = [sys.executable, "-m", "bench.odds", "--one", *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def compare(letter):
    """Our best time and memory, and the best time of icepool's fastest form."""
    from bench import odds_icepool

    forms = [name for name in vars(odds_icepool) if name.startswith(f"{letter}_")]
    ours, theirs = [fresh("ours", letter)], {form: [fresh("icepool", form)] for form in forms}
    for form, (run,) in theirs.items():
        if run["answer"] != ours[0]["answer"]:
            raise SystemExit(f"({letter}) icepool's {form} gives a different answer.")
    form = min(forms, key=lambda form: theirs[form][0]["seconds"])
    for _ in range(RUNS - 1):
        ours.append(fresh("ours", letter))
        theirs[form].append(fresh("icepool", form))
    best, peer = (min(run["seconds"] for run in runs) for runs in (ours, theirs[form]))
    return best, peer, max(run["megabytes"] for run in ours)


def start_up():
    script = "import icepool; print((5 @ icepool.d6).mean())"
    commands = (["-m", "dicewright", "odds", "peoples-die", "5"], ["-c", script])
    times = [[], []]
    for _ in range(15):
        for command, found in zip(commands, times, strict=True):
            start = time.perf_counter()
            subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)
            found.append(time.perf_counter() - start)
    return map(median, times)


def main(letters=""):
    print(f"Python {platform.python_version()}, icepool {version('icepool')}, best of {RUNS}\n")
    print("| | Work | dicewright | icepool | Faster by | Peak memory |\n|:--|:--|--:|--:|--:|--:|")
    ratios = {}
    for letter in letters or WORK:
        ours, peer, megabytes = compare(letter)
        ratios[letter] = peer / ours
        figures = f"{ours * 1e3:.1f} ms | {peer * 1e3:.0f} ms | {peer / ours:.1f}x"
        print(f"| {letter} | {WORK[letter][0]} | {figures} | {megabytes:.0f} MB |", flush=True)
    if letters:
        return
    first, every = geometric_mean(ratios[one] for one in "abcdef"), geometric_mean(ratios.values())
    print(f"\nGeometric mean: {first:.1f}x over a to f, {every:.1f}x over all twelve.")
    ours, peer = start_up()
    print(f"Start-up: {ours * 1e3:.0f} ms against {peer * 1e3:.0f} ms, or {ours / peer:.1f}x.\n")
    print("| Outcomes of | Pool | Time | Peak memory |\n|:--|:--|--:|--:|")
    for ruleset, pool, position in SCALING:
        run = fresh("scaling", ruleset, pool, position)
        figures = f"{run['seconds'] * 1e3:.1f} ms | {run['megabytes']:.0f} MB"
        print(f"| {f'{ruleset} {position}'.strip()} | {pool} | {figures} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(globals()[f"measure_{sys.argv[2]}"](*sys.argv[3:])))
    else:
        main(*sys.argv[1:])
