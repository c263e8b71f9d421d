"""Odds are worked out in other processes, so that a heavy question stalls no table."""

import asyncio
import gc
import multiprocessing
import os
import pickle
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes import c_bool, c_uint
from typing import Any, TypeVar

from starlette.requests import Request

from dicewright.errors import DicewrightError
from dicewright.support.budget import SECONDS, budget, too_big
from dicewright.web.problems import RequestError, explain, too_deep

T = TypeVar("T")

# The budget alone refuses a question. A worker that has not reported to it for so long has hung.
_SILENCE = 120.0
# A new worker costs about this long, so one that is told to stop has as long to do so.
_PATIENCE = 1.5
_LOOK_SECONDS = 0.1
_MOST_WAITING = 32


class _Worker:
    """One process. A process pool could not stop a job that has begun."""

    def __init__(self, nice: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.stopping = context.RawValue(c_bool, False)
        self.reports = context.RawValue(c_uint, 0)
        self._pipe, theirs = context.Pipe()
        arguments = (theirs, self.stopping, self.reports, nice)
        self.process = context.Process(target=_serve, args=arguments, daemon=True)
        with theirs:
            self.process.start()

    def ask(self, job: bytes) -> Any:
        try:
            self._pipe.send_bytes(job)
            return self._pipe.recv()
        except (EOFError, OSError):
            self.end()
            return _cut_short()

    def end(self) -> None:
        self.process.kill()
        self.process.join()


class Workers:
    """One queue of questions, with its own processes. A higher `nice` gives way to others."""

    def __init__(self, size: int, seconds: float = SECONDS, nice: int = 0) -> None:
        self._room = asyncio.Semaphore(size)
        self._threads = ThreadPoolExecutor(size)
        self._idle: list[_Worker] = []
        self._seconds, self._nice = seconds, nice
        self._waiting = 0

    async def run(self, request: Request, function: Callable[..., T], *arguments: Any) -> T:
        """Call a module-level function under the work budget, for as long as the asker waits."""
        if self._waiting >= _MOST_WAITING:
            raise RequestError(503, "The server has too many questions to work on. Try again.")
        self._waiting += 1
        job = asyncio.create_task(self.call(function, *arguments))
        try:
            while not (await asyncio.wait([job], timeout=_LOOK_SECONDS))[0]:
                if await request.is_disconnected():
                    raise _withdrawn()
        finally:
            self._waiting -= 1
            job.cancel()
            await asyncio.wait([job])
        return job.result()

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            job = pickle.dumps((self._seconds, function, arguments))
        except RecursionError:
            raise too_deep() from None
        async with self._room:
            self._idle = [worker for worker in self._idle if worker.process.is_alive()]
            answer: T = await self._ask(
                self._idle.pop() if self._idle else _Worker(self._nice), job
            )
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def _ask(self, worker: _Worker, job: bytes) -> Any:
        worker.stopping.value = False
        answer = asyncio.wrap_future(self._threads.submit(worker.ask, job))
        try:
            heard = None
            while not answer.done() and heard != worker.reports.value:
                heard = worker.reports.value
                await asyncio.wait([answer], timeout=_SILENCE)
            return answer.result() if answer.done() else _cut_short()
        finally:
            if not answer.done():
                worker.stopping.value = True
                await asyncio.wait([answer], timeout=_PATIENCE)
            if answer.done():
                self._idle.append(worker)
            else:
                worker.end()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().end()


def _cut_short() -> RequestError:
    return RequestError(503, "The work on this question was cut short. Try again.")


def _withdrawn() -> RequestError:
    return RequestError(400, "The question was withdrawn.")


def _serve(pipe: Any, stopping: c_bool, reports: c_uint, nice: int) -> None:
    # Ctrl-C reaches every process of the terminal; the server ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(nice)
    # Big questions make many objects and few cycles, which are slow to look for.
    gc.set_threshold(50_000)

    def watch(doing: str, done: float | None) -> None:
        reports.value += 1
        if stopping.value:
            raise _withdrawn()

    with suppress(EOFError, OSError):  # The server has gone.
        while True:
            pipe.send(_work(watch, *pipe.recv()))


def _work(
    watch: Callable[[str, float | None], None],
    seconds: float,
    function: Callable[..., T],
    arguments: tuple[Any, ...],
) -> T | Exception:
    try:
        with budget(seconds, watch):
            return function(*arguments)
    except DicewrightError as error:
        return explain(error)
    except RequestError as error:
        return error
    except MemoryError:
        return explain(too_big("too much memory"))
    except RecursionError:
        return too_deep()
    except Exception:
        return RuntimeError(f"A worker failed.\n{traceback.format_exc()}")
