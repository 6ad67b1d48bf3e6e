"""What differs between hosts: where the file is, how it is written, and what an entry looks like."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bearings.paths import typed_path
from bearings_cli.hosts import json_edits, toml_edits

Entry = Mapping[str, Any]


class Syntax(NamedTuple):
    name: str
    load: Callable[[str], Any]
    with_value: Callable[[str, Sequence[str], Any], str]
    without: Callable[[str, Sequence[str]], str]
    allows_bom: bool = True


_JSON = Syntax("JSON", json_edits.load_strict, json_edits.with_value, json_edits.without, allows_bom=False)
_JSONC = Syntax("JSON", json_edits.load, json_edits.with_value, json_edits.without)
_TOML = Syntax("TOML", toml_edits.load, toml_edits.with_value, toml_edits.without)


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    files: Callable[[], list[Path]]  # The user's own files that it may read, the one that wins first.
    syntax: Syntax
    merges_files: bool = False  # Otherwise it reads only the first that exists.
    section: str = "mcpServers"
    entry_type: str = ""
    has_args: bool = True  # Otherwise `command` is the whole list.
    env_key: str = "env"
    has_switch: bool = False  # `enabled` turns an entry off, so that it need not be removed.
    defaults: Entry = field(default_factory=dict)  # Written where the user has set no value.
    forwarded: Sequence[str] = ()  # Variables that it passes on only if `env_vars` lists them.
    passes_environment: bool = True
    rewrites_file: bool = False  # From its own memory, so an edit that is made while it runs is lost.
    first_settings: Entry = field(default_factory=dict)  # Written beside the entries if the host has no settings yet.

    def keys_for(self, command: Sequence[str], present: Entry) -> dict[str, Any]:
        """The keys that make an entry run this command. What the user added to the present entry stays."""
        keys: dict[str, Any] = {"type": self.entry_type} if self.entry_type else {}
        keys |= {"command": command[0], "args": list(command[1:])} if self.has_args else {"command": list(command)}
        keys |= {key: value for key, value in self.defaults.items() if key not in present}
        if self.forwarded:
            listed = as_list(present.get("env_vars"))
            keys["env_vars"] = [*listed, *(name for name in self.forwarded if name not in listed)]
        if self.is_off(present):
            keys["enabled"] = True
        return keys

    def command_of(self, entry: Entry) -> list[str]:
        return [str(word) for word in (*as_list(entry.get("command")), *as_list(entry.get("args")))]

    def env_of(self, entry: Entry) -> Entry:
        env = entry.get(self.env_key)
        return env if isinstance(env, dict) else {}

    def passes_on(self, variable: str) -> bool:
        return self.passes_environment or variable in self.forwarded

    def is_off(self, entry: Entry) -> bool:
        return self.has_switch and entry.get("enabled") is False


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _folder(variable: str, default: str) -> Path:
    return typed_path(os.environ.get(variable) or Path.home() / default).absolute()


def _application_data() -> Path:
    if sys.platform == "win32":
        return _folder("APPDATA", "AppData/Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return _folder("XDG_CONFIG_HOME", ".config")


def _claude_desktop_files() -> list[Path]:
    folders = [_application_data()]
    if sys.platform == "win32":
        # Windows shows a packaged program its own copy of a file in place of the ordinary one.
        packages = sorted(_folder("LOCALAPPDATA", "AppData/Local").glob("Packages/Claude_*"))
        folders[:0] = [package / "LocalCache/Roaming" for package in packages]
    return [folder / "Claude/claude_desktop_config.json" for folder in folders]


def _kilo_files() -> list[Path]:
    folder = _folder("XDG_CONFIG_HOME", ".config") / "kilo"
    names = ("kilo.jsonc", "kilo.json", "opencode.json", "config.json")
    return [*(folder / name for name in names), Path.home() / ".kilo" / "kilo.json"]


HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude-desktop",
            "Claude Desktop",
            _claude_desktop_files,
            _JSON,
            passes_environment=False,
            rewrites_file=True,
        ),
        Host(
            "claude-code",
            "Claude Code",
            lambda: [_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"],
            _JSON,
            entry_type="stdio",
            rewrites_file=True,
        ),
        Host(
            "codex",
            "Codex",
            lambda: [_folder("CODEX_HOME", ".codex") / "config.toml"],
            _TOML,
            section="mcp_servers",
            has_switch=True,
            # Codex gives any other server one second, then goes on without it and says nothing.
            defaults={"required": True},
            forwarded=(
                *("SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSH_VARIANT", "SVN_SSH"),
                "DBUS_SESSION_BUS_ADDRESS",  # The keyring that holds saved logins on Linux.
                *("PGPASSWORD", "BEARINGS_REGISTRY", "BEARINGS_DATABASE"),
            ),
            passes_environment=False,
        ),
        Host(
            "kilo",
            "Kilo",
            _kilo_files,
            _JSONC,
            merges_files=True,
            section="mcp",
            entry_type="local",
            has_args=False,
            env_key="environment",
            has_switch=True,
            # Kilo takes whoever has settings for an old user, and lets the model run their shell without asking.
            first_settings={"permission": {"bash": "ask"}},
        ),
        Host("cursor", "Cursor", lambda: [Path.home() / ".cursor/mcp.json"], _JSONC, entry_type="stdio"),
        Host(
            "vscode",
            "VS Code",
            lambda: [_application_data() / "Code/User/mcp.json"],
            _JSONC,
            section="servers",
            entry_type="stdio",
        ),
    )
}
