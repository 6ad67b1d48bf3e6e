"""An entry under `lineage`."""

import codecs
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from bearings.settings.section import ANY_CASE, Section
from bearings.text import DEFAULT_CODE_PAGE

Kind = Literal["sheet", "sql", "sap", "dbt", "openlineage"]


class LineageSource(Section):
    """One file or folder of dependencies. Once loaded, `path` is absolute."""

    path: Path
    kind: Annotated[Kind, ANY_CASE] | None = None  # Told from the files unless it is given.
    side: Annotated[Literal["source", "target"], ANY_CASE] = "source"
    sheet: str = ""
    header_row: int | None = Field(default=None, ge=1)
    source: str = ""
    target: str = ""
    separator: str = ""
    fill_down: bool = False
    dialect: str = ""
    encoding: str = DEFAULT_CODE_PAGE

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            codecs.lookup(name)
        except LookupError:
            raise ValueError(f"unknown encoding '{name}'. Use a name such as windows-1252 or cp866.") from None
        return name
