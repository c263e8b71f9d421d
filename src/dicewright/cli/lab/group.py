"""`dicewright lab`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from dicewright.cli.common import (
    across_option,
    chosen_view,
    game_examples,
    given_option,
    json_option,
    offering_sample,
    warn,
    working,
)
from dicewright.cli.lab.common import (
    JOB_SECONDS,
    LabCommand,
    measure_option,
    plot_option,
    pools_option,
    set_option,
    show,
    with_dialect,
)
from dicewright.cli.parameters import dialect_given, dialect_option
from dicewright.errors import DicewrightError
from dicewright.support.charts import format_of
from dicewright.support.names import listed


@click.group("lab", epilog=game_examples("lab"))
def command() -> None:
    """Compare variants, find where they break, audit claims, write the appendix.

    A RULESET is a built-in name or a rule file, with any settings after a colon:
    chronicles:again=9,rote=true
    """


@command.command(
    cls=LabCommand,
    epilog=game_examples(
        "lab compare",
        "2d6 1d12 3d4 --at-least --plot damage.png",
        'd20+5 2d20kh1 --measure "total >= 10..20"',
    ),
)
@click.argument("rulesets", nargs=-1, required=True, metavar="RULESET...")
@pools_option
@measure_option
@given_option
@across_option
@click.option("--exactly", is_flag=True, help="Show each tally's chance of each value.")
@click.option("--at-least", is_flag=True, help="Show its chance of each value or more.")
@click.option("--at-most", is_flag=True, help="Show its chance of each value or less.")
@set_option
@dialect_option
@click.option("--sample", type=int, metavar="N", help="Estimate from N throws instead.")
@click.option("--seed", type=int, metavar="N", help="Make a sample repeatable.")
@plot_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the figures as CSV.")
@click.option("--markdown", is_flag=True, help="Print the figures as Markdown.")
@json_option
def compare(
    rulesets: Sequence[str],
    plot: str | None,
    as_csv: bool,
    markdown: bool,
    as_json: bool,
    without_optional_pools: bool = False,
    **options: Any,
) -> None:
    """Set rulesets, settings or dice side by side.

    Shows their figures, the differences, and where the curves cross. Each RULESET takes its own
    settings after a colon, as in chronicles:again=9,pool=5. A range (again=8..10), a list or "all"
    tries each value, and the longest range is the x-axis.
    """
    from dicewright import lab

    if as_csv + markdown + as_json > 1:
        raise DicewrightError("Give only one of --json, --csv and --markdown.")
    if plot:
        format_of(plot)
    view = chosen_view(options)
    with offering_sample(options["sample"]), working(JOB_SECONDS):
        sides = list(map(with_dialect, rulesets))
        if options["pools"] is None and without_optional_pools:
            sides = [(variant.without_optional_pool(), settings) for variant, settings in sides]
        result = lab.compare(*sides, view=view, **options)
        if plot:
            result.plot(plot)
    if as_csv or markdown:
        print(result.csv() if as_csv else result.markdown() + "\n", end="")
    else:
        show(result, as_json)
    for note in result._caveats() if as_csv else ():
        warn(note)
    means = any(measure.kind == "mean" for measure in result._measures)
    if as_csv and means and result._is_sheet and not result.pools[1:]:
        warn("For every value's chance too, add --exactly.")
    if plot:
        warn(f"Wrote {plot}.")


@command.command(
    cls=LabCommand,
    epilog=game_examples(
        "lab check", "savage-worlds --vary tn=2..12", "house.toml --pools 2..8 --dv 3"
    ),
)
@click.argument("ruleset")
@pools_option
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME[=VALUES]",
    help="Sweep only these parameters, in every combination: dv=1..8.",
)
@set_option
@json_option
def check(ruleset: str, as_json: bool, **options: Any) -> None:
    """Find where a ruleset breaks.

    Sweeps the pools and every parameter that is not set, and reports, worst first: outcomes that
    become impossible or certain; more dice, a bigger die or a better setting making things worse;
    tallies that outgrow the pool or stop growing; and rules that never matter.
    """
    from dicewright import lab

    with working(JOB_SECONDS):
        result = lab.check(ruleset, **options)
    show(result, as_json)


@command.command(
    epilog=game_examples(
        "lab audit", "blog.txt --ruleset savage-worlds --rows pool --columns tn --measure success"
    )
)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--ruleset",
    "rulesets",
    multiple=True,
    metavar="RULESET",
    help="What the file is about, if it does not say. With several, a heading picks one by its "
    "name or its die.",
)
@click.option(
    "--measure", metavar="MEASURE", help="What a table shows, if its headings do not say."
)
@click.option(
    "--rows",
    metavar="WHAT",
    help="What each row of a table is: pool, notation, a parameter, or a condition with N in it, "
    'such as "total >= N".',
)
@click.option(
    "--columns",
    metavar="WHAT",
    help="The same for its columns; or their measures in order, with - for one to skip: hit,-,sb.",
)
@click.option("--pool", metavar="POOL", help="The pool, if neither the rows nor the columns are.")
@given_option
@dialect_option
@json_option
def audit(files: Sequence[str], rulesets: Sequence[str], as_json: bool, **options: Any) -> int:
    """Check printed claims against the exact figures.

    FILE is a TOML file of claims, a rule file with claims in it, or a table as CSV, Markdown or
    plain text. Exits with 1 if any claim fails.
    """
    from dicewright import lab

    with working(JOB_SECONDS):
        result = lab.audit(
            *files,
            rulesets=list(map(with_dialect, rulesets)),
            dialect=dialect_given()[0],
            **options,
        )
    show(result, as_json)
    return 0 if result.holds else 1


@command.command(
    cls=LabCommand,
    epilog=game_examples("lab fit"),
)
@click.argument("ruleset")
@click.option("--against", required=True, metavar="RULESET", help="The game to be like.")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME[=VALUES]",
    help="A choice to search: a parameter, a term, a tally, an outcome, or die.",
)
@pools_option
@measure_option
@given_option
@set_option
@dialect_option
@click.option("-o", "--output", metavar="FILE", help="Write the chosen candidate as a rule file.")
@click.option("--rank", type=int, help="The candidate to write. Default: 1, the nearest.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def fit(
    ruleset: str, output: str | None, rank: int | None, force: bool, as_json: bool, **options: Any
) -> None:
    """Search for the choices most like another game.

    Ranks every combination by its distance from the reference over all the pools, and shows the
    pool on which each is furthest off. A reference with several settings gets a match for each.
    """
    from dicewright import lab

    if rank is not None and not output:
        raise DicewrightError("--rank chooses the candidate to write. Give --output FILE too.")
    if output and not force and Path(output).exists():
        raise DicewrightError(
            "It already exists. Choose another name, or add --force.", file=output
        )
    with working(JOB_SECONDS):
        result = lab.fit(ruleset, against=with_dialect(options.pop("against")), **options)
    if output:
        result.write(output, rank=1 if rank is None else rank, overwrite=force)
    show(result, as_json)
    if output:
        warn(f"Wrote {output}.")


@command.command(
    cls=LabCommand,
    epilog=game_examples("lab scene"),
)
@click.argument("ruleset")
@click.argument("pools", nargs=-1, metavar="[POOL]...")
@click.option("--rolls", default=12, show_default=True, help="Rolls in the scene, by all players.")
@click.option("--cap", type=int, help="The most that the bank holds. Default: no cap.")
@click.option("--spend", metavar="RATE", help="Spent a roll: 2, 1/2. Default: 1.")
@click.option("--start", default=0, show_default=True, help="The bank at the start.")
@click.option("--progress", type=int, help="Segments in the progress timer.")
@click.option("--danger", type=int, help="Segments in the danger timer.")
@click.option("--bank", metavar="EXPRESSION", help="What a roll adds to the bank: sb, say.")
@click.option("--income", metavar="EXPRESSION", help="What a roll earns the players: boons, say.")
@click.option("--ticks", metavar="EXPRESSION", help="What a roll adds to the progress timer.")
@click.option(
    "--danger-ticks",
    metavar="EXPRESSION",
    help="What a roll adds to the danger timer: miss, say. Default: whatever the GM spends.",
)
@set_option
@plot_option
@json_option
def scene(
    ruleset: str, pools: Sequence[str], plot: str | None, as_json: bool, **options: Any
) -> None:
    """Work out what many rolls do, exactly.

    The party rolls its POOLs in turn. After each roll the GM spends from the bank, and then what
    is over the cap is lost. With two timers, it also gives the chance that each fills first.
    """
    from dicewright import lab

    if plot:
        format_of(plot)
    with working(JOB_SECONDS):
        result = lab.scene(ruleset, pools, **options)
        if plot:
            result.plot(plot)
    show(result, as_json)
    if plot:
        warn(f"Wrote {plot}.")


@command.command(
    cls=LabCommand,
    epilog=game_examples("lab report"),
)
@click.argument("ruleset", metavar="VARIANT")
@click.option("--against", required=True, metavar="BASE", help="The ruleset that it departs from.")
@pools_option
@measure_option
@given_option
@click.option("--claims", multiple=True, metavar="FILE", help="More claims to audit.")
@set_option
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="Write one HTML file (.html), or Markdown with pictures beside it (.md).",
)
@json_option
def report(ruleset: str, outputs: Sequence[str], as_json: bool, **options: Any) -> None:
    """Write the appendix for a variant.

    It holds what changed and why, tables, curves, findings, audited claims, and the command that
    reproduces it. Without --output it is printed.
    """
    from dicewright import lab
    from dicewright.lab.reporting.report import check_output

    for output in outputs:
        check_output(output, options["claims"])
    with working(JOB_SECONDS):
        result = lab.report(ruleset, **options)
        written = [path for output in outputs for path in result.write(output)]
    if as_json or not outputs:
        show(result, as_json)
    if outputs:
        warn(f"Wrote {listed(written)}.")
    elif not as_json:
        warn("\nTo publish it with its charts, add --output FILE.html or --output FILE.md.")
    if not result.audit.holds:
        warn("Some of its claims fail, and the report says so.")
