"""Contracts routines out of the flows of all scripts, which leaves links, and settles what one script cannot know."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from bearings.names import key_of, tidy
from bearings.wording import listed
from bearings_graph.code_files import check_link_count
from bearings_graph.reading import Link, Reading
from bearings_graph.sql.facts import OWN_TABLE, Definition, Flow, Library, Node, Note, Script
from bearings_graph.sql.routine_names import is_built_in, writes_messages

_NAME_OF_A_TABLE = re.compile(r"[^\W\d]\w*[._][\w.]+")


class _Routines:
    """All that the files define."""

    def __init__(self, scripts: Collection[Script]) -> None:
        self._definitions: dict[str, list[Definition]] = defaultdict(list)
        self._sources: dict[tuple[str, str], list[Node]] = defaultdict(list)  # By kind and key.
        for script in scripts:
            for definition in script.routines:
                self._definitions[key_of(definition.name)].append(definition)
            for flow in script.flows:
                if flow.target.kind != "table":
                    self._sources[flow.target.kind, key_of(flow.target.name)] += flow.sources
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        for key in {*self._definitions, *(key for _, key in self._sources)}:
            self._by_last_part[key.rpartition(".")[2]].append(key)

    def find(self, name: str) -> str | None:
        """The key of the routine that a name calls, with or without its schema."""
        key = key_of(name)
        others = self._by_last_part.get(key.rpartition(".")[2], [])
        fitting = [each for each in others if each.endswith(f".{key}") or key.endswith(f".{each}")]
        return key if key in others else fitting[0] if len(fitting) == 1 else None

    def library_for(self, script: Script) -> Library:
        """The routines that must be read in place of the script's calls, since their arguments decide what they do."""
        library = {}
        for name, hands_over in sorted(script.calls):
            definitions = [each for each in self._definitions.get(self.find(name) or "", ()) if each.text]
            if any(hands_over or each.needs_caller for each in definitions):
                library[key_of(name)] = definitions
        return library

    def tables_in(self, sources: Iterable[Node]) -> tuple[list[Node], list[Node]]:
        """The tables, and the routines that give rows but could not be looked into."""
        tables, unknown = [], []
        waiting = list(sources)
        seen = set(waiting)
        for source in waiting:
            if source.kind == "table":
                tables.append(source)
            elif (key := self.find(source.name)) and (source.kind == "result" or (source.kind, key) in self._sources):
                inner = self._sources.get((source.kind, key), [])
                fresh = {each._replace(via=source.via or each.via) for each in inner} - seen
                seen |= fresh
                waiting += sorted(fresh)
            elif source.kind == "trigger" or not (source.via or is_built_in(source.name)):
                unknown.append(source)
        return tables, unknown


def libraries_of(scripts: dict[str, Script]) -> dict[str, Library]:
    routines = _Routines(scripts.values())
    return {file: library for file, script in scripts.items() if (library := routines.library_for(script))}


def link(scripts: dict[str, Script], reading: Reading, *, may_be_hana: bool) -> None:
    """Fill the reading from the scripts, which are given by their paths inside the folder."""
    linker = _Linker(scripts, reading, may_be_hana)
    for file, script in scripts.items():
        linker.add_flows(file, script)
        check_link_count(reading.label, len(reading.links))
    linker.finish()
    reading.notices += _broken_chains(reading)
    reading.warnings[:0] = _warnings_about_names(scripts, reading)


