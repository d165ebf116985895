#!/usr/bin/env python3
"""Check Fovea's DINOv2 against transformers, and time it beside ONNX Runtime and OpenVINO.

    ./run bench network --threads 1

A time is the best of several runs, in which the sides take turns. The peers' models are exported
for each fixed size, quantised by their makers' tools, and kept in the build folder.
"""

import argparse
import ctypes
import os
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from native import Bytes, image
from numpy.typing import NDArray
from table import print_heading, print_row

Floats = NDArray[np.float32]
Describe = Callable[[Bytes], Floats]

PATCH, WIDTH = 14, 384
VIEW, VGA = (16, 16), (46, 34)
GRIDS = [(6, 6), (9, 5), (7, 11), (12, 12), VIEW, (8, 8), (10, 10), (26, 19)]
LEAST_COSINE = {"Fovea int8": 0.99, "Fovea f32": 0.9999}


class Options(ctypes.Structure):
    """fv_model_options."""

    _fields_ = (
        ("precision", ctypes.c_int),
        ("progress", ctypes.c_void_p),
        ("context", ctypes.c_void_p),
    )


def fovea(library: ctypes.CDLL, precision: int) -> Describe:
    model, message = ctypes.c_void_p(), ctypes.create_string_buffer(1024)
    if library.fv_model_open_default(
        ctypes.byref(Options(precision)), ctypes.byref(model), message
    ):
        sys.exit(message.value.decode())

    def describe(rgb: Bytes) -> Floats:
        height, width, _ = rgb.shape
        tokens = np.empty((1 + width * height // PATCH**2, WIDTH), np.float32)
        if library.fv_model_describe(model, image(rgb), tokens.ctypes, message):
            sys.exit(message.value.decode())
        return tokens

    return describe


def standardise(rgb: Bytes) -> Floats:
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
    return np.ascontiguousarray(((rgb - mean) / deviation).transpose(2, 0, 1)[None], np.float32)


@cache
def published_model() -> Any:
    from transformers import Dinov2Model

    return Dinov2Model.from_pretrained("facebook/dinov2-small").eval()


def reference(rgb: Bytes) -> Floats:
    import torch

    with torch.inference_mode():
        tokens = published_model()(torch.from_numpy(standardise(rgb))).last_hidden_state
    return np.asarray(tokens[0], np.float32)


def exported(folder: Path, rgb: Bytes) -> Path:
    path = folder / f"dinov2-{rgb.shape[1]}x{rgb.shape[0]}.onnx"
    if not path.exists():
        import torch

        pixels = (torch.from_numpy(standardise(rgb)),)
        torch.onnx.export(published_model(), pixels, path, opset_version=20, dynamo=False)
    return path


def onnx_runtime_int8(folder: Path, sample: Bytes, threads: int) -> Describe:
    import onnxruntime
    from onnxruntime import quantization

    exact = exported(folder, sample)
    path = exact.with_suffix(".int8.onnx")
    if not path.exists():
        prepared = exact.with_suffix(".prepared.onnx")
        quantization.quant_pre_process(exact, prepared, skip_symbolic_shape=True)
        quantization.quantize_dynamic(
            prepared, path, ["MatMul"], per_channel=True, reduce_range=True
        )
        prepared.unlink()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options)
    name = session.get_inputs()[0].name
    return lambda rgb: session.run(None, {name: standardise(rgb)})[0][0]


def open_vino(folder: Path, samples: list[Bytes], threads: int, int8: bool) -> Describe:
    import openvino

    core = openvino.Core()
    exact = exported(folder, samples[0])
    path = exact.with_suffix(".int8.xml") if int8 else exact
    if not path.exists():
        import nncf

        quantised = nncf.quantize(
            core.read_model(exact),
            nncf.Dataset(samples, standardise),
            subset_size=len(samples),
            model_type=nncf.ModelType.TRANSFORMER,
        )
        openvino.save_model(quantised, path)
    settings = {"INFERENCE_NUM_THREADS": threads, "PERFORMANCE_HINT": "LATENCY"}
    compiled = core.compile_model(path, "CPU", settings)
    return lambda rgb: compiled(standardise(rgb))[0][0]


def read_photo(path: Path, grid: tuple[int, int]) -> Bytes:
    bgr = cv2.imread(str(path))
    if bgr is None:
        sys.exit(f"{path}: cannot read this photo")
    resized = cv2.resize(bgr, (grid[0] * PATCH, grid[1] * PATCH), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(resized[..., ::-1], np.uint8)


def choose_photos(data: Path, per_set: int) -> list[Path]:
    chosen = []
    for folder in [*sorted(data.glob("objects/*/teach")), *sorted(data.glob("clutter/*/scenes"))]:
        photos = sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".jpg", ".png"))
        chosen += photos[:: max(len(photos) // per_set, 1)][:per_set]
    return chosen or sys.exit(f"{data}: no photos under objects/*/teach or clutter/*/scenes")


def cosines(got: Floats, want: Floats) -> tuple[float, float]:
    """Of the class token, and of the mean patch token."""
    a, b = (np.array([tokens[0], tokens[1:].mean(0)], np.float64) for tokens in (got, want))
    both = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    return both[0], both[1]


def check_accuracy(sides: dict[str, Describe], photos: list[Path]) -> bool:
    pictures = [read_photo(path, GRIDS[i % len(GRIDS)]) for i, path in enumerate(photos)]
    wanted = [reference(picture) for picture in pictures]
    print_heading(
        f"cosine, {len(photos)} photos",
        "class token, mean",
        "worst",
        "mean patch token, mean",
        "worst",
    )
    good = True
    for name, describe in sides.items():
        found = np.array([cosines(describe(p), w) for p, w in zip(pictures, wanted, strict=True)])
        print_row(name, *(f"{x:.6f}" for column in found.T for x in (column.mean(), column.min())))
        good &= bool(found.min() >= LEAST_COSINE[name])
    return good


def race(
    title: str, sides: dict[str, Describe], picture: Bytes, options: argparse.Namespace
) -> None:
    # One thread's CPU time is not disturbed by other programs.
    clock = time.process_time if options.threads == 1 else time.perf_counter
    best = dict.fromkeys(sides, float("inf"))
    for _ in range(options.runs):
        for name, describe in sides.items():
            time.sleep(0.1)  # The last side's threads may still be spinning.
            for _ in range(2):
                start = clock()
                describe(picture)
                best[name] = min(best[name], clock() - start)
    want = reference(picture)
    print()
    print_heading(f"{title}, {options.threads} thread(s)", "ms", "times Fovea int8", "class cosine")
    for name, seconds in best.items():
        ratio, cosine = seconds / best["Fovea int8"], cosines(sides[name](picture), want)[0]
        print_row(name, f"{seconds * 1e3:.1f}", f"{ratio:.2f}", f"{cosine:.4f}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5, help="turns for each side; 0 for no timing")
    parser.add_argument(
        "--photos", type=int, default=8, help="from each set, for the accuracy check"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    del sys.path[0]  # transformers would take kernels.py here for the package of that name.
    os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", NNCF_CI="1")  # The peers send no telemetry.
    library = ctypes.CDLL(str(options.build.resolve() / "libfovea.so"))
    library.fv_set_threads(options.threads)
    ours = {"Fovea int8": fovea(library, 0), "Fovea f32": fovea(library, 1)}
    photos = choose_photos(options.data, options.photos)
    accurate = check_accuracy(ours, photos)
    if options.runs:
        folder, threads = options.build / "peers", options.threads
        folder.mkdir(exist_ok=True)
        views, frame = [read_photo(path, VIEW) for path in photos], read_photo(photos[-1], VGA)
        peers = {
            "ONNX Runtime int8": onnx_runtime_int8(folder, views[0], threads),
            "OpenVINO": open_vino(folder, views, threads, int8=False),
            "OpenVINO int8": open_vino(folder, views, threads, int8=True),
        }
        race("224 px view", ours | peers, views[-1], options)
        sides = {
            "Fovea int8": ours["Fovea int8"],
            "ONNX Runtime int8": onnx_runtime_int8(folder, frame, threads),
        }
        race("VGA frame", sides, frame, options)
    if not accurate:
        sys.exit("Fovea's tokens are too far from the reference")


if __name__ == "__main__":
    main()
