"""Runs the examples in the README and the manual: each page's `sh` blocks as one script, and each `python` block."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_TORCH = ROOT / "docs/triton.md"  # with_torch/ runs its examples
INTERNALS = [ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs/internals").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language) and page != NEEDS_TORCH]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run(command, folder):
    environment = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


@pages_with("sh")
def test_commands(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").symlink_to(ROOT / "build")
    run(["bash", "-euxc", "".join(blocks(page, "sh"))], tmp_path)


@pages_with("python")
def test_python(page, tmp_path):
    for block in blocks(page, "python"):
        (tmp_path / "example.py").write_text(block)
        run([sys.executable, "example.py"], tmp_path)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize(
    "page", [*PAGES, *INTERNALS, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose)
    assert [link for link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("page", [*PAGES, *INTERNALS], ids=lambda page: str(page.relative_to(ROOT)))
def test_named_sources_exist(page):
    paths = re.findall(r"`((?:emu|isa|semantics|scripts|bindings)/[a-z0-9_./-]*)`", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("pages", [PAGES, INTERNALS], ids=["README", "CONTRIBUTING"])
def test_the_first_page_lists_the_others(pages):
    assert [page.name for page in pages[1:] if f"({page.relative_to(ROOT)})" not in pages[0].read_text()] == []
