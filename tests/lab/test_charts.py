from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F
from xml.etree import ElementTree

import pytest

from dicewright.errors import DicewrightError
from dicewright.support.charts import Chart, Series, draw, save


def chart(title="Hits", kind="lines", name="d6"):
    series = [Series(name, [F(1, 3), None, F(1, 2)]), Series("d10", [F(0), F(1, 4), F(1)])]
    return Chart(kind, title, "Pool", ["2", "3", "4"], series)


def words(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("kind", ["lines", "bars"])
def test_axes_and_series_are_labelled(kind):
    assert {"Hits", "Pool", "Chance", "d6", "d10", "100%"} <= set(
        words(draw([chart(kind=kind)], "svg"))
    )


def test_users_text_is_drawn_as_typed():
    drawn = words(draw([chart(r"$\frac{$ <b>&", name="_low $x$ 骰\x07")], "svg", "$1 or $2"))
    assert {r"$\frac{$ <b>&", r"_low $x$ 骰\x07", "$1 or $2"} <= set(drawn)


def test_threads_draw_the_same_files_as_one_does():
    charts = [chart(f"${n}$") for n in range(3)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda one: draw([one], "svg"), charts))
    assert together == [draw([one], "svg") for one in charts]


def test_the_ending_picks_the_format(tmp_path):
    save([chart()], tmp_path / "a.PNG")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(DicewrightError, match=r"\.png or \.svg"):
        save([chart()], tmp_path / "a.jpg")
