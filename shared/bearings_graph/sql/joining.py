"""Turns scripts into links, settling what one script cannot know alone."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from bearings.names import key_of, tidy
from bearings.wording import listed
from bearings_graph.code_files import check_link_count
from bearings_graph.reading import Link, Reading
from bearings_graph.sql.routines import Routines
from bearings_graph.sql.script import OWN_TABLE, Flow, Script


def join(scripts: dict[str, Script], reading: Reading) -> None:
    """Fill the reading from the scripts, which are given by their paths inside the folder."""
    joiner = _Joiner(scripts)
    for file, script in scripts.items():
        joiner.add(file, script)
        check_link_count(reading.label, len(joiner.links))
        reading.tables |= dict.fromkeys(sorted(script.tables), "")
    for script in scripts.values():
        reading.tables |= {name: description for name, description in script.descriptions.items() if name}
    reading.links = joiner.links
    value_doubts = joiner.settle_single_values()
    reading.unread += [f"{file}, line {line}: {reason}" for file, line, reason in sorted(joiner.unread)]
    reading.notices += _broken_chains(reading)
    reading.warnings = [*_doubts_about_names(scripts, reading), *joiner.doubts, *value_doubts]


class _Joiner:
    def __init__(self, scripts: dict[str, Script]) -> None:
        self.links: list[Link] = []
        self.unread: set[tuple[str, int, str]] = set()
        self.doubts: list[str] = []
        self._routines = Routines(scripts.values())
        self._stems = {key_of(_stem(file)) for file in scripts}
        self._single_values: dict[tuple[str, str], tuple[str, int, str]] = {}  # By source and target.

    def add(self, file: str, script: Script) -> None:
        self.unread |= {(file, line, reason) for line, reason in script.unread}
        for line, path in script.includes:
            if key_of(_stem(path)) not in self._stems:
                self.unread.add((file, line, f"it runs {path}, which is not among the files read"))
        checks = [] if script.is_one_query else [flow for flow in script.flows if flow.target == OWN_TABLE]
        for flow in script.flows:
            if flow.target != OWN_TABLE or not checks:
                self._link(file, flow)
        used = {key_of(source.name) for flow in script.flows if flow.target != OWN_TABLE for source in flow.sources}
        used |= set(map(key_of, script.tables))
        for flow in checks:
            if others := [each.name for each in flow.sources if each.kind == "table" and key_of(each.name) not in used]:
                self.doubts.append(f"{file}, line {flow.line}: a SELECT from {listed(others)} is taken to load nothing")

    def _link(self, file: str, flow: Flow) -> None:
        target, place = flow.target or _stem(file), f"{file}, line"
        tables, unknown = self._routines.tables_behind(flow.sources)
        linked = {key_of(target)}
        for table in tables:
            key = key_of(table.name)
            if table.variable and key != key_of(target):
                remark = f"{target} takes a single value from {table.name} in {table.variable}, which is not a link"
                self._single_values.setdefault((key, key_of(target)), (file, flow.line, remark))
            elif key not in linked:
                linked.add(key)
                self.links.append(Link(table.name, target, place, flow.line, flow.routine))
        for routine in unknown:
            missing = "code" if routine.kind == "result" else "CREATE TRIGGER"
            reason = f"{target} is loaded through {routine.name}, whose {missing} is not among the files read"
            self.unread.add((file, flow.line, reason))

    def settle_single_values(self) -> list[str]:
        """A batch id or a watermark is no link, and is only worth a doubt; the result lists those.

        But a table that is loaded from nothing else would pass for one with no source. That is reported as unread.
        """
        linked = {(key_of(link.source), key_of(link.target)) for link in self.links}
        explained = {target for _, target in linked}
        doubts = []
        for (source, target), (file, line, remark) in self._single_values.items():
            if target not in explained:
                explained.add(target)
                self.unread.add((file, line, remark))
            elif (source, target) not in linked:
                doubts.append(f"{file}, line {line}: {remark}")
        return doubts


def _broken_chains(reading: Reading) -> Iterator[str]:
    """A table that is loaded as `dbo.t` and read as `t` cuts its chain in two, and `t` would pass for a start."""
    pairs = {(key_of(link.source), key_of(link.target)) for link in reading.links}
    loaded = {key_of(link.target): link.target for link in reading.links}
    created = set(map(key_of, reading.tables))
    by_last_part = defaultdict(list)
    for key in loaded:
        by_last_part[key.rpartition(".")[2]].append(key)
    twins = [
        f"{name} / {loaded[other]}"
        for key, name in {key_of(link.source): link.source for link in reading.links}.items()
        if key not in loaded and key not in created
        for other in by_last_part[key.rpartition(".")[2]]
        if (key.endswith(f".{other}") or other.endswith(f".{key}")) and (key, other) not in pairs
    ]
    if twins:
        yield f"Chains may be cut: names with and without a schema count as two tables ({listed(twins, most=2)})."


def _doubts_about_names(scripts: dict[str, Script], reading: Reading) -> Iterator[str]:
    names = {key_of(name) for link in reading.links for name in (link.source, link.target)}
    namesakes = defaultdict(list)
    for file, script in scripts.items():
        for name in sorted(script.temporaries):
            if key_of(name) in names:
                yield f"{name} is a temp table in {file}, and counts as a lasting table elsewhere"
        if script.is_one_query:
            namesakes[key_of(_stem(file))].append(file)
    yield from (f"{listed(files)} have one name, so they load one table" for files in namesakes.values() if files[1:])


def _stem(path: str) -> str:
    return tidy(PurePosixPath(path.replace("\\", "/")).stem)
