"""Reads the SQL files of a folder, or one file."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bearings.errors import UserError
from bearings.settings.lineage import LineageSource
from bearings.text import decode, sendable
from bearings.wording import counted, listed
from bearings_graph.code_files import bytes_of, encoding_notice
from bearings_graph.reading import Reading
from bearings_graph.sql.cache import ScriptCache
from bearings_graph.sql.dialects import DEFAULT, dialect_named, other_dialect
from bearings_graph.sql.joining import join
from bearings_graph.sql.script import Script


def read_sql(source: LineageSource, files: list[Path], report: Callable[[str], None]) -> Reading:
    if not files:
        raise UserError(f"{source.path} holds no SQL files. Name a folder of .sql files, or one file of lineage.")
    reading = Reading(source.path.name, "sql", unit="statement")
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
    join(scripts, reading)
    reading.summary.append(f"{counted(len(scripts), 'SQL file')}, read as {source.dialect or DEFAULT}")
    reading.notices += _notices(scripts, source)
    return reading


def _parse(source: LineageSource, content: bytes) -> Script:
    from bearings_graph.sql.walking import read_script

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
