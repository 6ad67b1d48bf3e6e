"""The `database` section: the target database, and SAP's extracts to compare it with."""

import re
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote

from pydantic import Field, field_validator

from bearings.errors import without_passwords
from bearings.settings.address import is_url
from bearings.settings.section import ONE_OR_MANY, Section


class DatabaseSettings(Section):
    """Once loaded, `extracts` is absolute, and so is a `url` that names a DuckDB file."""

    url: str = Field(default="", repr=False)
    schemas: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    ignore_columns: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    extracts: Path | None = None
    numbers: str = ""

    @field_validator("numbers")
    @classmethod
    def _an_example(cls, numbers: str) -> str:
        if not re.fullmatch(r"1([\s.']?234,|[\s,']?234\.)56", numbers):
            raise ValueError('expected "1.234,56", "1,234.56" or "1 234,56".')
        return numbers

    @property
    def name(self) -> str:
        """The database's own name, or the file's. It is the same for a whole team, and holds no host or login."""
        if not is_url(self.url):
            # A connection string that was taken for a path may hold a password.
            return "the database" if re.search(r"(?i)\b(password|pwd) *=", self.url) else Path(self.url).name
        address, _, options = without_passwords(self.url).partition("://")[2].rpartition("@")[2].partition("?")
        named = re.search(r"(?:^|&)dbname=([^&]+)", options)
        return unquote(named[1] if named else address.partition("/")[2]) or "default"
