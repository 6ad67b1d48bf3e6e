"""The tools' diagrams, given to the real Mermaid. It is tested beside the board because it too needs a browser."""

import os
from pathlib import Path

import pytest

from tests.servers.registry.board.browsing import team_with
from tests.support import needs
from tests.support.running import Agent

pytestmark = pytest.mark.slow

ORDINARY = ["end", "Счёт", "/BIC/AZ00", "00123", "=1+1", "x😀", "www.example.com", "dbo\\news"]
HTML = ["</script>", "<b>x</b>", "<br>", "a&amp;b"]
MARKDOWN = ["`x`", "**x**", "_x_", "a__b__c", "1. x", "- x", "# x", "---", "[a](b)", "$$x$$"]
MERMAID = ['a"]-->b', "#35;", "a;b", "%% x", "%%{init: {}}%%", "direction LR", "fa:fa-car", "style x:#fff;"]
NAMES = [*ORDINARY, *HTML, *MARKDOWN, *MERMAID]
DRAW = """async source => {
    mermaid.initialize({startOnLoad: false});
    await mermaid.parse(source);
    document.body.innerHTML = (await mermaid.render("chart", source)).svg;
    return {
        labels: [...document.querySelectorAll(".node")].map(node => node.textContent),
        links: document.querySelectorAll(".flowchart-link").length,
    };
}"""


@pytest.fixture
def draw(page):
    script = Path(os.environ.get("BEARINGS_TEST_NODE_MODULES", "")) / "mermaid/dist/mermaid.min.js"
    if not script.is_file():
        needs.missing("BEARINGS_TEST_NODE_MODULES does not name a node_modules folder with mermaid in it")
    page.add_script_tag(content=script.read_text(encoding="utf-8"))
    return lambda reply: page.evaluate(DRAW, reply.split("```mermaid\n")[1].removesuffix("```"))


@pytest.fixture
def team(tmp_path):
    return team_with(tmp_path, [(name, "T") for name in NAMES])


def unspaced(labels):
    """Mermaid wraps a label where it likes, and a word joiner cannot be seen."""
    return {"".join(label.replace("\u2060", "").split()) for label in labels}


def test_get_lineage_draws_every_name_as_it_is(draw, team):
    drawn = draw(Agent("lineage", config=team.folder).ask("get_lineage", table="T", format="mermaid"))
    assert unspaced(drawn["labels"]) == unspaced(["T", *NAMES])
    assert drawn["links"] == len(NAMES)


def test_list_objects_draws_every_name_status_and_owner_as_it_is(draw, team):
    for name in NAMES:
        team.put(name, status=name, owner=name)
    drawn = draw(Agent("registry", config=team.folder).ask("list_objects", select="+T", format="mermaid"))
    assert unspaced(drawn["labels"]) == unspaced(["T\nno record", *(f"{name}\n{name}, {name}" for name in NAMES)])


def test_a_chain_that_is_cut_to_fit_still_draws(draw, demo_folder):
    reply = Agent("registry", config=demo_folder).ask("list_objects", select="2LIS_02_ITM+", format="mermaid")
    assert "Cut to depth" in reply
    assert draw(reply)["links"] == reply.count(" --> ")
