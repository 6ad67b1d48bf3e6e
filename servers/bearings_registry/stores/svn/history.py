"""The folder's past. `svn cat` would cost a connection for each version of each file, so it is replayed from a dump.

The dump is kept beside the mirror, and each call fetches only the revisions that it lacks.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

from bearings.errors import UserError
from bearings.tools.call import Call
from bearings_registry.records.file_names import is_record_file
from bearings_registry.stores.cache import Slot
from bearings_registry.stores.interface import FileChange, History, Revision
from bearings_registry.stores.mirrored import stale_notice
from bearings_registry.stores.remote import Damaged, Unreachable
from bearings_registry.stores.svn import dump
from bearings_registry.stores.svn.client import Client
from bearings_registry.stores.svn.committing import USER_PROPERTY
from bearings_registry.stores.svn.mirror import SvnMirror, SvnSnapshot

_MOVED = ".moved"  # A mark beside the dump.


def history(
    client: Client, mirror: SvnMirror, slot: Slot, files: Collection[str] | None, since: datetime | None, call: Call
) -> History:
    revisions, notice = _past(client, mirror, slot, call)
    chosen = [
        Revision(revision.time, revision.author, changes, revision.label)
        for revision in reversed(revisions)
        if since is None or revision.time >= since
        if (changes := [each for each in revision.files if files is None or each.file in files or each.after is None])
    ]
    return History(chosen, notice)


def _past(client: Client, mirror: SvnMirror, slot: Slot, call: Call) -> tuple[list[Revision], str]:
    kept = slot.mirror / ".svn" / "bearings.dump"  # Goes with the mirror when that is replaced.
    try:
        snapshot = mirror.refreshed(slot, None, call)
        if snapshot.revision is None:
            return [], snapshot.notice
        replay = _Replay(snapshot.path, _extended(kept, client, snapshot.revision, call))
        if not replay.ends_at(snapshot):  # A folder above ours was replaced, which a dump does not show.
            kept.unlink()
            replay = _Replay(snapshot.path, _extended(kept, client, snapshot.revision, call))
    except Unreachable as failure:
        if not kept.exists():
            raise
        replay = _Replay(mirror.read(slot, None).path, dump.revisions(kept.read_bytes()))
        return _since_the_move(kept, replay.revisions, stale_notice(failure, kept.stat().st_mtime))
    except (ValueError, LookupError) as error:
        kept.unlink(missing_ok=True)
        raise Damaged(f"The history that SVN gave cannot be read ({error}). Try again, or use `svn log`.") from error
    gaps = "Files restored from before the folder was last moved or replaced are missing here; see `svn log`."
    return _since_the_move(kept, replay.revisions, "" if replay.ends_at(snapshot) else gaps)


def _since_the_move(kept: Path, revisions: list[Revision], notice: str) -> tuple[list[Revision], str]:
    """A dump shows the records of a moved folder as new, and as the work of whoever moved it."""
    if not kept.with_suffix(_MOVED).exists():
        return revisions, notice
    moved = f"The folder was moved or copied here in {revisions[0].label}; for what came before, see `svn log`."
    return revisions[1:], f"{moved} {notice}".rstrip()


def _extended(kept: Path, client: Client, head: int, call: Call) -> list[dump.Dumped]:
    """The revisions up to `head`, from the one that put the folder at its URL."""
    content = kept.read_bytes() if kept.exists() else b""
    known = dump.revisions(content)
    if known and known[-1].number >= head:
        kept.touch()
        return known
    if known:
        options = ["--incremental", "--revision", f"{known[-1].number + 1}:{head}"]
    else:
        first = _oldest(client, head, call, "--stop-on-copy")
        kept.with_suffix(_MOVED).unlink(missing_ok=True)
        if _oldest(client, head, call) != first:
            kept.with_suffix(_MOVED).touch()
        options = ["--revision", f"{first}:{head}"]
    done = client.run("svnrdump", "dump", "--quiet", *options, client.url, seconds=call.seconds_left * 0.8)
    fetched = dump.revisions(done.output)
    if done.code != 0 and (done.code is not None or len(fetched) < 2):
        raise client.failure(done)
    staged = kept.with_suffix(".new")
    staged.write_bytes(content + (done.output if done.code == 0 else done.output[: fetched[-1].offset]))
    staged.replace(kept)
    if done.code != 0:
        raise UserError(f"The history is still loading (r{fetched[-1].number} of {head}). Ask again to go on.")
    return known + fetched


def _oldest(client: Client, head: int, call: Call, *options: str) -> int:
    log = client.xml("log", client.url, "--quiet", "--limit=1", f"-r0:{head}", *options, seconds=call.seconds_left)
    return int(log[0].attrib["revision"]) if len(log) else 0


class _Replay:
    """Paths are the repository's; `revisions` has the records among them, oldest first."""

    def __init__(self, folder: str, dumped: list[dump.Dumped]) -> None:
        self._prefix = f"{folder}/" if folder else ""
        self._now: dict[str, bytes] = {}
        self._versions: defaultdict[str, dict[int, bytes | None]] = defaultdict(dict)  # A copy may come from any.
        self.revisions = [self._apply(revision) for revision in dumped]

    def ends_at(self, snapshot: SvnSnapshot) -> bool:
        records = {file: content for path, content in self._now.items() if (file := self._record(path))}
        return records == {file: stored.content for file, stored in snapshot.files.items()}

    def _apply(self, revision: dump.Dumped) -> Revision:
        before: dict[str, bytes | None] = {}
        for node in revision.nodes:
            for path, content in self._effects(node):
                before.setdefault(path, self._now.pop(path, None))
                self._versions[path][revision.number] = content
                if content is not None:
                    self._now[path] = content
        changes = [
            FileChange(file, old, self._now.get(path))
            for path, old in before.items()
            if (file := self._record(path)) and old != self._now.get(path)
        ]
        properties = revision.properties
        author = unquote(properties.get(USER_PROPERTY, "")) or properties.get("svn:author") or "(no author)"
        date = properties.get("svn:date")
        time = datetime.fromisoformat(date) if date else datetime.fromtimestamp(86_400, UTC)
        return Revision(time, author, changes, f"r{revision.number}")

    def _effects(self, node: dump.Node) -> Iterator[tuple[str, bytes | None]]:
        """Each is applied before the next is worked out."""
        headers = node.headers
        path, action = headers["Node-path"], headers["Node-action"]
        if action in ("delete", "replace"):
            yield from ((each, None) for each in _within(path, self._now))
        if source := headers.get("Node-copyfrom-path", "").lstrip("/"):
            for each in _within(source, self._versions):
                earlier = [old for at, old in self._versions[each].items() if at <= int(headers["Node-copyfrom-rev"])]
                yield path + each.removeprefix(source), earlier[-1] if earlier else None
        elif action != "change" and headers.get("Node-kind") == "file":
            yield path, b""
        if node.delta and path in self._now:
            yield path, dump.patched(self._now[path], node.delta)

    def _record(self, path: str) -> str:
        file = path.removeprefix(self._prefix)
        return file if path.startswith(self._prefix) and is_record_file(file) else ""


def _within(path: str, paths: Collection[str]) -> list[str]:
    return [path] if path in paths else [each for each in paths if each.startswith(f"{path}/")]
