#!/usr/bin/env python3
"""Run benchmarks, each beside its peer or its target. Start this as `./run bench`.

    ./run bench [--avx2] [PART...|all] [ARGUMENT...]

Arguments go to the part, or to `kernels` if none is named. $FOVEA_DATA is the folder of data sets,
and a part that misses its data is skipped. `verbs` also needs $FOVEA_SCORER and $FOVEA_PEER.

--avx2 holds Fovea, OpenCV with its IPP, and OpenVINO to AVX2. ONNX Runtime has no such switch: it
keeps the CPU's AVX-512 and VNNI.
"""

import os
import subprocess
import sys
from glob import escape, glob
from pathlib import Path
from typing import NamedTuple


class Part(NamedTuple):
    about: str
    # A script here or a program that is built. Each {name} is a path from `places`.
    command: str
    # Patterns that must each match a file.
    needs: str = ""
    targets: str = "fovea_command"
    requirements: str = ""
    cmake_options: str = ""


MATERIALS = "{data}/clutter/buses {data}/objects/ukbench {data}/pursuit/coke"
HOUSE = "{data}/plans/aws-small-house {data}/meshes"
PARTS = {
    "kernels": Part(
        "image kernels beside OpenCV",
        "kernels.py --build {build}",
        "{data}/affine/graf {data}/affine/bikes {data}/clutter/buses",
        "bench-kernels",
    ),
    "stereo": Part("stereo beside OpenCV", "stereo.py --build {build}", "{data}/stereo/*", "fovea"),
    "mapping": Part(
        "laser SLAM", "mapping.py {data}/laser/*/ --fovea {fovea}", "{data}/laser/*/raw.clf.gz"
    ),
    "network": Part(
        "DINOv2 beside ONNX Runtime and OpenVINO; installs PyTorch",
        "network.py {data} --build {build}",
        "{data}/objects/*/teach",
        "fovea",
        "requirements-network.txt",
    ),
    "verbs": Part(
        "whole verbs beside a peer",
        "verbs.py {scorer} {peer} {data} --fovea {fovea}",
        "{scorer} {peer} {data}/objects",
    ),
    "shells": Part(
        "Python and HTTP beside C",
        "shells.py {data}/clutter/linemod/teach {data}/clutter/linemod/scenes/000008.jpg"
        " --build {build}",
        "{data}/clutter/linemod",
        "fovea_command fovea_python bench-find",
        "../tests/requirements.txt",
        "-DFOVEA_PYTHON=ON",
    ),
    "interfaces": Part(
        "each verb through the command, C, Python and HTTP",
        "interfaces.py {data} {build}/materials --build {build}",
        MATERIALS,
        "fovea_command fovea_python bench-call",
        "../tests/requirements.txt",
        "-DFOVEA_PYTHON=ON",
    ),
    "scaling": Part(
        "cold starts, ten times the work, and two threads",
        "scaling.py {data} {build}/materials --fovea {fovea}",
        MATERIALS,
        requirements="../tests/requirements.txt",
    ),
    "robot-scaling": Part(
        "a log and a building ten times as large",
        "robot_scaling.py {data} --fovea {fovea}",
        "{data}/laser/intel " + HOUSE,
    ),
    "searches": Part(
        "100 simulated searches on fresh seeds", "searches.py {data} --fovea {fovea}", HOUSE
    ),
    "index": Part(
        "5,000 objects beside 50", "{build}/bench-index {build} 5000 100", targets="bench-index"
    ),
}
QUICK = ["kernels", "stereo", "mapping"]

HELD_TO_AVX2 = {
    "FOVEA_CPU": "avx2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
    "OPENCV_IPP": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}
HERE = Path(__file__).resolve().parent


def places() -> dict[str, Path]:
    build, data = (Path(os.environ[name]).resolve() for name in ("FOVEA_BUILD", "FOVEA_DATA"))
    tools = data.parent / "tools"
    return {
        "build": build,
        "fovea": build / "fovea",
        "data": data,
        "scorer": Path(os.environ.get("FOVEA_SCORER", tools / "score")).resolve(),
        "peer": Path(os.environ.get("FOVEA_PEER", tools / "peer")).resolve(),
    }


def matches(pattern: str) -> list[str]:
    return sorted(glob(pattern.format_map({k: escape(str(v)) for k, v in places().items()})))


def expand(word: str) -> list[str]:
    return matches(word) if "*" in word else [word.format_map(places())]


def run(part: Part, arguments: list[str]) -> bool:
    """Installs, builds and runs it, with only its tables on the standard output."""
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    steps = [[*install, "-r", str(HERE / name)] for name in part.requirements.split()]
    build = str(places()["build"])
    if part.cmake_options:
        python = f"-DPython_EXECUTABLE={sys.executable}"
        steps.append(["cmake", build, "--log-level=WARNING", python, *part.cmake_options.split()])
    steps.append(["cmake", "--build", build, "--target", *part.targets.split()])
    if any(subprocess.call(step, stdout=sys.stderr) for step in steps):
        return False
    program, *words = (each for word in part.command.split() for each in expand(word))
    start = [sys.executable, str(HERE / program)] if program.endswith(".py") else [program]
    return subprocess.call([*start, *words, *arguments]) == 0


def print_help() -> None:
    print(__doc__)
    for name, part in PARTS.items():
        print(f"  {name:14}{part.about}{' (default)' if name in QUICK else ''}")


def main() -> None:
    words = [word for word in sys.argv[1:] if word != "--avx2"]
    if words[:1] in (["-h"], ["--help"]):
        return print_help()
    if "--avx2" in sys.argv:
        os.environ.update(HELD_TO_AVX2)
    # The scorer and the peer are scripts, which are to find this Python's packages.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = str(places()["build"] / "python")

    names: list[str] = []
    while words and words[0] in (*PARTS, "all"):
        word = words.pop(0)
        names += PARTS if word == "all" else [word]
    if words and not words[0].startswith("-") and not Path(words[0]).exists():
        sys.exit(f"{words[0]} is not a part; they are {', '.join(PARTS)}")
    if "--help" in words and not all(".py " in PARTS[name].command for name in names):
        return print_help()  # Only the scripts have help of their own.
    if words and len(names) > 1:
        sys.exit(f"{words[0]} can go to only one part; name just that one")
    if words and Path(words[0]).is_dir():
        os.environ["FOVEA_DATA"] = words.pop(0)
        names = names or ["kernels"]

    failed = []
    for name in names or (["kernels"] if words else QUICK):
        print(f"\n## {name}: {PARTS[name].about}\n", flush=True)
        missing = [need for need in PARTS[name].needs.split() if not matches(need)]
        if missing:
            print(
                f"Skipped: there is no {missing[0].format_map(places())}. See ./run bench --help."
            )
        elif not run(PARTS[name], words):
            failed.append(name)
    if not names and not words:
        print(f"\nName these to run them: {', '.join(name for name in PARTS if name not in QUICK)}")
    if failed:
        sys.exit(f"These failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
