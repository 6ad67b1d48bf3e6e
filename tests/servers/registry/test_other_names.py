"""Records that reach their table by an alias or a pg_object."""

import pytest


@pytest.mark.parametrize(
    "link", ["aliases: [X, 'A']", "aliases:\r\n  - X\r\n  - A  # renamed", "aliases: X, A", 'pg_object: "A"']
)
def test_a_broken_record_does_not_leave_its_table_free(team, link):
    (team.records / "old.yaml").write_bytes(f'object: OLD\n{link}\nowner: bob\nnotes:\n  - "unclosed\n'.encode())
    assert "old.yaml, line" in team.anna.refusal("claim_object", object="A")
    assert "A | holds up 3 | broken record | no owner | old.yaml, line" in team.anna.ask("list_ready")


def test_a_record_finishes_both_its_names_in_a_half_renamed_lineage(team):
    team.links([("OLD", "X"), ("NEW", "Y"), ("OLD", "NEW")])
    team.write("NEW", aliases="[OLD]")
    reply = team.anna.ask("update_objects", objects="NEW", status="finished")
    assert reply.split("\n")[1:-1] == ["Now ready: X, Y"]


def test_an_alias_that_has_its_own_record_is_reported(team):
    team.write("A")
    team.write("OLD", status="finished", aliases="[A]")
    assert "old.yaml: its alias A has a record of its own, a.yaml" in team.anna.ask("list_ready")


@pytest.mark.parametrize("aliases", ["E, X", '["E", "X"]'])
def test_a_write_says_which_tables_gain_or_lose_the_record(team, aliases):
    team.write("SAP_A", pg_object="A", status="finished", owner="anna")
    reply = team.anna.ask("update_objects", objects="A", fields={"pg_object": "dwh.a", "aliases": aliases})
    assert reply.split("\n")[1:3] == [
        "Tables that now go by this record: E (finished)",
        "Warning: tables that no longer go by this record, and so have none: A",
    ]
    assert "E (the record of SAP_A)" in team.anna.ask("get_status", objects="X")


def test_a_rename_given_the_wrong_way_round_is_told_the_right_one(team):
    team.write("OLD", status="finished")
    refusal = team.anna.refusal("update_objects", objects="A", fields={"aliases": "OLD"})
    assert 'update OLD instead, with fields={"aliases": "A"}' in refusal
    assert "go by this record: A (finished)" in team.anna.ask("update_objects", objects="OLD", fields={"aliases": "A"})
    team.write("B")
    assert "merge old.yaml and b.yaml" in team.anna.refusal("update_objects", objects="B", fields={"aliases": "A"})
