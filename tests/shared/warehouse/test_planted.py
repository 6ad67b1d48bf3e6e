"""A false match is the worst result: one difference of any kind, planted in any cell or row, is always found."""

import datetime
import random
from decimal import Decimal

import pytest

from tests.shared.warehouse import forms
from tests.support.targets import quoted

COLUMNS = {
    "doc": "varchar",
    "item": "int",
    "name": "varchar",
    "amount": "decimal(20,6)",
    "day": "date",
    "clock": "time",
    "moment": "timestamp",
    "flag": "boolean",
}
FORMS = {
    "csv": lambda rows, _: forms.delimited(rows, forms.as_iso, "utf-8"),
    "sap csv": lambda rows, _: forms.delimited(rows, forms.as_sap, "cp1251", delimiter=";"),
    "tab text": lambda rows, _: forms.tab_text(rows),
    "pipe list": lambda rows, _: forms.pipe_list(rows),
    "xlsx": lambda rows, _: forms.workbook(rows),
    "parquet": lambda rows, folder: forms.parquet(rows, COLUMNS.values(), folder / "made.parquet"),
}
NAMES = ['ООО "Ромашка"', "a;b,c", "x|y", "#1", "NULL", "0", "007", "1,5", "O'Neil", "\\N", "*", None]
SECOND, DAY = datetime.timedelta(seconds=1), datetime.timedelta(days=1)


def random_row(chance, number):
    moment = datetime.datetime.fromisoformat("2026-01-01") + chance.randrange(10**8) * SECOND
    amount = Decimal(chance.choice([0, 1234, 100, chance.randrange(10**9)]) * chance.choice([1, -1]))
    values = [amount.scaleb(-chance.randrange(4)), moment.date(), moment.time(), moment]
    nullable = [chance.choice([value] * 4 + [None]) for value in values]
    return [f"{number // 3:06}", number % 3, chance.choice(NAMES), *nullable, chance.random() < 0.5]


def near_misses(value, column):
    """Values that a careless comparison would take for this one."""
    match value:
        case None:
            stand_ins = {
                "name": "NULL",
                "amount": Decimal(0),
                "clock": datetime.time(),
                "day": datetime.date(1970, 1, 1),
            }
            return [stand_ins.get(column, datetime.datetime.fromisoformat("1970-01-01"))]
        case bool():
            return [not value]
        case str():
            return [f"0{value}", value[1:] or None, value.swapcase(), value.replace("о", "o"), f"{value}.", None]
        case int():
            return [value + 3, -value, None]
        case Decimal():
            return [value + Decimal("0.000001"), -value, value * 100, value / 1000, Decimal(round(value)), None]
        case datetime.datetime():
            return [value + SECOND, value + SECOND / 1000, value + DAY / 8, value + DAY, None]
        case datetime.date():
            return [value + DAY, value.replace(day=value.month, month=min(value.day, 12)), None]
    return [value.replace(hour=(value.hour + 12) % 24), value.replace(microsecond=1000), None]


def change_cell(chance, row, position):
    options = near_misses(row[position], list(COLUMNS)[position])
    row[position] = chance.choice([value for value in options if value != row[position]])


def planted(chance, rows):
    rows = [list(row) for row in rows]
    one, other = chance.sample(range(len(rows)), 2)
    match chance.choice(["cell"] * 4 + ["drop", "repeat", "replace", "swap"]):
        case "cell":
            change_cell(chance, rows[one], chance.randrange(len(COLUMNS)))
        case "drop":
            del rows[one]
        case "repeat":
            rows.append(rows[one])
        case "replace":
            rows[one] = rows[other]
        case "swap":  # Every count and sum stays as it was.
            at = chance.choice([at for at in range(2, len(COLUMNS)) if rows[one][at] != rows[other][at]])
            rows[one][at], rows[other][at] = rows[other][at], rows[one][at]
    return rows


def compare(target, form, extract, table, **options):
    columns = ", ".join(map(" ".join, COLUMNS.items()))
    values = ", ".join(f"({', '.join(map(quoted, row))})" for row in table)
    target.run(f"DROP TABLE IF EXISTS t; CREATE TABLE t ({columns}); INSERT INTO t VALUES {values}")
    return target.compare(FORMS[form]([list(COLUMNS), *extract], target.folder), numbers="1.234,56", **options)


@pytest.mark.parametrize("form", FORMS)
def test_one_planted_difference_is_always_found(target, form):
    chance = random.Random(f"{form} {target.is_postgres}")
    rows = [random_row(chance, number) for number in range(20)]
    comparison = compare(target, form, rows, chance.sample(rows, len(rows)))
    assert comparison.result == "match", comparison.details
    for _ in range(5):
        sides = chance.sample([rows, planted(chance, rows)], 2)
        keys = chance.choice([[], ["doc"], ["doc", "item"], ["day"]])
        comparison = compare(target, form, *sides, keys=keys)
        assert comparison.result == "differs", (sides, keys)
        assert 1 <= comparison.missing + comparison.extra + comparison.changed <= 4
        assert comparison.missing - comparison.extra == len(sides[0]) - len(sides[1])


@pytest.mark.parametrize("form", FORMS)
def test_a_difference_in_every_other_row_is_counted_exactly(pg, form):
    chance = random.Random(form)
    extract = [random_row(chance, number) for number in range(1_000)]
    table = [list(row) for row in extract]
    for number in range(0, len(table), 2):
        change_cell(chance, chance.choice([extract, table])[number], chance.randrange(2, len(COLUMNS)))
    comparison = compare(pg, form, extract, table, keys=["doc", "item"])
    assert comparison.headline == "differs: 0 missing, 0 extra, 500 changed of 1000 rows"
