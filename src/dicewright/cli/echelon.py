"""`dicewright echelon`: the figures of Echelon that need no roll."""

from typing import TYPE_CHECKING, Any

import click

from dicewright.cli.common import examples, json_option, print_grid, print_json, say
from dicewright.support.grid import Grid

if TYPE_CHECKING:
    from dicewright.ruleset import Ruleset


@click.group("echelon", epilog=examples("echelon fixed 3d12", "echelon tn heroic harder"))
def command() -> None:
    """Echelon's fixed results and target numbers."""


@command.command(epilog=examples("echelon fixed 3d12", "echelon fixed d12+d10+d8 --tier heroic"))
@click.argument("pool", nargs=-1, required=True, metavar="POOL")
@click.option("--tier", help="The character's tier. Default: that of the first die.")
@json_option
def fixed(pool: tuple[str, ...], tier: str | None, as_json: bool) -> None:
    """The value that a pool gives without a roll."""
    from dicewright.dice.pool import parse_pool
    from dicewright.games.echelon import tiers
    from dicewright.ruleset import load

    dice = parse_pool(" ".join(pool))
    parts = tiers.fixed_parts(load("echelon"), dice, tier)
    total = sum(amount for _, amount in parts)
    if as_json:
        reasons = [{"reason": why, "amount": amount} for why, amount in parts]
        print_json({"format": 1, "pool": str(dice), "fixed": total, "parts": reasons})
        return
    rows = [(why, f"{amount:+}" if i else str(amount)) for i, (why, amount) in enumerate(parts)]
    print_grid(Grid(("", ""), rows, f"Fixed result of {dice}: {total}"))


@command.command(epilog=examples("echelon tn", "echelon tn champion", "echelon tn heroic harder"))
@click.argument("tier", required=False)
@click.argument("difficulty", required=False)
@json_option
def tn(tier: str | None, difficulty: str | None, as_json: bool) -> None:
    """Target numbers: the whole table, a tier's row, or one cell."""
    from dicewright.games.echelon import tiers
    from dicewright.games.echelon.character import read_tier
    from dicewright.ruleset import load
    from dicewright.support.names import choose

    rules = load("echelon")
    names = tiers.difficulties(rules)
    rows = [_row(rules, one) for one in (tiers.TIERS if tier is None else [read_tier(tier)])]
    if difficulty is not None:
        tier, difficulty = rows[0]["tier"], choose(difficulty, names, "difficulty")
        target = tiers.target_number(rules, rows[0]["tier"], difficulty)
        if as_json:
            print_json({"format": 1, "tier": tier, "difficulty": difficulty, "tn": target})
        else:
            say(f"{str(tier).title()}, {difficulty}: target {target}")
    elif as_json:
        print_json({"format": 1, "rows": rows})
    else:
        cells = [
            (
                row["tier"].title(),
                "{}-{}".format(*row["levels"]),
                " or ".join(filter(None, (row["die"], row["alternate"]))),
                *(str(row["targets"].get(name, "")) for name in names),
            )
            for row in rows
        ]
        click.echo(Grid(("Tier", "Levels", "Die", *map(str.title, names)), cells).text())


def _row(rules: "Ruleset", tier: str) -> dict[str, Any]:
    from dicewright.games.echelon import tiers
    from dicewright.games.echelon.character import LEVELS

    die, alternate = (tiers.tier_die(rules, tier, alternate=flag).name for flag in (False, True))
    return {
        "tier": tier,
        "levels": [LEVELS[tier][0], LEVELS[tier][-1]],
        "die": die,
        "alternate": None if alternate == die else alternate,
        "targets": tiers.targets(rules, tier),
    }
