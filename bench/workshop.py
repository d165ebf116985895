"""A scratch folder that holds what materials.py makes."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path


@contextmanager
def among_materials(data: Path, folder: Path, fovea: Path) -> Iterator[None]:
    """They are made in another process, since a child's peak memory starts from its parent's."""
    maker = Path(__file__).with_name("materials.py")
    subprocess.run([sys.executable, maker, data, folder, "--fovea", fovea], check=True)
    materials = list(folder.absolute().iterdir())
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for material in materials:
            Path(material.name).symlink_to(material)
        yield
