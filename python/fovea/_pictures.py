"""Arrays, PIL images and photo files as the library's pictures, and back."""

import io
import math
import os
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Union

import numpy as np
from numpy.typing import NDArray

from ._calls import AnyPath, CData, call, path_to_c
from ._errors import ArgumentError, LimitError
from ._handles import own
from ._native import ffi, lib

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class BGR:
    """States that an array's blue comes first, as in OpenCV. A bare array is RGB."""

    array: NDArray[Any]


Picture: TypeAlias = Union[NDArray[Any], BGR, "Image", bytes, AnyPath]
"""An array, a PIL image, or a photo file's path or bytes."""

Number = TypeVar("Number", bound=np.generic)

SAMPLES = {
    np.dtype(np.uint8): lib.FV_SAMPLE_UINT8,
    np.dtype(np.uint16): lib.FV_SAMPLE_UINT16,
    np.dtype(np.float32): lib.FV_SAMPLE_FLOAT,
    np.dtype(np.float64): lib.FV_SAMPLE_DOUBLE,
}
EXIF_ORIENTATION = 0x0112
WHITE, DEEP_WHITE = 255, 65535


def to_photo(picture: Picture, max_side: int = 0) -> CData:
    """An fv_photo, which holds its pixels. Only a file is shrunk to `max_side`."""
    photo = ffi.new("fv_photo *")
    if isinstance(picture, str | os.PathLike):
        call(lib.fv_photo_read, path_to_c(picture), max_side, photo)
    elif isinstance(picture, bytes):
        call(lib.fv_photo_decode, picture, len(picture), max_side, photo)
    else:
        bgr = isinstance(picture, BGR)
        array = _as_array(picture.array if isinstance(picture, BGR) else picture)
        pixels = _describe(array, bgr)
        if _is_image_already(pixels):
            shape = (pixels.width, pixels.height)
            photo.picture = (pixels.data, *shape, pixels.channels, pixels.row_step)
            photo.full_width, photo.full_height = shape
            return own(photo, keep=array)
        call(lib.fv_photo_from_pixels, pixels, photo)
    return own(photo, lib.fv_photo_free)


def to_colour_photo(picture: Picture) -> CData:
    """An fv_photo in RGB, which shares no pixels with the caller."""
    photo = to_photo(picture)
    pixels = to_array(photo.picture)
    return to_photo(pixels if pixels.ndim == 3 else np.stack([pixels] * 3, axis=-1))


def image_of(photo: CData) -> CData:
    """A pointer to the photo's picture, which does not keep the photo alive."""
    return ffi.addressof(photo, "picture")


def to_mask(mask: NDArray[Any]) -> CData:
    """An fv_photo that is white wherever the array is not zero."""
    inside = np.asarray(mask) != 0
    if inside.ndim != 2:
        raise ArgumentError(f"a mask has the shape (height, width), not {inside.shape}")
    return to_photo(inside)


def to_array(image: CData) -> NDArray[np.uint8]:
    """A copy of an fv_image: height x width if it is grey, else height x width x 3."""
    size = image.stride * (image.height - 1) + image.width * image.channels
    shape, steps = (image.height, image.width, image.channels), (image.stride, image.channels, 1)
    pixels: NDArray[np.uint8] = np.ndarray(
        shape, np.uint8, ffi.buffer(image.pixels, size), strides=steps
    )
    return (pixels[..., 0] if image.channels == 1 else pixels).copy()


def copy_out(pointer: CData, kind: type[Number], *shape: int) -> NDArray[Number]:
    """A copy of the library's array."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    return np.frombuffer(ffi.buffer(pointer, size), kind).reshape(shape).copy()


def read_photo(photo: AnyPath | bytes) -> NDArray[np.uint8]:
    """Reads a photo file, or its bytes, as the command does: upright, and in 8-bit sRGB or grey."""
    read = to_photo(photo)
    return to_array(read.picture)


def _describe(array: NDArray[Any], bgr: bool) -> CData:
    fields = ("height", "width", "channels", "row_step", "pixel_step", "channel_step")
    pixels = dict(zip(fields, array.shape + array.strides, strict=True))
    data = ffi.cast("void *", array.ctypes.data)
    return ffi.new(
        "fv_pixels *", pixels | {"data": data, "bgr": bgr, "sample": SAMPLES[array.dtype]}
    )


def _is_image_already(pixels: CData) -> bool:
    is_rgb = pixels.channels == 3 and pixels.channel_step == 1 and not pixels.bgr
    return bool(
        pixels.sample == lib.FV_SAMPLE_UINT8
        and (is_rgb or pixels.channels == 1)
        and pixels.pixel_step == pixels.channels
        and pixels.row_step >= pixels.width * pixels.channels
    )


def _as_array(picture: object) -> NDArray[Any]:
    """Height x width x channels, of a type among SAMPLES."""
    pil = sys.modules.get("PIL.Image")
    if pil and isinstance(picture, pil.Image):
        picture = _as_viewers_show_it(picture)
    elif not (hasattr(picture, "__array__") or hasattr(picture, "__array_interface__")):
        raise TypeError(
            "a picture is an array, a PIL image, or a photo file's path or bytes, "
            f"not {type(picture).__name__}"
        )
    array = np.asarray(picture)
    if array.ndim not in (2, 3):
        raise ArgumentError(
            f"a picture has the shape (height, width[, channels]), not {array.shape}"
        )
    height, width = array.shape[:2]
    if height * width > lib.FV_MAX_PIXELS:  # Converting it would copy it.
        raise LimitError(
            f"the picture is {width} x {height}; the limit is "
            f"{lib.FV_MAX_PIXELS // 1_000_000} megapixels, so shrink or crop it"
        )
    if array.dtype == np.bool_:
        array = array.astype(np.uint8) * np.uint8(WHITE)
    elif array.dtype == np.float16:
        array = array.astype(np.float32)
    elif not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    if array.dtype not in SAMPLES:
        raise ArgumentError(f"pixels are uint8, uint16 or floats from 0 to 1, not {array.dtype}")
    return array if array.ndim == 3 else array[..., np.newaxis]


def _as_viewers_show_it(image: "Image") -> object:
    from PIL import ImageOps

    image.load()
    profile = image.info.get("icc_profile")
    if image.getexif().get(EXIF_ORIENTATION, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode == "I":  # How Pillow opens some 16-bit files.
        return np.clip(np.asarray(image), 0, DEEP_WHITE).astype(np.uint16)
    if image.mode.startswith("I;16"):
        return image
    grey = image.mode in ("1", "L", "LA", "La", "F")
    alpha = image.mode[-1] in "Aa" or "transparency" in image.info or _has_palette_alpha(image)
    mode = ("L" if grey else "RGB") + ("A" if alpha else "")
    if image.mode != mode and not (profile and image.mode == "CMYK"):
        image = image.convert(mode)
    return _to_srgb(image, profile, mode) if profile and not grey else image


def _has_palette_alpha(image: "Image") -> bool:
    return image.palette is not None and image.palette.mode == "RGBA"


def _to_srgb(image: "Image", profile: bytes, mode: str) -> object:
    from PIL import ImageCms

    try:
        srgb = ImageCms.createProfile("sRGB")
        embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.profileToProfile(image, embedded, srgb, outputMode=mode)
    except (ImageCms.PyCMSError, OSError):
        return image.convert(mode)  # Viewers too ignore a profile that cannot be used.
