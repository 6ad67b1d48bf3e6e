"""Asks the system's own programs for facts."""

import subprocess

_SECONDS = 5


def output_of(*command: str) -> str:
    """What the program prints; empty if it is missing or fails, since one fact is not worth the whole reply."""
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=_SECONDS, check=True
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
