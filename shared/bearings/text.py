"""Bytes to text."""

from typing import NamedTuple

DEFAULT_CODE_PAGE = "windows-1251"


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith("utf")


def decode(data: bytes, code_page: str = DEFAULT_CODE_PAGE) -> Decoded:
    """Read Unicode as Unicode and anything else as `code_page`: detectors guess wrong on mostly Latin codes."""
    from bs4 import UnicodeDammit

    if not data:  # It would log a false warning, and older versions give the text b''.
        return Decoded("", "utf-8")
    result = UnicodeDammit(data, user_encodings=["utf-8", code_page])
    return Decoded(result.unicode_markup or "", result.original_encoding or "utf-8")


def from_system(text: str) -> str:
    """Mend an argument or a variable: where the locale is ASCII, Python gives its UTF-8 bytes as lone surrogates."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def sendable(text: str) -> str:
    """Replace lone surrogates, which undecodable file names produce and which would kill the SDK's writer."""
    return text.encode("utf-8", "replace").decode("utf-8")
