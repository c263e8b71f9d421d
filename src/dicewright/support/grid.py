"""A table of text, and its forms. Users' text stays text in each of them."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from dicewright.support.names import printable
from dicewright.support.records import record

_WIDEST_WORD = 24
_LONG_CELL = 30
_NUMBER = re.compile(r"[-+<>]?\d[\d.,/]*%?")


@record
class Grid:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    note: str = ""
    """A line to go under the table."""

    def _lines(self) -> Iterator[Sequence[str]]:
        yield self.head
        yield from self.rows

    def numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.rows if row[column]]
        return 2 * sum(bool(_NUMBER.match(cell)) for cell in cells) > len(cells)

    def lines(self, gap: int = 2) -> list[str]:
        """The head and then each row, in aligned columns."""
        cells = [[printable(cell) for cell in line] for line in self._lines()]
        columns = [
            (str.rjust if self.numeric(i) else str.ljust, max(len(line[i]) for line in cells))
            for i in range(len(self.head))
        ]
        padded = (
            [pad(cell, width) for cell, (pad, width) in zip(line, columns, strict=True)]
            for line in cells
        )
        return [(" " * gap).join(line).rstrip() for line in padded]

    def least_width(self, column: int) -> int:
        """How narrow a column can be with no word or figure broken."""
        words = (word for line in self._lines() for word in line[column].split())
        return min(_WIDEST_WORD, max(map(len, words), default=0))

    def within(self, room: int, gap: int = 2) -> list["Grid"]:
        """The columns in as many tables as it takes to fit, each led by those that name a row."""
        size = len(self.head)
        unique = (n for n in (1, 2) if len({tuple(row[:n]) for row in self.rows}) == len(self.rows))
        keys = list(range(min(next(unique, 3), size - 1)))
        widths = [self.least_width(column) + gap for column in range(size)]
        parts = [[*keys, len(keys)]]
        for column in range(len(keys) + 1, size):
            if sum(widths[at] for at in (*parts[-1], column)) - gap > room:
                parts.append([*keys])
            parts[-1].append(column)
        return list(map(self._columns, parts))

    def _columns(self, kept: Sequence[int], title: str = "") -> "Grid":
        head, *rows = ([line[at] for at in kept] for line in self._lines())
        return Grid(head, rows, title)

    def without_empty(self, *names: str) -> "Grid":
        """Without those of the named columns in which no row has anything."""
        columns = enumerate(zip(*self._lines(), strict=True))
        kept = [at for at, (name, *cells) in columns if name not in names or any(cells)]
        return self._columns(kept, self.title)

    def text(self) -> str:
        return "\n".join(filter(None, [printable(self.title), *self.lines(), printable(self.note)]))

    def to_json(self) -> dict[str, Any]:
        rows = [list(row) for row in self.rows]
        return {"head": list(self.head), "rows": rows, "title": self.title, "note": self.note}

    def csv(self) -> str:
        import csv

        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(map(csv_cell, row) for row in self._lines())
        return out.getvalue()

    def markdown(self) -> str:
        head, *rows = ([markdown_text(cell) for cell in line] for line in self._lines())
        rule = ["--:" if self.numeric(i) else ":--" for i in range(len(head))]
        table = "\n".join(f"| {' | '.join(line)} |" for line in (head, rule, *rows) if head)
        title = self.title and f"**{markdown_text(self.title)}**"
        return "\n\n".join(filter(None, [title, table, markdown_text(self.note)]))

    def html(self) -> str:
        """For a style sheet, a cell in a column of figures is a `figure`, and prose is `long`."""
        figures = [self.numeric(column) for column in range(len(self.head))]

        def cell(text: str, is_figure: bool, tag: str) -> str:
            kind = ' class="figure"' if is_figure else ' class="long"' * (len(text) > _LONG_CELL)
            return f"<{tag}{kind}>{html_text(text)}</{tag}>"

        def line(texts: Sequence[str], tag: str) -> str:
            cells = (cell(*pair, tag) for pair in zip(texts, figures, strict=True))
            return f"<tr>{''.join(cells)}</tr>"

        caption = f"<caption>{html_text(self.title)}</caption>" if self.title else ""
        body = "\n".join(line(row, "td") for row in self.rows)
        head = f"<thead>{line(self.head, 'th')}</thead>" if any(self.head) else ""
        note = f"<p>{html_text(self.note)}</p>" if self.note else ""
        return f"<table>{caption}{head}<tbody>{body}</tbody></table>{note}"


def csv_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(text)
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if formula else text


def html_text(text: str) -> str:
    import html

    return html.escape(printable(text))


def markdown_text(text: str) -> str:
    flat = " ".join(printable(text).split())
    if _NUMBER.fullmatch(flat):
        return flat
    escaped = re.sub(r"[\\`*\[\]|~$]|^[#>+-]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", flat)
    return escaped.replace("&", "&amp;").replace("<", "&lt;")
