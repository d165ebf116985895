"""An installed tree, moved to another folder and used from outside the checkout."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
PHOTOS = HERE.parent / "io/photos"
CARD, SCENE = PHOTOS / "upright.png", PHOTOS / "plain.jpg"


def run(*words: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(build: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def lib(prefix: Path) -> Path:
    return next(prefix.rglob("libfovea.so")).parent


@pytest.fixture(autouse=True)
def environment(prefix: Path, lib: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(lib / "pkgconfig"))
    monkeypatch.setenv("FOVEA_FEATURES", "histogram,sift")
    monkeypatch.setenv("FOVEA_MEMORY", str(tmp_path / "memory.fovea"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.chdir(tmp_path)


def exported(*arguments: str | Path) -> set[str]:
    lines = run("nm", "--defined-only", "--extern-only", *arguments).splitlines()
    return {line.split()[2] for line in lines if len(line.split()) == 3}


def found_by(*words: str | Path) -> list[str]:
    return sorted(found["object"] for found in json.loads(run(*words))["detections"])


def check_find_example(program: Path) -> None:
    said = run(program, f"{program}.fovea", "card", CARD, SCENE)
    assert re.fullmatch(r"card at [\d,]+ with score [\d.]+\n", said)


def test_the_command_learns_and_finds(prefix: Path, lib: Path) -> None:
    if not (lib / "libfovea-embree.so").exists():
        pytest.skip("it takes its photos in the simulator")
    assert "learns and finds" in run(HERE / "use_command.sh", prefix)


def test_the_libraries_export_only_their_own_names(prefix: Path, lib: Path) -> None:
    headers = "".join(path.read_text() for path in (prefix / "include/fovea").glob("*.h"))
    declared = set(re.findall(r"^FV_API[^;(]*?(\w+)\(", headers, re.MULTILINE))
    declared.remove("fv_plugin_descriptor")
    shared = exported("--dynamic", lib / "libfovea.so")
    static = exported(lib / "libfovea.a")
    assert "fv_find" in shared
    assert shared <= declared
    assert shared <= static
    assert [name for name in static if not name.startswith("fv_")] == []


def test_pkg_config_links_it_shared_and_static(lib: Path, tmp_path: Path) -> None:
    source = EXAMPLES / "find.c"
    flags = run("pkg-config", "--cflags", "--libs", "fovea").split()
    run("cc", "-Wall", "-Wextra", "-Werror", source, "-o", "shared", *flags, f"-Wl,-rpath,{lib}")
    check_find_example(tmp_path / "shared")
    flags = run("pkg-config", "--cflags", "--libs", "--static", "fovea").split()
    run("cc", source, "-o", "static", "-l:libfovea.a", "-Wl,--as-needed", *flags)
    assert "libfovea" not in run("ldd", "static")
    check_find_example(tmp_path / "static")


def test_a_cmake_project_builds_the_examples(prefix: Path, tmp_path: Path) -> None:
    run("cmake", "-S", EXAMPLES, "-B", ".", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", ".")
    check_find_example(tmp_path / "find")

    run("fovea", "learn", "card", CARD)
    assert "libfovea" not in run("ldd", "job")
    # Only a module reads WebP, and none lies beside this program.
    assert found_by("./job", "memory.fovea", PHOTOS / "card.webp") == ["card"]

    plugin = ("--descriptor", "librings.so", "--features", "rings", "--json")
    answer = json.loads(run("fovea", "recognize", SCENE, *plugin))
    assert (answer["object"], answer["features"]) == ("card", ["rings"])


def test_a_file_that_is_no_plugin_is_refused(lib: Path) -> None:
    for file, cause in [("absent.so", "No such file"), (lib / "libfovea.so", "undefined symbol")]:
        words = ["fovea", "list", "--descriptor", str(file)]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        assert done.returncode == 2
        assert cause in done.stderr


def test_the_man_page_has_every_verb_and_option(prefix: Path) -> None:
    page = prefix / "share/man/man1/fovea.1"
    shown = subprocess.run(["man", "--warnings=w", "-l", page], capture_output=True, check=True)
    assert b"warning" not in shown.stderr
    listing = run("fovea", "--help").split("Verbs:\n")[1].split("\n\n")[0]
    verbs = re.findall(r"^  (\w+(?: \w+)?)  ", listing, re.MULTILINE)
    assert {"learn", "sim new"} <= set(verbs)
    for verb in verbs:
        assert f"fovea {verb}".encode() in shown.stdout
        for option in re.findall(r"^ {6}(--[\w-]+)", run("fovea", *verb.split(), "--help"), re.M):
            assert option == "--usage" or option.encode() in shown.stdout


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        (["rec"], ["recognize"]),
        (["--json", "-m", "x", "le"], ["learn"]),
        (["sim", "n"], ["new"]),
        (["find", "--on"], ["--only"]),
        (["find", "--set", "tr"], ["trust="]),
        (["serve", "--set", "tr"], ["trust="]),
        (["sim", "new", "--rig", "fi"], ["fixed"]),
        (["find", "--method", "=", "p"], ["paper"]),
        (["find", ""], []),
        (["show", ""], []),
    ],
)
def test_what_is_offered(words: list[str], offers: list[str]) -> None:
    lines = run("fovea", "__complete", *words).splitlines()
    assert [line.split("\t")[0] for line in lines] == offers


@pytest.fixture
def car_keys() -> None:
    run("fovea", "learn", "car keys", CARD)


@pytest.mark.usefixtures("car_keys")
@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc", "-i"], ". {}/share/bash-completion/completions/fovea"),
        (["zsh", "-f"], "fpath+={}/share/zsh/vendor-completions; autoload compinit; compinit -u"),
    ],
)
def test_the_tab_key_completes(prefix: Path, shell: list[str], setup: str) -> None:
    Path("photo of it").mkdir()
    keyboard, terminal = pty.openpty()
    keys = f"{setup.format(prefix)}\nfovea rena\tca\tfob\nfovea expo\tpho\t\nexit\n"
    os.write(keyboard, keys.encode())
    words = ["setsid", "--ctty", "--wait", *shell]
    subprocess.run(words, stdin=terminal, stdout=terminal, stderr=terminal, timeout=120, check=True)
    assert Path("photo of it/fob").is_dir()


@pytest.mark.usefixtures("car_keys")
@pytest.mark.parametrize(
    ("line", "offer"), [("rena", "rename"), ("show c", "car keys"), ("find mem", "memory.fovea")]
)
def test_fish_completes(prefix: Path, line: str, offer: str) -> None:
    script = prefix / "share/fish/vendor_completions.d/fovea.fish"
    said = run("fish", "--no-config", "-c", f"source {script}; complete -C 'fovea {line}'")
    assert said.splitlines()[0].split("\t")[0] == offer
