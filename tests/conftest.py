"""What every pytest file may ask for. ctest runs each file, and sets $FOVEA_BUILD."""

import os
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build() -> Path:
    """The folder that holds the library and its modules."""
    return Path(os.environ.get("FOVEA_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def command(build: Path) -> Path:
    """The `fovea` command, or in a cross build the script that starts it under the emulator."""
    emulated = build / "fovea-emulated"
    return emulated if emulated.exists() else build / "fovea"


@pytest.fixture(scope="session")
def data_set() -> Callable[[str], Path]:
    """Gives the path of a name among the public data sets, or skips the test if it is absent."""

    def find(name: str) -> Path:
        path = Path(os.environ.get("FOVEA_DATA", ROOT.parent / "shared" / "data")) / name
        if not path.exists():
            pytest.skip(f"no data set at {path}")
        return path

    return find
