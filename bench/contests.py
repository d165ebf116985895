"""The jobs that kernels.py times, each done by Fovea and by OpenCV from the same input.

Fovea allocates each result. OpenCV is given a buffer to write to, and where it has several ways to
do a job, its fastest counts. To add a job, add its call to kernels.c or pixels.c, and a line to
CONTESTS.
"""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np
from native import Bytes, address, image
from numpy.typing import NDArray

Array = NDArray[Any]
Library = ctypes.CDLL

DIMENSIONS = 128
RATIO = 0.8
GRID, CHANNELS = 32, 16


class Contest(NamedTuple):
    fovea: Callable[[], int]
    opencv: list[Callable[[], object]]
    # What each side found, or how far their pictures are apart.
    agreement: str
    # Only reads the input and fills the output.
    traffic: Callable[[], int] | None = None


def finding(fovea: Callable[[], int], opencv: Callable[[], int]) -> Contest:
    return Contest(fovea, [opencv], f"{fovea()} and {opencv()} found")


def making(
    library: Library,
    source: Array,
    call: tuple[Any, ...],
    *ways: Callable[[Array], Array],
    result: Array,
    agree: Callable[[Array, Array], str] | None = None,
) -> Contest:
    """`call` is Fovea's function and its arguments. Each of OpenCV's ways gets a spare `result`."""
    function, *arguments = call
    function(address(result), *arguments)
    opencv: list[Callable[[], object]] = [partial(way, np.empty_like(result)) for way in ways]
    agreement = (agree or mean_gap)(result, ways[0](np.empty_like(result)))
    sizes = ctypes.c_size_t(source.nbytes), ctypes.c_size_t(result.nbytes)
    return Contest(
        partial(function, None, *arguments),
        opencv,
        agreement,
        partial(library.bench_traffic, source.ctypes, sizes[0], result.ctypes, sizes[1]),
    )


def mean_gap(ours: Array, theirs: Array) -> str:
    return f"{np.abs(ours.astype(np.float32) - theirs).mean():.2g} apart"


def plane_like(rgb: Bytes) -> Array:
    return np.empty(rgb.shape[:2], np.float32)


def grey(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)


def sift(library: Library, rgb: Bytes) -> Contest:
    pixels, detector = grey(rgb), cv2.SIFT.create()
    return finding(
        lambda: library.bench_sift(image(pixels), None),
        lambda: len(detector.detectAndCompute(pixels, None)[0]),
    )


def matching(library: Library, rgb: Bytes) -> Contest:
    """The photo against itself turned. Both sides get the same descriptors, OpenCV as floats."""

    def describe(pixels: Bytes) -> Bytes:
        descriptors = np.empty((library.bench_sift(image(pixels), None), DIMENSIONS), np.uint8)
        library.bench_sift(image(pixels), address(descriptors))
        return descriptors

    height, width = rgb.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle=20, scale=1)
    turned = cv2.warpAffine(rgb, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    first, second = describe(rgb), describe(np.asarray(turned, np.uint8))
    queries, known = first.astype(np.float32), second.astype(np.float32)
    return finding(
        lambda: library.bench_match(
            address(first), len(first), address(second), len(second), ctypes.c_float(RATIO)
        ),
        lambda: sum(
            best.distance < RATIO * second_best.distance
            for best, second_best in cv2.BFMatcher().knnMatch(queries, known, k=2)
        ),
    )


def mser(library: Library, rgb: Bytes) -> Contest:
    """Bright and dark regions, with their pixels and boxes, at OpenCV's default settings."""
    pixels, detector = grey(rgb), cv2.MSER.create()
    settings = detector.getDelta(), detector.getMinArea(), detector.getMaxArea()
    variation = ctypes.c_float(detector.getMaxVariation())
    return finding(
        lambda: library.bench_mser(image(pixels), *settings, variation),
        lambda: len(detector.detectRegions(pixels)[0]),
    )


def saliency(library: Library, rgb: Bytes) -> Contest:
    """OpenCV has only the intensity channel, so both get grey. Both maps are of full size."""
    pixels, detector = grey(rgb), cv2.saliency.StaticSaliencySpectralResidual.create()
    return making(
        library,
        pixels,
        (library.bench_saliency, image(pixels), detector.getImageWidth()),
        lambda out: detector.computeSaliency(pixels, out)[1],
        result=plane_like(rgb),
        agree=lambda a, b: f"correlation {np.corrcoef(a.ravel(), b.ravel())[0, 1]:.2f}",
    )


def resize(factor: float, library: Library, rgb: Bytes) -> Contest:
    size = round(rgb.shape[1] * factor), round(rgb.shape[0] * factor)
    return making(
        library,
        rgb,
        (library.bench_resize, image(rgb), *size),
        lambda out: cv2.resize(rgb, size, out, interpolation=cv2.INTER_AREA),
        result=np.empty((size[1], size[0], 3), np.uint8),
    )


def lab(library: Library, rgb: Bytes) -> Contest:
    """Fovea gives floats. OpenCV's are several times slower, so it gives only bytes."""
    spare = np.empty_like(rgb)

    def gap(ours: Array, theirs: Array) -> str:
        return mean_gap(ours.transpose(1, 2, 0), theirs * [100 / 255, 1, 1] - [0, 128, 128])

    return making(
        library,
        rgb,
        (library.bench_lab, image(rgb)),
        lambda _: cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab, spare),
        result=np.empty((3, *rgb.shape[:2]), np.float32),
        agree=gap,
    )


