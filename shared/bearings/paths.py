"""Paths as people type them."""

from pathlib import Path


def typed_path(text: str | Path) -> Path:
    """`~` is the home folder. `expanduser` would take Excel's `~$plan.xlsx` for the home of another user."""
    path = Path(text)
    return Path.home().joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path
