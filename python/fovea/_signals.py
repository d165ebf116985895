"""Ctrl-C, and the signals that end a process, while the library works."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

SECONDS_TO_STOP = 1.0
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


def interruptibly(work: Callable[[], T], stop: Callable[[], None] = lambda: None) -> T:
    """Does `work`, while Ctrl-C keeps its meaning.

    Python hears signals only on the main thread, and not while that is in the library. So the work
    goes to another. If it is slow to heed `stop`, it is left to end by itself.
    """
    if threading.current_thread() is not threading.main_thread():
        return work()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as exception:
            outcome.set_exception(exception)

    worker = threading.Thread(target=run, name="fovea", daemon=True)
    try:
        worker.start()
        return outcome.result()
    finally:
        if not outcome.done():
            stop()
            if worker.is_alive():
                worker.join(SECONDS_TO_STOP)


@contextmanager
def stopping_before_the_end(stop: Callable[[], None]) -> Iterator[None]:
    """A signal that would end the process calls `stop`, and ends it only when the block is left.

    A second one ends it at once. Signals that the program handles or ignores are left alone.
    """
    on_main = threading.current_thread() is threading.main_thread()
    taken = [one for one in ENDING_SIGNALS if on_main and signal.getsignal(one) == signal.SIG_DFL]
    heard: list[int] = []

    def hear(number: int, _: object) -> None:
        heard.append(number)
        signal.signal(number, signal.SIG_DFL)
        stop()

    for number in taken:
        signal.signal(number, hear)
    try:
        yield
    finally:
        for number in taken:
            if signal.getsignal(number) is hear:
                signal.signal(number, signal.SIG_DFL)
        if heard:
            signal.raise_signal(heard[0])
