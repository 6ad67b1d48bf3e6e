"""This installation's `bearings` program, which host entries point to."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bearings.errors import UserError
from bearings.wording import shortened

_DISTRIBUTION = "bearings-mcp"
_FIRST_START_SECONDS = 300


def program() -> Path:
    """The script rather than `python -m`, which would import a `yaml.py` from the host's working directory."""
    for file in distribution(_DISTRIBUTION).files or ():
        if file.name in {"bearings", "bearings.exe"} and Path(file.locate()).is_file():
            return Path(os.path.normpath(file.locate()))
    raise UserError(f"This copy of Bearings has no `bearings` program for a host to run. {lasting_install()}")


def is_temporary(environment: Path) -> bool:
    """uvx, `uv run --with` and `pipx run` work inside a folder that is tagged as a cache.

    uv tags every environment too, to keep it out of backups, so the environment's own tag says nothing.
    """
    return any((folder / "CACHEDIR.TAG").is_file() for folder in environment.parents)


def lasting_program() -> Path:
    if is_temporary(Path(sys.prefix)):
        raise UserError(
            f"Bearings is running from a temporary environment ({sys.prefix}), as uvx and `uv run --with` make. "
            f"A host would lose the servers when that is cleaned away. {lasting_install()}"
        )
    return program()


def lasting_install() -> str:
    """The advice to install from where this copy came: Bearings is on no package index."""
    origin = json.loads(distribution(_DISTRIBUTION).read_text("direct_url.json") or "{}")
    source = origin.get("url", "FOLDER_OR_GIT_URL")
    if "vcs_info" in origin:
        revision = origin["vcs_info"].get("requested_revision")
        source = f"{origin['vcs_info']['vcs']}+{source}" + (f"@{revision}" if revision else "")
    elif source.startswith("file:"):
        source = url2pathname(urlsplit(source).path)
    return f'Run `uv tool install "{source}"`, then `bearings install` with the command that this gives you.'


def start_once(command: Sequence[str]) -> None:
    """Prove that the command runs, and have Python compile all that a start needs while no host is waiting."""
    # A host may pass on no PYTHON variable, and some of them would stop or divert the bytecode.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    try:
        subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_FIRST_START_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        said = (getattr(error, "stderr", None) or b"").decode("utf-8", "replace").strip() or str(error)
        raise UserError(
            f"{command[0]} does not start ({shortened(said.splitlines()[-1], 300)}), so nothing was written. "
            + lasting_install()
        ) from error
