"""What a person waits for: whole commands, beside the import of icepool in the same run."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from dicewright.characters import sample_text
from dicewright.support.grid import Grid
from dicewright.table import Campaign

STARTS = 30
PEER = ["-c", "import icepool"]


def started(arguments: list[str]) -> tuple[float, float]:
    """The seconds on the clock, and those of the processor. Windows gives only the first."""
    began = perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    if sys.platform == "win32":
        status, busy = process.wait(), 0.0
    else:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, busy = status, usage.ru_utime + usage.ru_stime
    assert status == 0, arguments
    return perf_counter() - began, busy


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bench.table")
        campaign = Campaign.create(path, "peoples-die")
        campaign.execute({"command": "add", "text": sample_text("Fighter")})
        campaign.close()
        at_table = ["roll", "Fighter", "--attribute", "wits", "--dv", "2", "--table", str(path)]
        (rule := Path(folder, "house.toml")).write_text('format = 1\nextends = "peoples-die"')
        commands = {
            'python -c "import icepool"': (PEER, ""),
            "dicewright roll 2d6+3": (["-m", "dicewright", "roll", "2d6+3"], "2x"),
            "dicewright roll house.toml 5": (["-m", "dicewright", "roll", str(rule), "5"], ""),
            "dicewright table roll": (["-m", "dicewright", "table", *at_table], "3.5x"),
        }
        # The commands take turns, so that the machine's moods fall on all of them.
        runs = [[started(command) for command, _ in commands.values()] for _ in range(STARTS)]
    best = [[min(times) for times in zip(*own, strict=True)] for own in zip(*runs, strict=True)]
    rows = []
    for (label, (_, goal)), times in zip(commands.items(), best, strict=True):
        cells = [label]
        for ours, theirs in zip(times, best[0], strict=True):
            cells += [f"{1000 * ours:.0f}", f"{ours / theirs:.2f}x" if theirs else ""]
        rows.append([*cells, goal])
    head = [f"Best of {STARTS}", "Clock, ms", "Ratio", "Processor, ms", "Ratio", "Goal"]
    print(Grid(head, rows, "Starting up").markdown())


if __name__ == "__main__":
    main()
