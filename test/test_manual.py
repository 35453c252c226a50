"""Every link in the manual leads to a file, and to a heading in it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL, *sorted((ROOT / "examples").rglob("*.md"))]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links_of(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`]*`", "", prose_of(page))):
        yield (page.parent / target).resolve() if target else page.resolve(), anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_its_links_lead_somewhere(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert broken == []


def test_the_readme_names_every_page():
    assert {page.resolve() for page in MANUAL} - {path for path, _ in links_of(ROOT / "README.md")} == set()


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_sources_that_it_names_exist(page):
    paths = re.findall(
        r"`((?:backends|bench|dialects|frontend|model|passes|runtime|test)/[a-z\d_/.]*)`", prose_of(page)
    )
    # Helix has a folder of that name too.
    assert [path for path in paths if not (ROOT / path).exists() and not path.endswith(".scm")] == []


def test_the_example_of_a_pass_is_its_source():
    (excerpt,) = re.findall(r"```cpp(.*?)```", (ROOT / "docs/internals/extending.md").read_text(), re.DOTALL)
    assert " ".join(excerpt.split()) in " ".join((ROOT / "passes/rlwe/hoist_rotations.cpp").read_text().split())
