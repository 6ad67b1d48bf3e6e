"""What the folder store does when a commit stops midway."""

import json

import pytest

from bearings_registry.stores.folder import store
from tests.support.running import Agent


class Died(BaseException):
    """Passes every handler on its way out of the store, as the death of the process would."""


@pytest.fixture
def stopped_at_second_file(team, monkeypatch):
    def stop(error):
        team.write("A", status="todo")
        replace = store._replace

        def replace_all_but_e(staged, path):
            if path.name == "e.yaml":
                raise error
            replace(staged, path)

        with monkeypatch.context() as patch:
            patch.setattr(store, "_replace", replace_all_but_e)
            return team.anna.reply("update_objects", objects=["A", "E"], status="finished")

    return stop


def test_the_next_call_finishes_an_interrupted_commit(team, stopped_at_second_file):
    stopped_at_second_file(Died())
    assert list(team.files()) == ["a.yaml"]
    assert team.bob.ask("list_objects", status="finished").startswith("2 objects")
    assert team.bob.ask("get_history").startswith("2 changes")


def test_finishing_it_does_not_overwrite_a_later_hand_edit(team, stopped_at_second_file):
    stopped_at_second_file(Died())
    team.write("E", status="skipped")
    assert "E | skipped" in team.bob.ask("list_objects")


def test_a_file_that_cannot_be_replaced_undoes_the_whole_commit(team, stopped_at_second_file):
    reply = stopped_at_second_file(PermissionError(13, "Access is denied", "e.yaml"))
    assert "e.yaml: Access is denied. Nothing was written" in reply.text
    assert team.files().keys() == {"a.yaml"}
    assert team.read("A")["status"] == "todo"
    assert team.bob.ask("get_history").startswith("0 changes")


def test_a_commit_whose_line_was_cut_short_never_happened(team):
    team.anna.ask("claim_object", object="A")
    journal = team.records / ".bearings/history.jsonl"
    whole = journal.read_bytes()
    (team.records / ".bearings/pending").write_text(str(len(whole)), encoding="ascii")
    journal.write_bytes(whole + whole[:40])
    team.bob.ask("claim_object", object="E")
    lines = [json.loads(line) for line in journal.read_bytes().splitlines()]
    assert [(line["v"], line["user"]) for line in lines] == [(1, "anna"), (1, "bob")]


def test_undoing_a_commit_by_hand_is_not_taken_for_an_interruption(team):
    team.anna.ask("claim_object", object="A")
    (team.records / "a.yaml").unlink()
    assert "no record" in team.bob.ask("get_status", objects="A")


def test_a_journal_of_the_first_format_opens_and_a_damaged_line_is_counted(team):
    line = {
        "v": 1,
        "id": "0f",
        "time": "2026-06-25T16:20:39+03:00",
        "user": "andrew",
        "changes": [{"file": "a.yaml", "before": None, "after": 'object: "A"\nstatus: "review"\n'}],
    }
    (team.records / ".bearings").mkdir()
    (team.records / ".bearings/history.jsonl").write_text(f"{json.dumps(line)}\n<<<<<<< .mine", encoding="utf-8")
    team.anna.ask("claim_object", object="E")
    history = team.anna.ask("get_history")
    assert "andrew | A: new record; status todo -> review" in history
    assert "1 line of .bearings/history.jsonl could not be read" in history


def test_a_missing_folder_is_said_and_a_missing_drive_is_an_error(tmp_path):
    assert "was not there" in Agent("registry", registry=tmp_path / "new").ask("list_objects")
    assert not (tmp_path / "new").exists()
    assert "Connect its drive" in Agent("registry", registry=tmp_path / "gone/new").refusal("claim_object", object="A")


def test_a_file_saved_by_hand_in_the_middle_of_a_commit_keeps_both_changes(team, monkeypatch):
    team.write("E", status="todo")
    replace, saved = store._replace, []

    def replace_while_a_person_saves(staged, path):
        if not saved:
            saved.append(team.write("E", status="todo", jira="DWH-1"))
        replace(staged, path)

    monkeypatch.setattr(store, "_replace", replace_while_a_person_saves)
    team.anna.ask("update_objects", objects=["A", "E"], status="finished")
    assert [team.read("A")["status"], team.read("E")["status"], team.read("E")["jira"]] == ["finished"] * 2 + ["DWH-1"]
    assert team.bob.ask("get_history").startswith("2 changes")
