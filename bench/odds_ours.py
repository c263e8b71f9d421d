"""The benchmark's questions in dicewright. Each is given its ruleset, freshly loaded."""

from bench.odds_pools import ECHELON_POOLS

_ECHELON = ["+".join(f"d{sides}" for sides in pool) for pool in ECHELON_POOLS]
_GENESYS = ("net_success", "net_advantage", "triumphs", "despairs")


def successes_and_sb(game):
    return [odds.joint("successes", "sb") for odds in game.sweep(range(1, 31))]


def dominant(game):
    return [odds.outcomes for odds in game.sweep(range(1, 13), position="dominant")]


def echelon(game):
    return [odds.joint("value", "successes") for odds in game.sweep(_ECHELON, tn=7)]


def total(dice):
    return [dice.odds().distribution("total")]


def roll_and_keep(game):
    return [game.odds(10, keep=5, tn=50).outcomes]


def neon_city(game):
    return [game.odds(11, danger=11).distribution("result")]


def risk(game):
    return [game.odds(10, defenders=10).distribution("wins")]


def largest_set(game):
    return [game.odds("4d12+4d10+4d8+4d6").distribution("largest_set")]


def genesys(game):
    odds = game.odds(3, proficiency=3, boost=3, difficulty=3, challenge=3, setback=3)
    return [odds.joint(*_GENESYS)]


def vampire(game):
    return [game.odds(15, hunger=5).outcomes]
