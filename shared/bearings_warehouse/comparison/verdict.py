"""The outcome of a comparison."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Comparison:
    result: Literal["match", "differs", "partial"]
    rows: int  # The extract's.
    missing: int  # Rows of the extract that the table lacks.
    extra: int
    changed: int
    headline: str
    details: tuple[str, ...]  # They quote rows, so they belong in a reply and never in a record.
