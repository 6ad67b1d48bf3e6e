"""Names with something added, such as `stg_orders (delta)`, which would cut a chain in two."""

import re
from collections.abc import Iterable

from bearings.names import key_of
from bearings_graph.reading import Link, Reading
from bearings_graph.sheet.cells import is_code

_UNUSUAL = re.compile(r'[ \["`]|^[^/]+/')  # Not SAP's /BIC/AZ1.
_REMARKED = re.compile(r"(\S+?)( ?\([^()]*\)| [-–—] .+| (?:as|AS) \w+| [a-z])")
_QUOTES = re.compile(r'[\[\]"`]')
_ODD = re.compile(r" \(| [-+&/] |[_.]\w* |\?.* | .*\?| [a-z]\w?$| (?:as|AS) |^\w+(?:/\w+)+$")


def drop_remarks(reading: Reading) -> list[str]:
    """Read such a name as the tables that the file also names plainly, and say which were read so.

    Nothing else is safe to cut: `CRM (orders)` and `CRM (leads)` are two tables.
    """
    names = {link.source for link in reading.links} | {link.target for link in reading.links} | set(reading.tables)
    unusual = list(filter(_UNUSUAL.search, names))
    known = set(map(key_of, names)) if unusual else set()
    plain = {name: parts for name in unusual if (parts := _plain_names(name, known))}
    if not plain:
        return []
    for source, target, *_ in reading.links:  # `dim_a (SAP)` is not the `dim_a` that it loads.
        if source != target and plain.get(source, [source]) == plain.get(target, [target]):
            plain.pop(source, None)
            plain.pop(target, None)
    first = _first_links(reading.links)
    reading.links = [
        Link(source, target, *link[2:])
        for link in reading.links
        for source in plain.get(link.source, [link.source])
        for target in plain.get(link.target, [link.target])
    ]
    for name in [name for name in reading.tables if name in plain]:
        description = reading.tables.pop(name)
        reading.tables |= {part: reading.tables.get(part) or description for part in plain[name]}
    return [
        f'{link.origin}: "{name}" was read as {" and ".join(plain[name])}.'
        for name, link in first.items()
        if name in plain
    ]


def odd_names(links: Iterable[Link]) -> list[str]:
    """Names that may still hold a remark, or be two. Slow for a large sheet, so it waits until it is asked for."""
    first = _first_links(links)
    are_phrases_rare = 5 * sum(" " in name for name in first) < len(first)
    return [
        f'{link.origin}: "{name}" was read as the name of one table.'
        for name, link in first.items()
        if _ODD.search(name) or (are_phrases_rare and name.count(" ") > 1)
    ]


def _plain_names(name: str, known: set[str]) -> list[str]:
    if (unquoted := _QUOTES.sub("", name)) != name and key_of(unquoted) in known:
        return [unquoted]
    parts = re.split(" ?/ ?| ", name)
    if len(parts) > 1 and all(is_code(part) and key_of(part) in known for part in parts):
        return parts
    remarked = _REMARKED.fullmatch(name)
    # `Sales (EU)` may well be a table beside `Sales`.
    if remarked and key_of(head := remarked[1]) in known and (is_code(head) or head.isupper()):
        return [head]
    return []


def _first_links(links: Iterable[Link]) -> dict[str, Link]:
    first: dict[str, Link] = {}
    for link in links:
        first.setdefault(link.source, link)
        first.setdefault(link.target, link)
    return first
