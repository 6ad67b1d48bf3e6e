import pytest

from bearings.errors import UserError
from bearings_tables.sap_list import is_sap_list, sap_list_rows

RULE = "-" * 20
TOP = ["05.10.2026   Вывод динамического списка   1", RULE, RULE, "|  ID|TEXT   |  SUM|", RULE]
HEADER = ["ID", "TEXT", "SUM"]
TEA, TEA_ROW = "|  01|tea    |1.50-|", ["01", "tea", "1.50-"]


def rows(*lines):
    return [cells for _, cells in sap_list_rows("list.txt", (line + "\r\n" for line in lines))]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([*TOP, TEA, RULE, ""], [TEA_ROW]),
        ([*TOP, "|  02|a|b || |    2|", RULE], [["02", "a|b ||", "2"]]),
        ([*TOP, "|  03|緑茶   |    3|", RULE], [["03", "緑茶", "3"]]),
        ([*TOP, TEA, RULE, "\f", *TOP, TEA, RULE], [TEA_ROW, TEA_ROW]),
        ([*TOP, TEA, "|* 01        |1.50-|", TEA, RULE, "|**  |       |3.00-|", RULE], [TEA_ROW, TEA_ROW]),
        ([*TOP, "|    |       |     |", RULE], [["", "", ""]]),
        ([*TOP, "|List is empty     |", RULE], []),
        (["------------", "|Stats  |No|", "|----------|", "|Records| 1|", "------------", *TOP, TEA, RULE], [TEA_ROW]),
        ([RULE, "|Table ZTEA        |", *TOP[2:], TEA, RULE], [TEA_ROW]),
        ([RULE, "| |ID|TEXT   |  SUM|", "|" + "-" * 18 + "|", "| |01|tea    |1.50-|", RULE], [TEA_ROW]),
    ],
    ids=["plain", "bars", "wide", "pages", "totals", "blank", "empty", "statistics", "boxed title", "check boxes"],
)
def test_a_list_gives_its_header_and_rows(lines, expected):
    assert is_sap_list("\r\n".join(lines))
    assert rows(*lines) == [HEADER, *expected]


def test_without_a_margin_a_star_is_a_value_unless_a_rule_sets_it_apart():
    assert rows(RULE, "|ID|SUM|", RULE, "|* |  1|", "|* |  2|", RULE, "|* |  3|", RULE)[1:] == [["*", "1"], ["*", "2"]]


def test_rows_have_their_line_numbers_and_may_keep_their_padding():
    read = list(sap_list_rows("list.txt", [*TOP, "|  01|  * tea|    1|", RULE], padded=True))
    assert read[1:] == [(6, ["  01", "  * tea", "    1"])]


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ([TEA], "list.txt is cut short"),
        ([TEA, TEA[:-3]], "list.txt, line 7 does not fit"),
        ([TEA, "|  02|two", "lines|    2|", RULE], "list.txt, line 7 does not fit"),
        ([TEA, "02 typed in", RULE], "list.txt, line 7 does not fit"),
    ],
)
def test_a_damaged_list_is_refused(ending, message):
    with pytest.raises(UserError, match=message):
        rows(*TOP, *ending)


@pytest.mark.parametrize("text", ["", "a|b\n1|2\n", "| a | b |\n|---|---|\n| 1 | 2 |\n", "a;b\n-----\n1;2\n"])
def test_other_text_is_no_list(text):
    assert not is_sap_list(text)
