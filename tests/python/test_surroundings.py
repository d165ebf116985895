"""Input past a limit under a cap of 1 GB on the address space, and numbers in any locale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scenery import PHOTOS

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
import numpy as np
import fovea

def refusal(picture):
    try:
        memory.recognize(picture)
    except fovea.LimitError as error:
        return str(error)

memory = fovea.Memory("m", features=["histogram", "sift"])
memory.learn("card", sys.argv[1] + "/upright.png")
assert memory.recognize(sys.argv[1] + "/card.webp").object == "card"
assert "huge.png: the picture is 50000 x 50000" in refusal(sys.argv[1] + "/huge.png")
for kind in (np.uint8, np.uint16, ">u2", np.float16, np.float64, np.bool_):
    for shape in ((40000, 40000, 3), (2**32 + 5, 9)):
        assert "268 megapixels" in refusal(np.broadcast_to(np.zeros(1, kind), shape))
"""

FORKED = """
import os, resource, signal, sys, threading
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
import fovea

photo = open(sys.argv[1] + "/plain.jpg", "rb").read()
shape = fovea.read_photo(photo).shape

def read_for_ever():
    while True:
        fovea.read_photo(photo)

threading.Thread(target=read_for_ever, daemon=True).start()
for _ in range(10):
    if os.fork() == 0:
        signal.alarm(60)
        os._exit(fovea.read_photo(photo).shape != shape)
    assert os.wait()[1] == 0
os._exit(0)
"""

GERMAN = """
import locale, os, pathlib
import fovea

def work(folder):
    os.mkdir(folder)
    os.chdir(folder)
    scan = "FLASER 90" + " 2.5e0" * 90 + " -0.5 -1.5 -0.25" * 2 + " 1700000000.1234567 host 1\\n"
    pathlib.Path("log").write_text(scan * 5)
    assert fovea.map_log("log", "m.yaml").scans == 5
    fovea.make_world("flat", sought=0)
    fovea.explore("sim:flat/world.yaml", "run", time_limit=1.5)
    os.chdir("..")

work("point")
locale.setlocale(locale.LC_NUMERIC, "de_DE")
assert locale.localeconv()["decimal_point"] == ","
work("comma")
"""


def run(script: str, folder: Path, **variables: str) -> None:
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", **variables}
    subprocess.run([sys.executable, "-c", script, PHOTOS], cwd=folder, env=environment, check=True)


def test_a_huge_array_or_file_is_refused_before_it_is_copied(tmp_path: Path) -> None:
    run(CAPPED, tmp_path)


def test_a_child_does_not_wait_for_its_parents_photo(tmp_path: Path) -> None:
    run(FORKED, tmp_path)


@pytest.mark.skipif(not shutil.which("localedef"), reason="no localedef")
def test_a_decimal_comma_changes_no_file(build: Path, tmp_path: Path) -> None:
    if not (build / "libfovea-embree.so").exists():
        pytest.skip("built without the simulator")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    run(GERMAN, tmp_path, LOCPATH=str(tmp_path))
    for name in ("m.yaml", "m.pgm", "m.tum", "flat/world.yaml", "run/path.tum", "run/report.json"):
        assert (tmp_path / "comma" / name).read_bytes() == (tmp_path / "point" / name).read_bytes()