class _Linker:
    def __init__(self, scripts: dict[str, Script], reading: Reading, may_be_hana: bool) -> None:
        self._scripts, self._reading = scripts, reading
        self._routines = _Routines(scripts.values())
        self._unread: set[tuple[str, int, str]] = set()
        self._single_values: dict[tuple[str, str], tuple[str, int, str]] = {}  # By source and target.
        self._inlined: list[Link] = []
        for file, script in scripts.items():
            reading.tables |= dict.fromkeys(sorted(script.tables), "")
            for key in {key_of(name) for name in ([_stem(file)] if script.is_one_query else script.tables)}:
                reading.files.setdefault(key, []).append(file)
        lasting = {key_of(name).rpartition(".")[2] for script in scripts.values() for name in script.created}
        temporaries = (each for script in scripts.values() for each in script.temporaries.items())
        self._creators = {key_of(name): routine for name, routine in temporaries if key_of(name) not in lasting}
        # HANA's table of one row.
        self._no_sources = {"dummy", "sys.dummy"} - reading.files.keys() if may_be_hana else set()

    def add_flows(self, file: str, script: Script) -> None:
        loads = [flow for flow in script.flows if flow.target.kind == "table" and flow.target.name != OWN_TABLE]
        checks = [flow for flow in script.flows if flow.target == Node(OWN_TABLE)]
        for flow in checks if script.is_one_query else loads:
            self._add(file, flow)
        if checks and not script.is_one_query:
            used = {*(key_of(each.name) for flow in loads for each in flow.sources), *map(key_of, script.tables)}
            for flow in checks:
                if others := [s.name for s in flow.sources if s.kind == "table" and key_of(s.name) not in used]:
                    warning = f"{file}, line {flow.line}: a SELECT from {listed(others)} is taken to load nothing"
                    self._reading.warnings.append(warning)

    def _add(self, file: str, flow: Flow) -> None:
        target, place = flow.target.name or _stem(file), f"{file}, line"
        tables, unknown = self._routines.tables_in(flow.sources)
        linked = {target_key := key_of(target)}
        for table in tables:
            key = key_of(table.name)
            if not key or key in self._no_sources:
                continue
            if flow.routine and (creator := self._creators.get(key) or self._creators.get(target_key)):
                reason = f"{flow.routine} uses a temp table of {creator}, and its rows are not followed between them"
                self._unread.add((file, flow.line, reason))
            elif table.via and key != target_key:
                remark = f"{target} takes a single value from {table.name} in {table.via}, which is not a link"
                self._single_values.setdefault((key, target_key), (file, flow.line, remark))
            elif key not in linked:
                linked.add(key)
                links = self._inlined if flow.is_inlined else self._reading.links
                links.append(Link(table.name, target, place, flow.line, flow.routine))
        for routine in unknown:
            missing = "code" if routine.kind == "result" else "CREATE TRIGGER"
            reason = f"{target} is loaded through {routine.name}, whose {missing} is not among the files read"
            self._unread.add((file, flow.line, reason))

    def finish(self) -> None:
        reading = self._reading
        stated = {(link.source, link.target, link.process) for link in reading.links}
        reading.links += [link for link in self._inlined if (link.source, link.target, link.process) not in stated]
        pairs = {(key_of(source), key_of(target)) for source, target in {link[:2] for link in reading.links}}
        self._settle_notes({*reading.files, *(source for source, _ in pairs)})
        # A batch id or a watermark is no link. But a table that has nothing else would pass for one with no source.
        explained = {target for _, target in pairs}
        for (source, target), (file, line, remark) in self._single_values.items():
            if target not in explained:
                explained.add(target)
                self._unread.add((file, line, remark))
            elif (source, target) not in pairs:
                reading.warnings.append(f"{file}, line {line}: {remark}")
        reading.unread += [f"{file}, line {line}: {reason}" for file, line, reason in sorted(self._unread)]

    def _settle_notes(self, tables: set[str]) -> None:
        names = tables | {key.rpartition(".")[2] for key in tables}
        stems = {key_of(_stem(file)) for file in self._scripts}
        inlined = {name for script in self._scripts.values() for name in script.inlined}
        for file, script in self._scripts.items():
            for note in sorted(script.notes, key=lambda note: (note.line, note)):
                if note.kind == "description" and note.names[0]:
                    self._reading.tables[note.names[0]] = note.text
                elif note.kind == "columns" and (files := self._reading.files.get(key_of(note.names[0]))):
                    files += {file}.difference(files)
                elif note.kind == "include" and key_of(_stem(note.text)) not in stems:
                    self._unread.add((file, note.line, f"it runs {note.text}, which is not among the files read"))
                elif self._hides_a_flow(note, names) or (note.kind == "unread" and note.routine not in inlined):
                    self._unread.add((file, note.line, note.text))

    def _hides_a_flow(self, note: Note, tables: set[str]) -> bool:
        """Whether code that is not at hand is given a known table, or two names that look like tables."""
        if note.kind != "mention" or self._routines.find(note.routine) or writes_messages(note.routine):
            return False
        alike = [name for name in note.names if note.routine and _NAME_OF_A_TABLE.fullmatch(name)]
        return len(alike) > 1 or any(key_of(name) in tables for name in note.names)


def _broken_chains(reading: Reading) -> Iterator[str]:
    """A table that is loaded as `dbo.t` and read as `t` cuts its chain in two, and `t` would pass for a start."""
    loaded = {key_of(name): name for name in dict.fromkeys(link.target for link in reading.links)}
    by_last_part = defaultdict(list)
    for key in loaded:
        by_last_part[key.rpartition(".")[2]].append(key)
    feeds: dict[str, list[str]] = defaultdict(list)
    for link in reading.links:
        feeds[link.source].append(link.target)
    twins = {
        (key, other): f"{name} / {loaded[other]}"
        for name, targets in feeds.items()
        if (key := key_of(name)) not in reading.files
        for other in by_last_part[key.rpartition(".")[2]]
        if (key.endswith(f".{other}") or other.endswith(f".{key}")) and other not in map(key_of, targets)
    }
    if twins:
        pairs = listed(twins.values(), most=2)
        yield f"Chains may be cut: names with and without a schema count as two tables ({pairs})."


def _warnings_about_names(scripts: dict[str, Script], reading: Reading) -> Iterator[str]:
    names = set(map(key_of, {name for link in reading.links for name in link[:2]}))
    by_stem = defaultdict(list)
    for file, script in scripts.items():
        for name in sorted(script.temporaries):
            if key_of(name) in names:
                yield f"{name} is a temp table in {file}, and counts as a lasting table elsewhere"
        if script.is_one_query:
            by_stem[key_of(_stem(file))].append(file)
    yield from (f"{listed(files)} have one name, so they load one table" for files in by_stem.values() if files[1:])


def _stem(path: str) -> str:
    return tidy(PurePosixPath(path.replace("\\", "/")).stem)
