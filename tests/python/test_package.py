import subprocess
from pathlib import Path

import fovea


def test_the_package_and_the_command_have_one_version(command: Path) -> None:
    said = subprocess.check_output([command, "--version"], text=True)
    assert said.split()[:2] == ["fovea", fovea.__version__]
