"""Small inputs, and a way to read a whole list."""

import csv
import re

SMALL_CHAIN = [("A", "B"), ("B", "C"), ("E", "C"), ("C", "F")]


def write_links(path, links):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *links])
    return path


def write_record(folder, name, file=None, **values):
    folder.mkdir(exist_ok=True)
    path = folder / (file or f"{name.lower()}.yaml")
    path.write_text("".join(f"{key}: {value}\n" for key, value in {"object": name, **values}.items()), encoding="utf-8")
    return path


def all_pages(agent, tool, **arguments):
    """Each page's lines, without the one that leads to the next page."""
    pages, offset = [], 0
    while offset is not None:
        text = agent.ask(tool, offset=offset, **arguments)
        assert len(text) <= 10_000
        lines = text.split("\n")
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)", lines[-1])) else None
        pages.append(lines[:-1] if more else lines)
    return pages
