"""Small phrases that many replies share."""

from collections.abc import Collection
from itertools import islice


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 link`, `2 links`."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Collection[str], most: int = 20, characters: int = 1_500) -> str:
    """`A, B and 3 more`: as many items as both bounds allow, then a count of the rest."""
    shown: list[str] = []
    for item in islice(items, most):
        characters -= len(item) + 2
        if shown and characters < 0:
            break
        shown.append(item)
    rest = len(items) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")


def shortened(text: str, most: int = 120) -> str:
    """The text on one line, with an ellipsis where it was cut."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def duration(seconds: float) -> str:
    """A rough length of time in its largest unit: `5 min`, `3 h`, `12 days`."""
    whole = max(0, int(seconds))
    if whole >= 86_400:
        return counted(whole // 86_400, "day")
    if whole >= 3_600:
        return f"{whole // 3_600} h"
    return f"{whole // 60} min" if whole >= 60 else f"{whole} s"
