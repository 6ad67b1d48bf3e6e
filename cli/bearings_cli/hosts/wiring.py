"""Brings a host's entries to what was asked for, and says what that changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bearings_cli.hosts.catalog import Entry, Host
from bearings_cli.hosts.files import HostFile, existing_files
from bearings_cli.servers import SERVERS

_ENTRY_NAMES = {server: f"bearings-{server}" for server in SERVERS}


@dataclass(frozen=True)
class Change:
    action: Literal["add", "update", "disable", "remove", "unchanged", "skip", "set"]
    name: str  # An entry's; for `set`, one of the host's own settings.
    keys: Entry = field(default_factory=dict)  # Those that get a new value.
    before: Entry = field(default_factory=dict)

    @property
    def edits(self) -> bool:
        return self.action not in {"unchanged", "skip"}


Plan = tuple[HostFile, list[Change]]


def installed(host: Host, commands: Mapping[str, Sequence[str]]) -> list[Plan]:
    """The host's files, not yet saved, with exactly the servers in `commands` enabled."""
    files = [HostFile(host, path) for path in existing_files(host) or host.files()[:1]]
    # The host may read its other files too, so entries that are there already are kept in step.
    plans = [(file, list(_changes(file, commands, adding=file is files[0]))) for file in files]
    if all(file.content.keys() <= {"$schema"} for file in files):
        plans[0][1].extend(Change("set", key, value) for key, value in host.first_settings.items())
    return _applied(plans)


def uninstalled(host: Host) -> list[Plan]:
    """The host's files that had entries of ours, not yet saved."""
    files = [HostFile(host, path) for path in existing_files(host)]
    return _applied([(file, list(_removals(file))) for file in files])


def is_remote(entry: Entry) -> bool:
    """An entry for a shared server. It was written by hand, and is not ours to change."""
    return "url" in entry


def _changes(file: HostFile, commands: Mapping[str, Sequence[str]], *, adding: bool) -> Iterator[Change]:
    host = file.host
    for server, name in _ENTRY_NAMES.items():
        command, present = commands.get(server), file.entries.get(name)
        if present is None:
            if command and adding:
                yield Change("add", name, host.keys_for(command, {}))
        elif is_remote(present):
            yield Change("skip", name)
        elif command:
            keys = {key: value for key, value in host.keys_for(command, present).items() if present.get(key) != value}
            yield Change("update" if keys else "unchanged", name, keys, present)
        elif not host.has_switch:
            yield Change("remove", name)
        elif not host.is_off(present):
            yield Change("disable", name, {"enabled": False})


def _removals(file: HostFile) -> Iterator[Change]:
    for name in _ENTRY_NAMES.values():
        if name in file.entries:
            yield Change("skip" if is_remote(file.entries[name]) else "remove", name)


def _applied(plans: list[Plan]) -> list[Plan]:
    for file, changes in plans:
        for change in changes:
            if change.action == "remove":
                file.remove(change.name)
            elif change.action == "set":
                file.add_setting(change.name, change.keys)
            elif change.edits:
                file.put(change.name, change.keys)
    return [(file, changes) for file, changes in plans if changes]
