"""The `database` section: the target database, and SAP's extracts to compare it with."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from bearings.settings.section import ONE_OR_MANY, Section


class DatabaseSettings(Section):
    """Once loaded, `extracts` is absolute, and so is a `url` that names a DuckDB file."""

    url: str = Field(default="", repr=False)
    schemas: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    ignore_columns: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    extracts: Path | None = None
    numbers: str = ""
