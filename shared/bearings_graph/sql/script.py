"""Reads one file, from its bytes to its `Script`."""

from bearings.text import decode
from bearings_graph.sql.contraction import contract
from bearings_graph.sql.dialects import dialect_named, other_dialect
from bearings_graph.sql.dynamic import expand
from bearings_graph.sql.facts import Branch, Library, Note, Place, Routine, Script, Statement
from bearings_graph.sql.lexer import tokenize
from bearings_graph.sql.splitter import split
from bearings_graph.sql.statements import with_facts


def read_script(content: bytes, dialect: str, encoding: str, library: Library) -> Script:
    decoded, dialect = decode(content, encoding), dialect_named(dialect)
    if "\0" in decoded.text[:1000]:
        return _unread("the file is not text, or is UTF-16 with no byte order mark. Save it as UTF-8")
    try:
        script = contract(facts_of(decoded.text, dialect, library))
    except RecursionError:
        return _unread("the file is nested too deeply")
    script.looks_like = other_dialect(decoded.text.replace("\r", "\n"), dialect)
    script.code_page = "" if decoded.is_unicode else decoded.encoding
    return script


def facts_of(text: str, dialect: str, library: Library) -> list[Statement]:
    tokens = tokenize(text.replace("\r\n", "\n").replace("\r", "\n"), dialect)
    statements = split(tokens, Place(dialect, Routine(), (Branch(),)))
    return expand([with_facts(statement) for statement in statements], library)


def _unread(reason: str) -> Script:
    return Script(notes={Note("unread", reason, line=1)})
