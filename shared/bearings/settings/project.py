"""The team's file, bearings.yaml."""

import codecs
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from bearings import yaml_text
from bearings.errors import UserError
from bearings.names import key_of, suggestion
from bearings.settings.address import StoreAddress, address_of, implied_store, resolved
from bearings.settings.flags import FILE_NAME, Settings, home_folder
from bearings.text import DEFAULT_CODE_PAGE, decode

Category = Literal["open", "active", "blocked", "done"]
_ANY_CASE = BeforeValidator(lambda word: key_of(str(word)))
_PERSONAL = ("user", "location", "timezone", "read_only", "tools")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_with_values(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(f"expected keys such as {next(iter(cls.model_fields))}: ...")
        for key in given:
            if key in _PERSONAL:
                raise ValueError(f"'{key}' is personal, not the team's. Use the flag --{key.replace('_', '-')}.")
            if key not in cls.model_fields:
                hint = suggestion(key, cls.model_fields) or f" The keys here are: {', '.join(cls.model_fields)}."
                raise ValueError(f"unknown key '{key}'.{hint}")
        return {key: value for key, value in given.items() if value not in (None, "")}


class LineageSource(_Section):
    """One file or folder of dependencies. Once loaded, `path` is absolute."""

    path: Path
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


class StatusSettings(_Section):
    category: Annotated[Category, _ANY_CASE]
    meaning: str = ""


class RegistrySettings(_Section):
    store: str = ""
    path: str = ""
    url: str = Field(default="", repr=False)
    branch: str = ""
    folder: str = ""
    scope: str = ""
    roots: Annotated[Literal["work", "done"], _ANY_CASE] = "work"
    statuses: dict[str, StatusSettings] = {}

    @field_validator("scope", mode="before")
    @classmethod
    def _one_selector(cls, scope: Any) -> Any:
        return ", ".join(map(str, scope)) if isinstance(scope, list) else scope

    @field_validator("statuses", mode="before")
    @classmethod
    def _by_name(cls, statuses: Any) -> Any:
        if not isinstance(statuses, dict):
            raise ValueError("expected a line for each status, such as `todo: {category: open}`.")
        return statuses

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.path and self.url:
            raise ValueError("give path or url, not both.")
        categories = {status.category for status in self.statuses.values()}
        missing = [category for category in ("open", "active", "done") if category not in categories]
        if self.statuses and missing:
            raise ValueError(f"statuses needs one more with the category {' and one with '.join(missing)}.")
        if len({key_of(name) for name in self.statuses} - {""}) < len(self.statuses):
            raise ValueError("each of the statuses needs a name of its own; case does not count.")
        return self


class _File(_Section):
    registry: RegistrySettings = Field(default_factory=RegistrySettings)
    lineage: tuple[LineageSource, ...] = ()

    @field_validator("lineage", mode="before")
    @classmethod
    def _entries(cls, given: Any) -> Any:
        entries = given if isinstance(given, list) else [given]
        return [{"path": entry} if isinstance(entry, str) else entry for entry in entries if entry]


@dataclass(frozen=True)
class Project:
    """bearings.yaml with the flags applied."""

    flags: Settings
    file: Path | None
    registry: RegistrySettings
    lineage: tuple[LineageSource, ...]

    def required_lineage(self) -> tuple[LineageSource, ...]:
        if not self.lineage:
            raise UserError(
                f"No lineage is set. List the dependency sheet under `lineage:` in {self.file or FILE_NAME} "
                "(`bearings init` finds it), or pass --lineage PATH."
            )
        return self.lineage

    def store_address(self) -> StoreAddress:
        registry, flags = self.registry, self.flags
        if flags.registry:
            store = flags.store or implied_store(flags.registry) or registry.store
            return address_of(flags.registry, store, Path.cwd(), registry.branch, registry.folder)
        store = flags.store or registry.store
        if self.file and (location := registry.url or registry.path):
            if (registry.branch or registry.folder) and not (store or implied_store(location)):
                raise UserError(
                    f"Fix {self.file}: `branch` and `folder` are for Git. Add `store: git`, or remove them."
                )
            return address_of(location, store, self.file.parent, registry.branch, registry.folder)
        if self.file or store.lower() not in {"", "folder"}:
            raise UserError(
                f"No registry is named. In {self.file or FILE_NAME}, put `registry: {{path: FOLDER}}` "
                "(or `url:`); or pass --registry, or set BEARINGS_REGISTRY."
            )
        return StoreAddress("folder", str(home_folder() / "registry"), private=True)


def load_project(flags: Settings) -> Project:
    file = flags.file()
    content = _parse(file, _read(file)) if file else _File()
    base = file.parent if file else Path.cwd()
    lineage = [entry.model_copy(update={"path": resolved(str(entry.path), base)}) for entry in content.lineage]
    if flags.lineage:
        # A file named by a flag keeps the columns that the team's file gives for it.
        described = {entry.path: entry for entry in lineage}
        paths = [resolved(path, Path.cwd()) for path in flags.lineage]
        lineage = [described.get(path) or LineageSource(path=path) for path in paths]
    return Project(flags, file, content.registry, tuple(dict.fromkeys(lineage)))


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UserError(
            f"Cannot read the settings file {file}: {error.strerror}. Correct --config, or run `bearings init`."
        ) from error


@lru_cache(maxsize=4)
def _parse(file: Path, data: bytes) -> _File:
    try:
        return _File.model_validate(yaml_text.load(decode(data).text) or {})
    except yaml_text.YamlError as error:
        raise UserError(f"Fix {file}, {error}") from error
    except ValidationError as error:
        problems = (
            ": ".join(filter(None, [_place(item["loc"]), item["msg"].removeprefix("Value error, ")]))
            for item in error.errors()
        )
        raise UserError(f"Fix {file}: " + "\n".join(problems)) from error


def _place(location: tuple[int | str, ...]) -> str:
    return ", ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in location)
