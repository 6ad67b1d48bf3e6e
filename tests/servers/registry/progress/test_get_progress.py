import json
import re
from datetime import datetime, timedelta

import pytest

from bearings.errors import UserError
from bearings_registry.stores.folder.store import FolderStore
from tests.support.samples import all_pages

TABLES = [f"T{number:03}" for number in range(200)]


def ago(**span):
    return (datetime.now().astimezone() - timedelta(**span)).isoformat(timespec="seconds")


def set_in_the_past(team, names, days_ago, status="finished"):
    """One commit, as the folder's journal keeps it."""
    before = {file: content.decode() for file, content in team.files().items()}
    files = [team.write(name, status=status, owner="olga") for name in names]
    changes = [{"file": f.name, "before": before.get(f.name), "after": f.read_bytes().decode()} for f in files]
    entry = {"v": 1, "id": names[0], "time": ago(days=days_ago), "user": "olga", "changes": changes}
    (team.records / ".bearings").mkdir(exist_ok=True)
    with (team.records / ".bearings" / "history.jsonl").open("a", encoding="utf-8") as journal:
        journal.write(json.dumps(entry) + "\n")


def line(reply, start):
    (found,) = (each for each in reply.split("\n") if each.startswith(start))
    return found


@pytest.fixture
def large(team):
    team.links([("SOURCE", name) for name in TABLES])
    team.settings(roots="done")
    return team


def test_skipped_tables_are_neither_progress_nor_work(team):
    team.anna.ask("update_objects", objects=["A", "E"], status="skipped")
    team.anna.ask("update_objects", objects="B", status="finished")
    team.bob.ask("claim_object", object="C")
    reply = team.anna.ask("get_progress")
    assert reply.split("\n")[:2] == ["1 of 3 migrated (33.3%), 2 skipped", "2 left: 1 todo, 1 in_progress"]
    assert re.fullmatch(r"1 finished since .* \(the last 7 days\): anna 1", line(reply, "1 finished"))
    assert reply.endswith(f"{ago()[:10]}: B (anna)")
    assert "No forecast: history is too short" in reply


def test_an_empty_registry_and_an_empty_selection_have_an_answer(team):
    assert team.anna.ask("get_progress").startswith("0 of 5 migrated (0.0%)\n5 left: 5 todo\nNo forecast")
    assert team.anna.ask("get_progress", select="status:review").startswith("0 of 0 migrated (0.0%)\nNothing is left")


def test_what_scope_and_roots_excuse_is_counted(team):
    team.settings(roots="done", scope="+B")
    reply = team.anna.ask("get_progress")
    assert reply.startswith("0 of 1 migrated")
    assert "Not counted: 1 table excused by `roots: done`, 3 tables outside `scope`." in reply


def test_the_forecast_rests_on_the_pace_and_not_on_an_import(large):
    for day in range(30):
        set_in_the_past(large, [TABLES[day]], 29.5 - day)
        if day == 10:
            set_in_the_past(large, TABLES[100:], 19)
    reply = large.anna.ask("get_progress")
    assert reply.startswith("130 of 200 migrated (65.0%)\n")
    outlook = line(reply, "Forecast")
    earliest, latest, likely = re.findall(r"\d{4}-\d\d-\d\d", outlook)
    assert earliest < likely == ago(days=-70)[:10] < latest
    assert "It rests on 28 migrated in the last 4 weeks (7.0 a week)" in outlook
    assert "Not counted as pace: 100 entered in bulk" in outlook
    weeks = line(reply, "Migrated by calendar week")
    assert sum(map(int, re.findall(r"\d: (\d+)", weeks))) == 130
    assert "(100 in bulk)" in weeks
    assert line(reply, "7 finished since").endswith(": olga 7")
    assert line(large.anna.ask("get_progress", since="3w"), "121 finished").endswith(": in bulk 100, olga 21")


def test_a_small_part_of_an_import_is_still_bulk(large):
    set_in_the_past(large, TABLES[:50], 2)
    assert line(large.anna.ask("get_progress", select="T00?"), "10 finished").endswith(": in bulk 10")


def test_a_finish_that_was_taken_back_is_no_pace_and_a_slip_put_back_keeps_its_date(team):
    set_in_the_past(team, ["A", "E"], 10)
    team.anna.ask("update_objects", objects=["A", "E"], status="todo", take_over=True)
    assert "Migrated by calendar week" not in team.anna.ask("get_progress")
    team.anna.ask("undo_change", object="A")
    team.bob.ask("add_note", object="E", note="checked")
    assert team.anna.ask("get_progress", since="30d").endswith(f"by day:\n{ago(days=10)[:10]}: A (olga), E (olga)")


