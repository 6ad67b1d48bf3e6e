import json

import pytest

from bearings.errors import UserError
from bearings_graph.reading import Column, ColumnLink
from tests.shared.graph.sheet.sketches import read, refusal


@pytest.mark.parametrize(
    "name", ["sap_bw.xlsx", "bank_mapping_ru.xlsx", "sales_mapping_merged.xlsx", "pg_view_dependencies.csv"]
)
def test_a_real_sheet_gives_exactly_its_links(real_data, name):
    path = real_data / "sheets" / name
    expected = path.with_suffix(".edges.tsv").read_text(encoding="utf-8").splitlines()
    reading = read(path)
    assert {f"{link.source}\t{link.target}" for link in reading.links} == set(expected)
    assert (reading.unread, reading.notices) == ([], [])


def test_a_drawing_is_refused(real_data):
    assert "no table of links" in refusal(real_data / "sheets" / "drawing_not_a_table.xlsx")


def test_real_mappings_give_their_columns(real_data):
    account = read(real_data / "sheets/bank_mapping_ru.xlsx").details["dim_account"]
    assert account.columns[0] == Column("ID_счет", "uuid", True, "Уникальный идентификатор счета")
    assert account.column_links[0] == ColumnLink("ID_счет", "Счёт", "ID_счет", "без преобразований")
    customers = read(real_data / "sheets/sales_mapping_merged.xlsx").details["Dim_Customers"]
    assert customers.columns[0] == Column("CustomerID", "int", True, "")
    assert ColumnLink("City", "DestCodes", "City") in customers.column_links
    assert ColumnLink("isActive", rule='Expression: "1"') in customers.column_links


def test_each_sheet_that_was_once_misread_gives_its_links_or_says_that_it_did_not(real_data):
    cases = json.loads((real_data / "faults/cases.json").read_text(encoding="utf-8"))
    sheets = [case for case in cases if case["file"].endswith((".csv", ".xlsx"))]
    assert sheets
    for case in sheets:
        try:
            reading = read(real_data / "faults" / case["file"])
        except UserError:
            assert case["accept"] == "refuse", case["file"]
            continue
        found = {(link.source.lower(), link.target.lower()) for link in reading.links}
        expected = set(map(tuple, case["links"]))
        assert found == expected or (found < expected and reading.unread and case["accept"] != "exact"), case["file"]
