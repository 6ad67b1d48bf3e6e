"""Real Codex and Kilo load what `bearings install` wrote, and a scripted model uses each server through them."""

import json
import sys

import duckdb
import pytest

from tests.cli.hosts import scripted_model
from tests.cli.support import file_of, run, write
from tests.support import needs

pytestmark = pytest.mark.slow

CALLS = [
    ("bearings-lineage", "get_lineage", {"table": "счёт"}),
    ("bearings-registry", "claim_next", {}),
    ("bearings-lineage", "describe_table", {"table": "B"}),
    ("bearings-database", "read_rows", {"table": "b", "where": ["name like Счёт%"]}),
    ("bearings-registry", "verify_object", {"object": "B", "keys": ["id"], "columns": {"TXT": "name"}}),
    ("bearings-registry", "update_objects", {"select": "owner:me", "count": 1, "status": "finished"}),
    ("bearings-registry", "get_progress", {}),
    ("bearings-registry", "undo_change", {"object": "B"}),
    ("bearings-context", "get_current_location", {}),
    ("bearings-calculator", "calculate", {"expression": "2^64 + 1"}),
]
FLAGS = ["--user", "Борис", "--location", 'Казань, "офис" \\ 2']

CODEX_SETTINGS = """\
model = "{model}"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

# Not a real provider.
[model_providers.scripted]
name = "scripted"
base_url = "{url}"
wire_api = "responses"
"""
KILO_SETTINGS = """\
{
  "model": "scripted/model",
  "enabled_providers": ["scripted"],
  // Not a real provider.
  "provider": {
    "scripted": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": "ADDRESS", "apiKey": "unused"},
      "models": {"model": {"tool_call": true}},
    },
  },
}
""".replace("ADDRESS", scripted_model.URL)
KILO_OFFLINE = {
    "KILO_TELEMETRY_LEVEL": "off",
    "KILO_DISABLE_AUTOUPDATE": "1",
    "KILO_DISABLE_MODELS_FETCH": "1",
    "KILO_DISABLE_DEFAULT_PLUGINS": "1",
    "KILO_NO_DAEMON": "1",
    "npm_config_offline": "true",
}


@pytest.fixture
def database(project):
    """The flags that name a target in which B agrees with its extract."""
    write(project / "extracts/B.csv", "ID;TXT\n1;Счёт 1\n")
    with duckdb.connect(project / "target.duckdb") as target:
        target.execute("create table b as select 1 as id, 'Счёт 1' as name")
    return ["--database", "target.duckdb", "--extracts", "extracts"]


def conversation(*host_command):
    return sys.executable, scripted_model.__file__, json.dumps(CALLS), *host_command


def assert_each_server_answered(output, project):
    """Both hosts exit with 0 after a failed call, so only the replies count."""
    lineage, claim, described, rows, verdict, update, progress, undo, location, number = json.loads(output)
    assert "Счёт: 2 upstream tables, 2 links, depth 2" in lineage
    assert "Claimed B" in claim
    assert "B: 1 source" in described
    assert "Счёт 1" in rows
    assert "B: match: 1 row" in verdict
    assert "in_progress -> finished" in update
    assert "2 of 3 migrated" in progress
    assert "finished -> in_progress" in undo
    assert 'owner: "Борис"' in (project / "status/b.yaml").read_text(encoding="utf-8")
    assert 'Location: Казань, "офис" \\ 2' in location
    assert "18446744073709551617" in number


@pytest.mark.parametrize("model", ["gpt-6.2-sol", "unlisted"], ids=["code mode", "function calls"])
def test_codex_gets_a_right_answer_from_each_server(project, database, isolated, model):
    codex = needs.program("codex")
    write(file_of("codex"), CODEX_SETTINGS.format(model=model, url=scripted_model.URL))
    run("install", "codex", *FLAGS, *database)

    output = isolated(*conversation(codex, "exec", "--strict-config", "--skip-git-repo-check", "Go."))

    assert_each_server_answered(output, project)


def test_codex_sees_only_the_chosen_servers_as_enabled(project, isolated):
    codex = needs.program("codex")
    run("install", "codex")
    run("install", "codex", "--only", "registry,context")

    servers = json.loads(isolated(codex, "mcp", "list", "--json"))

    assert {server["name"] for server in servers if server["enabled"]} == {"bearings-registry", "bearings-context"}
    assert all("SSH_AUTH_SOCK" in server["transport"]["env_vars"] for server in servers)


def test_a_new_kilo_user_is_still_asked_before_a_shell_command(project, isolated):
    kilo = needs.program("kilo")
    run("install", "kilo")

    settings = json.loads(isolated(kilo, "debug", "config", env=KILO_OFFLINE))

    assert settings["permission"]["bash"] == "ask"
    assert len(settings["mcp"]) == 4


def test_kilo_gets_a_right_answer_from_each_server(project, database, isolated):
    kilo = needs.program("kilo")
    write(file_of("kilo"), KILO_SETTINGS)
    run("install", "kilo", *FLAGS, *database)

    output = isolated(*conversation(kilo, "run", "--format", "json", "Go."), env=KILO_OFFLINE)

    assert_each_server_answered(output, project)
