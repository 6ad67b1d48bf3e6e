"""What the readers of code share."""

from collections.abc import Collection
from pathlib import Path

from bearings.errors import UserError
from bearings.limits import FILE_BYTES, LINKS
from bearings.wording import listed


def bytes_of(file: Path) -> bytes:
    if file.stat().st_size > FILE_BYTES:
        raise UserError(f"{file.name} is over the limit of {FILE_BYTES // 2**20} MB a file. Split it.")
    return file.read_bytes()


def check_link_count(label: str, count: int) -> None:
    if count > LINKS:
        raise UserError(f"{label} states more than the limit of {LINKS:,} links. Name a part of it.")


def encoding_notice(files: Collection[str], encoding: str) -> str:
    return (
        f"Not Unicode, so read as {encoding}: {listed(files, most=3)}. "
        "If names look wrong, set `encoding` under `lineage` in bearings.yaml."
    )
