"""An entry under `lineage`."""

import codecs
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from bearings.settings.section import ANY_CASE, ONE_OR_MANY, Section
from bearings.text import DEFAULT_CODE_PAGE

Kind = Literal["sheet", "sql", "sap", "dbt", "openlineage"]


class End(Section):
    """Where a sheet has one end of its links. Each value but `name` is a header, else a column letter."""

    table: str = ""
    name: str = ""  # In place of `table`: the table, or a list of them, that all the rows are about.
    table_schema: str = ""
    table_description: str = ""
    column: str = ""
    type: str = ""
    key: str = ""
    description: str = ""
    rule: str = ""

    @classmethod
    def of(cls, setting: "str | End") -> "End":
        return cls(table=setting) if isinstance(setting, str) else setting

    @model_validator(mode="after")
    def _has_one_table(self) -> Self:
        if bool(self.table) == bool(self.name):
            raise ValueError("give either `table`, the column that holds the tables, or `name`, one table's name.")
        return self


# A bare header or letter leaves the columns that go with it to be detected.
_END = BeforeValidator(lambda given: End.model_validate(given) if isinstance(given, dict) else given)
Ends = Annotated[tuple[Annotated[str | End, _END], ...], ONE_OR_MANY]


class Layout(Section):
    """Where one table of links is in a workbook. What is left out is detected. Rows count from 1."""

    sheet: str = ""
    header_row: int | None = Field(default=None, ge=1)
    first_row: int | None = Field(default=None, ge=1)
    last_row: int | None = Field(default=None, ge=1)
    source: Ends = ()
    via: Ends = ()  # The layers between the source and the target, in the order of the flow.
    target: Ends = ()
    process: str = ""
    fill_down: bool | None = None


class LineageSource(Layout):
    """One file or folder of dependencies. Once loaded, `path` is absolute."""

    path: Path
    kind: Annotated[Kind, ANY_CASE] | None = None  # Told from the files unless it is given.
    side: Annotated[Literal["source", "target"], ANY_CASE] = "source"
    separator: str = ""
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
