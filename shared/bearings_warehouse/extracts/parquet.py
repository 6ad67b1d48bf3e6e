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
    find_header(file.name, [names], target_kind)
    kinds = list(map(kind_of, types))
    columns = ", ".join(
        f"{f'hex(#{position + 1})' if kind is Kind.BYTES else as_text(f'#{position + 1}')} AS c{position}"
        for position, kind in enumerate(kinds)
    )
    typed = {position for position, kind in enumerate(kinds) if kind.is_number}
    return Extract(file.name, headings_of(names), rows, f"(SELECT {columns} FROM {source})", typed)
