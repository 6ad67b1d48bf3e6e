"""Files as SAP and Excel write them, whole or damaged."""

import codecs
import datetime
import io

import openpyxl
import pytest

from bearings.errors import UserError
from bearings.tools.call import Call
from tests.shared.warehouse import forms

ROWS = [["ID", "NAME", "AMOUNT"], [1, '"Ромашка" ООО', 1.234], [2, "#2", None]]
PLAIN = 'ID;NAME;AMOUNT\n1;"""Ромашка"" ООО";1,2340\n2;#2;\n'
MANY = 40_000  # Rows enough for several blocks.


@pytest.fixture
def loaded(duck):
    duck.run(
        "CREATE TABLE t (id int PRIMARY KEY, name varchar, amount decimal(9,3)); "
        """INSERT INTO t VALUES (1, '"Ромашка" ООО', 1.234), (2, '#2', NULL)"""
    )
    return duck


@pytest.fixture
def long(duck):
    duck.run(f"CREATE TABLE t AS SELECT n AS id, 'name ' || n AS name, '' AS note FROM range({MANY}) r(n)")
    return duck


def long_text(separator=";"):
    return "id;name;note\r\n".replace(";", separator) + "".join(f"{n};name {n};\r\n" for n in range(MANY)).replace(
        ";", separator
    )


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(PLAIN.encode("utf-8-sig"), id="utf-8 with a mark"),
        pytest.param(PLAIN.encode("cp1251"), id="windows-1251"),
        pytest.param(codecs.BOM_UTF16_LE + PLAIN.encode("utf-16-le"), id="utf-16-le"),
        pytest.param(codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"), id="utf-16-be"),
        pytest.param(PLAIN.replace("\n", "\r\n", 1), id="mixed line ends"),
        pytest.param(PLAIN.replace("\n", "\r"), id="carriage returns"),
        pytest.param(PLAIN.rstrip(), id="no last line end"),
        pytest.param(PLAIN + "\x1a", id="end-of-file mark"),
        pytest.param(f"sep=;\nSales, January\n\n{PLAIN};;\n\n", id="titles and blank rows"),
        pytest.param(PLAIN.replace("\n", ";\n"), id="closing separators"),
        pytest.param(PLAIN.replace(";", "|"), id="bars"),
        pytest.param(PLAIN.replace(";", "\t"), id="Excel's tab text"),
        pytest.param(PLAIN.replace('"""Ромашка"" ООО"', '"Ромашка" ООО'), id="quotes as they stand"),
        pytest.param('"ID","NAME","AMOUNT"\n"1","""Ромашка"" ООО","1,2340"\n"2","#2",""\n', id="all quoted"),
        pytest.param(forms.tab_text([ROWS[0], [1, ROWS[1][1], "  1,2340"], ROWS[0], ROWS[2]]), id="SAP's tab text"),
        pytest.param(forms.pipe_list([ROWS[0], [1, ROWS[1][1], "1,2340"], ROWS[2]]), id="pipe list"),
        pytest.param(forms.workbook([[], [None, "Sales"], *([None, *row] for row in ROWS)]), id="xlsx with titles"),
        pytest.param(forms.workbook([["Made on Monday"]], ROWS), id="xlsx with a cover"),
    ],
)
def test_every_form_gives_the_same_verdict(loaded, content):
    assert loaded.compare(content).headline == "match: 2 rows"


def test_a_file_name_is_not_a_glob(loaded, tmp_path):
    forms.parquet(ROWS[:2], ["int", "varchar", "double"], tmp_path / "e1.parquet")
    file = tmp_path / "e[1].parquet"
    file.write_bytes(forms.parquet(ROWS, ["int", "varchar", "double"], tmp_path / "made.parquet"))
    assert loaded.compare(file, numbers="1.234,56").headline == "match: 2 rows"


