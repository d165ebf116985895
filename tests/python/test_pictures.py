"""Every form of a picture gives what the command gets from its file."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image
from scenery import CARD, FEATURES, PHOTOS, RED, Pixels, is_at

import fovea
from fovea._native import ffi
from fovea._pictures import to_array, to_photo

RGB = fovea.read_photo(RED)
OPAQUE = np.full((*RGB.shape[:2], 1), 255, np.uint8)


def as_fovea_sees(picture: fovea.Picture) -> tuple[Pixels, Pixels | None]:
    photo = to_photo(picture)
    return to_array(photo.picture), to_array(photo.mask) if photo.mask.pixels else None


def read_only(array: Pixels) -> Pixels:
    return np.frombuffer(array.tobytes(), np.uint8).reshape(array.shape)


FORMS: dict[str, Any] = {
    "bgr": fovea.BGR(RGB[..., ::-1].copy()),
    "bgra": fovea.BGR(np.dstack([RGB[..., ::-1], OPAQUE])),
    "reversed channels": RGB[..., ::-1].copy()[..., ::-1],
    "rgba": np.dstack([RGB, OPAQUE]),
    "rgb of rgba": np.dstack([RGB, OPAQUE])[..., :3],
    "bottom up": RGB[::-1].copy()[::-1],
    "every second": RGB.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "fortran": np.asfortranarray(RGB),
    "planes": RGB.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "16-bit": RGB.astype(np.uint16) * 257,
    "big-endian": (RGB.astype(np.uint16) * 256).astype(">u2"),
    "float16": (RGB / 255).astype(np.float16),
    "float32": (RGB / 255).astype(np.float32),
    "float64": RGB / 255,
    "read-only": read_only(RGB),
    "bytes": RED.read_bytes(),
    "text path": str(RED),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_the_same_picture(form: str) -> None:
    picture, mask = as_fovea_sees(FORMS[form])
    assert np.array_equal(picture, RGB)
    assert mask is None


@pytest.mark.parametrize(
    "array", [RGB, RGB[CARD.slices], RGB[::2], read_only(RGB), RGB[..., 0].copy()[5:, 7:]]
)
def test_rows_of_bytes_are_not_copied(array: Pixels) -> None:
    photo = to_photo(array)
    assert int(ffi.cast("uintptr_t", photo.picture.pixels)) == array.ctypes.data
    assert np.array_equal(to_array(photo.picture), array)


SAVED = [path.name for path in sorted(PHOTOS.iterdir()) if path.suffix not in (".py", ".heic")]


@pytest.mark.parametrize("name", [name for name in SAVED if name not in ("huge.png", "cmyk.jpg")])
def test_a_pil_image_is_treated_as_its_file(name: str) -> None:
    with Image.open(PHOTOS / name) as image:
        picture, mask = as_fovea_sees(image)
    wanted, wanted_mask = as_fovea_sees(PHOTOS / name)
    assert picture.shape == wanted.shape
    assert np.abs(picture.astype(int) - wanted).mean() < 0.5
    assert (mask is not None) == name.startswith("cutout")
    assert mask is None or wanted_mask is None or np.array_equal(mask, wanted_mask)


@pytest.mark.parametrize("mode", ["CMYK", "YCbCr", "HSV", "RGBX"])
def test_other_colour_modes_give_true_colours(mode: str) -> None:
    picture, _ = as_fovea_sees(Image.fromarray(RGB).convert(mode))
    assert np.abs(picture.astype(int) - RGB).mean() < 2


def test_a_transparent_palette_entry_outlines_the_object(tmp_path: Path) -> None:
    image = Image.fromarray(RGB).quantize()
    image.info["transparency"] = image.getpixel((0, 0))
    lesson = fovea.Memory(tmp_path / "m", features=FEATURES).learn("card", image)
    assert is_at(lesson.boxes[0], CARD.x, CARD.y, slack=1)


@pytest.mark.parametrize(
    ("picture", "error", "words"),
    [
        (RGB.astype(np.float32), fovea.ArgumentError, "from 0 to 1"),
        (np.full((9, 9), np.nan), fovea.ArgumentError, "nan"),
        (RGB.astype(np.int64), fovea.ArgumentError, "int64"),
        (RGB.transpose(2, 0, 1), fovea.ArgumentError, "3 x 180 x 240"),
        (RGB[None], fovea.ArgumentError, r"\(1, 180, 240, 3\)"),
        (RGB[:0], fovea.ArgumentError, "0"),
        (None, TypeError, "not NoneType"),
        (fovea.BGR(None), TypeError, "not NoneType"),  # type: ignore[arg-type]
        (b"", fovea.FormatError, "empty"),
        (RED.read_bytes()[:200], fovea.FormatError, "PNG"),
        (PHOTOS / "huge.png", fovea.LimitError, "huge.png"),
        (PHOTOS / "absent.png", fovea.NotFoundError, "absent.png"),
        (f"{RED}\0.txt", fovea.ArgumentError, "null"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_picture_is_refused(picture: Any, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        fovea.attend(picture)
