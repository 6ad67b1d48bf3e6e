"""The files of a project, nearest first."""

import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path

from bearings.settings.flags import FILE_NAME

_DEEPEST = 6
_MOST_FILES = 200_000  # It may be run in a home folder by mistake.
_NOT_THE_TEAMS = {"node_modules", "__pycache__", "site-packages", "dbt_packages", "AppData"}
_OLD_COPY = re.compile(
    r"(?<![^\W_])(old|copy|backup|bak|archive|копия|стар\w*|архив)(?![^\W_])|(^|/)(tags|branches)/", re.IGNORECASE
)


def project_files(root: Path) -> list[Path]:
    """Without what is hidden, installed or unreadable, Excel's `~$` files, and other projects such as the demo."""
    files: list[Path] = []
    folders = deque([(root, 0)])
    while folders and len(files) < _MOST_FILES:
        folder, depth = folders.popleft()
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.name.startswith((".", "~$")) or entry.name in _NOT_THE_TEAMS:
                    continue
                if entry.is_file():
                    files.append(Path(entry))
                elif entry.is_dir() and depth < _DEEPEST and not os.path.lexists(Path(entry, FILE_NAME)):
                    folders.append((Path(entry), depth + 1))
    return files


def is_old_copy(path: Path, root: Path) -> bool:
    return _OLD_COPY.search(path.relative_to(root).as_posix()) is not None
