"""The process takes short cuts as it starts and ends. None may change what a command does."""

import subprocess
import sys

import pytest

from dicewright.characters import sample_text
from dicewright.table import Campaign

# Runs the command line as the installed script does, and then says what it imported.
LISTING = """
import sys
from dicewright.__main__ import run
status = run()
print(*sys.modules)
sys.exit(status)
"""


def python(*arguments, **how):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **how)


@pytest.mark.parametrize(("then", "threshold"), [("pass", 50_000), ("gc.set_threshold(900)", 900)])
def test_collecting_begins_by_itself_in_a_long_command(then, threshold):
    script = "import gc; from dicewright.__main__ import run; run(); "
    script += f"{then}; kept = [[] for _ in range(450_000)]; print(gc.get_threshold()[0])"
    assert int(python("-c", script, "--help", check=True).stdout.split()[-1]) == threshold


def test_a_roll_of_dice_loads_no_game_and_no_pydantic():
    modules = python("-c", LISTING, "roll", "2d6+3", check=True).stdout.split()
    assert "dicewright.results.odds" in modules
    assert {"pydantic", "dicewright.games", "rich", "flint"}.isdisjoint(modules)


def test_a_table_roll_is_stored_and_declares_no_other_commands(tmp_path):
    with Campaign.create(tmp_path / "night.table", "peoples-die") as campaign:
        campaign.execute({"command": "add", "text": sample_text("rogue")})
    roll = ["table", "roll", "Rogue", "--skill", "stealth"]
    modules = python("-c", LISTING, *roll, cwd=tmp_path, check=True).stdout.split()
    assert "pydantic.fields" in modules
    assert {"dicewright.table.commands", "rich", "importlib.metadata"}.isdisjoint(modules)
    assert {"dicewright.table.view", "hashlib"}.isdisjoint(modules)
    assert [path.name for path in tmp_path.iterdir()] == ["night.table"]
    with Campaign.open(tmp_path / "night.table") as campaign:
        assert "roll" in [entry["kind"] for entry in campaign.log()]


def test_pydantic_gets_its_own_plugin_loader_if_it_wants_more_than_the_list():
    script = "from dicewright.__main__ import run; run(); "
    script += "from pydantic.plugin._loader import PYDANTIC_ENTRY_POINT_GROUP as name; print(name)"
    assert python("-c", script, "--help", check=True).stdout.split()[-1] == "pydantic"


def test_a_module_that_was_put_off_works_for_all_who_imported_it():
    script = "from dicewright.__main__ import run; run(); import secrets as early, inspect; "
    script += "from secrets import token_hex; import secrets; assert early is not secrets; "
    script += "assert early.token_hex is secrets.token_hex is token_hex; "
    script += "print(inspect.getsource(run).split()[1])"
    assert python("-c", script, "--help", check=True).stdout.split()[-1] == "run()"


def test_an_error_keeps_its_status_and_its_words():
    done = python("-m", "dicewright", "roll", "2d0")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: ")
