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


def test_a_closed_terminal_leaves_a_drawing_whole(shell: Shell, command: Path) -> None:
    shell(0, FILM.replace("d=1", "d=200"))
    words = [str(command), "attend", "v.mp4", "--draw", "a", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as child:
        assert child.stdout
        assert child.stdout.readline()
        child.send_signal(signal.SIGHUP)
        child.communicate()
    assert child.returncode == 0
    assert "frame 0" in shell(0, "fovea attend a/v.attend.mp4 --seconds 0.1")


def test_an_export_is_whole_though_nobody_reads_of_it(shell: Shell, command: Path) -> None:
    shell(0, "for name in a b c; do fovea learn $name card.png; done")
    unread, pipe = os.pipe()
    os.close(unread)
    subprocess.run([command, "export", "views"], stdout=pipe, check=False)
    os.close(pipe)
    assert sorted(os.listdir("views")) == ["a", "b", "c"]


def test_a_bare_series_of_jpegs_is_a_video(shell: Shell) -> None:
    shell(0, f"{FILM} && ffmpeg -v error -i v.mp4 -frames:v 7 -f mjpeg v.mjpeg")
    assert shell(0, "fovea attend v.mjpeg --json").count('"regions"') == 7


def test_a_folder_that_is_taught_again_gives_only_its_new_photos(shell: Shell) -> None:
    shell(0, f"{FILM} && ffmpeg -v error -i v.mp4 -r 3 -frames:v 3 %d.png && mkdir f")
    assert "2 views" in shell(0, "mv 1.png 2.png f && fovea learn card f")
    shell(0, "fovea show card --output f/card.show.png && fovea find f --draw f")
    assert "3 views" in shell(0, "mv 3.png f && fovea learn card f")
    assert "3 views" in shell(0, "fovea learn card f/*.png")
    assert "3 views" in shell(0, "fovea learn card f/1.png && fovea undo && fovea list")
    assert "4 views" in shell(0, "fovea learn card f/3.png --box 10,10,50,50")


@pytest.mark.parametrize("name", ["card.mask.PNG", "card.png.mask.png"])
def test_a_mask_counts_however_its_name_was_made(shell: Shell, name: str) -> None:
    shell(0, f"ffmpeg -v error -i card.png -vf scale=8:8 {name}")
    assert "must have its photo's size" in shell(1, "fovea learn card card.png")


def test_a_map_replaces_only_an_earlier_map(shell: Shell) -> None:
    Path("log").write_text("FLASER 1 2 0 0 0 0 0 0 1 host 1\n")
    for name in ("office.yaml", "office.pgm", "office.tum"):
        Path(name).write_text("mine")
        assert "no part of an earlier map" in shell(1, "fovea map log --output office.yaml")
        assert Path(name).read_text() == "mine"
        Path(name).unlink()
    shell(0, "fovea map log --output office.yaml && chmod 600 office.pgm")
    shell(0, "mv office.tum kept && : >kept && ln -s kept office.tum")
    shell(0, "fovea map log --output office.yaml")
    assert Path("office.pgm").stat().st_mode & 0o777 == 0o600
    assert Path("kept").read_text()


def test_a_password_is_neither_stored_as_a_name_nor_repeated_as_an_option(shell: Shell) -> None:
    shell(0, "fovea learn card card.png")
    assert "hunter2" not in shell(1, "fovea rename card rtsp://u:hunter2@127.0.0.1/x")
    assert "hunter2" not in shell(2, "fovea list --camera=rtsp://u:hunter2@127.0.0.1/x")
    assert "u:***@" in shell(2, "fovea --camera=rtsp://u:hunter2@127.0.0.1/x serve")
    assert b"hunter2" not in Path("m.png").read_bytes()
