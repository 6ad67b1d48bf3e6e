"""Writes a file whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A draft that takes the path's place once the block ends well. A `private` one only its owner can read."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()
