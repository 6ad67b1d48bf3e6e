"""The registry's folder at one revision, and how a dump's revisions change it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bearings_registry.records.file_names import is_record_file
from bearings_registry.stores.interface import Stored
from bearings_registry.stores.mirrored import Snapshot
from bearings_registry.stores.svn import dump


@dataclass(frozen=True, kw_only=True)
class SvnSnapshot(Snapshot):
    """Its mark is the stamp of the folder's last change."""

    revision: int | None = None  # The repository's latest. None while the registry's folder does not exist.
    path: str = ""  # Of that folder, in the repository.
    folders: frozenset[str] = frozenset()  # Inside it.
    is_quick_to_follow: bool = False  # A dump that starts at the mark is known to be small.


def stored(content: bytes) -> Stored:
    """A file's version is its MD5, as a dump gives it."""
    return Stored(content, hashlib.md5(content, usedforsecurity=False).hexdigest())


def are_plain(revisions: Sequence[dump.Dumped], snapshot: SvnSnapshot) -> bool:
    """Whether they say all that happened to the folder, without reference to what it held in other revisions."""
    folders = {snapshot.path, *(f"{snapshot.path}/{folder}".lstrip("/") for folder in snapshot.folders)}
    for revision in revisions:
        if "svn:log" not in revision.properties:  # The server withholds it along with any path that we may not read.
            return False
        for node in revision.nodes:
            is_folder = node.path in folders or snapshot.path.startswith(f"{node.path}/")
            if "Node-copyfrom-path" in node.headers or (is_folder and node.action != "change"):
                return False
            if node.headers.get("Node-kind") == "dir":
                folders.add(node.path)
    return True


def applied(revisions: Sequence[dump.Dumped], snapshot: SvnSnapshot) -> SvnSnapshot:
    """For plain revisions, or a whole tree. Raises ValueError if a file does not come out as the server has it."""
    if not any(revision.nodes for revision in revisions):
        return snapshot
    prefix = f"{snapshot.path}/" if snapshot.path else ""
    files, folders, mark = dict(snapshot.files), set(snapshot.folders), snapshot.mark
    for revision in revisions:
        for node in revision.nodes:
            if f"{node.path}/".startswith(prefix):
                mark = revision.stamp.mark
            if not node.path.startswith(prefix):
                continue
            name, kind = node.path.removeprefix(prefix), node.headers.get("Node-kind")
            before = files.pop(name, None)
            if kind == "dir":
                folders.add(name)
            elif kind == "file" and is_record_file(name):
                files[name] = _changed(before, node)
    return replace(snapshot, files=files, folders=frozenset(folders), mark=mark)


def _changed(before: Stored | None, node: dump.Node) -> Stored:
    if node.action == "change" and not before:
        raise ValueError(f"{node.path} is changed, but was never added")
    content = before.content if before and node.action == "change" else b""
    after = stored(dump.patched(content, node.delta) if node.delta else content)
    if after.version != node.headers.get("Text-content-md5", after.version):
        raise ValueError(f"{node.path} does not match its checksum")
    return after
