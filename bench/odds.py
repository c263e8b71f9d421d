"""Exact odds beside icepool, dyce and dice-calc: `python -m bench.odds [LETTERS]`.

Give letters, such as `amq`, to run only those rows.

Every timing is a new process, so no cache is warm. Imports and parsing the rule file are outside
the clock on all sides; everything from the pool and parameters to the answer is inside.
"""

import gc
import hashlib
import importlib
import json
import pkgutil
import platform
import re
import subprocess
import sys
import time
from fractions import Fraction
from importlib.metadata import version
from math import inf
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

RUNS = 5
PEERS = ("icepool", "dyce", "dice-calc")
# The rows whose geometric mean is taken.
TWELVE = "abcdefghijkl"
MOST_SECONDS = 15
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
    "m": ("The 30th highest of 100d100", "30th", "total"),
    "n": ("The 300th highest of 1000d100", "300th", "total"),
    "o": ("40d100", "40d100", "total"),
    "p": ("50d6+50d8+50d10+50d12", "50d6+50d8+50d10+50d12", "total"),
    "q": ("The best of six 4d6kh3", "best score", "total"),
    "r": ("The point cost of six 4d6kh3", "points", "total"),
    "s": ("The best two of three, in twelve sizes of die", "twelve", "total"),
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
    # On Linux, `ru_maxrss` is never under that of the process that started this one.
    if (status := Path("/proc/self/status")).exists():
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 2**10
    try:
        import resource
    except ImportError:
        return float("nan")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _key(key):
    return key if isinstance(key, int | str) else tuple(key)


def fingerprint(answers):
    """The same for two answers only if every chance is the same fraction."""
    # In hexadecimal, since Python refuses to write very long numbers in decimal.
    rows = [
        sorted((_key(key), f"{p.numerator:x}/{p.denominator:x}") for key, p in one if p)
        for one in answers
    ]
    return hashlib.sha256(repr(rows).encode()).hexdigest()


def timed(work):
    gc.collect()
    start = time.process_time()
    answers = work()
    return answers, {"seconds": time.process_time() - start, "megabytes": peak_megabytes()}


def warm_imports():
    """The engine imports each method when it is first needed, which must be before the clock."""
    engine = importlib.import_module("dicewright.exact")
    methods = [found.name for found in pkgutil.walk_packages(engine.__path__, "dicewright.exact.")]
    for name in ("flint", "dicewright.results.odds", *methods):
        importlib.import_module(name)
    return importlib.import_module("dicewright")


def described(answers):
    """A fingerprint, and the chances as floats, for a library that rounds long weights."""
    answers = list(map(list, answers))
    floats = {f"{n} {_key(k)}": float(p) for n, one in enumerate(answers) for k, p in one}
    return {"answer": fingerprint(answers), "floats": floats}


def prepared(letter):
    """Our question, as a function of nothing."""
    dicewright, (_, name, question) = warm_imports(), WORK[letter]
    ours = importlib.import_module("bench.odds_ours")
    if name in ours.RULES:
        game = dicewright.loads(ours.RULES[name])
    else:
        game = dicewright.notation(name) if name[0].isdigit() else dicewright.load(name)
    return lambda: getattr(ours, question)(game)


def measure_ours(letter, check=True):
    answers, figures = timed(prepared(letter))
    return figures | (described(one.items() for one in answers) if check else {})


def forms_of(peer):
    return importlib.import_module(f"bench.odds_{peer.replace('-', '_')}")


def measure_peer(peer, form, check=True):
    def chances(die):
        weights = list(forms_of(peer).weights(die))
        total = sum(weight for _, weight in weights)
        return [(key, Fraction(weight, total)) for key, weight in weights]

    dice, figures = timed(getattr(forms_of(peer), form))
    return figures | (described(map(chances, dice)) if check else {})


def measure_scaling(ruleset, pool, position):
    game = warm_imports().load(ruleset)
    outcomes, figures = timed(
        lambda: game.odds(pool, parameters={"position": position} if position else {}).outcomes
    )
    assert sum(outcomes.values()) == 1
    return figures


