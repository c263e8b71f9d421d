import gc
import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from dicewright.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# As the command line does. At Python's own threshold, looking for cycles takes a sixth of the time.
gc.set_threshold(50_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since a worker often waits for a page, a server or a timer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) + 1


def pytest_collection_finish():
    """Modules and tests live to the end, so the collector need not go through them again."""
    gc.freeze()


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process: `cli("odds", "2d6", "--json").json`."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run
