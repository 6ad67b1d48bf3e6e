"""What a piece of ABAP reads from the database, and where it may read more than can be seen."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import abap_parser

from bearings.wording import shortened

# Parsing costs a hundred times more than a search, and many routines neither read nor call.
_MAY_READ = re.compile(r"select|exec\s|database")
_MAY_CALL = re.compile(r"call|perform|include|submit|create|new\s|=>|->")
_SELECT = re.compile(r"\s*select(?::|\s|$)")
_DEFINITION = re.compile(r"^[ \t]*(?:form|method)\s+([\w/~]+)", re.MULTILINE | re.IGNORECASE)


class Finding(NamedTuple):
    line: int  # From 1.
    table: str = ""  # What is read,
    doubt: str = ""  # or why that is not known.


def procedures_in(code: str) -> set[str]:
    return {name.lower() for name in _DEFINITION.findall(code)}


def findings_in(code: str, procedures: Collection[str]) -> list[Finding]:
    """`procedures` are those whose code is at hand, so that calling one hides nothing."""
    lowered = code.lower()
    reads = _reads(code + "\n.", lowered) if _MAY_READ.search(lowered) else ()
    calls = _calls(code + "\n.", procedures) if _MAY_CALL.search(lowered) else ()
    return sorted({*reads, *calls})


def _reads(code: str, lowered: str) -> Iterator[Finding]:
    parsed: set[int] = set()
    for access in abap_parser.db_access(code):
        line = access["span"]["start"]["row"]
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
                yield Finding(line, name)
            else:
                yield Finding(line, doubt=f"selects from a dynamic table name, ({table['name']})")
    for line, text in enumerate(lowered.split("\n"), 1):
        if "select" in text and line not in parsed and _SELECT.match(text):
            yield Finding(line, doubt="has a SELECT that could not be parsed")


def _calls(code: str, procedures: Collection[str]) -> Iterator[Finding]:
    for call in abap_parser.calls(code):
        name = call.get("name", "")
        is_local = call["kind"] in ("form", "method") and "program" not in call and call.get("receiver", "me") == "me"
        if not call["resolved"] and not (is_local and name.lower() in procedures):
            doubt = f"calls code that is not in the exports: {shortened(call['text'], 80)}"
            yield Finding(call["span"]["start"]["row"], doubt=doubt)
