"""The user's own SVN or Git working copy, which is only ever looked at."""

from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from bearings.errors import UserError
from bearings.settings.address import StoreAddress, resolved
from bearings.wording import listed, shortened
from bearings_registry.api import Checkout, checkout_of, is_record_file, programs

_SECONDS = 60
_SVN_UNCHANGED = {"normal", "none", "ignored", "external"}


def uncommitted_records(address: StoreAddress) -> list[str]:
    """A registry's records that were edited, added or deleted, and any folder that is not versioned at all."""
    folder = Path(address.location).resolve()
    checkout = None if address.is_url else checkout_of(folder)
    if checkout and address.store == "git" and address.folder:
        folder = resolved(f"./{address.folder}", checkout.root)
    if not checkout or not folder.is_dir():
        return []
    paths = _svn_changes(folder) if checkout.system == "svn" else _git_changes(checkout, folder)
    names = {path.relative_to(folder).as_posix() for path in paths if path.is_relative_to(folder)}
    return sorted(
        f"the whole of {folder.name}" if name == "." else name
        for name in names
        if name == "." or is_record_file(f"{name}/any.yaml" if (folder / name).is_dir() else name)
    )


def unseen_edits(address: StoreAddress) -> str:
    """A warning of the edits that a store which reads the server misses; or nothing."""
    with suppress(UserError):
        if address.store != "folder" and (edited := uncommitted_records(address)):
            return f"Warning: Bearings reads the server, and misses what is not committed: {listed(edited, 10)}."
    return ""


def _svn_changes(folder: Path) -> list[Path]:
    status = ElementTree.fromstring(_output(folder, "svn", "status", "--xml", "--non-interactive"))
    return [
        folder / entry.attrib["path"]
        for entry in status.iter("entry")
        if any(state.get("item") not in _SVN_UNCHANGED for state in entry.iter("wc-status"))
    ]


def _git_changes(checkout: Checkout, folder: Path) -> list[Path]:
    # Without the first option, even `git status` rewrites the index.
    command = ("git", "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files", ".")
    return [checkout.root / line[len("XY ") :] for line in _output(folder, *command).split("\0") if line]


def _output(folder: Path, *command: str) -> str:
    done = programs.run(command, programs.environment(), _SECONDS, if_missing="Install it.", folder=folder)
    if done.code != 0:
        raise UserError(shortened(done.errors, 200))
    return done.output.decode("utf-8", "replace")