def test_work_that_was_done_again_counts_once_at_its_later_date(team):
    set_in_the_past(team, ["A"], 20)
    set_in_the_past(team, ["A"], 5, status="in_progress")
    team.anna.ask("update_objects", objects="A", status="finished", take_over=True)
    reply = team.anna.ask("get_progress", since="30d")
    assert re.fullmatch(
        r"Migrated by calendar week, from its Monday: [-\d]+: 1 \(this week so far\)", line(reply, "Migrated by")
    )


def test_a_finish_that_history_does_not_show_has_no_date(team):
    team.anna.ask("claim_object", object="A")
    team.write("A", status="finished")
    reply = team.anna.ask("get_progress")
    assert reply.startswith("1 of 5 migrated")
    assert "\n0 finished since" in reply
    assert "1 entered in bulk or with no date in history" in reply


def test_the_counts_do_not_wait_for_a_history_that_cannot_be_read(team, monkeypatch):
    def still_loading(*arguments):
        raise UserError("The history is still loading.")

    monkeypatch.setattr(FolderStore, "history", still_loading)
    team.write("A", status="finished")
    reply = team.anna.ask("get_progress")
    assert reply.startswith("1 of 5 migrated")
    assert "No forecast: the history could not be read. The history is still loading." in reply
    assert "finished since" not in reply


def test_what_is_stuck_is_listed_with_its_whole_reason(team):
    reason = "нет доступа к базе " * 30 + "конец"
    team.write("B", status="blocked", owner="bob", blocked_reason=reason, notes="[a later note]")
    team.write("A", status="in_progress", owner="anna", started_at=ago(days=12, hours=1), claimed_at=ago(hours=2))
    team.write("E", status="review", owner="olga", claimed_at=ago(days=2, hours=1))
    reply = team.anna.ask("get_progress")
    assert "\n1 blocked, 1 awaiting review, 1 old claim\n" in reply
    assert reply.split("\n")[-6:] == [
        "Blocked (1):",
        f"B | blocked | bob | holds up 2, next C | {reason}",
        "Awaiting review (1):",
        "E | review | olga | claimed 2 days ago",
        "Old claims, in work 7 days or more and not blocked (1):",
        "A | in_progress | anna | in work 12 days, claimed 2 h ago",
    ]
    listing = team.anna.ask("list_objects")
    assert "A | in_progress | anna | in work 12 days, claimed 2 h ago" in listing
    assert "B | blocked | bob | нет доступа" in listing
    assert "a later note" not in listing + team.anna.ask("list_ready")
    assert f"  blocked_reason: {reason}\n" in team.anna.ask("get_status", objects="B")


def test_a_long_list_hides_no_other_and_is_paged_whole(large):
    large.anna.ask("update_objects", objects=TABLES[:150], status="blocked", note="why " * 50)
    large.anna.ask("update_objects", objects=TABLES[150], status="review")
    pages = all_pages(large.anna, "get_progress")
    assert "Blocked (first 10 of 150):" in pages[0]
    assert pages[0][-1].startswith("T150 | review")
    assert [each[:4] for page in pages for each in page if " | blocked" in each] == TABLES[:150]


def test_with_a_database_finished_objects_are_verified_or_not(team):
    team.write("A", status="finished", verification="{result: match, rows: 12, by: anna}")
    team.write("E", status="finished")
    team.write("B", status="skipped")
    with (team.folder / "bearings.yaml").open("a", encoding="utf-8") as settings:
        settings.write("database: {url: dwh.duckdb}\n")
    assert team.anna.ask("get_progress").startswith("2 of 4 migrated (50.0%), 1 verified, 1 skipped\n")
    assert "\nA | finished | verified\nE | finished | not verified\nB | skipped\n" in team.anna.ask("list_objects")
    assert "\n  verification: match: 12 rows" in team.anna.ask("get_status", objects="A")
    for text, expected in {
        "verified": "A | finished | verified",
        "Not verified": "E | finished | not verified",
    }.items():
        assert team.anna.ask("list_objects", text=text).split("\n")[2:] == [expected]
    assert "\nVerified: 1 of 2 migrated\n" in team.anna.ask("list_objects")
