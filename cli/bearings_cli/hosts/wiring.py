"""Brings a host's entries to what was asked for, and says what that changed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from bearings_cli.hosts.catalog import Entry, Host
from bearings_cli.hosts.files import HostFile, existing_files
from bearings_cli.hosts.launch import Launch
from bearings_cli.servers import SERVERS

Action = Literal["add", "update", "disable", "remove", "unchanged", "skip"]


@dataclass(frozen=True)
class Change:
    action: Action
    name: str
    keys: Entry = field(default_factory=dict)  # Those that get a new value.
    before: Entry = field(default_factory=dict)

    @property
    def edits(self) -> bool:
        return self.action not in {"unchanged", "skip"}


def entry_name(server: str) -> str:
    return f"bearings-{server}"


def installed(host: Host, launches: Mapping[str, Launch]) -> list[tuple[HostFile, list[Change]]]:
    """The host's files, not yet saved, with exactly these servers enabled."""
    first, *others = (HostFile(host, path) for path in existing_files(host) or host.files()[:1])
    # The host may read its other files too, so entries that are there already are kept in step.
    plans = [(first, wire(first, launches)), *((file, wire(file, launches, adding=False)) for file in others)]
    return [(file, changes) for file, changes in plans if changes]


def uninstalled(host: Host) -> list[tuple[HostFile, list[Change]]]:
    """The host's files that had entries of ours, not yet saved."""
    files = [HostFile(host, path) for path in existing_files(host)]
    return [(file, changes) for file in files if (changes := _applied(file, list(_removals(file))))]


def wire(file: HostFile, launches: Mapping[str, Launch], *, adding: bool = True) -> list[Change]:
    return _applied(file, list(_changes(file, launches, adding)))


def _changes(file: HostFile, launches: Mapping[str, Launch], adding: bool) -> Iterator[Change]:
    host = file.host
    for server in SERVERS:
        name, launch = entry_name(server), launches.get(server)
        present = file.entries.get(name)
        if present is None:
            if launch and adding:
                yield Change("add", name, host.keys_for(launch.command, launch.env, {}))
        elif is_remote(present):
            yield Change("skip", name)
        elif launch:
            wanted = host.keys_for(launch.command, launch.env, present)
            keys = {key: value for key, value in wanted.items() if present.get(key) != value}
            yield Change("update" if keys else "unchanged", name, keys, present)
        elif not host.has_switch:
            yield Change("remove", name)
        elif not host.is_off(present):
            yield Change("disable", name, {"enabled": False})


def _removals(file: HostFile) -> Iterator[Change]:
    for name in map(entry_name, SERVERS):
        if name in file.entries:
            yield Change("skip" if is_remote(file.entries[name]) else "remove", name)


def is_remote(entry: Entry) -> bool:
    """An entry for a shared server. It was written by hand, and is not ours to change."""
    return "url" in entry


def _applied(file: HostFile, changes: list[Change]) -> list[Change]:
    for change in changes:
        if change.action == "remove":
            file.remove(change.name)
        elif change.edits:
            file.put(change.name, change.keys)
    return changes
