"""Parquet, which DuckDB reads itself."""

import shutil
from pathlib import Path

import duckdb

from bearings.errors import UserError
from bearings_warehouse.duckdb_engine import cause_of, file_literal, kind_of
from bearings_warehouse.extracts.model import Extract, TargetKind, find_header, headings_of
from bearings_warehouse.model import Kind
from bearings_warehouse.scratch import Scratch
from bearings_warehouse.sql import as_text


def read_parquet(file: Path, target_kind: TargetKind, scratch: Scratch) -> Extract:
    scratch.report(f"reading {file.name}")
    copy = shutil.copyfile(file, scratch.folder / "extract.parquet")
    source = f"read_parquet({file_literal(copy)}, hive_partitioning = false)"
    try:
        names, types, *_ = zip(*scratch.run(f"DESCRIBE FROM {source}"), strict=True)
        # Every page is read now, so that a damaged one is blamed on the file.
        [(rows, *_)] = scratch.run(f"SELECT count(*), max(hash(COLUMNS(*))) FROM {source}")
    except duckdb.Error as error:
        cause = cause_of(error).replace(str(copy), file.name)
        raise UserError(f"{file.name} is cut short or damaged ({cause}). Export or copy it again.") from None
    header = find_header(file.name, [names], target_kind)
    kinds = list(map(kind_of, types))
    columns = ", ".join(
        f"{_text_of(f'#{position + 1}', kind, target)} AS c{position}"
        for position, (kind, target) in enumerate(zip(kinds, header.kinds, strict=True))
    )
    typed = {position for position, kind in enumerate(kinds) if kind.is_number or kind is Kind.BOOLEAN}
    return Extract(file.name, headings_of(names), rows, f"(SELECT {columns} FROM {source})", typed)


def _text_of(column: str, kind: Kind, target: Kind | None) -> str:
    if kind is not Kind.BYTES:
        return as_text(column)
    # Older writers store text as bytes.
    return f"hex({column})" if target in (Kind.BYTES, Kind.UUID) else f"coalesce(try(decode({column})), {column}::TEXT)"
