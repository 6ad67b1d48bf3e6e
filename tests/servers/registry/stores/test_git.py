"""What is particular to Git: checkouts, branches, folders, hooks and merges."""

import os
import shutil
from pathlib import Path

import pytest
import yaml

from tests.servers.registry.stores.backends import git as git_backend
from tests.servers.registry.stores.backends.base import record, write_files
from tests.support.git import PASSWORD, GitHttp, git, new_bare_repository
from tests.support.running import Agent


@pytest.fixture
def backend(request, tmp_path):
    with git_backend.backend(request, tmp_path) as made:
        made.by_hand({"status/a.yaml": record("A"), "other/z.yaml": record("Z"), "load.sql": b"select 1"})
        yield made


@pytest.fixture
def checkout(backend, tmp_path):
    git(tmp_path, "clone", "--quiet", backend.repository, "мой проект")
    return tmp_path / "мой проект"


def agent_at(location, **settings):
    team_file = yaml.safe_dump({"registry": {"store": "git", "path": str(location), **settings}})
    Path("bearings.yaml").write_text(team_file, encoding="utf-8")
    return Agent("registry")


def tree(repository, branch="main"):
    return git(repository, "ls-tree", "-r", "-z", "--name-only", branch).split("\0")[:-1]


def hook(backend, script):
    write_files(backend.repository, {"hooks/pre-receive": f"#!/bin/sh\n{script}\n".encode()})
    (backend.repository / "hooks/pre-receive").chmod(0o755)


def test_a_checkout_names_the_remote_and_folder_and_is_not_touched(backend, checkout, monkeypatch):
    write_files(checkout, {"unpushed.sql": b""})
    git(checkout, "add", "--all")
    git(checkout, "commit", "--message", "Not ready")
    write_files(checkout, {"status/a.yaml": record("A", owner="half typed")})
    git(checkout, "add", "--all")
    before = {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()}
    with monkeypatch.context() as as_in_a_hook:
        as_in_a_hook.setenv("GIT_DIR", str(checkout / ".git"))
        agent = agent_at(checkout / "status")
        assert "Pushed to main as " in agent.ask("claim_object", object="A")
        assert agent.ask("get_history").startswith("2 changes to 1 object")
    assert tree(backend.repository) == ["load.sql", "other/z.yaml", "status/a.yaml"]
    assert backend.record("status/a.yaml")["owner"] == "anna"
    assert {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()} == before


def test_a_checkouts_own_identity_and_saved_login_are_used(backend, checkout, tmp_path):
    with GitHttp(tmp_path) as server:
        (tmp_path / "logins").write_text(f"http://anna:{PASSWORD}@127.0.0.1:{server.port}\n", encoding="utf-8")
        git(checkout, "remote", "set-url", "origin", f"http://127.0.0.1:{server.port}/team.git")
        git(checkout, "config", "credential.helper", f"store --file='{(tmp_path / 'logins').as_posix()}'")
        git(checkout, "config", "user.name", "Анна Ли")
        git(checkout, "config", "user.email", "li@example.com")
        agent_at(checkout / "status").ask("claim_object", object="A")
    assert git(backend.repository, "log", "-1", "--format=%an <%ae> %s") == "Анна Ли <li@example.com> Claim A (anna)\n"


def test_a_checkout_gives_the_branch_that_it_follows_and_never_publishes_a_local_one(backend, checkout):
    git(checkout, "switch", "--create", "mine")
    assert "Pushed to main" in agent_at(checkout / "status").ask("add_note", object="A", note="one")
    git(checkout, "push", "--set-upstream", "origin", "mine:shared")
    assert "Pushed to shared" in agent_at(checkout / "status").ask("add_note", object="A", note="two")
    git(checkout, "config", "branch.mine.merge", "refs/heads/merged-and-deleted")
    assert "is no longer in" in agent_at(checkout / "status").refusal("claim_object", object="A")


def test_a_new_branch_and_folder_are_announced_and_hold_only_the_registry(backend):
    agent = agent_at(backend.location, branch="учёт", folder="\\план\\records/")
    assert "the first write makes it" in agent.ask("list_objects")
    assert agent.ask("claim_object", object="A").endswith("this write made it.")
    assert tree(backend.repository, "учёт") == ["план/records/a.yaml"]
    assert "the first write makes it" not in agent.ask("list_objects")
    assert "No folder typo/ was found" in agent_at(backend.location, folder="typo").ask("list_objects")


def test_an_empty_repository_gets_the_branch_that_it_expects(tmp_path):
    repository = new_bare_repository(tmp_path / "empty.git", "trunk")
    assert "Pushed to trunk" in agent_at(repository).ask("claim_object", object="A")
    other = new_bare_repository(tmp_path / "other.git", "develop")
    git(tmp_path, "clone", other, "clone")
    agent_at(tmp_path / "clone" / "status").ask("claim_object", object="A")
    assert tree(other, "develop") == ["status/a.yaml"]


@pytest.mark.parametrize("is_empty", [True, False])
@pytest.mark.parametrize(("server", "default"), [("sha256", "sha1"), ("sha1", "sha256"), ("sha256", "sha256")])
def test_the_servers_hash_is_used_whatever_the_default(tmp_path, monkeypatch, server, default, is_empty):
    monkeypatch.setenv("GIT_DEFAULT_HASH", server)
    team = git_backend.Git(tmp_path)
    if not is_empty:
        team.by_hand({"a.yaml": record("A")})
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    agent = team.agent()
    agent.ask("claim_object", object="A")
    agent.ask("add_note", object="A", note="checked")
    assert "checked" in team.agent().ask("get_history")
    assert "checked" in git(team.repository, "show", "main:a.yaml")
    assert agent_at(team.location, branch="main").ask("get_status", objects=["A"]).count("checked") == 1


