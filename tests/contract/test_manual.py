import re

import pytest

from tests.contract.reference import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """Each link's file and anchor."""
    found = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_lists_every_page():
    assert set(PAGES) <= {file for file, _ in links(README)}
