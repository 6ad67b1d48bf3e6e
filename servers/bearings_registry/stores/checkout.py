"""The SVN or Git working copy that a folder lies in."""

from pathlib import Path
from typing import NamedTuple


class Checkout(NamedTuple):
    system: str  # svn or git
    root: Path

    @property
    def title(self) -> str:
        return "SVN" if self.system == "svn" else "Git"


def checkout_of(folder: Path) -> Checkout | None:
    """The nearest one: an SVN checkout may well sit inside a Git repository."""
    for root in (folder, *folder.parents):
        for system in ("svn", "git"):
            if (root / f".{system}").exists():
                return Checkout(system, root)
    return None
