"""A descriptor that is written in Python."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image
from scenery import BLUE, RED, Pixels, is_at, scene, teach_cards

import fovea

GREEN = fovea.read_photo(RED)[..., [1, 0, 2]]


def tones(picture: Pixels, mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The share of each of 27 colours."""
    bins = picture[mask] // 86 @ np.array([9, 3, 1])
    return np.bincount(bins, minlength=27) / len(bins)


@pytest.fixture(autouse=True)
def registered() -> Iterator[None]:
    fovea.register_descriptor("tones", tones, length=27)
    yield
    fovea.unregister_descriptor("tones")


def dimmed(photo: Path | Pixels, step: int) -> Pixels:
    pixels = fovea.read_photo(photo) if isinstance(photo, Path) else photo
    return (pixels * (1 - step / 30)).astype(np.uint8)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_it_alone_names_and_knows_what_is_new(tmp_path: Path, method: fovea.Method) -> None:
    memory = fovea.Memory(tmp_path / "m", features="tones", method=method)
    for name, photo in (("red", RED), ("blue", BLUE)):
        lesson = memory.learn(name, [dimmed(photo, step) for step in range(4)])
    assert lesson.features == ("tones",)
    known, new = (
        memory.recognize([dimmed(one, step) for step in range(3)]) for one in (RED, GREEN)
    )
    assert known.object == "red"
    assert memory.recognize(dimmed(BLUE, 1)).best == "blue"
    assert new.score < known.score
    assert new.object is None or method == "paper"  # Its limit is lax with two objects.


def test_it_finds_what_was_taught_without_it(tmp_path: Path) -> None:
    teach_cards(fovea.Memory(tmp_path / "m", features="histogram"))
    found = fovea.Memory(tmp_path / "m", features="tones").find(scene((BLUE, 150, 100)))
    assert found[0].object == "blue"
    assert is_at(found[0].box, 150, 100, slack=15)


def test_a_new_version_takes_over_in_an_open_memory(tmp_path: Path) -> None:
    memory = teach_cards(fovea.Memory(tmp_path / "m", features="tones"))
    assert memory.recognize(dimmed(RED, 0)).best == "red"
    shapes = []

    def mean(picture: Pixels, mask: NDArray[np.bool_]) -> list[float]:
        shapes.append((picture.shape, mask.shape))
        return list(picture[mask].mean(0))

    fovea.register_descriptor("tones", mean, length=3, version=2)
    assert memory.recognize(dimmed(BLUE, 1)).best == "blue"
    assert len(shapes) >= 3
    assert all(picture == (*mask, 3) for picture, mask in shapes)


def test_its_exception_is_the_callers(tmp_path: Path) -> None:
    memory = teach_cards(fovea.Memory(tmp_path / "m", features="tones"))

    def broken(picture: Pixels, mask: NDArray[np.bool_]) -> list[float]:
        raise ZeroDivisionError("no\nluck " + "é" * 2000)

    fovea.register_descriptor("tones", broken, length=27)
    with pytest.raises(ZeroDivisionError) as raised:
        memory.find(scene((RED, 20, 30)))
    assert raised.traceback[-1].name == "broken"
    with pytest.raises(ZeroDivisionError):
        memory.learn("green", GREEN)
    assert memory.objects() == {"blue": 1, "red": 1}


@pytest.mark.parametrize(("numbers", "words"), [([1, 2], "gave 2"), ([0, 1, np.nan], "tones")])
def test_wrong_numbers_are_refused(tmp_path: Path, numbers: list[float], words: str) -> None:
    fovea.register_descriptor("tones", lambda picture, mask: numbers, length=3)
    with pytest.raises(ValueError, match=words):
        fovea.Memory(tmp_path / "m", features="tones").learn("red", RED)
    with pytest.raises(fovea.ExistsError):
        fovea.register_descriptor("sift", tones, length=27)


def test_eval_gives_it_a_row(tmp_path: Path) -> None:
    for name, photo in (("red", RED), ("blue", BLUE), ("green", GREEN)):
        for part, steps in (("teach", (0, 2, 4)), ("test", (1, 3))):
            folder = tmp_path / "set" / part / name
            folder.mkdir(parents=True)
            for step in steps:
                Image.fromarray(dimmed(photo, step)).save(folder / f"{step}.png")
    shutil.rmtree(tmp_path / "set" / "teach" / "green")
    tables = fovea.evaluate(tmp_path / "set", tmp_path / "out", only="modalities", features="tones")
    table = tables["modalities"]
    (row,) = (row for label, row in table.rows.items() if "tones" in label)
    assert row.trials >= 4
    assert row.cells["fovea"]["precision"] == 100
    assert "| tones" in str(table)
    assert table.plots[0].exists()
