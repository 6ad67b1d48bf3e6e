"""A private working copy that is updated and never edited."""

import hashlib
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bearings.errors import UserError
from bearings_registry.records.file_names import is_record_file
from bearings_registry.stores.cache import Slot
from bearings_registry.stores.interface import FIRST_WRITE_MAKES_IT, Stored
from bearings_registry.stores.mirrored import Mirror, Snapshot
from bearings_registry.stores.programs import Finished
from bearings_registry.stores.remote import Damaged
from bearings_registry.stores.svn.client import Client, codes

_NEEDS_CLEANUP = {"E155004", "E155037"}
_NO_SUCH_FOLDER = "E170000"
_OTHER_REPOSITORY = "E170009"
_NODES = """
    SELECT local_relpath, repos_path, kind, presence, revision, checksum FROM nodes
    WHERE op_depth = 0 AND presence IN ('normal', 'incomplete') ORDER BY local_relpath
"""


@dataclass(frozen=True, kw_only=True)
class SvnSnapshot(Snapshot):
    """A file's version is its SHA-1."""

    revision: int | None = None  # None while the registry's folder does not exist.
    path: str = ""  # Of that folder, in the repository.
    folders: frozenset[str] = frozenset()  # Inside it.


class SvnMirror(Mirror[SvnSnapshot]):
    def __init__(self, client: Client) -> None:
        super().__init__()
        self._client = client

    def download(self, slot: Slot, known: SvnSnapshot | None, seconds: float) -> SvnSnapshot:
        client, is_new = self._client, not (slot.mirror / ".svn" / "wc.db").exists()
        if is_new:
            slot.clear()
        done = self._checkout_or_update(slot, seconds, is_new)
        if codes(done) & _NEEDS_CLEANUP:
            client.run("svn", "cleanup", f"{slot.mirror}@", seconds=seconds)
            done = self._checkout_or_update(slot, seconds, is_new)
        if done.code == 0:
            snapshot = self.read(slot, known)
            slot.mark_reached()
            return snapshot
        if _OTHER_REPOSITORY not in codes(done) and (failure := client.access_failure(done)):
            raise failure
        if not is_new:
            raise Damaged(str(client.failure(done)))
        if _NO_SUCH_FOLDER not in codes(done):
            raise client.failure(done)
        if slot.reached:
            # To make it again would split the team between two registries.
            raise UserError(
                f"The folder {client.remote} was moved or deleted. Correct the registry's address, "
                "or create the folder again with `svn mkdir`."
            )
        return SvnSnapshot(notice=f"No folder was found at {client.remote}; {FIRST_WRITE_MAKES_IT}.")

    def read(self, slot: Slot, known: SvnSnapshot | None) -> SvnSnapshot:
        """From the working copy's index and pristine files, laid out so since Subversion 1.7, and checked by hash.

        The working files will not do: svn rewrites their line ends and keywords, and svnmucc would commit that.
        """
        own, earlier = slot.mirror / ".svn", known.files if known else {}
        try:
            with closing(sqlite3.connect(own / "wc.db")) as index:
                nodes = index.execute(_NODES).fetchall()
            states = {(presence, revision) for _, _, _, presence, revision, _ in nodes}
            if not nodes or states != {("normal", nodes[0][4])}:
                raise ValueError("it is not at one revision")
            files = {
                file: _pristine(own, checksum.removeprefix("$sha1$"), earlier.get(file))
                for file, _, kind, _, _, checksum in nodes
                if kind == "file" and (file in earlier or is_record_file(file))
            }
        except (sqlite3.Error, OSError, ValueError) as error:
            raise Damaged(f"Cannot read the mirror {slot.mirror} ({error}). Delete it, and try again.") from error
        folders = frozenset(folder for folder, _, kind, *_ in nodes if kind == "dir")
        return SvnSnapshot(files=files, revision=nodes[0][4], path=nodes[0][1], folders=folders)

    def _checkout_or_update(self, slot: Slot, seconds: float, is_new: bool) -> Finished:
        # The @ ends a name that may hold another; checkout takes none after its folder.
        action = ["checkout", f"{self._client.url}@", slot.mirror] if is_new else ["update", f"{slot.mirror}@"]
        return self._client.run("svn", "--quiet", "--ignore-externals", *action, seconds=seconds)


def _pristine(own: Path, checksum: str, earlier: Stored | None) -> Stored:
    if earlier and earlier.version == checksum:
        return earlier
    content = (own / "pristine" / checksum[:2] / f"{checksum}.svn-base").read_bytes()
    if hashlib.sha1(content, usedforsecurity=False).hexdigest() != checksum:
        raise ValueError("a file does not match its checksum")
    return Stored(content, checksum)
