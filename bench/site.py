"""The static site in Chromium: what is fetched for a first answer, how soon, and later answers."""

import gzip
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from dicewright.site.build import build, cache_folder
from dicewright.site.bundles import Bundler, write_files
from dicewright.support.grid import Grid
from tests.browser.hosting import ASK, SUB_PATH, FileHost

RUNS = int(sys.argv[1]) if sys.argv[1:] else 3
# Each is asked several times, changed a little so that no answer is remembered.
QUESTIONS = {
    "The People's Die, 5 dice": lambda n: {"ruleset": "peoples-die", "pool": "5"},
    "Echelon, 2d12+d8": lambda n: {"ruleset": "echelon", "pool": "2d12+d8"},
    "4d6kh3": lambda n: {"ruleset": f"4d6kh3+{n}"},
    "Roll and Keep, 8 keep 4": lambda n: {
        "ruleset": "roll-and-keep",
        "pool": "8",
        "parameters": {"keep": 4},
    },
}
_BARE_PAGE = b"""<script>
const worker = new Worker("bare.js", { type: "module" });
worker.onmessage = () => (document.documentElement.dataset.live = "");
</script>"""
_BARE_WORKER = b"""import { loadPyodide } from "./pyodide.mjs";
postMessage((await loadPyodide()).runPython("1 + 1"));"""
_WATCH = """window.started = new Promise((resolve) => {
  const look = () => document.querySelector("SELECTOR") && resolve(performance.now());
  const all = { subtree: true, childList: true, attributes: true };
  new MutationObserver(look).observe(document, all);
});"""
_TIMED = f"""async (question) => {{
  const start = performance.now();
  const [status, text] = await ({ASK})(["/explorer/ask", question]);
  if (status !== 200) throw new Error(text);
  return performance.now() - start;
}}"""
_NATIVE = """
import asyncio, json, sys, time
from dicewright.site.browser import answer_ahead

async def main():
    for question in json.load(sys.stdin):
        start = time.perf_counter()
        await answer_ahead("/explorer/ask", question)
        print(1000 * (time.perf_counter() - start))

asyncio.run(main())
"""
PAGES = {
    "Bare Pyodide": ("bare/index.html", "[data-live]"),
    "The front page": ("index.html", "[data-live]"),
    "The explorer": ("explorer.html", "figure svg"),
}


def first_answer(browser: Browser, host: FileHost, name: str, answer: str) -> tuple[float, float]:
    """Seconds, and compressed megabytes, for a browser that has never been here."""
    host.asked.clear()
    with browser.new_context() as context:
        context.add_init_script(_WATCH.replace("SELECTOR", answer))
        page = context.new_page()
        page.goto(host.url + name)
        seconds = page.evaluate("window.started") / 1000
        paths = [host.folder / path.removeprefix(SUB_PATH) for path in host.asked]
    files = [path.read_bytes() for path in paths if path.is_file()]
    return seconds, sum(min(len(data), len(gzip.compress(data, 6))) for data in files) / 1e6


def starts(browser: Browser, host: FileHost) -> Grid:
    runs = [[first_answer(browser, host, *page) for page in PAGES.values()] for _ in range(RUNS)]
    times = [statistics.median(run[at][0] for run in runs) for at in range(len(PAGES))]
    rows = [
        [name, f"{seconds:.2f} s", f"{seconds / times[0]:.2f}x", f"{size:.2f} MB"]
        for name, seconds, (_, size) in zip(PAGES, times, runs[-1], strict=True)
    ]
    return Grid(
        ["Page", "Time", "Against bare", "Fetched, compressed"], rows, "The first live answer"
    )


def answers(browser: Browser, host: FileHost) -> Grid:
    """The first asking of each imports what it needs, and is left out."""
    asked = [{"rolls": [make(n)]} for make in QUESTIONS.values() for n in range(RUNS + 3)]
    for number, question in enumerate(asked):
        (roll,) = question["rolls"]
        if "pool" in roll:  # A rule file that has not been seen before has nothing remembered.
            roll["text"] = f'format = 1\nextends = "{roll["ruleset"]}"\n# {number}'
    with browser.new_context(service_workers="block") as context:
        page = context.new_page()
        page.goto(host.url)
        there = [page.evaluate(_TIMED, question) for question in asked]
    native = subprocess.check_output(
        [sys.executable, "-c", _NATIVE], input=json.dumps(asked).encode()
    )
    here, rows = list(map(float, native.split())), []
    for at, name in enumerate(QUESTIONS):
        own = slice(at * (RUNS + 3) + 1, (at + 1) * (RUNS + 3))
        site, python = statistics.median(there[own]), statistics.median(here[own])
        rows.append([name, f"{site:.0f} ms", f"{python:.0f} ms", f"{site / python:.1f}x"])
    return Grid(["Question", "On the site", "Natively", "Ratio"], rows, "Later answers")


def main() -> None:
    names = [os.environ.get("DICEWRIGHT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    names.append("chromium-headless-shell")
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        print("The site was not measured, since Chromium was not found.")
        return
    with tempfile.TemporaryDirectory() as name, FileHost(folder := Path(name)) as host:
        build(folder, [], lambda _: None)
        bare = Bundler(cache_folder(), print).unpacked("pyodide")
        write_files(folder / "bare", bare | {"index.html": _BARE_PAGE, "bare.js": _BARE_WORKER})
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
            print(starts(browser, host).markdown(), answers(browser, host).markdown(), sep="\n\n")


if __name__ == "__main__":
    main()
