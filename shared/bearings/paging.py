"""Fits a list into replies of bounded size."""

from collections.abc import Iterable, Iterator, Sequence

from bearings.errors import UserError
from bearings.limits import REPLY_CHARACTERS
from bearings.wording import counted

_LINE_CHARACTERS = 4_000
_HEAD_CHARACTERS = 5_000
_FOOT_CHARACTERS = 100


def page(head: Sequence[str], body: Iterable[str], offset: int = 0, stop: int | None = None) -> str:
    """The head, which holds the totals and is on every page, then the body's lines from `offset` while they fit.

    `stop` ends the page at that line, if it comes first.
    """
    lines = (part for text in body for line in text.split("\n") for part in _folded(line))
    shown = [clipped("\n".join(filter(None, head)), _HEAD_CHARACTERS)]
    room = REPLY_CHARACTERS - len(shown[0]) - _FOOT_CHARACTERS
    number = -1
    # The lines beyond this page are never made.
    for number, line in enumerate(lines):
        if 0 <= offset <= number:
            room -= len(line) + 1
            if room < 0 or number == stop:
                shown.append(f"(More follows: call again with offset={number})")
                break
            shown.append(line)
    if offset and len(shown) == 1:
        raise UserError(
            f"offset={offset} is outside this list of {counted(number + 1, 'line')}. Leave it out to start."
        )
    return "\n".join(shown)


def clipped(text: str, most: int = REPLY_CHARACTERS) -> str:
    """Text that cannot be paged, cut to size with a line that says so."""
    if len(text) <= most:
        return text
    kept = most - _FOOT_CHARACTERS
    return f"{text[:kept]}\n({len(text) - kept} more characters do not fit in a reply)"


def _folded(line: str) -> Iterator[str]:
    """Break a very long line, after a comma where it has one; what follows is indented."""
    start, indent = 0, ""
    while len(line) - start > _LINE_CHARACTERS:
        end = start + _LINE_CHARACTERS
        comma = line.rfind(", ", start + 1, end)
        yield indent + line[start : comma + 1 if comma > 0 else end]
        start, indent = comma + 2 if comma > 0 else end, "  "
    yield indent + line[start:]
