import pytest

from bearings_graph.reading import Column, ColumnLink
from tests.shared.graph.sheet.sketches import csv_file, links, pinned, read, unread_rows

HEADER = "Source Table | Source Column | Target Table | Target Column | Transformation"


def links_of(row, header=HEADER):
    return read(f"{header}\n{row}").details["t"].column_links


@pytest.mark.parametrize(
    "header",
    [
        "Source Table | Source Column | Source Type | Target Table | Target Column | Type | PK | Description | Rule",
        "Source Table | Column | Data Type | Target Table | Column | Data Type | Is Key | Description | Mapping logic",
        "src_table | src_col | src_type | tgt_table | tgt_col | tgt_type | primary_key | column_desc | expression",
        "Источник | | | Приемник\nТаблица | Поле | Тип | Таблица | Поле | Тип | Ключ | Описание поля | Алгоритм",
    ],
)
def test_a_row_for_each_column_gives_columns_and_their_links(header):
    reading = read(
        f"{header}\na | no | char(4) | t | id | int | Y | The key | CAST⏎it\na | sum | dec | t | total | | N"
    )
    assert reading.details["t"].columns == [Column("id", "int", True, "The key"), Column("total")]
    assert reading.details["a"].columns == [Column("no", "char(4)"), Column("sum", "dec")]
    assert reading.details["t"].column_links == [
        ColumnLink("id", "a", "no", "CAST\nit"),
        ColumnLink("total", "a", "sum"),
    ]
    assert pinned("\n".join(reading.summary))[0].details == reading.details


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("a | x, y | t | c", [("a", "x"), ("a", "y")]),
        ("a | a.x | t | c", [("a", "x")]),
        ("a, raw.b | a.x⏎b.y | t | c", [("a", "x"), ("raw.b", "y")]),
        ("a | x | t | c\nb | y | t | c\nb | y | t | c", [("a", "x"), ("b", "y")]),
        ("a | /BIC/ZX | t | c", [("a", "/BIC/ZX")]),
        ("a | Order date | t | c", [("a", "Order date")]),
    ],
)
def test_a_column_may_have_several_sources(row, expected):
    assert links_of(row) == [ColumnLink("c", *pair) for pair in expected]


@pytest.mark.parametrize(
    ("row", "source", "rule"),
    [
        ("a, b | x | t | c", "", ""),
        ("a, b | x, y | t | c", "", ""),
        (" | x | t | c", "", ""),
        (" | | t | c", "", ""),
        ("TBD | | t | c | later", "", "later"),
        ("a | | t | c | SUM(x)", "a", "SUM(x)"),
        ("a | TRIM(x) | t | c | daily", "a", "TRIM(x); daily"),
        ("a | x * y | t | c", "a", "x * y"),
        ("a | 'EUR' | t | c", "a", "'EUR'"),
        ("a | x, y | t | c, d", "a", ""),
    ],
)
def test_a_source_that_is_not_stated_is_not_guessed(row, source, rule):
    assert links_of(row)[0] == ColumnLink("c", source, "", rule, is_traced=False)


@pytest.mark.parametrize(("row", "rule"), [(" | | t | c | now()", "now()"), ("N/A | N/A | t | c", "")])
def test_a_generated_column_has_only_its_rule(row, rule):
    assert links_of(row) == [ColumnLink("c", rule=rule)]


def test_a_row_may_fill_a_column_of_several_tables():
    details = read(f"{HEADER}\na | x | t; u | c").details
    assert details["t"].column_links == details["u"].column_links == [ColumnLink("c", "a", "x")]


def test_a_column_belongs_to_the_source_and_not_to_what_is_looked_up():
    header = "Source Table | Lookup Table | Source Column | Target Table | Target Column"
    assert links_of("a | b | x | t | c", header) == [ColumnLink("c", "a", "x")]


def test_a_column_that_two_source_columns_share_is_traced_only_where_one_is_filled():
    header = "Source 1 | Source 2 | Source Column | Target Table | Target Column"
    assert [link.is_traced for link in links_of("a | b | x | t | c\n | b | y | t | d", header)] == [False, True]


@pytest.mark.parametrize("title", ["Key Column", "Watermark Column", "Join Column", "Column Count"])
def test_a_list_of_tables_has_no_columns(title):
    assert read(f"Source Table | Target Table | {title}\na | t | id").details == {}


def test_a_source_column_that_fills_no_stated_column_is_told():
    reading = read(f"{HEADER}\na | x | t | c\na | y | t")
    assert reading.details["t"].caveats == ["the sheet does not say what a.y fills"]


def test_tables_that_are_written_once_are_filled_down():
    sketch = f"{HEADER}\na | x | t | c\n | y | | d\n | | | e | now()"
    assert unread_rows(read(sketch, fill_down=False)) == [3]
    assert [link[:2] for link in read(f"{sketch}\nb | z | | f").links][-1] == ("b", "t")
    assert unread_rows(read(f"{sketch}\nb | z | | N/A")) == [3, 5]
    assert unread_rows(read(f"{HEADER}\na | x | t | c\na | y | t | d\nb | z | | f")) == [4]
    reading = read(sketch)
    assert "    fill_down: true" in reading.summary
    assert (links(reading), reading.unread) == (["a>t"], [])
    assert [link[:3] for link in reading.details["t"].column_links] == [("c", "a", "x"), ("d", "a", "y"), ("e", "", "")]


def test_a_stray_separator_invents_no_column():
    reading = read(csv_file("source table,target table,type,source column,target column,note\na,t,DEC(5,2),x,c,new"))
    assert (links(reading), reading.details, unread_rows(reading)) == (["a>t"], {}, [2])
