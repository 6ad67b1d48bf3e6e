"""What is particular to SVN: checkouts, locks, hooks, properties and moves."""

import os
import random
import time
from types import SimpleNamespace

import pytest

from bearings.tools.call import Call
from bearings_registry.stores.svn import store
from tests.servers.registry.stores.backends import svn
from tests.servers.registry.stores.backends.base import record, write_files
from tests.support.running import Agent

with_shell_hooks = pytest.mark.skipif(os.name != "posix", reason="the hook is a shell script")


@pytest.fixture
def backend(request, tmp_path, home):
    with svn.backend(request, tmp_path) as made:
        made.log_in(home, "anna")
        made.by_hand({"a.yaml": record("A"), "b.yaml": record("B")})
        yield made


@pytest.fixture
def checkout(backend, tmp_path):
    backend.server.svn("checkout", f"{backend.root}/trunk", tmp_path / "мой проект")
    return tmp_path / "мой проект"


def agent_at(location):
    return Agent("registry", store="svn", registry=location)


def hook(backend, name, script):
    (backend.repository / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    (backend.repository / "hooks" / name).chmod(0o755)


def past(backend):
    return [sorted(revision.files) for revision in backend.open().history(None, None, Call("anna")).revisions]


def test_a_checkout_names_the_server_and_is_not_touched(backend, checkout):
    write_files(checkout, {"status/a.yaml": record("A", owner="half typed")})
    before = {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()}
    assert "as r2; a checkout shows it after `svn update`" in agent_at(checkout / "status").ask(
        "claim_object", object="A"
    )
    assert backend.record("a.yaml")["owner"] == "anna"
    assert {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()} == before


def test_a_new_folder_in_a_checkout_is_announced_and_made_by_the_first_write(backend, checkout):
    (checkout / "учёт @1").mkdir()
    agent = agent_at(checkout / "учёт @1" / "records")
    assert "the first write makes it" in agent.ask("list_objects")
    agent.ask("claim_object", object="A")
    assert "учёт @1/records/a.yaml" in backend.server.svn("list", "--recursive", f"{backend.root}/trunk")
    assert agent_at(f"{backend.root}/trunk/учёт @1/records/").ask("get_history").startswith("1 change")


def test_a_repository_is_reached_by_its_path_or_at_its_root(backend):
    agent_at(backend.repository / "trunk" / "status").ask("claim_object", object="A")
    assert backend.record("a.yaml")["owner"] == "anna"
    empty = agent_at(backend.server.new_repository())
    assert empty.ask("get_history").startswith("0 changes")
    empty.ask("claim_object", object="A")
    assert empty.ask("get_history").startswith("1 change")


def test_a_plain_folder_is_not_taken_for_a_checkout(home):
    assert "is not in an SVN checkout" in agent_at(home).refusal("list_objects")


def test_the_log_has_the_svn_login_and_a_message_in_russian_from_a_bare_environment(backend, crew):
    backend.by_hand({"Счёт.yaml": record("Счёт")})
    crew.start("vera").ask("add_note", object="Счёт", note="сверено с SAP")
    log = backend.server.svn("log", "--limit=1", backend.root)
    assert "| vera |" in log
    assert "Note Счёт (vera)" in log
    assert "сверено с SAP" in log


def test_a_teammates_lock_is_reported_and_kept(backend, checkout):
    backend.server.svn("lock", "--message", "правлю", checkout / "status/a.yaml")
    refusal = backend.agent().refusal("update_objects", objects=["B", "A"], status="finished")
    assert refusal.startswith("Nothing was written. a.yaml is locked in SVN by boris since 2")
    assert '("правлю"). Ask the holder' in refusal
    assert backend.record("b.yaml")["status"] == "todo"
    write_files(checkout, {"status/a.yaml": record("A", jira="DWH-1")})
    backend.server.svn("commit", "--message", "By hand", checkout)
    backend.agent().ask("claim_object", object="A")
    assert backend.record("a.yaml")["jira"] == "DWH-1"


def test_ones_own_lock_is_to_be_committed_or_released(backend):
    backend.server.svn("lock", f"{backend.location}/a.yaml", user="anna")
    assert "your own: commit or release it" in backend.agent("Анна").refusal("claim_object", object="A")


@with_shell_hooks
def test_a_rejecting_hook_is_quoted(backend):
    hook(backend, "pre-commit", "echo 'Name a ticket: connection refused, E160028' >&2; exit 1")
    refusal = backend.agent().refusal("claim_object", object="A")
    assert refusal.startswith("Nothing was written. A hook")
    assert "Name a ticket" in refusal


@with_shell_hooks
def test_a_commit_stands_when_the_hook_after_it_fails(backend):
    hook(backend, "post-commit", "echo 'no mail server' >&2; exit 1")
    assert "as r2" in backend.agent().ask("claim_object", object="A")


def test_a_user_who_may_read_only_this_folder_has_history_and_cannot_write(backend):
    with (backend.repository / "conf/svnserve.conf").open("a", encoding="utf-8") as settings:
        settings.write("authz-db = authz\n")
    (backend.repository / "conf/authz").write_text("[/trunk/status]\nanna = r\n", encoding="utf-8")
    assert backend.agent().ask("get_history").startswith("2 changes")
    assert backend.agent().refusal("claim_object", object="A").startswith("Nothing was written. Access to")


def test_line_ends_and_keywords_that_svn_rewrites_are_not_committed(backend):
    stored = b"# $Id$\n" + record("A")
    backend.by_hand({"a.yaml": stored})
    file = "trunk/status/a.yaml"
    backend.svnmucc(*("propset", "svn:keywords", "Id", file), *("propset", "svn:needs-lock", "*", file))
    agent = backend.agent()
    agent.ask("list_objects")
    backend.svnmucc("propset", "svn:eol-style", "CRLF", file)
    agent.ask("add_note", object="A", note="checked")
    assert past(backend)[0][0].after.startswith(stored)
    assert "svn:needs-lock" in backend.server.svn("proplist", f"{backend.root}/{file}")


def test_a_moved_registry_is_not_made_again(backend):
    agent = backend.agent()
    agent.ask("list_objects")
    backend.svnmucc("mv", "trunk/status", "trunk/moved")
    assert "was moved or deleted" in agent.refusal("add_note", object="A", note="x")
    assert "was moved or deleted" in backend.agent().refusal("claim_object", object="A")
    at_new_place = agent_at(f"{backend.root}/trunk/moved")
    at_new_place.ask("claim_object", object="A")
    totals, net, notice, _ = at_new_place.ask("get_history").split("\n")
    assert (totals, net) == ("1 change to 1 object", "Net: 1 todo -> in_progress")
    assert "moved or copied here in r2" in notice


def test_a_folder_rolled_back_since_an_old_read_is_not_undone(backend, monkeypatch):
    agent = backend.agent()
    agent.ask("claim_object", object="A")
    backend.svnmucc("rm", "trunk/status", "cp", "1", "trunk/status", "trunk/status")
    ages = iter([3_600])
    monkeypatch.setattr(store, "time", SimpleNamespace(time=lambda: time.time() + next(ages, 0)))
    agent.ask("add_note", object="A", note="after the rollback")
    assert "owner" not in backend.record("a.yaml")


def test_history_follows_renames_copies_and_rollbacks(backend):
    a, b = record("A"), record("B")
    past(backend)
    backend.svnmucc("mkdir", "trunk/status/old", "mv", "trunk/status/a.yaml", "trunk/status/old/a.yaml")
    backend.svnmucc("mv", "trunk/status/old", "trunk/status/new")
    backend.svnmucc("cp", "1", "trunk/status/a.yaml", "trunk/status/back.yaml", "rm", "trunk/status/b.yaml")
    backend.svnmucc("rm", "trunk/status", "cp", "1", "trunk/status", "trunk/status")
    assert past(backend) == [
        [("a.yaml", None, a), ("b.yaml", None, b), ("back.yaml", a, None), ("new/a.yaml", a, None)],
        [("b.yaml", b, None), ("back.yaml", None, a)],
        [("new/a.yaml", None, a), ("old/a.yaml", a, None)],
        [("a.yaml", a, None), ("old/a.yaml", None, a)],
        [("a.yaml", None, a), ("b.yaml", None, b)],
    ]


def test_history_rebuilds_each_version_of_a_large_file(backend):
    chance = random.Random(1)
    versions = [chance.randbytes(250_000) + b"ab" * 5_000]
    for _ in range(3):
        cut = chance.randrange(len(versions[-1]))
        versions.append(versions[-1][:cut] + chance.randbytes(300) + versions[-1][cut + 100 :])
    for version in versions:
        backend.by_hand({"a.yaml": version})
    assert [files[0].after for files in past(backend)[:4]] == versions[::-1]


def test_records_that_were_never_committed_are_not_taken_for_an_empty_registry(backend, checkout):
    write_files(checkout, {"new/a.yaml": record("A", owner="andrew")})
    assert "are not on the server" in agent_at(checkout / "new").refusal("claim_object", object="A")
