import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.cli.status_sheets.team import Team
from tests.cli.support import run
from tests.servers.registry.board.browsing import Board, team_with, written
from tests.support.running import Agent

LINKS = [("A", "B"), ("B", "C"), ("C", "D"), ("E", "D"), ("A", "Счёт")]


def days_ago(days):
    return (datetime.now().astimezone() - timedelta(days=days, hours=2)).isoformat()


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path, LINKS)
    team.put("A", status="finished", owner="anna", claimed_at=days_ago(90))
    team.put("B", status="in_progress", owner="Anna", claimed_at=days_ago(12), notes=["rounding differs"])
    team.put("C", status="blocked", owner="boris", claimed_at=days_ago(2), jira="DW-77")
    return team


def test_the_overview_shows_progress_and_what_needs_attention(page, team):
    board = Board(page, written(team.folder))
    expect(board.card("Progress")).to_contain_text("16%1 of 6 objects done")
    legend = ["1 finished", "1 in_progress", "1 blocked", "3 no record"]
    expect(board.card("Progress").get_by_role("listitem")).to_have_text(legend)
    owners = board.card("By owner").get_by_role("listitem")
    expect(owners).to_have_text(["anna1 of 2 done", "boris0 of 1 done"], ignore_case=True)
    expect(board.card("Ready to take").locator(".name")).to_have_text(["E", "Счёт"])
    expect(board.card("Holding up the most").locator(".name")).to_have_text(["B", "E", "C"])
    expect(board.card("Old claims").get_by_role("listitem")).to_have_text(
        ["Bin_progress · anna12 days"], ignore_case=True
    )
    expect(board.card("Warnings")).to_be_hidden()


def test_the_demos_board_agrees_with_list_ready(demo, demo_folder):
    lines = Agent("registry", config=demo_folder).ask("list_ready").split("\nWaiting")[0].splitlines()[1:]
    demo.page.get_by_label("Kind").select_option("ready")
    expect(demo.rows).to_have_text([line.split(" | ")[0] for line in lines])


def test_the_list_is_searched_filtered_and_sorted_and_its_address_reopens_it(page, team):
    board = Board(page, written(team.folder))
    for query, names in {"счет": ["Счёт"], "dw-77": ["C"], "ANNA rounding": ["B"], "nothing": []}.items():
        board.search.fill(query)
        expect(board.rows).to_have_text(names)
    page.get_by_role("link", name="Clear").click()
    board.card("By owner").get_by_role("link").first.click()
    expect(board.rows).to_have_text(["A", "B"])
    page.get_by_role("button", name="Held for").click()
    expect(board.rows).to_have_text(["B", "A"])
    page.reload()
    expect(board.rows).to_have_text(["B", "A"])


def test_notices_broken_records_and_unlisted_statuses_are_shown(page, team):
    (team.folder / "old.csv").write_bytes("source,target\nA,Счёт\nA,B\n".encode("cp1251"))
    (team.records / "b.yaml").write_text('object: "B\n', encoding="utf-8")
    team.put("C", status="wip")
    board = Board(page, written(team.folder, "--lineage", team.folder / "old.csv"), table="B")
    for warning in ("windows-1251", "1 broken record", "b.yaml, line 1", "count as blocked: wip"):
        expect(board.card("Warnings")).to_contain_text(warning)
    expect(board.details).to_contain_text("b.yaml, line 1")


def test_tables_that_are_not_work_are_left_out_of_progress(page, tmp_path):
    team = Team(tmp_path, LINKS, settings="  scope: +B\n")
    team.put("A", status="finished")
    progress = Board(page, written(team.folder)).card("Progress")
    expect(progress).to_contain_text("1 of 2 objects done")
    expect(progress).to_contain_text("Not counted: 4 tables")


def test_without_lineage_the_board_shows_the_records(page, tmp_path):
    team = Team(tmp_path)
    expect(Board(page, written(team.folder)).page.get_by_text("There are no objects yet.")).to_be_visible()
    team.put("A", status="blocked", notes=["no access"])
    written(team.folder)
    page.reload()
    board = Board(page, team.folder / "board.html")
    expect(board.card("Ready to take")).to_have_count(0)
    board.card("Blocked").get_by_role("link").click()
    expect(board.details).to_contain_text("no access")
    expect(board.card("Chain")).to_be_hidden()


@pytest.mark.parametrize(
    "text", ["</script><img src=x>", "<!--<script>", 'a"]-->b', "=1+1", "$data & #a=%41", "__proto__"]
)
def test_names_and_notes_stay_text(page, tmp_path, text):
    team = team_with(tmp_path, [(text, "B")])
    team.put(text, {text: text}, status=text, owner=text, notes=[text])
    board = Board(page, written(team.folder))
    board.search.fill(text)
    board.search.press("Enter")
    board.expect_chain_of(text)
    expect(board.details.get_by_text(text, exact=True)).to_have_count(6)


def test_the_theme_follows_the_system_until_it_is_switched(demo):
    body = demo.page.locator("body")
    expect(body).to_have_css("background-color", "rgb(245, 246, 248)")
    demo.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(15, 18, 23)")
    demo.page.get_by_role("button", name=re.compile("light and dark")).click()
    expect(body).to_have_css("background-color", "rgb(245, 246, 248)")


def test_a_phone_needs_no_sideways_scrolling(demo):
    demo.page.set_viewport_size({"width": 360, "height": 700})
    assert demo.page.evaluate("document.documentElement.scrollWidth") == 360
    demo.rows.first.click()
    expect(demo.details).to_be_visible()
    assert demo.page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(("file", "message"), [("bearings.yaml", "name a .html file"), ("no/b.html", "Check the path")])
def test_a_file_that_is_no_page_or_cannot_be_written_is_refused(team, file, message):
    before = (team.folder / "bearings.yaml").read_bytes()
    assert message in run("board", team.folder / file, "--config", team.folder, status=1)
    assert (team.folder / "bearings.yaml").read_bytes() == before
