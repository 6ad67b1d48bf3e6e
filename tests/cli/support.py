"""Shorthand for tests of init, install and doctor."""

from pathlib import Path

from click.testing import CliRunner

from bearings_cli.hosts.catalog import HOSTS
from bearings_cli.hosts.files import HostFile
from bearings_cli.main import bearings

REPOSITORY = Path(__file__).parents[2]
CONFIGS = REPOSITORY / "configs"
BUNDLE = CONFIGS / "claude-desktop-bundle"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode("utf-8"))
    return path


def run(*arguments, status=0):
    """The command in this process, which saves a second or two. Returns all that it printed."""
    result = CliRunner().invoke(bearings, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def file_of(host):
    return HOSTS[host].files()[0]


def entries_of(host):
    return HostFile(HOSTS[host], file_of(host)).entries


def command_of(host, server):
    return HOSTS[host].command_of(entries_of(host)[f"bearings-{server}"])
