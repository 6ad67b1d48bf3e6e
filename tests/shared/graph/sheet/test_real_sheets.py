import pytest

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
