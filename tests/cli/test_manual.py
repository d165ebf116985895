"""The manual names only what there is: links, source files, verbs, options and parameters."""

import re
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
HELP_WIDTH = 78

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def helps(command: Path) -> dict[str, str]:
    """Each verb's --help."""
    overview = subprocess.check_output([command, "--help"], text=True)
    verbs = re.findall(r"^  ([a-z]+(?: [a-z]+)?) +[A-Z]", overview, re.MULTILINE)
    return {
        verb: subprocess.check_output([command, *verb.split(), "--help"], text=True)
        for verb in verbs
    }


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


@each_page
def test_links_lead_somewhere(page: Path) -> None:
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_source_paths_exist(page: Path) -> None:
    tops = "|".join(folder.name for folder in [*ROOT.glob("src/*/"), ROOT / "include" / "fovea"])
    pattern = rf"`((?:src|app|bench|cmake|examples|include|tests)/[\w./-]+|(?:{tops})/[\w/]+\.[ch])"
    for path in re.findall(pattern, prose(page)):
        assert any((ROOT / top / path).exists() for top in (".", "src", "include")), path


@each_page
def test_commands_have_real_options(page: Path, helps: dict[str, str]) -> None:
    call = rf"(?<![\w-])fovea ({'|'.join(helps)})\b([^`#&|\n]*)"
    for verb, rest in re.findall(call, page.read_text()):
        assert options(rest) <= options(helps[verb]), f"fovea {verb}{rest}"
    for key in re.findall(r"--set (?!KEY)(\w+)", page.read_text()):
        assert any(f"\n  {key}=" in text for text in helps.values()), key


def test_the_reference_has_every_verb_and_option(helps: dict[str, str]) -> None:
    reference = (ROOT / "docs" / "commands.md").read_text()
    documented = options("".join(page.read_text() for page in PAGES))
    for verb, text in helps.items():
        assert f"| `{verb}" in reference
        assert options(text) - {"--usage"} <= documented, verb


def test_help_fills_its_lines(helps: dict[str, str]) -> None:
    for verb, text in helps.items():
        opening = text.split("\n\n")[0].splitlines()
        lines = [line for line in opening if not line.startswith(("Usage:", "  or:"))]
        for line, following in pairwise(lines):
            assert len(f"{line} {following.split()[0]}") >= HELP_WIDTH, verb
