"""What was released keeps working, and what it stored opens whole. The release is taken from the Git history."""

import importlib
import io
import os
import subprocess
import sys
import tarfile

import pytest

from tests.contract.reference import ROOT
from tests.support import needs
from tests.support.running import BEARINGS
from tests.support.samples import write_links
from tests.support.wire import Host

RELEASE = "909fed0"
_PACKAGES = ("cli", "servers", "shared")
HAND_WRITTEN = (
    "\ufeff# не трогать\r\nObject: Склад\r\nstatus: blocked\r\nowner: Борис\r\nverification: by eye\r\n"
    "notes:\r\n  - ждём доступ\r\n"
).encode()


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The start of a command line that runs a module or a script on the release's code."""
    archive = subprocess.run(
        [needs.program("git"), "archive", RELEASE], cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True
    )
    if archive.returncode:
        needs.missing(f"this copy of the repository does not have the commit {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    paths = [str(folder / package) for package in _PACKAGES]
    start = f"import runpy, sys; sys.path[:0] = {paths!r}; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    return folder, [sys.executable, "-c", start]


@pytest.fixture(params=["folder", "svn", "git", "postgres"])
def backend(request, tmp_path, home):
    module = importlib.import_module(f"tests.servers.registry.stores.backends.{request.param}")
    with module.backend(request, tmp_path) as made:
        made.log_in(home, "anna")
        yield made


def surface(*python):
    result = subprocess.run(
        [*python, ROOT / "tests/contract/surface.py"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONUTF8": "1"},
    )
    assert result.returncode == 0, result.stderr
    return set(result.stdout.splitlines())


def test_every_released_command_flag_setting_tool_and_argument_remains(release):
    then, now = surface(*release[1]), surface(sys.executable)
    assert "registry claim_object take_over is boolean" in then
    assert "registry get_progress reads" in now - then
    assert {line for line in then - now if not line.startswith("required:")} == set()
    released_tools = {tuple(line.split()[:2]) for line in then}
    newly_required = [line.split()[1:] for line in now - then if line.startswith("required:")]
    assert [argument for argument in newly_required if tuple(argument[:2]) in released_tools] == []


def test_the_release_and_this_version_share_one_registry(release, backend, home):
    folder, python = release
    sheet = write_links(home / "deps.csv", [("A", "Счёт"), ("Счёт", "/BIC/AZ01"), ("Склад", "/BIC/AZ01")])
    serve = ["serve", "registry", "--lineage", sheet, "--store", backend.kind, "--registry", backend.location]
    with Host([*python, folder / "cli/bearings_cli/__main__.py", *serve, "--user", "anna"]) as old:
        assert "get_progress" not in str(old.request("tools/list"))
        old.ask("update_objects", objects=["A"], status="finished", note='a: "b" #1', fields={"pg_object": "dwh.a"})
        old.ask("claim_object", object="Счёт")
        backend.by_hand({"склад.yml": HAND_WRITTEN})
        stored, records = backend.files(), old.ask("get_status", objects=["A", "Счёт", "Склад"])

        with Host([*BEARINGS, *serve, "--user", "anna"]) as new:
            opened = new.ask("get_status", objects=["A", "Счёт", "Склад"])
            for value in ('anna: a: "b" #1', "dwh.a", "in_progress", "Борис", "ждём доступ", "by eye"):
                assert value in records
                assert value in opened
            assert "todo -> finished" in new.ask("get_history", object="A")
            assert backend.files() == stored

            new.ask("update_objects", objects=["Счёт"], status="blocked", note="нет выгрузки")
            assert "нет выгрузки" in old.ask("get_status", objects=["Счёт"])
            new.ask("update_objects", objects=["Счёт"], status="finished")
            new.ask("update_objects", select="/BIC/*", count=1, status="skipped")
            new.ask("undo_change", object="/BIC/AZ01")
            backend.by_hand({"склад.yml": "object: Склад\nverification: {result: match, rows: 3}\n".encode()})

            assert "broken" not in old.ask("list_objects")
            assert "blocked -> finished" in old.ask("get_history", object="Счёт")
            for name in ("Счёт", "Склад"):
                old.ask("add_note", object=name, note="from the release")
            assert "from the release" in new.ask("get_status", objects=["Счёт"])
            assert "match: 3 rows" in new.ask("get_status", objects=["Склад"])


def test_the_settings_that_the_release_shows_and_drafts_open(release, home):
    folder, python = release
    write_links(home / "deps.csv", [("A", "B")])
    drafted = subprocess.run([*python, folder / "cli/bearings_cli/__main__.py", "init"], stdin=subprocess.DEVNULL)
    assert drafted.returncode == 0
    for config in (home / "bearings.yaml", folder / "configs/bearings.yaml"):
        with Host([*BEARINGS, "serve", "registry", "--config", config]) as host:
            assert "in_progress" in host.ask("list_allowed_statuses")
