"""Starts the `fovea` command that the package holds, and says which system libraries it lacks.

It lies outside the package, so that the command need not wait for NumPy to load.
"""

import os
import sys

PACKAGE = os.path.join(os.path.dirname(__file__), "fovea")
LIBRARIES = os.path.join(PACKAGE, "lib")
IRREGULAR_PACKAGES = {
    "libddsc.so.0debian": "'libddsc0*'",  # Its name differs between releases.
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgobject-2.0.so.0": "libglib2.0-0",
    "libjpeg.so.62": "libjpeg62-turbo",
    "libz.so.1": "zlib1g",
}


def debian_package(soname: str) -> str:
    """By Debian's policy, section 8.1: libvips.so.42 is in libvips42."""
    name, _, version = soname.lower().replace("_", "-").partition(".so.")
    regular = f"{name}-{version}" if name[-1].isdigit() else name + version
    return IRREGULAR_PACKAGES.get(soname, regular)


def advice(library: str) -> str:
    """What to install for one of Fovea's own libraries; empty if it lacks nothing."""
    import subprocess

    command = ["ldd", os.path.join(LIBRARIES, library)]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    missing = sorted({line.split()[0] for line in lines if line.endswith("=> not found")})
    if not missing:
        return ""
    packages = sorted(set(map(debian_package, missing)))
    return (
        f"Fovea needs {', '.join(missing)}; on Debian or Ubuntu, run "
        f"`sudo apt install {' '.join(packages)}`. If your system has other "
        "versions of them, install Fovea from source."
    )


def load_library() -> None:
    """Raises an ImportError that says what to install, if the library cannot be loaded."""
    import ctypes

    try:
        ctypes.CDLL(os.path.join(LIBRARIES, "libfovea.so.0"))
    except OSError as cause:
        raise ImportError(advice("libfovea.so.0") or str(cause), name="fovea") from None


def main() -> None:
    import signal

    try:
        load_library()
    except ImportError as cause:
        sys.exit(f"fovea: {cause}")
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(PACKAGE, "bin", "fovea"), ["fovea", *sys.argv[1:]])
