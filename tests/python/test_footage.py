"""Video, tracking and watching."""

import os
import signal
import socket
import threading
from pathlib import Path

import numpy as np
import pytest
import scenery
from scenery import BLUE, CARD, FEATURES, FPS, RED, is_at, scene, showings, wall

import fovea


@pytest.fixture(scope="module")
def clip(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return scenery.write_video(tmp_path_factory.mktemp("clip") / "red.y4m", list(showings(RED)))


def test_a_video_gives_frames_to_keep(clip: Path) -> None:
    with fovea.Video(clip) as video:
        frames = list(video)
        assert (video.fps, video.is_live) == (FPS, False)
    for index, (frame, drawn) in enumerate(zip(frames, showings(RED), strict=True)):
        assert frame.index == index
        assert frame.time == pytest.approx(index / FPS, abs=1e-3)
        assert np.abs(frame.picture.astype(int) - drawn).mean() < 2
    with pytest.raises(fovea.ClosedError):
        next(video)


def test_ctrl_c_ends_the_wait_for_a_silent_stream() -> None:
    over = threading.Event()

    def accept_and_press(server: socket.socket) -> None:
        with server.accept()[0]:
            os.kill(os.getpid(), signal.SIGINT)
            over.wait()

    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=accept_and_press, args=[server], daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            fovea.Video(f"http://127.0.0.1:{server.getsockname()[1]}/camera")
        over.set()


def test_a_tracker_follows_a_box_and_notices_its_loss() -> None:
    tracker = fovea.Tracker(scene((RED, 20, 30)), (20, 30, CARD.w, CARD.h))
    for step in range(1, 10):
        x, y = 20 + 6 * step, 30 + 3 * step
        assert is_at(tracker.update(scene((RED, x, y))).box, x, y)
    assert [tracker.update(wall()) for _ in range(10)][-1].box is None
    with pytest.raises(fovea.ArgumentError):
        tracker.update(wall(100, 100))


def test_track_notices_what_is_shown(clip: Path) -> None:
    tracks = list(fovea.track(clip))
    assert len(tracks) == scenery.SHOWING_FRAMES + 2 * scenery.PAUSE_FRAMES
    assert tracks[0].box is None
    assert is_at(tracks[scenery.PAUSE_FRAMES + 20].box, *scenery.place_in_showing(20), slack=20)


def test_watch_learns_what_is_new_and_names_what_is_known(tmp_path: Path) -> None:
    memory = fovea.Memory(tmp_path / "m", features=FEATURES)
    events = []
    for showing in memory.watch(showings(RED, BLUE, RED), fps=FPS):
        events.append((showing.event, showing.object))
        if len(events) == 1:
            memory.rename("object-1", "red")
    assert [event for event, _ in events] == ["learned", "learned", "recognized"]
    assert events[2][1] == "red"


def test_a_video_teaches_and_is_recognized(clip: Path, tmp_path: Path) -> None:
    memory = fovea.Memory(tmp_path / "m", features=FEATURES)
    memory.learn("blue", BLUE)
    (showing,) = memory.watch(clip, learn=False)
    assert (showing.event, showing.object, showing.best) == ("unknown", None, "blue")
    assert memory.learn("red", clip).views >= 1
    assert memory.recognize(clip).object == "red"


def test_follow_keeps_each_objects_id(tmp_path: Path) -> None:
    memory = fovea.Memory(tmp_path / "m", features=FEATURES, settings={"interval": 4})
    scenery.teach_cards(memory)
    frames = [scene((RED, 20 + 3 * step, 30), (BLUE, 180, 130)) for step in range(6)]
    with pytest.raises(fovea.ArgumentError, match="just one"):
        next(memory.follow(frames[0]))
    results = list(memory.follow(np.stack(frames)))
    ids = [{found.object: found.id for found in result} for result in results]
    assert ids == [ids[0]] * 6
    assert set(ids[0].values()) == {1, 2}
    assert is_at({found.object: found.box for found in results[-1]}["red"], 35, 30)
