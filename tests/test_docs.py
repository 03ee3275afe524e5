"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gridlab.app.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(line.removeprefix("uv run "), comments=True)
        if words[:1] == ["gridlab"] and words[1:2] and words[1] in COMMANDS:
            yield words[1:]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or any(commands(p))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path):
    # One process for the page, which its commands share to save starting Python for each.
    program = "\n".join(blocks(page, "python")) + "\nfrom gridlab.app.cli import run as _run\n"
    program += "".join(f"assert not _run({words!r}), {words!r}\n" for words in commands(page))
    (tmp_path / "examples.py").write_text(program, "utf-8")
    done = subprocess.run(
        [sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, errors="replace"
    )
    assert done.returncode == 0, done.stderr


@by_page
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