def test_a_default_branch_that_does_not_exist_is_not_guessed_among_several(backend):
    git(backend.repository, "symbolic-ref", "HEAD", "refs/heads/master")
    assert "Pushed to main" in backend.agent().ask("claim_object", object="A")
    git(backend.repository, "branch", "second", "main")
    assert "it has main, second" in backend.agent().refusal("list_objects")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"folder": "load.sql/x"}, "load.sql in"),
        ({"folder": "../x"}, "is not a folder within"),
        ({"branch": "a b:c"}, "cannot name a Git branch"),
    ],
)
def test_a_wrong_setting_is_named(backend, settings, cause):
    assert cause in agent_at(backend.location, **settings).refusal("claim_object", object="A")


def test_a_folder_with_no_remote_says_what_to_do(tmp_path):
    assert "is not in a Git checkout" in agent_at(tmp_path).refusal("list_objects")
    git(tmp_path, "init")
    assert "has no remote" in agent_at(tmp_path).refusal("list_objects")


def test_a_repository_on_a_lost_drive_is_read_from_the_mirror(backend, tmp_path):
    backend.agent().ask("list_objects")
    shutil.move(backend.repository, tmp_path / "away")
    assert "reads come from a copy" in backend.agent().ask("get_status", objects=["A"])


@pytest.mark.parametrize(
    ("said", "cause"),
    [("Name a ticket", "A hook or rule of"), ("You may not push to protected branches", "The branch main of")],
)
def test_a_hook_and_a_protected_branch_each_have_their_message(backend, said, cause):
    hook(backend, f"echo '{said}' >&2; exit 1")
    refusal = backend.agent().refusal("claim_object", object="A")
    assert refusal.startswith(f"Nothing was written. {cause}")
    assert said in refusal
    assert "registry.branch" in refusal


def test_a_lock_left_on_the_server_is_reported_and_one_in_the_mirror_is_overcome(backend, home):
    agent = backend.agent()
    agent.ask("list_objects")
    (backend.repository / "refs/heads/main.lock").touch()
    assert "may have left the branch locked" in agent.refusal("claim_object", object="A")
    (backend.repository / "refs/heads/main.lock").unlink()
    (next(home.glob(".bearings/cache/*/0/mirror")) / "refs/heads/registry.lock").touch()
    backend.by_hand({"status/b.yaml": record("B")})
    agent.ask("claim_object", object="B")


def test_a_branch_that_was_wound_back_or_deleted_is_not_restored(backend):
    git(backend.repository, "branch", "registry", "main")
    agent = agent_at(backend.location, branch="registry")
    agent.ask("add_note", object="A", note="removed by the administrator")
    git(backend.repository, "branch", "--force", "registry", "main")
    agent.ask("add_note", object="Z", note="kept")
    assert "removed" not in git(backend.repository, "log", "--patch", "registry")
    git(backend.repository, "branch", "-D", "registry")
    assert "is no longer in" in agent.refusal("claim_object", object="A")


def test_a_teammates_merge_does_not_take_the_credit_for_our_commits(backend, checkout):
    agent = agent_at(backend.location, folder="status")
    agent.ask("claim_object", object="A")
    write_files(checkout, {"status/b.yaml": record("B")})
    git(checkout, "add", "--all")
    git(checkout, "commit", "--message", "Add B")
    git(checkout, "pull", "--no-rebase", "--no-commit")
    write_files(checkout, {"status/b.yaml": record("B", jira="DWH-1")})
    git(checkout, "commit", "--all", "--no-edit", user="vera")
    git(checkout, "push")
    lines = [line.split(" | ") for line in agent.ask("get_history").splitlines() if " | " in line]
    assert sorted((author, change.partition(";")[0]) for _, author, _, change in lines) == [
        ("anna", "A: status todo -> in_progress"),
        ("boris", "A: new record"),
        ("boris", "B: new record"),
        ("vera", "B: jira none -> DWH-1"),
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs file modes and links")
def test_a_files_mode_is_kept_and_a_link_is_not_overwritten(backend, checkout):
    (checkout / "status/a.yaml").chmod(0o755)
    (checkout / "status/b.yaml").symlink_to("a.yaml")
    git(checkout, "add", "--all")
    git(checkout, "commit", "--message", "Modes")
    git(checkout, "push")
    agent = agent_at(checkout / "status")
    agent.ask("claim_object", object="A")
    assert git(backend.repository, "ls-tree", "main", "status/a.yaml").startswith("100755")
    assert "symbolic link" in agent.refusal("claim_object", object="B")


def test_a_new_branch_never_leaves_the_records_behind(backend, checkout):
    agent = agent_at(checkout / "status", branch="registry")
    advice = agent.refusal("claim_object", object="A").split("`")[-2]
    git(checkout, *advice.split()[1:])
    assert agent.ask("claim_object", object="A").startswith("Claimed A: status")
    assert "status/a.yaml" in tree(backend.repository, "registry")


def test_a_moved_folder_is_not_made_again(backend):
    running = agent_at(backend.location, folder="status")
    running.ask("list_objects")
    backend.by_hand({"status/a.yaml": None, "moved/a.yaml": record("A")})
    for agent in (running, Agent("registry")):
        assert "was moved or deleted" in agent.refusal("claim_object", object="B")
        assert "was moved or deleted" in agent.refusal("add_note", object="A", note="x")
    backend.by_hand({"status/README": b"Starting again."})
    assert running.ask("claim_object", object="B").startswith("Claimed")