def fresh(*arguments):
    """One measurement in a new process, or None if it takes too long."""
    command = [sys.executable, "-m", "bench.odds", "--one", *arguments]
    try:
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    return json.loads(done.stdout)


class Peer(NamedTuple):
    """A library's quickest way to ask one row's question."""

    form: str
    seconds: float
    rounded: bool


def first_try(peer, letter, ours):
    """Every form is tried and checked. None if the library has none."""
    found = []
    for form in [name for name in vars(forms_of(peer)) if name.startswith(f"{letter}_")]:
        if (run := fresh("peer", peer, form)) is None:
            found.append(Peer(form, inf, False))
            continue
        mine, theirs = ours["floats"], run["floats"]
        close = all(abs(mine.get(k, 0) - theirs.get(k, 0)) < 1e-9 for k in mine.keys() | theirs)
        rounded = run["answer"] != ours["answer"]
        if rounded and not (close and peer == "dice-calc"):
            raise SystemExit(f"({letter}) {peer}'s {form} gives a different answer.")
        found.append(Peer(form, run["seconds"], rounded))
    return min(found, key=lambda one: one.seconds, default=None)


def compare(letter):
    """Our best time, our memory, and each peer's best."""
    ours = [fresh("ours", letter)]
    peers = {peer: one for peer in PEERS if (one := first_try(peer, letter, ours[0]))}
    quickest = min(one.seconds for one in peers.values())
    for _ in range(RUNS - 1):
        ours.append(fresh("ours", letter, ""))
        for peer, one in peers.items():
            # A peer that is far behind another decides no figure, and is timed only once.
            counts = one.seconds < 2 * quickest or (peer == "icepool" and letter in TWELVE)
            if counts and one.seconds < inf and (run := fresh("peer", peer, one.form, "")):
                peers[peer] = one._replace(seconds=min(one.seconds, run["seconds"]))
    return min(run["seconds"] for run in ours), max(run["megabytes"] for run in ours), peers


def _cell(peer):
    if peer is None:
        return ""
    if peer.seconds == inf:
        return f"over {MOST_SECONDS} s"
    return f"{peer.seconds * 1e3:.{int(peer.seconds < 0.1)}f} ms" + ", rounded" * peer.rounded


def main(letters=""):
    if unknown := set(letters) - WORK.keys():
        raise SystemExit(f"No row {min(unknown)}. The rows are {''.join(WORK)}.")
    versions = ", ".join(f"{peer} {version(peer)}" for peer in PEERS)
    print(f"Python {platform.python_version()}, {versions}, best of {RUNS}\n")
    head = ["dicewright", *PEERS, "Against icepool", "Against the fastest", "Peak memory"]
    print(f"| | Work | {' | '.join(head)} |\n|:--|:--|{'--:|' * len(head)}")
    ratios, lost = {}, []
    for letter in letters or WORK:
        ours, megabytes, peers = compare(letter)
        times = [peers["icepool"].seconds if "icepool" in peers else inf]
        times.append(min(peer.seconds for peer in peers.values()))
        ratios[letter] = times[0] / ours
        lost += [letter] * (times[1] < ours)
        cells = [f"{ours * 1e3:.1f} ms", *(_cell(peers.get(peer)) for peer in PEERS)]
        cells += [f"{seconds / ours:.1f}x" if seconds < inf else "" for seconds in times]
        print(
            f"| {letter} | {WORK[letter][0]} | {' | '.join(cells)} | {megabytes:.0f} MB |",
            flush=True,
        )
    if all(ratios.get(letter, inf) < inf for letter in TWELVE):
        twelve = [ratios[letter] for letter in TWELVE]
        mean, least = geometric_mean(twelve), min(twelve)
        print(f"\nAgainst icepool, a to l: geometric mean {mean:.1f}x, least {least:.1f}x.")
    print(f"Rows that a peer wins: {', '.join(lost) or 'none'}.\n")
    if letters:
        return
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
