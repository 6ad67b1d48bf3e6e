"""Joins the scripts of a folder, or one script, into a `Reading`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from bearings.errors import UserError
from bearings.graph.readers.code_files import bytes_of, check_link_count, encoding_notice
from bearings.graph.readers.sql.cache import ScriptCache
from bearings.graph.readers.sql.dialects import DEFAULT, dialect_named, other_dialect
from bearings.graph.readers.sql.script import OWN_TABLE, Flow, Script, Source
from bearings.graph.reading import Link, Reading
from bearings.names import key_of, tidy
from bearings.settings.project import LineageSource
from bearings.text import decode, sendable
from bearings.wording import counted, listed

# Functions that make rows out of their arguments, and that sqlglot does not know by name.
_BUILT_IN = re.compile(
    r"sys\.|(?:.*\.)?(?:jsonb?_|regexp_|generate_|pg_|xml|odci|string_(?:split|to)|ts_|st_|read_|_pg_)"
    r"|(?:.*\.)?(?:nodes|unnest|each|[sa]keys|svals|aclexplode|flatten|split_to_table|generator|numbers|openxml|range)$"
)


def read_sql(source: LineageSource, files: list[Path], report: Callable[[str], None]) -> Reading:
    if not files:
        raise UserError(f"{source.path} holds no SQL files. Name a folder of .sql files, or one file of lineage.")
    reading = Reading(source.path.name, is_code=True, unit="statement")
    cache = ScriptCache(source)
    scripts: dict[str, Script] = {}
    for done, file in enumerate(files):
        report(f"{done} of {counted(len(files), 'SQL file')} in {reading.label}")
        name = sendable(file.name if file == source.path else file.relative_to(source.path).as_posix())
        try:
            content = bytes_of(file)
        except (OSError, UserError) as error:
            if file == source.path:
                raise
            reading.unread.append(f"{name}: {error.strerror if isinstance(error, OSError) else error}")
        else:
            scripts[name] = cache.script(content, partial(_parse, source))
    cache.drop_unused()
    _Joiner(scripts, reading).join()
    reading.summary.append(f"{counted(len(scripts), 'SQL file')}, read as {source.dialect or DEFAULT}")
    reading.notices += _notices(scripts, source)
    return reading


def _parse(source: LineageSource, content: bytes) -> Script:
    from bearings.graph.readers.sql.walking import read_script

    dialect = dialect_named(source.dialect)
    decoded = decode(content, source.encoding)
    text = decoded.text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text[:1000]:
        return Script(unread=[(1, "the file is not text, or is UTF-16 with no byte order mark. Save it as UTF-8")])
    script = read_script(text, dialect)
    script.looks_like = other_dialect(text, dialect)
    script.code_page = "" if decoded.is_unicode else decoded.encoding
    return script


def _notices(scripts: dict[str, Script], source: LineageSource) -> Iterator[str]:
    if coded := [name for name, script in scripts.items() if script.code_page]:
        yield encoding_notice(coded, scripts[coded[0]].code_page)
    for other, _ in Counter(script.looks_like for script in scripts.values() if script.looks_like).most_common(2):
        files = listed([name for name, script in scripts.items() if script.looks_like == other], most=2)
        if other == "dbt":
            yield f"dbt models ({files}) were read without their macros. Name target/manifest.json instead."
        else:
            yield (
                f"Links may be wrong: SQL that looks like {other} ({files}) was read as {source.dialect or DEFAULT}. "
                f"Set `dialect: {other}` under `lineage` in bearings.yaml."
            )


class _Joiner:
    """Settles what one script cannot know alone."""

    def __init__(self, scripts: dict[str, Script], reading: Reading) -> None:
        self._scripts, self._reading = scripts, reading
        self._doubts: list[str] = []
        # By kind and name without the schema, then by full name.
        self._routines: dict[tuple[str, str], dict[str, list[Source]]] = defaultdict(dict)
        for script in scripts.values():
            for kind, routines in (("result", script.results), ("trigger", script.triggers)):
                for name, sources in routines.items():
                    self._routines[kind, _last_part(name)].setdefault(key_of(name), []).extend(sources)

    def join(self) -> None:
        reading = self._reading
        file_names = {key_of(PurePosixPath(file).stem) for file in self._scripts}
        for file, script in self._scripts.items():
            unread = list(script.unread)
            for flow in script.flows:
                # In a script that loads tables by name, a SELECT only shows or checks its work.
                if flow.target != OWN_TABLE or not script.tables:
                    unread += [(flow.line, reason) for reason in self._link(file, flow)]
            for line, path in script.includes:
                if key_of(PurePosixPath(path.replace("\\", "/")).stem) not in file_names:
                    unread.append((line, f"it runs {path}, which is not among the files read"))
            reading.unread += [f"{file}, line {line}: {reason}" for line, reason in sorted(set(unread))]
            reading.tables |= dict.fromkeys(sorted(script.tables), "")
            check_link_count(reading.label, len(reading.links))
        for script in self._scripts.values():
            reading.tables |= script.descriptions
        reading.doubts = self._all_doubts

    def _link(self, file: str, flow: Flow) -> list[str]:
        """Add a flow's links. The result says why any may be missing."""
        target, place = flow.target or tidy(PurePosixPath(file).stem), f"{file}, line"
        tables, unknown = self._tables(flow.sources)
        linked = {key_of(target)}
        for table in sorted(tables, key=lambda table: (bool(table.variable), table.name)):
            if key_of(table.name) in linked:
                continue
            linked.add(key_of(table.name))
            if table.variable:
                self._doubts.append(
                    f"{place} {flow.line}: {target} uses a single value from {table.name} ({table.variable}), "
                    "which is not counted as a link"
                )
            else:
                self._reading.links.append(Link(table.name, target, place, flow.line, flow.routine))
        return [
            f"{target} is loaded from {routine.name}, whose code is not among the files read"
            if routine.kind == "result"
            else f"{target} is loaded by {routine.name}, whose CREATE TRIGGER is not among the files read"
            for routine in unknown
        ]

    def _tables(self, sources: Iterable[Source]) -> tuple[list[Source], list[Source]]:
        """The tables behind the sources, and the routines that could not be looked into."""
        tables, unknown = [], []
        waiting = list(sources)
        seen = set(waiting)
        for source in waiting:
            if source.kind == "table":
                tables.append(source)
            elif (inner := self._inside(source)) is not None:
                fresh = {each._replace(variable=source.variable or each.variable) for each in inner} - seen
                seen |= fresh
                waiting += sorted(fresh)
            elif source.kind == "trigger" or not _BUILT_IN.match(key_of(source.name)):
                unknown.append(source)
        return tables, unknown

    def _inside(self, routine: Source) -> list[Source] | None:
        key = key_of(routine.name)
        namesakes = self._routines.get((routine.kind, _last_part(key)), {})
        if key in namesakes:
            return namesakes[key]
        fitting = [name for name in namesakes if name.endswith(f".{key}") or key.endswith(f".{name}")]
        return namesakes[fitting[0]] if len(fitting) == 1 else None

    def _all_doubts(self) -> list[str]:
        links, scripts = self._reading.links, self._scripts
        names = {key_of(name): name for link in links for name in (link.source, link.target)}
        doubts = list(self._doubts)
        for key, name in names.items():
            if (shorter := key.partition(".")[2]) and (other := names.get(shorter) or names.get(_last_part(key))):
                doubts.append(f"{other} and {name} count as two tables. If they are one, write its name one way")
        for file, script in scripts.items():
            for name in sorted(script.temporaries):
                if key_of(name) in names:
                    doubts.append(f"{name} is a temp table in {file}, and counts as a lasting table elsewhere")
        namesakes = defaultdict(list)
        for file, script in scripts.items():
            if script.flows and not script.tables:
                namesakes[key_of(PurePosixPath(file).stem)].append(file)
        doubts += [
            f"{listed(files)} have one name, so they load one table" for files in namesakes.values() if files[1:]
        ]
        return doubts


def _last_part(name: str) -> str:
    return key_of(name).rpartition(".")[2]
