"""Seeded warehouses and records of any size."""

import random
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import openpyxl

LEVELS, WIDTH = 25, 80


def table(area: int, level: int, place: int) -> str:
    return f"/BIC/AZ{area:03}_L{level:02}_{place:02}"


def links(number: int) -> list[tuple[str, str]]:
    """Areas of 2,000 tables, 25 levels deep. A table has three sources in the two levels below it."""

    def endless() -> Iterator[tuple[str, str]]:
        chance = random.Random(1)
        for area in count():
            for level in range(1, LEVELS):
                for place in range(WIDTH):
                    first, second = chance.sample([other for other in range(WIDTH) if other != place], 2)
                    for below, other in ((1, place), (1, first), (min(2, level), second)):
                        yield table(area, level - below, other), table(area, level, place)

    return list(islice(endless(), number))


def layered_links(layers: int, width: int, number: int) -> list[tuple[str, str]]:
    """One warehouse with no areas, so that a chain from the top takes in most of it. Rows are in no order."""
    chance = random.Random(1)
    tables = [(layer, place) for layer in range(1, layers) for place in range(width)]
    pairs = {((layer - 1, place), (layer, place)) for layer, place in tables}
    while len(pairs) < number:
        layer, place = chance.choice(tables)
        pairs.add(((layer - 1, chance.randrange(width)), (layer, place)))
    rows = [(table(0, *source), table(0, *target)) for source, target in sorted(pairs)]
    chance.shuffle(rows)
    return rows


def write_workbook(path: Path, rows: list[tuple[str, str]]) -> Path:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Links")
    for row in [("source", "target"), *rows]:
        sheet.append(row)
    workbook.save(path)
    return path


def write_records(folder: Path, names: list[str]) -> None:
    """The lower levels are finished, one level is in progress, and the rest is open."""
    for number, name in enumerate(names):
        level = int(name.split("_")[1][1:])
        status = "finished" if level < 8 else "in_progress" if level == 8 and number % 2 else "todo"
        owner = "" if status == "todo" else f"user{number % 12}"
        (folder / f"t{number:06}.yaml").write_text(
            f'object: "{name}"\npg_object: "tbl_{number}"\nstatus: "{status}"\nowner: "{owner}"\n'
            'claimed_at: "2026-06-25T16:20:39+03:00"\nnotes:\n  - "код построен на основе SAP"\n',
            encoding="utf-8",
        )


def tables_of(rows: list[tuple[str, str]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
