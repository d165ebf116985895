"""The package as a whole, and its examples."""

import fnmatch
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from scenery import BLUE, PHOTOS, RED, is_at, run_example, scene

import fovea
from fovea_launcher import debian_package


def test_the_package_and_its_command_have_one_version() -> None:
    said = subprocess.check_output([sys.executable, "-m", "fovea", "--version"], text=True)
    assert said.split()[:2] == ["fovea", fovea.__version__]


def test_all_that_is_public_is_listed_and_described() -> None:
    public = {name: thing for name, thing in vars(fovea).items() if not name.startswith("_")}
    assert sorted(public) == sorted(fovea.__all__)
    for name, thing in public.items():
        if inspect.isclass(thing) or inspect.isfunction(thing):
            assert thing.__doc__ and not thing.__doc__.startswith(f"{name}("), name


def copy_that_lacks(needed: bytes, library: str, build: Path, folder: Path) -> dict[str, str]:
    """The environment for a copy of the package, one of whose libraries needs another name."""
    for name in ("fovea", "fovea_launcher.py"):
        source = build / "python" / name
        (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / name)
    libraries = folder / "fovea" / "lib"
    whole = (build / library).read_bytes()
    assert needed in whole
    (libraries / library).write_bytes(whole.replace(needed, needed.replace(b"lib", b"lax")))
    return os.environ | {"PYTHONPATH": str(folder), "LD_LIBRARY_PATH": str(libraries)}


READ_WEBP = f"import fovea; fovea.read_photo({str(PHOTOS / 'card.webp')!r})"
MAIN = "import fovea_launcher; fovea_launcher.main()"


@pytest.mark.parametrize(
    ("needed", "library", "code", "error", "package"),
    [
        (b"libsqlite3.so.0", "libfovea.so.0", "import fovea", "ImportError", "laxsqlite3-0"),
        (b"libsqlite3.so.0", "libfovea.so.0", MAIN, "fovea: ", "laxsqlite3-0"),
        (b"libvips.so.42", "libfovea-vips.so", READ_WEBP, "UnsupportedError", "laxvips42"),
    ],
    ids=["import", "command", "module"],
)
def test_a_missing_library_is_named_with_its_package(
    needed: bytes, library: str, code: str, error: str, package: str, build: Path, tmp_path: Path
) -> None:
    environment = copy_that_lacks(needed, library, build, tmp_path)
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    last_line = done.stderr.decode().splitlines()[-1]
    assert done.returncode == 1
    assert error in last_line
    assert f"`sudo apt install {package}`" in last_line


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="this is not Debian or Ubuntu")
def test_the_packages_that_it_would_name_are_the_real_ones(build: Path) -> None:
    linked = subprocess.check_output(["objdump", "-p", *build.glob("libfovea*.so")], text=True)
    needed = set(re.findall(r"NEEDED +(lib(?!fovea|m\.so|mvec)\S+)", linked))
    known = subprocess.check_output(["dpkg-query", "-Wf", "${Package} ${Provides} "], text=True)
    assert "libsqlite3.so.0" in needed
    for library in needed:
        assert fnmatch.filter(re.split("[ ,]", known), debian_package(library).strip("'")), library


def test_the_finding_example(tmp_path: Path) -> None:
    Image.fromarray(scene((RED, 150, 90))).save(tmp_path / "scene.png")
    ((name, *box),) = run_example("find.py", tmp_path, RED, "scene.png")
    assert name == "thing"
    assert is_at(fovea.Box(*map(float, box)), 150, 90)


def test_the_descriptor_example(tmp_path: Path) -> None:
    for name, photo in (("red", RED), ("blue", BLUE)):
        (tmp_path / "tree" / name).mkdir(parents=True)
        shutil.copy(photo, tmp_path / "tree" / name)
    said = run_example("descriptor.py", tmp_path, "tree", PHOTOS / "plain.jpg", BLUE)
    assert said == [["red"], ["blue"]]
