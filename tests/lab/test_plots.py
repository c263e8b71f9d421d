from fractions import Fraction as F

import dicewright
from dicewright.lab.comparing.rows import odds_picture


def odds_charts(*arguments, **options):
    return [panel.chart for panel in odds_picture(*arguments, **options).panels]


def test_at_least_runs_down_from_certainty_across_gaps():
    [chart] = odds_charts([dicewright.notation("2*d3").odds()], view="at least")
    assert dict(zip(chart.x, chart.series[0].values, strict=True)) == {
        "2": 1,
        "3": F(2, 3),
        "4": F(2, 3),
        "5": F(1, 3),
        "6": F(1, 3),
    }


def test_at_least_counts_the_endless_tail():
    [chart] = odds_charts([dicewright.notation("d6!").odds()], view="at least")
    heights = dict(zip(chart.x, chart.series[0].values, strict=True))
    assert (heights["1"], heights["7"], heights["13"]) == (1, F(1, 6), F(1, 36))
    assert "left out" in chart.x_label


def test_a_sweep_is_drawn_along_what_changes():
    game = dicewright.load("peoples-die")
    by_pool = odds_charts(game.sweep([2, 5]))[0]
    assert (by_pool.x_label, by_pool.x) == ("Pool", ["2d6", "5d6"])
    assert by_pool.series[0].values == [F(5, 18), F(25, 324)]
    by_dv = odds_charts([game.odds(5, dv=dv) for dv in (1, 2)], ["sb"], ["hit"])[0]
    assert (by_dv.x_label, by_dv.series[0].values) == ("dv", [F(211, 243), F(19, 27)])


def test_odds_plot_writes_the_picture(cli, tmp_path):
    assert cli("odds", "peoples-die", "5", "--plot", tmp_path / "odds.svg").status == 0
    assert "62.7%" in (tmp_path / "odds.svg").read_text("utf-8")
