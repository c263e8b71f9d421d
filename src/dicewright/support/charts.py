"""Charts as plain data, and their drawing as PNG or SVG."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dicewright.errors import DicewrightError, LimitError
from dicewright.support.figures import decimal, percent
from dicewright.support.files import write_file
from dicewright.support.names import printable, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMATS = ("png", "svg")
MOST_CHARTS = 24

# Okabe and Ito's colours, which colour-blind readers can tell apart. Each series also has its
# own marker, dash and hatch, so that a page printed in grey loses nothing.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333")
_MARKERS = "os^DvPX*"
_DASHES = ("-", (0, (5, 2)), (0, (1.5, 1.5)), (0, (6, 2, 1.5, 2)))
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----")
_WIDTH, _HEIGHT = 4.9, 3.3  # inches
_MOST_BARS = 80
_MOST_NAMED = 16
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "dicewright",  # The same chart is the same file.
    "hatch.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.axisbelow": True,
    "axes.titley": 1.0,  # Left to find its own height, a title measures every label.
}
_drawing = threading.Lock()  # matplotlib's settings and font cache are global.


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[Fraction | None]


@dataclass(frozen=True)
class Chart:
    """Values over named places. They are chances, unless `y_label` says what else."""

    kind: Literal["bars", "lines"]
    title: str
    x_label: str
    x: Sequence[str]
    series: Sequence[Series]
    y_label: str = ""

    def shown(self, value: Fraction | None) -> str:
        if value is None:
            return ""
        return decimal(value) if self.y_label else percent(value)

    def floats(self, series: Series) -> list[float | None]:
        try:
            return [None if value is None else float(value) for value in series.values]
        except OverflowError:
            raise LimitError(f"The figures of '{self.title}' are too large to draw.") from None


def format_of(path: str | Path) -> str:
    ending = Path(path).suffix.lower().lstrip(".")
    if ending not in FORMATS:
        raise DicewrightError("A chart's file name must end in .png or .svg.", file=str(path))
    return ending


def save(charts: Sequence[Chart], path: str | Path, title: str = "") -> None:
    write_file(path, draw(charts, format_of(path), title))


def draw(charts: Sequence[Chart], ending: str, title: str = "") -> bytes:
    """One picture of all the charts, two to a row."""
    if not charts:
        raise DicewrightError("There is nothing to draw.")
    if len(charts) > MOST_CHARTS:
        raise LimitError(
            f"That is {len(charts)} charts, and one picture holds {MOST_CHARTS}. Ask for fewer."
        )
    with _drawing, warnings.catch_warnings():
        import matplotlib
        from matplotlib.figure import Figure

        # A letter that the font lacks, or a crowded layout, still gives a usable chart.
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        with matplotlib.rc_context(_STYLE):
            across = min(2, len(charts))
            down = math.ceil(len(charts) / across)
            size = (_WIDTH * across, _HEIGHT * down + (0.3 if title else 0))
            figure = Figure(figsize=size, facecolor="white")
            if title:
                figure.suptitle(_wrapped(title, 52 * across), fontsize=10.5)
            for place, chart in enumerate(charts, 1):
                _plot(figure.add_subplot(down, across, place), chart)
            if len(charts) == 1 and not title and _is_plain(figure.axes[0], charts[0]):
                figure.subplots_adjust(left=0.14, right=0.97, top=0.91, bottom=0.24)
                figure.axes[0].xaxis.set_label_coords(0.5, -0.125)
                figure.axes[0].yaxis.set_label_coords(-0.115, 0.5)
            else:
                figure.set_layout_engine("constrained")
            out = io.BytesIO()
            undated = {"Date": None} if ending == "svg" else {}
            figure.savefig(out, format=ending, dpi=200 if down < 4 else 110, metadata=undated)
    return out.getvalue()


def _is_plain(axes: "Axes", chart: Chart) -> bool:
    """Whether fixed margins will do. Measuring the labels takes longer than the drawing."""
    names = [series.name for series in chart.series]
    ticks = axes.get_xticklabels()
    texts = [axes.get_title("left"), axes.get_xlabel(), axes.get_ylabel()]
    return (
        len(names) == 2
        and _legend_columns(names) > 1
        and 0.01 < max(map(abs, axes.get_ylim())) < 1000
        and not any("\n" in text for text in [*texts, *(tick.get_text() for tick in ticks)])
        and not any(tick.get_rotation() for tick in ticks)
    )


def _plot(axes: "Axes", chart: Chart) -> None:
    from matplotlib.ticker import MaxNLocator

    bars = chart.kind == "bars" and len(chart.x) * len(chart.series) <= _MOST_BARS
    drawn = [(_bars if bars else _curve)(axes, chart, i) for i in range(len(chart.series))]
    axes.set_title(_wrapped(chart.title, 46), loc="left", fontsize=10, fontweight="bold")
    axes.set_xlabel(_wrapped(chart.x_label, 56))
    axes.set_ylabel(_wrapped(chart.y_label or "Chance", 34))
    axes.grid(axis="y", color="#e2e2e2", linewidth=0.7)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if not chart.y_label:
        axes.yaxis.set_major_formatter(lambda chance, _: f"{chance * 100:g}%")
    values = [value for series in chart.series for value in series.values if value is not None]
    if not any(values):
        axes.set_ylim(0, 1)
    elif min(values) >= 0:
        axes.set_ylim(0, float(max(values)) * 1.1 if bars else float(max(values)) * 1.04)
    _label_places(axes, chart.x)
    if len(drawn) > 1:
        _legend(axes, drawn, [_wrapped(series.name, 44) for series in chart.series])


def _heights(chart: Chart, index: int) -> list[float]:
    return [math.nan if value is None else value for value in chart.floats(chart.series[index])]


def _bars(axes: "Axes", chart: Chart, index: int) -> Any:
    count = len(chart.series)
    width = 0.8 / count
    bars = axes.bar(
        [place + (index - (count - 1) / 2) * width for place in range(len(chart.x))],
        _heights(chart, index),
        width,
        color=_COLOURS[index % len(_COLOURS)],
        hatch=_HATCHES[index % len(_HATCHES)],
        edgecolor="white",
        linewidth=0.4,
    )
    if len(chart.x) * count <= 11:
        labels = [chart.shown(value) for value in chart.series[index].values]
        axes.bar_label(bars, labels, padding=2, fontsize=7.5)
    return bars


def _curve(axes: "Axes", chart: Chart, index: int) -> Any:
    [line] = axes.plot(
        _heights(chart, index),
        color=_COLOURS[index % len(_COLOURS)],
        linestyle=_DASHES[index % len(_DASHES)],
        marker=_MARKERS[index % len(_MARKERS)],
        markevery=math.ceil(len(chart.x) / 30) or 1,
        markersize=4.5,
        linewidth=1.6,
        clip_on=False,
        zorder=3,
    )
    return line


def _label_places(axes: "Axes", names: Sequence[str]) -> None:
    """Numbers are thinned out until they fit; words are wrapped or slanted, to keep them all."""
    room, longest = 56, max(map(len, names), default=1)
    if all(name.lstrip("-").rstrip("+").isdigit() for name in names) or len(names) > 24:
        least = len(names) * (min(longest, 14) + 1.5) / room
        step = next(s * 10**p for p in range(9) for s in (1, 2, 5) if s * 10**p >= least)
        first = -int(names[0]) % step if names and names[0].lstrip("-").isdigit() else 0
        places = range(first, len(names), step)
        axes.set_xticks(places, [shorten(printable(names[i]), 14) for i in places])
        return
    each = room // len(names)
    if max(len(word) for name in names for word in [*name.split(), ""]) <= each:
        axes.set_xticks(range(len(names)), [_wrapped(name, each) for name in names])
    else:
        labels = [shorten(printable(name), 22) for name in names]
        axes.set_xticks(range(len(names)), labels, rotation=40, ha="right", rotation_mode="anchor")


def _legend(axes: "Axes", drawn: Sequence[Any], names: Sequence[str]) -> None:
    from matplotlib.transforms import ScaledTranslation

    step = math.ceil(len(drawn) / _MOST_NAMED)
    slanted = any(label.get_rotation() for label in axes.get_xticklabels())
    drop = ScaledTranslation(0, -0.8 if slanted else -0.42, axes.figure.dpi_scale_trans)
    axes.legend(
        drawn[::step],
        names[::step],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=axes.transAxes + drop,
        ncols=_legend_columns(names),
        frameon=False,
        fontsize=8.5,
        handlelength=2.6,
        columnspacing=1.2,
    )


def _legend_columns(names: Sequence[str]) -> int:
    return max(1, 64 // (max(map(len, names)) + 7))


def _wrapped(text: str, width: int) -> str:
    # U+FFFE and U+FFFF may not stand in XML, so they would spoil an SVG file.
    safe = printable(text).replace("\ufffe", "").replace("\uffff", "")
    return textwrap.fill(safe, width, max_lines=3, placeholder="...", break_on_hyphens=False)
