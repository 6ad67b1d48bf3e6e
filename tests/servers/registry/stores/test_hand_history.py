"""History across what people do to files by hand, in the stores that log it."""

import pytest

from tests.servers.registry.stores.backends.base import record

pytestmark = pytest.mark.parametrize("backend", ["svn", "git"], indirect=True)
FINISHED = record("A", status="finished")


def past(backend, **arguments):
    _, net, *lines = backend.agent().ask("get_history", **arguments).split("\n")
    return [net, *(line.rpartition(" | ")[2] for line in lines)]


def test_a_record_is_followed_through_its_moves(backend):
    backend.by_hand({"first.yaml": record("A"), "b.yaml": record("B")})
    backend.by_hand({"first.yaml": None, "second.yaml": FINISHED, "b.yaml": None})
    backend.by_hand({"second.yaml": None, "third.yaml": FINISHED})
    assert past(backend, object="A") == [
        "Net: 1 todo -> finished",
        "A: moved from second.yaml to third.yaml",
        "A: moved from first.yaml to second.yaml; status todo -> finished",
        "A: new record",
    ]


def test_a_change_made_while_the_file_was_broken_shows_in_its_repair(backend):
    for content in (record("A"), FINISHED + b'x: "\n', FINISHED):
        backend.by_hand({"a.yaml": content})
    assert past(backend)[:2] == ["Net: 1 todo -> finished", "A: a.yaml repaired; status todo -> finished"]


def test_a_deleted_record_is_no_longer_finished(backend):
    backend.by_hand({"a.yaml": FINISHED})
    backend.by_hand({"a.yaml": None})
    assert past(backend)[:2] == ["Net: no status changed", "A: record deleted"]


def test_an_undo_follows_a_record_that_was_moved(backend):
    backend.by_hand({"a.yaml": record("A")})
    anna = backend.agent()
    anna.ask("update_objects", objects="A", fields={"jira": "X-1"})
    backend.by_hand({"a.yaml": None, "moved.yaml": record("A", jira="X-1")})
    assert "A: jira X-1 -> none" in anna.ask("undo_change", object="A")
