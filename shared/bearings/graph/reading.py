"""What a reader makes of one lineage source."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


class Link(NamedTuple):
    """Data flows from source to target. Both are tidy names, as written; a link may be stated many times."""

    source: str
    target: str
    place: str  # `deps.xlsx, sheet S2T, row` or `load.sql, line`: one string that many links share.
    number: int = 0  # The row or line, from 1; 0 where the place says it all.
    process: str = ""

    @property
    def origin(self) -> str:
        return f"{self.place} {self.number}" if self.number else self.place


@dataclass
class Reading:
    label: str  # The file or folder's name.
    is_code: bool = False  # SQL, dbt or OpenLineage, as against a sheet that is kept by hand.
    links: list[Link] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)  # Name to description: for those with one, or with no link.
    summary: list[str] = field(default_factory=list)  # What was read: sheets and columns, or counts of files.
    unread: list[str] = field(default_factory=list)  # One line for each row or statement, with its place and why.
    unit: str = "row"  # What `unread` counts.
    notices: list[str] = field(default_factory=list)  # Short lines for every answer, such as an assumed encoding.
    doubts: Callable[[], list[str]] = list  # Findings for check_lineage alone, which may be slow to get.
