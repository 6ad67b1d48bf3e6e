"""Writes a board, and reads it in a browser as its reader sees it."""

import json
import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.cli.status_sheets.team import Team
from tests.cli.support import run

expect.set_options(timeout=30_000)

_BOXES = """tables => tables.map(table => {
    const {e: x, f: y} = table.transform.baseVal[0].matrix, {width, height} = table.querySelector(".box").getBBox();
    return [table.querySelector(".name").textContent, {x, y, width, height}];
})"""
_ENDS = """paths => paths.map(path => [0, path.getTotalLength()].map(at => {
    const {x, y} = path.getPointAtLength(at);
    return [x, y];
}))"""
_FRAMES = "frames => frames.map(frame => frame.getBBox()).map(({x, y, width, height}) => ({x, y, width, height}))"


def written(folder, *flags):
    run("board", folder / "board.html", "--config", folder, *flags)
    return folder / "board.html"


def team_with(folder, links):
    """Its lineage is OpenLineage events, in which any text is a name. A sheet would take some for remarks or lists."""
    team = Team(folder, settings="lineage: events.json\n")
    events = [
        {"job": {"name": f"job {number}"}, "inputs": [{"name": source}], "outputs": [{"name": target}]}
        for number, (source, target) in enumerate(links)
    ]
    (folder / "events.json").write_text(json.dumps(events), encoding="utf-8")
    return team


def holds(box, x, y, margin=0):
    return -margin <= x - box["x"] <= box["width"] + margin and 0 <= y - box["y"] <= box["height"]


class Board:
    def __init__(self, page, file, **route):
        self.page = page
        page.goto(f"{file.as_uri()}#{urlencode(route)}")
        self.search, self.details = page.get_by_role("searchbox"), page.get_by_role("complementary")
        self.rows, self.tables = page.locator("tbody .name"), page.locator("#drawing .table")

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def table(self, name):
        return self.page.get_by_role("button", name=re.compile(f"^{re.escape(name)}: "))

    def expect_chain_of(self, name):
        expect(self.page.locator(".table.chosen .name")).to_have_text(name)

    def boxes(self):
        return dict(self.tables.evaluate_all(_BOXES))

    def links(self):
        """(source, target) for what each line joins. A line that ends at a frame stands for all the tables in it."""
        boxes, frames = self.boxes(), self.page.locator(".twins").evaluate_all(_FRAMES)

        def tables_at(x, y):
            area = next(box for box in (*frames, *boxes.values()) if holds(box, x, y, margin=2))
            return [name for name, box in boxes.items() if holds(area, box["x"] + 1, box["y"] + 1)]

        def joined(selector):
            ends = self.page.locator(selector).evaluate_all(_ENDS)
            return {(left, right) for start, end in ends for left in tables_at(*start) for right in tables_at(*end)}

        return joined(".link:not(.backward)") | {(right, left) for left, right in joined(".link.backward")}
