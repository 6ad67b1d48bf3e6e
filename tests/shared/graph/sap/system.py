"""Small SAP systems, written as exports."""

from bearings.settings.lineage import LineageSource
from bearings_cli.demo.sap_exports import as_sap_list
from bearings_graph import kinds

RSTRAN = "TRANID SOURCETYPE SOURCENAME TARGETTYPE TARGETNAME STARTROUTINE GLBCODE2 GLBCODE ENDROUTINE EXPERT"


def export(folder, table, header, *rows, file=""):
    """Each row has its cells between commas, or is a tuple. It is written active, and once more as content."""
    names = header.split()
    cells = [row.split(",") if isinstance(row, str) else list(row) for row in rows]
    cells = [row + [""] * (len(names) - len(row)) for row in cells]
    versions = [*([*row, "A"] for row in cells), *([*(cell + "9" for cell in row), "D"] for row in cells)]
    folder.mkdir(exist_ok=True)
    path = folder / (file or f"{table}.txt")
    path.write_text(as_sap_list([*names, "AS4LOCAL" if table == "DD03L" else "OBJVERS"], versions), encoding="utf-8")
    return path


def code(folder, **routines):
    rows = [(id, str(n), line) for id, text in routines.items() for n, line in enumerate(text.split("\n"), 1)]
    export(folder, "RSAABAP", "CODEID LINE_NO LINE", *reversed(rows))


def read(path, **settings):
    return kinds.read(LineageSource(path=path, **settings), lambda progress: None)


def links(reading):
    return {f"{link.source} > {link.target}" for link in reading.links}
