"""What a piece of ABAP reads from the database, and where it may read more than can be seen."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import abap_parser

from bearings.wording import shortened

# Parsing costs a hundred times more than a search, and many routines neither read nor call.
_MAY_READ = ("select", "exec", "database")
_MAY_CALL = ("call", "perform", "include", "submit", "create", "new ", "=>", "->")
_SELECT = re.compile(r"""(?!\*)(?:[^"'`|]*[\s.(])?select(?::|\s|$)""")  # With no comment or literal before it.
_DEFINITION = re.compile(r"^[ \t]*(?:form|method)\s+([\w/~]+)", re.MULTILINE | re.IGNORECASE)


class Finding(NamedTuple):
    line: int  # From 1.
    table: str = ""  # What is read,
    doubt: str = ""  # or why that is not known.


def findings_in(code: str, at_hand: Iterable[str]) -> list[Finding]:
    """Calling a procedure hides nothing if it is defined in the code `at_hand`."""
    lowered = code.lower()
    reads = _reads(code + "\n.", lowered) if any(word in lowered for word in _MAY_READ) else ()
    calls = _calls(code + "\n.", at_hand) if any(word in lowered for word in _MAY_CALL) else ()
    return sorted({*reads, *calls})


def _reads(code: str, lowered: str) -> Iterator[Finding]:
    parsed: set[int] = set()
    for access in abap_parser.db_access(code):
        line = access["span"]["start"]["row"]
        if access["tables"] or "native_sql" in access:
            parsed.update(range(line, access["span"]["end"]["row"] + 1))
        if "native_sql" in access:
            yield Finding(line, doubt="runs native SQL")
            continue
        for table in access["tables"]:
            is_read = access["operation"] == "select" or table["role"] == "subquery"
            if not is_read or table["role"] in ("internal_table", "cte"):
                continue
            name = table.get("resolved", "") if table["dynamic"] else table["name"]
            if name and " " not in name:
                yield Finding(line, name.removeprefix("*"))  # An old way to name a second work area.
            else:
                yield Finding(line, doubt=f"selects from a dynamic table name, ({table['name']})")
    for line, text in enumerate(lowered.split("\n"), 1):
        if "select" in text and line not in parsed and _SELECT.match(text):
            yield Finding(line, doubt="has a SELECT that could not be parsed")


def _calls(code: str, at_hand: Iterable[str]) -> Iterator[Finding]:
    procedures = {name.lower() for each in at_hand for name in _DEFINITION.findall(each)}
    for call in abap_parser.calls(code):
        name = call.get("name", "")
        is_local = call["kind"] in ("form", "method") and "program" not in call and call.get("receiver", "me") == "me"
        if not call["resolved"] and not (is_local and name.lower() in procedures):
            doubt = f"calls code that is not in the exports: {shortened(call['text'], 80)}"
            yield Finding(call["span"]["start"]["row"], doubt=doubt)
