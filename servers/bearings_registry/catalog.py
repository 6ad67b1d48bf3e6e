"""Every file of a registry, parsed once and found by name. A change costs only the files that changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from bearings.names import key_of
from bearings.yaml_text import YamlError
from bearings_registry.records.file_names import file_name
from bearings_registry.records.record import Record, parse, probable_names
from bearings_registry.stores.interface import Stored


@dataclass(frozen=True, slots=True)
class Entry:
    """One file. A broken one has a `problem`, and a record that holds only the names that it seems to have."""

    file: str
    stored: Stored
    record: Record
    key: str
    problem: str = ""


class _Index:
    """Entries by a key that several may share."""

    def __init__(self) -> None:
        self.entries: dict[str, tuple[Entry, ...]] = {}

    def __getitem__(self, key: str) -> tuple[Entry, ...]:
        return self.entries.get(key, ())

    def add(self, key: str, entry: Entry) -> None:
        self.entries[key] = (*self[key], entry)

    def remove(self, key: str, entry: Entry) -> None:
        if others := tuple(other for other in self.entries.pop(key) if other is not entry):
            self.entries[key] = others


class Catalog:
    def __init__(self) -> None:
        self.files: dict[str, Entry] = {}
        self.edition = 0  # Grows with each change.
        self.by_object, self.by_alias, self.by_pg_object = _Index(), _Index(), _Index()
        self.by_folded_file = _Index()  # A Windows or macOS disk cannot hold both A.yaml and a.yaml.
        self._broken = _Index()
        self._doubled: set[str] = set()

    def put(self, file: str, stored: Stored | None) -> None:
        """Add, replace or (with None) forget a file."""
        old = self.files.get(file)
        if old and old.stored == stored:
            return
        self.edition += 1
        if old:
            del self.files[file]
            for index, key in self._places(old):
                index.remove(key, old)
            self._recount(old.key)
        if stored:
            new = self.files[file] = _entry(file, stored)
            for index, key in self._places(new):
                index.add(key, new)
            self._recount(new.key)

    def broken_for(self, key: str) -> tuple[Entry, ...]:
        """The broken files that seem to be this object's."""
        if not self._broken.entries:
            return ()
        return self._broken[key] or tuple(entry for entry in self.by_folded_file[file_name(key)] if entry.problem)

    def problems(self) -> list[str]:
        """A line for each broken file, and for each object that has two files."""
        broken = [entry.problem for entries in self._broken.entries.values() for entry in entries]
        shadowed = [
            f"{entry.file}: its alias {own.record.name} has a record of its own, {own.file}. Merge them into one file."
            for alias, entries in self.by_alias.entries.items()
            for own in self.by_object[alias][:1]
            for entry in entries
            if entry.key != alias
        ]
        return sorted([*broken, *shadowed, *(doubled(self.by_object[key]) for key in self._doubled)])

    def _recount(self, key: str) -> None:
        if len(self.by_object[key]) > 1:
            self._doubled.add(key)
        else:
            self._doubled.discard(key)

    def _places(self, entry: Entry) -> Iterator[tuple[_Index, str]]:
        yield self.by_folded_file, entry.file.lower()
        yield self._broken if entry.problem else self.by_object, entry.key
        if entry.record.pg_object:
            yield self.by_pg_object, key_of(entry.record.pg_object)
        for alias in set(map(key_of, entry.record.aliases)):
            yield self.by_alias, alias


def doubled(entries: tuple[Entry, ...]) -> str:
    files = " and ".join(sorted(entry.file for entry in entries))
    return f"{files}: they are records of the same object, {entries[0].record.name}. Merge them into one file."


def _entry(file: str, stored: Stored) -> Entry:
    try:
        if not stored.problem:
            record = parse(stored.content)
            return Entry(file, stored, record, key_of(record.name))
        problem = f"{file}: {stored.problem}"
    except YamlError as error:
        problem = f"{file}, {error}"
    record = probable_names(stored.content, otherwise=PurePosixPath(file).stem)
    return Entry(file, stored, record, key_of(record.name), problem)