def test_in_tab_text_a_name_keeps_its_quotes(duck):
    duck.run("""CREATE TABLE t AS SELECT 1 AS id, '"Альфа"' AS name""")
    assert duck.compare('id\tname\n1\t"Альфа"\n').result == "match"


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ('39000;name 39000;"a;""b"""', 'a;"b"'),
        ('39000;name 39000;"a\r\n1;2;3"', "a\r\n1;2;3"),
        ('39000;name 39000;5" disk', '5" disk'),
        ("39000;name 39000;Счёт", "Счёт"),
        ("39000;name 39000;\r\n\r\nid;name;note", ""),
        ("39000;name 39000;" + "x" * 3_000_000, "x" * 3_000_000),
    ],
    ids=["quoted", "line break", "stray quote", "first Cyrillic", "no data", "long cell"],
)
def test_an_odd_line_far_down_is_read_like_one_at_the_top(long, line, note):
    long.run(f"UPDATE t SET note = '{note}' WHERE id = 39000")
    text = long_text().replace("39000;name 39000;", line)
    assert long.compare(text.encode("cp1251"), keys=["id"]).headline == f"match: {MANY} rows"


def test_tab_text_may_lack_its_last_cells(long):
    assert long.compare(long_text("\t").replace("\t\r", "\r")).result == "match"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-6], "cut short"),
        (lambda text: text.replace(";", "\t")[:-6], "cut short"),
        (lambda text: text[:-2] + '"an open quote', "cut short"),
        (lambda text: f"\ufeff{text[:-2]}ё".encode()[:-1], "cut short"),
        (lambda text: text.encode("utf-16")[:-1], "cut short"),
        (lambda text: text.replace("39000;name", "39000;a;b;name"), "row 39001 under the header has 5 cells, not 3"),
        (lambda text: text.replace("38999;name", "38999").replace("39000;name", "39000;a;name"), "cannot be read"),
        (lambda text: f"\ufeff{text}".encode().replace(b"name 39000", b"\xff"), "one is damaged"),
        (lambda text: "", "is empty"),
        (lambda text: text.partition("\n")[2], "It begins with: 0, name 0.*add a header"),
        (lambda text: "<html><table>", "web page"),
    ],
)
def test_damaged_text_gets_no_verdict(long, damage, message):
    with pytest.raises(UserError, match=message):
        long.compare(damage(long_text()))


def test_other_forms_that_are_cut_short_get_no_verdict(loaded, tmp_path):
    parquet = forms.parquet(ROWS, ["int", "varchar", "double"], tmp_path / "made.parquet")
    for content in (parquet[:-20], forms.workbook(ROWS)[:-20], forms.pipe_list(ROWS).rpartition(b"\n-")[0]):
        with pytest.raises(UserError, match="cut short"):
            loaded.compare(content)


def test_a_cut_that_cannot_be_proven_is_suspected(loaded):
    assert "may be cut short" in "".join(loaded.compare(PLAIN.partition("\n2")[0]).details)


def test_a_file_that_changes_meanwhile_gets_no_verdict(long, tmp_path):
    file = tmp_path / "growing.csv"
    file.write_text(long_text(), encoding="utf-8", newline="")
    with pytest.raises(UserError, match="changed while it was read"):
        long.compare(file, call=Call("anna", report=lambda progress: file.touch()))


def test_cells_of_a_workbook_are_taken_as_they_are_stored(duck):
    duck.run(
        "CREATE TABLE t (id int PRIMARY KEY, amount decimal(20,3), seen timestamp); "
        "INSERT INTO t VALUES (1, 1234567890123.456, '2026-01-31 10:00:00.25'), (2, 1234, NULL), (3, 1.234, NULL)"
    )
    seen = datetime.datetime.fromisoformat("2026-01-31 10:00:00.25")
    rows = [["id", "amount", "seen"], [1, 1234567890123.456, seen], [2, "1.234,0"], [3, 1.234]]
    assert duck.compare(forms.workbook(rows)).result == "match"


@pytest.mark.parametrize("cell", ["#N/A", "=A1"])
def test_an_error_in_a_workbook_is_no_blank(loaded, cell):
    comparison = loaded.compare(forms.workbook([*ROWS[:2], [2, "#2", cell]]))
    assert comparison.changed == 1


