"""Learning, asking and upkeep."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenery import BLUE, CARD, FEATURES, PHOTOS, RED, card, is_at, scene, teach_cards, wall

import fovea

BOTH = scene((RED, 20, 30), (BLUE, 180, 120))


@pytest.fixture
def memory(tmp_path: Path) -> fovea.Memory:
    return teach_cards(fovea.Memory(tmp_path / "cards.fovea", features=FEATURES))


def test_find_gives_what_the_command_gives(
    memory: fovea.Memory, command: Path, tmp_path: Path
) -> None:
    Image.fromarray(BOTH).save(tmp_path / "scene.png")
    options = ["-m", "cards.fovea", "--features", ",".join(FEATURES), "--json"]
    said = subprocess.check_output([command, "find", "scene.png", *options], cwd=tmp_path)
    found = memory.find(BOTH)
    assert is_at({one.object: one.box for one in found}["blue"], 180, 120)
    assert len(found) == 2
    for ours, theirs in zip(found, json.loads(said)["detections"], strict=True):
        assert (ours.object, ours.trusted) == (theirs["object"], theirs["trusted"])
        assert ours.score == pytest.approx(theirs["score"], abs=0.001)
        assert ours.box == pytest.approx(theirs["box"], abs=0.5)
    assert memory.find(tmp_path / "scene.png") == found
    assert [one.object for one in memory.find(BOTH, only="red")] == ["red"]


def test_boxes_in_a_shrunk_photo_are_at_full_size(memory: fovea.Memory, tmp_path: Path) -> None:
    Image.fromarray(BOTH).resize((2560, 1920)).save(tmp_path / "big.jpg")
    (found,) = memory.find(tmp_path / "big.jpg", only=["red"])
    assert is_at(fovea.Box(*(side / 8 for side in found.box)), 20, 30)


def test_a_box_prints_no_more_figures_than_it_has() -> None:
    assert repr(fovea.Box(float(np.float32(240.33)), 2, 3.5, 4)) == "Box(x=240.33, y=2, w=3.5, h=4)"


def test_settings_reach_the_library(memory: fovea.Memory, tmp_path: Path) -> None:
    strict = fovea.Memory(tmp_path / "cards.fovea", features=FEATURES, settings={"threshold": 1})
    answer = strict.recognize(PHOTOS / "plain.jpg")
    assert (bool(answer), answer.object, answer.best) == (False, None, "red")
    with pytest.raises(fovea.ArgumentError, match="thresold"):
        fovea.Memory(settings={"thresold": 1})
    with pytest.raises(fovea.ArgumentError, match="surf"):
        fovea.Memory(features="surf")


def test_recognize_takes_one_view_or_several(memory: fovea.Memory) -> None:
    assert memory.recognize(PHOTOS / "exif6.jpg").object == "red"
    assert memory.recognize([fovea.read_photo(BLUE), BLUE], Image.open(BLUE)).object == "blue"
    with pytest.raises(fovea.ArgumentError):
        memory.recognize()


def test_a_box_or_a_mask_says_where_the_object_is(tmp_path: Path) -> None:
    memory = fovea.Memory(tmp_path / "m", features=FEATURES)
    lesson = memory.learn("blue", BOTH, box=np.array([180, 120, 120, 90]))
    assert (lesson.object, lesson.views, lesson.features) == ("blue", 1, FEATURES)
    assert is_at(lesson.boxes[0], 180, 120)
    mask = np.zeros(BOTH.shape[:2], bool)
    mask[30:120, 20:140] = True
    assert is_at(memory.learn("red", BOTH, mask=mask).boxes[0], 20, 30, slack=0)
    (view,) = memory.views("red")
    assert view.mask.sum() == CARD.w * CARD.h
    assert view.picture[view.mask].mean(0) == pytest.approx(card(RED).mean((0, 1)), abs=2)
    with pytest.raises(fovea.ArgumentError, match="mask"):
        memory.learn("red", BOTH, mask=mask[1:])
    with pytest.raises(fovea.ArgumentError, match="above 0"):
        memory.learn("red", BOTH, box=(20, 30, 0, 0))


def test_a_generator_may_fill_one_buffer_again(tmp_path: Path) -> None:
    def frames() -> Iterator[fovea.BGR]:
        buffer = wall()
        for colour in (RED, BLUE):
            buffer[:] = scene((colour, 20, 30))
            yield fovea.BGR(buffer)

    assert fovea.Memory(tmp_path / "m", features=FEATURES).learn("card", frames()).views == 2


def test_the_mask_beside_a_photo_counts_among_arrays(tmp_path: Path) -> None:
    Image.fromarray(BOTH).save(tmp_path / "both.png")
    mask = np.zeros(BOTH.shape[:2], bool)
    mask[10:60, 10:60] = True
    Image.fromarray(mask).save(tmp_path / "both.mask.png")
    memory = fovea.Memory(tmp_path / "m", features=FEATURES)
    lesson = memory.learn("corner", os.scandir(tmp_path), scene((RED, 20, 30)))
    assert (lesson.views, tuple(lesson.boxes[0])) == (2, (10, 10, 50, 50))


def test_a_tree_says_what_failed(memory: fovea.Memory, tmp_path: Path) -> None:
    for name in ("a", "b"):
        (tmp_path / "tree" / name).mkdir(parents=True)
        (tmp_path / "tree" / name / f"{name}.jpg").write_bytes(b"\xff\xd8")
    with pytest.raises(fovea.FormatError, match=r"(?s)a\.jpg.*b\.jpg"):
        memory.learn_tree(tmp_path / "tree")


def test_one_bad_picture_teaches_nothing(memory: fovea.Memory) -> None:
    with pytest.raises(fovea.ArgumentError, match="picture 2"):
        memory.learn("green", RED, np.zeros((50, 50, 3), np.uint8))
    assert memory.objects() == {"blue": 1, "red": 1}


def test_upkeep_shows_at_once_in_answers(memory: fovea.Memory) -> None:
    assert memory.find(BOTH, only="red")
    memory.rename("red", "rosé <b>")
    assert {one.object for one in memory.find(BOTH)} == {"rosé <b>", "blue"}
    with pytest.raises(fovea.ExistsError):
        memory.rename("blue", "rosé <b>")
    with pytest.raises(LookupError, match="blue"):
        memory.forget("bleu")
    memory.merge("blue", "rosé <b>")
    assert memory.objects() == {"rosé <b>": 2}
    memory.forget_view("rosé <b>", memory.views("rosé <b>")[0])
    assert memory.objects() == {"rosé <b>": 1}
    memory.undo()
    assert "merge" in memory.undo()
    memory.forget("blue", purge=True)
    assert memory.objects() == {"rosé <b>": 1}


def test_an_export_teaches_another_memory(memory: fovea.Memory, tmp_path: Path) -> None:
    tree = tmp_path / os.fsdecode(b"tr\xe9e")
    memory.export(tree)
    other = fovea.Memory(tmp_path / "other", features=FEATURES)
    assert [lesson.object for lesson in other.learn_tree(tree)] == ["blue", "red"]
    assert other.find(BOTH) == memory.find(BOTH)


def test_twins_are_warned_of_at_the_callers_line(memory: fovea.Memory) -> None:
    with pytest.warns(fovea.FoveaWarning, match="cannot be told apart") as warned:
        memory.learn("red again", RED)
    assert warned[0].filename == __file__


def test_slips_of_the_pen_teach_nothing(memory: fovea.Memory) -> None:
    with pytest.raises(fovea.ArgumentError, match="a box is"):
        memory.learn("green", BOTH, box=(np.nan, 30, 120, 90))
    with pytest.raises(TypeError, match="a name is a str"):
        memory.learn(BOTH)  # type: ignore[arg-type]
    assert memory.objects() == {"blue": 1, "red": 1}


def test_paths_may_be_globbed_or_start_at_home(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    memory = fovea.Memory("~/cards.fovea", features=FEATURES)
    assert memory.learn("red", RED.parent.glob(RED.name)).views == 1
    assert [path.name for path in tmp_path.iterdir()] == ["cards.fovea"]


def test_only_a_lesson_makes_the_file(tmp_path: Path) -> None:
    memory = fovea.Memory(tmp_path / "new", features=FEATURES)
    assert memory.objects() == {}
    with pytest.raises(fovea.NotFoundError):
        memory.find(wall())
    assert not list(tmp_path.iterdir())
    (tmp_path / "new").write_text("a shopping list, and no memory at all" * 9)
    with pytest.raises(fovea.FormatError):
        memory.learn("red", RED)


def test_attention_needs_no_lesson() -> None:
    assert any(is_at(region.box, 20, 30, slack=12) for region in fovea.attend(BOTH)[:3])
