"""Writes to Subversion, beside the sequence that teams use by hand."""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import yaml

from benchmarks import inputs
from benchmarks.lab import Lab
from benchmarks.measuring import Row, interleaved, timed
from tests.support.svnserve import Svnserve

_RECORDS, _BATCH = 1_000, 50
_BY_HAND = "update, lock, write, commit"


def measure(lab: Lab) -> Iterator[Row]:
    seed, checkout = lab.new_folder("svn-seed"), lab.folder / "svn-checkout"
    names = inputs.tables_of(inputs.links(3 * _RECORDS))[:_RECORDS]
    inputs.write_records(seed, names)
    notes = (f"note {number}" for number in count())
    with Svnserve(lab.folder / "svn") as server:
        url = f"{server.new_repository()}/status"
        server.svn("import", "--quiet", "--message", "seed", seed, url)
        server.svn("checkout", "--quiet", url, checkout)
        server.save_login(os.environ["HOME"], "anna")
        with lab.serve("registry", "--registry", url, "--user", "anna") as host:
            host.ask("list_objects")
            medians = interleaved(
                15,
                {
                    "by hand": lambda: timed(_note_by_hand, server, checkout / "t000000.yaml", next(notes)),
                    "note": lambda: timed(host.ask, "add_note", object=names[1], note=next(notes)),
                    "update": lambda: timed(host.ask, "update_objects", objects=names[2], note=next(notes)),
                    "batch": lambda: timed(host.ask, "update_objects", objects=names[-_BATCH:], note=next(notes)),
                },
            )
    by_hand = medians["by hand"].seconds
    yield Row("`add_note` on SVN, 1,000 records", "s", medians["note"].seconds, _BY_HAND, by_hand, goal=0.8)
    yield Row("`update_objects` on SVN, one object", "s", medians["update"].seconds, "the same", by_hand, goal=0.6)
    yield Row("50 objects in one call", "s", medians["batch"].seconds, "50 of those", _BATCH * by_hand, goal=0.1)


def _note_by_hand(server: Svnserve, file: Path, note: str) -> None:
    server.svn("update", "--quiet", file.parent)
    record = yaml.safe_load(file.read_bytes())
    server.svn("lock", file)
    record["notes"].append(note)
    file.write_text(yaml.safe_dump(record, allow_unicode=True, sort_keys=False), encoding="utf-8")
    server.svn("commit", "--quiet", "--message", note, file)
