import asyncio
import os
import time
from pathlib import Path

import pytest

from dicewright.web import workers
from dicewright.web.problems import RequestError
from dicewright.web.workers import Workers
from tests.web import jobs


class Asker:
    gone = False

    async def is_disconnected(self):
        return self.gone


async def failure(job):
    with pytest.raises(RequestError) as caught:
        await job
    return caught.value


def test_work_is_done_elsewhere_and_its_errors_come_back():
    async def scene():
        queue = Workers(1, seconds=0.05)
        assert await queue.run(Asker(), os.getpid) != os.getpid()
        bad = await failure(queue.run(Asker(), jobs.complain))
        assert (bad.status, bad.message, bad.details["line"]) == (422, "No such die.", 3)
        assert (await failure(queue.run(Asker(), jobs.count_for_ever))).details["kind"] == "too_big"
        assert (await failure(queue.run(Asker(), os._exit, 1))).status == 503
        assert await queue.run(Asker(), abs, -2) == 2

    asyncio.run(scene())


def test_work_that_ignores_the_budget_is_stopped(monkeypatch):
    monkeypatch.setattr(workers, "_GRACE", 0.2)
    job = Workers(1, seconds=0.1).run(Asker(), time.sleep, 600)
    assert asyncio.run(failure(job)).details["kind"] == "too_big"


def test_a_stuck_question_holds_up_no_other_queue_and_is_dropped_with_its_asker(tmp_path):
    async def scene():
        asker, design, tables = Asker(), Workers(1, seconds=600), Workers(1)
        stuck = asyncio.create_task(design.run(asker, time.sleep, 600))
        queued = asyncio.create_task(design.run(asker, Path.touch, tmp_path / "ran"))
        assert await tables.run(Asker(), abs, -2) == 2
        assert not stuck.done()
        asker.gone = True
        assert [(await failure(job)).status for job in (stuck, queued)] == [400, 400]

    asyncio.run(scene())
    assert not (tmp_path / "ran").exists()
