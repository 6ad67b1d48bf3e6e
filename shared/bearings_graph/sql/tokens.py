"""Tokens, and small ways to look at a list of them."""

import re
from collections.abc import Container, Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

Kind = Literal["word", "quoted", "string", "variable", "template", "number", "symbol", "command", "unclosed"]

BATCH_END = "<GO>"
COMMAND = "<COMMAND>"


class Token(NamedTuple):
    kind: Kind
    text: str
    word: str  # For matching: a symbol, a word in upper case, `'` for a string, `?` for what cannot be a keyword.
    line: int
    space: str = " "  # What stands between it and the token before, comments too.

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted", "variable", "template")

    @property
    def value(self) -> str:
        """A string or a name without its quotes."""
        if self.kind not in ("string", "quoted"):
            return self.text
        if wrapped := re.fullmatch(r"(\$\w*\$|'''(?!')|\"\"\")(.*)\1|[nN]?[qQ]'.(.*).'", self.text, re.DOTALL):
            return wrapped[2] or wrapped[3] or ""
        quote = self.text[-1]
        return self.text.lstrip("nNeErRbB")[1:-1].replace(quote * 2, quote)


Tokens = list[Token]


def word(tokens: Tokens, index: int) -> str:
    return tokens[index].word if 0 <= index < len(tokens) else ""


def phrase(tokens: Tokens, start: int = 0, length: int = 12) -> str:
    """The words from `start` on, each followed by a space, for a regular expression to look at."""
    return "".join([token.word + " " for token in tokens[max(start, 0) : start + length]])


def says(tokens: Tokens, index: int, pattern: str) -> bool:
    """Whether the words at `index` match the pattern, which must end where a word does."""
    return bool(re.match(f"(?:{pattern}) ", phrase(tokens, index)))


def has(tokens: Tokens, *words: str) -> bool:
    return not set(words).isdisjoint(map(attrgetter("word"), tokens))


def outside_brackets(tokens: Tokens, start: int = 0) -> Iterator[int]:
    """The indexes of the tokens that no bracket opened from `start` on encloses. Outermost brackets are among them."""
    depth = 0
    for index in range(start, len(tokens)):
        current = tokens[index].word
        depth -= current == ")"
        if depth <= 0:
            yield index
        depth += current == "("


def find(tokens: Tokens, words: Container[str], start: int = 0) -> int:
    """The index of the first of these words outside brackets, or the length."""
    return next((index for index in outside_brackets(tokens, start) if tokens[index].word in words), len(tokens))


def after_brackets(tokens: Tokens, index: int) -> int:
    """The index past the brackets that open at `index`, if any do."""
    return find(tokens, {")"}, index) + 1 if word(tokens, index) == "(" else index


def inside_brackets(tokens: Tokens, index: int) -> Tokens:
    return tokens[index + 1 : after_brackets(tokens, index) - 1]


def separated(tokens: Tokens, separators: Container[str] = (",",)) -> Iterator[Tokens]:
    start = 0
    while start < len(tokens):
        end = find(tokens, separators, start)
        if end > start:
            yield tokens[start:end]
        start = end + 1


def name_at(tokens: Tokens, index: int) -> tuple[str, int]:
    """The dotted name at `index`, without quotes, and the index past it. Empty if there is none."""
    name = ""
    while index < len(tokens) and tokens[index].is_name:
        name += tokens[index].value
        index += 1
        # BigQuery allows a hyphen in a project's name, and T-SQL an empty part between dots.
        if word(tokens, index) != "." and (word(tokens, index) != "-" or tokens[index].space):
            break
        while word(tokens, index) in (".", "-") or (index < len(tokens) and tokens[index].kind == "number"):
            name += tokens[index].text
            index += 1
    return " ".join(name.split()), index


def text_of(tokens: Tokens) -> str:
    """The tokens as SQL on one line, without comments."""
    return "".join([" " + token.text if token.space else token.text for token in tokens]).strip()


def source_of(tokens: Tokens) -> str:
    """The tokens as they were written."""
    return "".join(token.space + token.text for token in tokens).removeprefix(tokens[0].space)


def literal(text: str) -> Tokens:
    return [Token("string", f"$literal${text}$literal$", "'", 0)]


def keywords(text: str) -> Tokens:
    """Tokens to put into a statement. Each ends in a space, so as not to join the word after it."""
    return [Token("word", each + " ", each, 0) for each in text.split()]
