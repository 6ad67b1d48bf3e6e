import pytest
import yaml

from tests.support.samples import SMALL_CHAIN, write_links


def test_a_finished_table_whose_sources_change_is_flagged(team):
    team.anna.ask("update_objects", objects=["A", "B", "C"], status="finished")
    assert "changed" not in team.anna.ask("get_progress")
    team.links([("A", "B"), ("B", "C"), ("NEW", "C"), ("NEW", "A"), ("E", "F")])
    assert team.anna.ask("get_progress").split("\n")[-3:] == [
        "Finished, but its sources have changed since (2):",
        "A | anna | now reads NEW",
        "C | anna | now reads NEW; no longer reads E",
    ]
    assert "changed since it was finished: now reads NEW" in team.anna.ask("get_status", objects="A")
    assert "A | finished | anna | sources changed\n" in team.anna.ask("list_objects")


def test_a_renamed_source_is_no_change_and_neither_is_a_record_that_kept_none(team):
    team.write("B", status="finished", finished_sources="[old_a]")
    team.write("OLD_A", status="finished", aliases="[A]")
    team.write("C", status="finished")
    assert "changed" not in team.anna.ask("get_progress")


def rewritten(team, new_links, pg_objects):
    """What is said of C, which the old code loads from B and E, with B loaded from A."""
    team.links(SMALL_CHAIN)
    write_links(team.folder / "new.csv", [link.split(">") for link in new_links.split()])
    settings = {"registry": {"path": "status"}, "lineage": ["deps.csv", {"path": "new.csv", "side": "target"}]}
    (team.folder / "bearings.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")
    for name, table in pg_objects.items():
        team.write(name, status="finished" if name == "C" else "todo", pg_object=table)
    reply = team.anna.ask("get_progress")
    assert reply.startswith("1 of 5 migrated")
    return reply.partition("reads other objects than the old (1):\nC | ")[2]


ALL = {"A": "ta", "B": "tb", "C": "tc", "E": "te"}


@pytest.mark.parametrize(
    ("new_links", "pg_objects", "expected"),
    [
        ("tb>tc te>tc", ALL, ""),
        ("tb>tmp te>tmp tmp>tc tc>tc", ALL, ""),
        ("dwh.tb>dwh.tc dwh.te>dwh.tc", ALL, ""),
        ("ta>tb", ALL, ""),
        ("tb>tc", ALL, "no longer reads E"),
        ("ta>tc te>tc", ALL, "now reads A; no longer reads B"),
        ("tb>tc", {name: f"dwh.{table}" for name, table in ALL.items()}, "no longer reads E"),
        ("tb>tc stg>tc", ALL, "no longer reads E; no record has the pg_object stg"),
        # B is not migrated as a table of its own, so the new code reads its source.
        ("ta>tc te>tc", {"A": "ta", "C": "tc", "E": "te"}, ""),
        # E's record does not name its table yet.
        ("tb>tc te>tc", {"B": "tb", "C": "tc"}, ""),
        # B and E became one table.
        ("tb>tc", {"B": "tb", "C": "tc", "E": "tb"}, ""),
        # A name of the old side means nothing on the new.
        ("A>C", ALL, ""),
        # Either could be meant.
        ("tb>one.tc tb>two.tc", ALL, ""),
    ],
)
def test_the_new_code_is_compared_with_the_old_through_pg_object(team, new_links, pg_objects, expected):
    assert rewritten(team, new_links, pg_objects) == expected
    assert ("its new code reads" in team.anna.ask("get_status", objects="C")) == bool(expected)
