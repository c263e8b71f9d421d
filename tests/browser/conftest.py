"""Real Chromium against a real `dicewright serve`, on loopback."""

import os
import shutil
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.people import NO_PAUSE, Person
from tests.web.party import Caller, Party
from tests.web.serving import Server

# The headless shell comes first, since it takes a fifth less processor time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser")
_NAMES += ("google-chrome", "google-chrome-stable")
# Only a failure waits this long. A busy machine must not pass for one.
_PATIENCE_MS = 45_000
_MISSING = (
    "Chromium was not found. Install it (on Debian: apt-get install chromium), "
    "or set DICEWRIGHT_CHROMIUM to its path."
)
_UNUSED = (
    # Each new window would load these, which costs more than most pages do.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    # This list replaces Playwright's own, so it repeats what keeps the browser steady and offline.
    "AimEnabled,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,"
    "LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,"
    "PreconnectToSearch,Translate"
)
# In a page as short-lived as a test's, only Python's hottest WebAssembly repays optimising.
_WASM = (
    "--wasm-tiering-budget=1000000000 "
    "--no-wasm-inlining --no-wasm-loop-peeling --no-wasm-loop-unrolling"
)


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


# Playwright keeps an event loop running, which other packages' tests must not inherit.
@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = _launch(playwright)
        yield launched
        launched.close()


def _launch(playwright):
    if firefox := os.environ.get("DICEWRIGHT_FIREFOX"):
        return playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
    chosen = os.environ.get("DICEWRIGHT_CHROMIUM")
    path = next(filter(None, map(shutil.which, [chosen] if chosen else _NAMES)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(_MISSING)
    flags = ["--disable-gpu", f"--disable-features={_UNUSED}", f"--js-flags={_WASM}"]
    return playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("campaigns")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """`visit(url)` is a new person's page. A script, policy or server error fails the test."""
    contexts, faults = [], []

    def note(message):
        # With a debugger attached, Chromium reports an image that it reuses as a connection.
        if message.text.startswith("Connecting to 'data:image/"):
            return
        if "Content Security Policy" in message.text or "status of 500" in message.text:
            faults.append(message.text)

    def open_page(url, *, phone=False, script="", **options):
        size = {"width": 390, "height": 844} if phone else {"width": 1440, "height": 900}
        options = {"viewport": size, "has_touch": phone, "reduced_motion": "reduce"} | options
        contexts.append(browser.new_context(**options))
        contexts[-1].add_init_script(script)
        page = contexts[-1].new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack or str(error)))
        page.on("console", note)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def api(server):
    """The GM, speaking to the API: a quick way to set a scene."""
    with httpx.Client(base_url=server.url, timeout=30, trust_env=False) as client:
        yield Caller(client, server.token)


@pytest.fixture
def party(api):
    return Party(api, "peoples-die", "fighter", "rogue")


@pytest.fixture
def screen(visit, server):
    """`screen(party)` is the GM's page, and `screen(party, caller)` a player's phone."""

    def open_page(party, player=None, **options):
        options.setdefault("script", NO_PAUSE)
        if player:
            return Person(visit(f"{server.url}/play#{player.token}", phone=True, **options))
        return Person(visit(f"{server.url}/gm/{party.id}#{server.token}", **options))

    return open_page


@pytest.fixture
def gm(screen, party):
    return screen(party)


@pytest.fixture
def rogue(screen, party):
    return screen(party, party.rogue)
