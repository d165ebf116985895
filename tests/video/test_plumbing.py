"""The command among pipes, closed streams and paths that lead back to its own inputs."""

import os
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

CARD = Path(__file__).resolve().parents[1] / "io" / "photos" / "upright.png"
FILM = "ffmpeg -v error -f lavfi -i testsrc=s=160x120:d=1 -preset ultrafast v.mp4"

Shell = Callable[[int, str], str]


@pytest.fixture
def shell(build: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Shell:
    """Runs a line in a folder that holds card.png, and gives all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{build}:{os.environ['PATH']}")
    monkeypatch.setenv("FOVEA_FEATURES", "histogram")
    monkeypatch.setenv("FOVEA_MEMORY", "m.png")
    Path("card.png").symlink_to(CARD)

    def run(status: int, line: str) -> str:
        ended = subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=False)
        assert ended.returncode == status, ended.stderr
        return ended.stdout + ended.stderr

    return run


def test_no_output_replaces_an_input_or_the_memory(shell: Shell) -> None:
    shell(0, f"{FILM} && fovea learn card card.png && ln m.png m.mp4")
    Path("log").write_text("FLASER 1 2 0 0 0 0 0 0 1 host 1\n")
    before = {name: Path(name).read_bytes() for name in ("v.mp4", "m.png", "log")}
    for line in (
        "track v.mp4 --draw new/../v.mp4",
        "watch v.mp4 --draw m.mp4",
        "show card --output m.png",
        "map log --output map.yaml --trajectory newer/../log",
        "map log --output map.yaml --picture m.png",
    ):
        assert " another " in shell(1, f"fovea {line}")
    assert before == {name: Path(name).read_bytes() for name in before}


def test_a_drawing_is_whole_whatever_became_of_stdout(shell: Shell, command: Path) -> None:
    shell(0, FILM)
    unread, pipe = os.pipe()
    os.close(unread)
    ended = subprocess.run([command, "attend", "v.mp4", "--draw", "a"], stdout=pipe, check=False)
    os.close(pipe)
    assert ended.returncode == -signal.SIGPIPE
    assert "frame 0" in shell(0, "fovea attend a/v.attend.mp4")
    assert "cannot write the results" in shell(1, "fovea attend v.mp4 --draw b --json <&- >&-")
    assert b'"regions"' not in Path("b/v.attend.mp4").read_bytes()


def test_a_photo_may_come_by_pipe_and_what_may_not_is_told_why(shell: Shell) -> None:
    shell(0, f"{FILM} && ln -s loop loop && fovea learn card <(cat card.png)")
    assert "/dev/stdin: card" in shell(0, "cat card.png | fovea recognize /dev/stdin")
    assert "standard input is /dev/stdin" in shell(1, "fovea recognize -")
    assert "this is a video" in shell(1, "fovea find <(cat v.mp4)")
    assert "cannot be a device" in shell(1, "fovea list -m /dev/null")
    assert "loop of symlinks" in shell(1, "fovea list -m loop")
    assert "give the map's .yaml" in shell(1, "fovea map log --map card.png")
