"""Procedures beside icepool: `python -m bench.procedures [NAME...]`.

As in `bench.odds`, every timing is a new process, and imports and parsing are outside the clock.
icepool is timed in every form in `procedures_icepool.py`, and its fastest counts.
"""

import importlib
import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean

from bench.odds import fingerprint, timed, warm_imports

RUNS = 3
EXAMPLES = Path(__file__).parent.parent / "examples"
WORK = {
    "volley": ("Volley, 60 attacks", "volley", None, {"attacks": 60}, ["slain"]),
    "attack": ("Attack round, 4 attacks", "attack-round", None, {"attacks": 4}, ["damage"]),
    "duel": ("Duel, 20 against 20", "duel", None, {}, ["win"]),
    "risk": (
        "Risk, 20 against 20",
        "risk-battle",
        None,
        {"attackers": 20, "defenders": 20},
        ["left"],
    ),
    "scores": ("Ability scores, best 6 of 12", "ability-scores", None, {"scores": 12}, ["total"]),
    "threes": ("Threes, 5 dice", "threes", 5, {}, ["total"]),
    "poker": ("Poker, 5 cards", "poker", None, {}, ["of_a_kind", "ranks"]),
}
LARGE = {
    "Duel, 100 against 100": ("duel", None, {"hp": 100, "foe_hp": 100}),
    "Risk, 100 against 100": ("risk-battle", None, {"attackers": 100, "defenders": 100}),
    "The long task, 5 dice": ("long-task", 5, {}),
}
MODULES = ("language.notation", "language.procedures.setups", "ruleset.procedures")


def load(name):
    for module in MODULES:
        importlib.import_module(f"dicewright.{module}")
    return warm_imports().load(EXAMPLES / f"{name}.toml")


def measure_ours(question):
    _, name, pool, parameters, tallies = WORK[question]
    game = load(name)
    found, figures = timed(lambda: game.odds(pool, **parameters).joint(*tallies))
    chances = [(key if len(key) > 1 else key[0], chance) for key, chance in found.items()]
    return figures | {"answer": fingerprint([chances])}


def measure_icepool(form):
    die, figures = timed(getattr(importlib.import_module("bench.procedures_icepool"), form))
    chances = [(key, Fraction(ways, die.denominator())) for key, ways in die.items()]
    return figures | {"answer": fingerprint([chances])}


def measure_large(title):
    name, pool, parameters = LARGE[title]
    game = load(name)
    row, figures = timed(lambda: game.odds(pool, **parameters).to_json())
    assert sum(map(Fraction, row["outcomes"].values())) == 1
    return figures


def fresh(*arguments):
    command = [sys.executable, "-m", "bench.procedures", "--one", *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def compare(question):
    """Our best time, and the best time of icepool's fastest form."""
    from bench import procedures_icepool

    forms = [name for name in vars(procedures_icepool) if name.startswith(f"{question}_")]
    ours, theirs = fresh("ours", question), {form: fresh("icepool", form) for form in forms}
    for form, run in theirs.items():
        if run["answer"] != ours["answer"]:
            raise SystemExit(f"icepool's {form} gives a different answer.")
    form = min(forms, key=lambda form: theirs[form]["seconds"])
    again = [(fresh("ours", question), fresh("icepool", form)) for _ in range(RUNS - 1)]
    return (
        min(run["seconds"] for run in side)
        for side in zip((ours, theirs[form]), *again, strict=True)
    )


def main(*questions):
    print("| Procedure | dicewright | icepool | Faster by |\n|:--|--:|--:|--:|")
    ratios = []
    for question in questions or WORK:
        ours, peer = compare(question)
        ratios.append(peer / ours)
        figures = f"{ours * 1e3:.1f} ms | {peer * 1e3:.1f} ms | {peer / ours:.1f}x"
        print(f"| {WORK[question][0]} | {figures} |", flush=True)
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}x.\n")
    if not questions:
        print("| Every outcome and tally of | Time | Peak memory |\n|:--|--:|--:|")
        for title in LARGE:
            run = fresh("large", title)
            print(f"| {title} | {run['seconds']:.1f} s | {run['megabytes']:.0f} MB |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(globals()[f"measure_{sys.argv[2]}"](*sys.argv[3:])))
    else:
        main(*sys.argv[1:])
