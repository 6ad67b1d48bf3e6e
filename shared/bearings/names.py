"""How the names of tables, owners and statuses are compared."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Mapping
from unicodedata import normalize

from bearings.wording import shortened


def tidy(name: str) -> str:
    """The name as it is shown: trimmed, on one line, with single spaces."""
    return " ".join(name.split())


def key_of(name: str) -> str:
    """What all spellings of one name share."""
    if name.isascii():
        return " ".join(name.lower().split())
    return normalize("NFC", normalize("NFC", tidy(name)).casefold())


def searchable(text: str) -> str:
    """Text as a search sees it. Russian is written with and without the dots of ё."""
    return key_of(text).replace("ё", "е")


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text


def glob_matcher(pattern: str) -> Callable[[str], object]:
    """A test of keys against a pattern in which only `*` and `?` are special."""
    return re.compile(fnmatch.translate(key_of(pattern).replace("[", "[[]"))).match


def suggestion(name: str, known: Iterable[str], likeness: int = 60) -> str:
    """A sentence, with its leading space, that offers the nearest known names; empty if none is near."""
    return suggestion_among(name, {key_of(candidate): candidate for candidate in known}, likeness)


def suggestion_among(name: str, spellings: Mapping[str, str], likeness: int = 60) -> str:
    """As `suggestion`, for names that are already held by their keys."""
    from rapidfuzz import fuzz, process

    wanted = key_of(name)[:200]
    alike = process.extract(wanted, list(spellings), scorer=fuzz.ratio, limit=3, score_cutoff=likeness)
    containing = sorted([key for key in spellings if wanted in key] if wanted else [], key=len)
    nearest = list(dict.fromkeys([*(key for key, _, _ in alike), *containing[:2]]))
    return f" Did you mean {', '.join(shortened(spellings[key]) for key in nearest)}?" if nearest else ""
