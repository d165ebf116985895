"""Writes the C source of fovea._native, the package's view of include/fovea.

Nothing is declared by hand: cffi reads the preprocessed headers, and the compiler then checks each
layout and call against them. A function is bound if the package calls it and this build of the
library has it.
"""

import argparse
import re
import subprocess
from pathlib import Path

import cffi

LINE_MARKER = re.compile(r'^# \d+ "(.*)".*$', re.MULTILINE)
MACRO = re.compile(r"^#(?:define|undef) (\w+)(.*)$", re.MULTILINE)
FUNCTION = re.compile(r'__attribute__\(\(visibility\("default"\)\)\)([^;(]*?(\w+)\([^;]*;)')


def preprocess(compiler: str, include: Path, source: str) -> str:
    """What the headers under `include` say, with their macros, and without the system's."""
    command = [compiler, "-std=c11", "-E", "-dD", f"-I{include}", "-"]
    output = subprocess.check_output(command, input=source, encoding="utf-8")
    _, *parts = LINE_MARKER.split(output)
    pieces = zip(parts[::2], parts[1::2], strict=True)
    return "".join(text for file, text in pieces if Path(file).parent.name == "fovea")


def declarations(headers: str, used: set[str], exported: set[str]) -> str:
    """All the types, and those integer macros and `exported` functions that are `used`."""
    headers = MACRO.sub(lambda m: f"#define {m[1]} ..." if m[1] in used else "", headers)
    return FUNCTION.sub(lambda m: m[1] if m[2] in used & exported else "", headers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--nm", required=True)
    parser.add_argument("--library", required=True)
    parser.add_argument("--include", type=Path, required=True)
    parser.add_argument("--output", required=True)
    parser.add_argument("modules", type=Path, nargs="+")
    arguments = parser.parse_args()

    code = "".join(module.read_text("utf-8") for module in arguments.modules)
    used = set(re.findall(r"\b_?lib\.(\w+)", code))
    headers = sorted(arguments.include.glob("fovea/*.h"))
    source = "".join(f"#include <fovea/{header.name}>\n" for header in headers)
    callbacks = Path(__file__).with_name("callbacks.h").read_text("utf-8")

    symbols = subprocess.check_output([arguments.nm, "-D", arguments.library], text=True)
    exported = set(re.findall(r" T (\w+)", symbols))

    ffi = cffi.FFI()
    ffi.cdef(
        declarations(preprocess(arguments.compiler, arguments.include, source), used, exported)
    )
    ffi.cdef(f'extern "Python" {{ {callbacks} }}')
    ffi.set_source("fovea._native", source, compiler_verbose=False)
    ffi.emit_c_code(arguments.output)


if __name__ == "__main__":
    main()