def sap_list(header, *rows):
    rule = "-" * len(header)
    return "\n".join([rule, header, rule, *rows, rule, ""])


def merged_workbook():
    book, file = openpyxl.load_workbook(io.BytesIO(forms.workbook([["K", "V"], ["a", "b"], ["c"]]))), io.BytesIO()
    book.active.merge_cells("B2:B3")
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "right", "wrong"),
    [
        pytest.param("K;V\n;\na;b\n", "('', ''), ('a', 'b')", "('a', 'b')", id="initial row"),
        pytest.param(
            sap_list("|K|V|", "|a|b|", "| | |"), "('', NULL), ('a', 'b')", "('a', 'b')", id="initial in a list"
        ),
        pytest.param(
            "K;V\na;b\n;\n\n", "('', ''), ('a', 'b')", "('', ''), ('', ''), ('a', 'b')", id="initial row last"
        ),
        pytest.param(sap_list("|K|V    |", "|a|  b  |"), "('a', '  b')", "('a', 'b')", id="leading spaces"),
        pytest.param(
            sap_list("|K|V|", "|a|b|") + sap_list("|K|V  |", "|c|ddd|"),
            "('a', 'b'), ('c', 'ddd')",
            "('c', 'ddd')",
            id="two lists",
        ),
        pytest.param(
            sap_list("|K|V|", "|a|b|") + sap_list("|K|V|", "|*|c|"), "('a', 'b'), ('*', 'c')", "('a', 'b')", id="star"
        ),
        pytest.param(sap_list("| K |V|", "| a |b|", "|*  |c|"), "('a', 'b'), ('*', 'c')", "('a', 'b')", id="no margin"),
        pytest.param(
            'List\t1\n\n\tK\tV\n\t"a\t"A, B"\nList\t2\n\n\tK\tV\n\tc\t5"\n',
            """('"a', '"A, B"'), ('c', '5"')""",
            """('"a', 'A, B'), ('c', '5"')""",
            id="pages and quotes of tab text",
        ),
        pytest.param(merged_workbook(), "('a', 'b'), ('c', NULL)", "('a', 'b'), ('c', 'b')", id="merged cells"),
    ],
)
def test_what_looks_like_layout_may_be_data(duck, content, right, wrong):
    for rows, result in ((right, "match"), (wrong, "differs")):
        duck.run(f"CREATE OR REPLACE TABLE t (k varchar, v varchar); INSERT INTO t VALUES {rows}")
        comparison = duck.compare(content)
        assert comparison.result == result, comparison.details


@pytest.mark.parametrize(
    ("content", "part"),
    [
        (f"3;c;3\n{PLAIN}", "1 row above the header (3 | c | 3)"),
        (f"ID;NAME\n3;c\n{PLAIN}", "2 rows above the header (ID | NAME)"),
        (forms.workbook(ROWS, [[3, "c"]]), "the sheet Sheet1"),
    ],
    ids=["sorted", "appended", "second sheet"],
)
def test_what_is_not_read_and_may_be_data_forbids_a_match(loaded, content, part):
    assert loaded.compare(content).headline == f"partial: 2 rows agree, but there may be data in {part}"


def test_what_is_skipped_is_accounted_for(loaded):
    text = f"Sales\n{PLAIN}\ufeffID;NAME;AMOUNT\n;;"
    assert loaded.compare(text).details[0] == (
        "extract.txt: Skipped 2 lines of titles and repeated headers. "
        "It does not end with a line break, so it may be cut short. Skipped 1 blank row."
    )


def test_parquet_has_a_true_null_and_may_store_text_as_bytes(duck, tmp_path):
    duck.run("CREATE TABLE t AS SELECT 'ё' AS name, false AS flag")
    content = forms.parquet([["name", "flag"], ["ё".encode(), None]], ["blob", "boolean"], tmp_path / "made.parquet")
    details = duck.compare(content, keys=["name"]).details
    assert details[0] == "flag: 1 differs"
