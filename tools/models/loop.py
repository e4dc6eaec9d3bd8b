"""One background event loop carries every call, whichever thread makes it."""

import asyncio
import concurrent.futures
import contextlib
import contextvars
import signal
import threading
from collections.abc import Coroutine, Iterator
from types import FrameType
from typing import Any, TypeVar

from ...state.errors import RunError

T = TypeVar("T")

_lock = threading.Lock()
_running: list[tuple[asyncio.AbstractEventLoop, threading.Thread]] = []
_interrupted = threading.Event()


class Interrupted(RunError):
    """Not a ModelError: the call did not fail, and a resumed run makes it again."""

    def __init__(self) -> None:
        super().__init__("interrupted")


def _loop() -> asyncio.AbstractEventLoop:
    with _lock:
        if not _running or not _running[-1][1].is_alive():  # A forked child has no such thread.
            loop = asyncio.new_event_loop()
            thread = threading.Thread(target=loop.run_forever, name="model-calls", daemon=True)
            thread.start()
            _running.append((loop, thread))
        return _running[-1][0]


async def _unless_interrupted(call: Coroutine[Any, Any, T]) -> T:
    """Checked on the loop, so that no call slips in just after the others were cancelled."""
    if _interrupted.is_set():
        call.close()
        raise Interrupted
    return await call


def run(call: Coroutine[Any, Any, T]) -> T:
    # In the caller's context, LangGraph's callbacks would make this a streaming call that reports no usage.
    future = contextvars.Context().run(asyncio.run_coroutine_threadsafe, _unless_interrupted(call), _loop())
    try:
        return future.result()
    except concurrent.futures.CancelledError:
        raise Interrupted from None
    finally:
        future.cancel()


def _cancel_all() -> None:
    for task in asyncio.all_tasks():
        task.cancel()


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Within this, Ctrl-C also ends the calls that worker threads wait on, which would hold up the exit."""
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(previous):
        yield
        return

    def interrupt(number: int, frame: FrameType | None) -> None:
        _interrupted.set()
        for loop, _ in _running[-1:]:
            loop.call_soon_threadsafe(_cancel_all)
        previous(number, frame)

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        _interrupted.clear()
