"""The branch's past, in two processes: one for the log, and one for every version of the files in it."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from bearings.tools.call import Call
from bearings_registry.records.file_names import is_record_file
from bearings_registry.stores.cache import Slot
from bearings_registry.stores.git.committing import USER_TRAILER
from bearings_registry.stores.git.mirror import TIP, GitMirror, GitSnapshot
from bearings_registry.stores.interface import FileChange, History, Revision
from bearings_registry.stores.mirrored import stale_notice
from bearings_registry.stores.remote import Unreachable

_FORMAT = f"%h%n%cI%n%an%n%(trailers:key={USER_TRAILER},valueonly)"
# A change belongs to the commit that made it, on either side of a merge; a merge has only what it changed itself (-c).
_LOG = ("log", "--full-history", "--date-order", "-c", "--raw", "-z", "--no-abbrev", f"--format={_FORMAT}")
_WHATEVER_THE_SETTINGS = ("--root", "--no-renames", "--no-follow", "--no-show-signature", "--encoding=UTF-8")
_RAW_LINE = re.compile(r"\n?(:+)([^\n]*)")


class _Logged(NamedTuple):
    time: datetime
    author: str
    label: str
    blobs: dict[str, tuple[str, str]]  # By path, before and after; empty where there is no file.


def history(
    mirror: GitMirror,
    slot: Slot,
    known: GitSnapshot | None,
    files: Collection[str] | None,
    since: datetime | None,
    call: Call,
) -> History:
    try:
        snapshot = mirror.refreshed(slot, known, call)
        if not snapshot.tip:
            return History([], snapshot.notice)
        mirror.deepen(slot, call.seconds_left)
        notice = snapshot.notice
    except Unreachable as failure:
        if not slot.reached or mirror.is_shallow(slot):
            raise
        notice = stale_notice(failure, slot.reached)

    def is_wanted(file: str, before: str, after: str) -> bool:
        return before != after and is_record_file(file) and (files is None or file in files or not after)

    commits = [
        commit._replace(blobs=blobs)
        for commit in _log(mirror, slot)
        if since is None or commit.time >= since
        if (blobs := {file: pair for file, pair in commit.blobs.items() if is_wanted(file, *pair)})
    ]
    contents = mirror.contents(
        slot, {blob for each in commits for pair in each.blobs.values() for blob in pair if blob}
    )
    revisions = [
        Revision(time, author, [FileChange(file, *map(contents.get, pair)) for file, pair in blobs.items()], label)
        for time, author, label, blobs in commits
    ]
    return History(revisions, notice)


def _log(mirror: GitMirror, slot: Slot) -> list[_Logged]:
    command = ("--literal-pathspecs", *_LOG, *_WHATEVER_THE_SETTINGS, TIP, "--", *filter(None, [mirror.folder]))
    output = mirror.client.local(slot.mirror, *command).decode("utf-8", "surrogateescape")
    fields: Iterator[str] = filter(None, output.split("\0"))
    commits: list[_Logged] = []
    for field in fields:
        if raw := _RAW_LINE.fullmatch(field):
            # A colon for each parent; then a mode for each parent and for the result, and a blob for each likewise.
            sides, words = len(raw[1]) + 1, raw[2].split()
            blobs = [
                blob if mode.startswith(("10", "12")) else ""
                for mode, blob in zip(words[:sides], words[sides:-1], strict=True)
            ]
            commits[-1].blobs[next(fields).removeprefix(mirror.folder)] = (blobs[0], blobs[-1])
        else:
            commit, time, name, user, *_ = field.lstrip("\n").split("\n")
            commits.append(_Logged(datetime.fromisoformat(time), user or name, commit[:8], {}))
    return commits
