"""What the page shows where no script runs, as in a mail program's preview: the progress, and what is blocked."""

from collections.abc import Iterator
from html import escape
from typing import Any

from bearings.wording import counted
from bearings_registry.board.snapshot import Snapshot

_MOST_BLOCKED = 100


def preview(board: Snapshot) -> str:
    """Plain markup, which still reads well where the styles are dropped too."""
    return "\n".join(['<main id="preview">', *_progress(board), *_blocked(board), "</main>"])


def _progress(board: Snapshot) -> Iterator[str]:
    progress, broken = board["progress"], board["brokenRecords"]
    yield '<section class="card">'
    yield f"<h2>{progress['headline']}</h2>"
    yield f'<progress max="{progress["total"] or 1}" value="{progress["migrated"]}"></progress>'
    yield f"<p>{escape(progress['outlook'])}</p>"
    for warning in board["warnings"]:
        yield f'<p class="problem">{escape(warning)}</p>'
    if broken:
        yield f'<p class="problem">{counted(len(broken), "broken record")}: the figures may be incomplete.</p>'
    yield f'<p class="quiet">As of {board["writtenAt"][:10]}. Open this file in a browser for the whole board.</p>'
    yield "</section>"


def _blocked(board: Snapshot) -> Iterator[str]:
    blocked = [board["objects"][number] for number in board["blocked"]]
    yield '<section class="card">'
    yield f"<h2>{f'{len(blocked)} blocked' if blocked else 'Nothing is blocked'}</h2>"
    yield from map(_blocked_line, blocked[:_MOST_BLOCKED])
    if len(blocked) > _MOST_BLOCKED:
        yield f"<p>And {len(blocked) - _MOST_BLOCKED} more.</p>"
    yield "</section>"


def _blocked_line(facts: dict[str, Any]) -> str:
    name, owner = escape(facts["name"]), escape(facts.get("owner", "no owner"))
    held_up = f", holds up {counted(facts['holdsUp'], 'table')}" if "holdsUp" in facts else ""
    reason = escape(facts.get("reason", "No reason is given."))
    return f'<p><b>{name}</b> <span class="quiet">({owner}{held_up})</span><br>{reason}</p>'
