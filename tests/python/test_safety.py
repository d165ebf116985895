"""Threads, closing, forks and Ctrl-C."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from scenery import BLUE, CARD, FEATURES, PHOTOS, RED, Pixels, scene, teach_cards

import fovea

SCENE = scene((RED, 20, 30), (BLUE, 180, 120))
PATIENCE = 120  # Seconds after which a test has hung.


@pytest.fixture
def memory(tmp_path: Path) -> fovea.Memory:
    return teach_cards(fovea.Memory(tmp_path / "m", features=FEATURES))


class Gate:
    """A descriptor that holds a call inside the library until it is opened."""

    def __init__(self) -> None:
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, picture: Pixels, mask: NDArray[np.bool_]) -> list[float]:
        self.reached.set()
        assert self.opened.wait(PATIENCE)
        return list(picture[mask].mean(0))


@pytest.fixture
def gate() -> Iterator[Gate]:
    gate = Gate()
    fovea.register_descriptor("gate", gate, length=3)
    yield gate
    gate.opened.set()
    fovea.unregister_descriptor("gate")


@pytest.mark.filterwarnings("ignore::fovea.FoveaWarning")
def test_threads_teach_and_find_at_once(memory: fovea.Memory) -> None:
    def client(number: int) -> list[str]:
        memory.learn(f"blue {number}", BLUE)
        return [found.object for found in memory.find(SCENE, only="red")]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(client, range(6))) == [["red"]] * 6
    assert len(memory.objects()) == 8


def test_threads_take_turns_on_a_tracker() -> None:
    alone, shared = (fovea.Tracker(SCENE, (20, 30, CARD.w, CARD.h)) for _ in range(2))
    wanted = {alone.update(SCENE) for _ in range(24)}
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(shared.update, [SCENE] * 24)) == wanted


def test_python_runs_while_the_library_works() -> None:
    tracker = fovea.Tracker(SCENE, CARD)
    heard: list[bool] = []

    def track_until_heard() -> bool:
        return any(tracker.update(SCENE) and heard for _ in range(2000))

    usual = sys.getswitchinterval()
    sys.setswitchinterval(PATIENCE)  # Now this thread runs only if the other lets go of the GIL.
    try:
        with ThreadPoolExecutor(1) as pool:
            tracking = pool.submit(track_until_heard)
            heard.append(True)
            assert tracking.result()
    finally:
        sys.setswitchinterval(usual)


def test_closing_lets_a_call_finish_and_refuses_the_next(
    memory: fovea.Memory, gate: Gate, tmp_path: Path
) -> None:
    gated = fovea.Memory(tmp_path / "m", features="gate")
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(gated.recognize, RED)
        assert gate.reached.wait(PATIENCE)
        gated.close()
        gate.opened.set()
        assert asking.result(PATIENCE).best == "red"
    gated.close()
    with pytest.raises(fovea.ClosedError, match="Memory is closed"):
        gated.objects()


def test_ctrl_c_ends_a_lesson_that_then_teaches_nothing(gate: Gate, tmp_path: Path) -> None:
    def press() -> None:
        assert gate.reached.wait(PATIENCE)
        os.kill(os.getpid(), signal.SIGINT)

    memory = fovea.Memory(tmp_path / "m", features="gate")
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        memory.learn("red", RED)
    gate.opened.set()
    for thread in threading.enumerate():
        if thread.name == "fovea":
            thread.join(PATIENCE)
    assert memory.objects() == {}
    assert memory.learn("red", RED).views == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_goes_on_with_the_memory(memory: fovea.Memory) -> None:
    need_libvips = [PHOTOS / name for name in ("exif6.jpg", "cutout-green.png", "card.tif")]
    wanted = [memory.find(photo) for photo in need_libvips]
    memory.find(PHOTOS / "card.webp")
    tracker = fovea.Tracker(SCENE, CARD)

    def child() -> None:
        assert [memory.find(photo) for photo in need_libvips] == wanted
        with pytest.raises(fovea.UnsupportedError, match="WebP"):
            memory.find(PHOTOS / "card.webp")
        memory.rename("blue", "navy")
        with pytest.raises(fovea.ClosedError, match="fork"):
            tracker.update(SCENE)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(PATIENCE)
    assert process.exitcode == 0
    assert {found.object for found in memory.find(SCENE)} == {"red", "navy"}


def test_a_memory_is_pickled_with_its_options(memory: fovea.Memory) -> None:
    assert pickle.loads(pickle.dumps(memory)).find(SCENE) == memory.find(SCENE)
    with pytest.raises(TypeError, match="Tracker"):
        pickle.dumps(fovea.Tracker(SCENE, CARD))
