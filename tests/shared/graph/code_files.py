"""Reads lineage from code, as the loader does."""

from pathlib import Path

from bearings.settings.lineage import LineageSource
from bearings_graph import kinds


def read(path, **settings):
    return kinds.read(LineageSource(path=Path(path).resolve(), **settings), lambda progress: None)


def read_files(files, **settings):
    """Write files into a folder `sql` in the working directory, and read it."""
    for name, text in files.items():
        file = Path("sql", name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode("utf-8") if isinstance(text, str) else text)
    return read("sql", **settings)


def links(reading):
    return {f"{link.source}>{link.target}" for link in reading.links}


def right_answer(file):
    lines = file.with_suffix(".edges.tsv").read_text(encoding="utf-8").splitlines()
    return {line.replace("\t", ">") for line in lines}