def grey_plane(library: Library, rgb: Bytes) -> Contest:
    """From 0 to 1. OpenCV rounds to bytes on the way, which is its faster order."""
    spare, scale = grey(rgb), np.float32(1 / 255)
    levels = np.arange(256, dtype=np.float32) * scale

    def rounded() -> Array:
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY, spare)

    return making(
        library,
        rgb,
        (library.bench_grey, image(rgb)),
        lambda out: cv2.LUT(rounded(), levels, out),
        lambda out: np.multiply(rounded(), scale, out),
        lambda out: cv2.addWeighted(rounded(), 1 / 255, spare, 0, 0, out, cv2.CV_32F),
        result=plane_like(rgb),
    )


def blur(library: Library, rgb: Bytes) -> Contest:
    """Floats, with the first blur of SIFT."""
    sigma, taps = 1.6, 11
    plane, weights = grey(rgb).astype(np.float32), cv2.getGaussianKernel(taps, sigma, cv2.CV_32F)
    return making(
        library,
        plane,
        (library.bench_blur, plane.ctypes, *plane.shape[::-1], ctypes.c_float(sigma)),
        lambda out: cv2.GaussianBlur(plane, (taps, taps), sigma, out),
        lambda out: cv2.sepFilter2D(plane, -1, weights, weights, out),
        result=plane_like(rgb),
    )


def warp(library: Library, rgb: Bytes) -> Contest:
    """A bilinear turn, magnified so that nearly all of it lies inside the photo."""
    height, width = rgb.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle=20, scale=0.7)
    origin = turn[:, 2] + 0.5 - turn[:, :2].sum(1) / 2
    unit_square = np.array([turn[:, 0] * width, turn[:, 1] * height, origin], np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return making(
        library,
        rgb,
        (library.bench_warp, image(rgb), unit_square.ctypes),
        lambda out: cv2.warpAffine(rgb, turn, (width, height), out, flags, cv2.BORDER_REPLICATE),
        result=np.empty_like(rgb),
    )


def bright_parts(rgb: Bytes) -> Bytes:
    pixels = grey(rgb)
    return np.where(pixels > np.median(pixels), 255, 0).astype(np.uint8)


def dilate(library: Library, rgb: Bytes) -> Contest:
    """Fovea works in place, and OpenCV may."""
    radius = 3
    mask, square = bright_parts(rgb), np.ones((2 * radius + 1,) * 2, np.uint8)
    spare = mask.copy()
    return making(
        library,
        spare,
        (library.bench_dilate, image(spare), radius),
        lambda out: cv2.dilate(mask, square, out),
        lambda _: cv2.dilate(spare, square, spare),
        result=np.empty_like(mask),
    )


def components(library: Library, rgb: Bytes) -> Contest:
    """Labels, boxes and areas."""
    mask = bright_parts(rgb)
    return making(
        library,
        mask,
        (library.bench_components, image(mask)),
        lambda out: cv2.connectedComponentsWithStats(mask, out)[1],
        result=np.empty(mask.shape, np.int32),
        agree=lambda ours, theirs: f"{ours.max() + 1} and {theirs.max()} found",
    )


def camera(encoding: str, code: int, library: Library, rgb: Bytes) -> Contest:
    """A ROS image to RGB."""
    planar = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    chroma = planar[len(rgb) :].reshape(2, -1).T.reshape(-1, rgb.shape[1])
    raw = {
        "bgr8": rgb,
        "yuyv": cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUYV),
        "nv12": np.vstack([planar[: len(rgb)], chroma]),
        "bayer_rggb8": grey(rgb),
    }[encoding].astype(np.uint8)
    return making(
        library,
        raw,
        (library.bench_camera, image(raw), len(rgb), encoding.encode()),
        lambda out: cv2.cvtColor(raw, code, out),
        result=np.empty_like(rgb),
    )


def fourier(library: Library, rgb: Bytes) -> Contest:
    """The tracker's real transforms of 32 x 32, on tiles of the photo, each side in its layout."""
    count = rgb.size // 3 // (GRID * GRID * CHANNELS)
    tiles = grey(rgb).ravel()[: count * CHANNELS * GRID * GRID].astype(np.float32)
    cells = np.ascontiguousarray(tiles.reshape(count, CHANNELS, -1).transpose(0, 2, 1))
    pairs = [(tile, np.empty_like(tile)) for tile in tiles.reshape(-1, GRID, GRID)]

    def transform_all(_: Array) -> Array:
        for tile, spectrum in pairs:
            cv2.dft(tile, spectrum)
        return pairs[0][1]

    return making(
        library,
        cells,
        (library.bench_fourier, cells.ctypes, count),
        transform_all,
        result=np.empty((count, 2, GRID * (GRID // 2 + 1), CHANNELS), np.float32),
        agree=lambda ours, theirs: f"sums {ours.flat[0]:.0f} and {theirs.flat[0]:.0f}",
    )


CONTESTS: dict[str, Callable[[Library, Bytes], Contest]] = {
    "sift": sift,
    "matching": matching,
    "mser": mser,
    "saliency": saliency,
    "shrink": partial(resize, 0.3),
    "halve": partial(resize, 0.5),
    "lab": lab,
    "grey": grey_plane,
    "blur": blur,
    "warp": warp,
    "dilate": dilate,
    "components": components,
    "fourier": fourier,
    "bgr": partial(camera, "bgr8", cv2.COLOR_BGR2RGB),
    "yuyv": partial(camera, "yuyv", cv2.COLOR_YUV2RGB_YUYV),
    "nv12": partial(camera, "nv12", cv2.COLOR_YUV2RGB_NV12),
    "bayer": partial(camera, "bayer_rggb8", cv2.COLOR_BayerRGGB2RGB),
}
