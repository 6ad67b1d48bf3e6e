"""The machine that the server runs on. Nothing here identifies it or its user."""

import os
import platform
import shutil
import sys
from pathlib import Path

import psutil
from distro import LinuxDistribution

from bearings_context import containers
from bearings_context.programs import output_of
from bearings_context.releases import Release, linux_release, macos_release, windows_release

_WINDOWS_WORKSTATION = 1
_WINDOWS_SHELLS = {"pwsh": "PowerShell 7", "powershell": "Windows PowerShell", "cmd": "cmd"}


def describe_system(root: Path = Path("/")) -> str:
    release = _release()
    facts = {
        "OS": release.name,
        "Version": release.version or "unknown",
        "Display name": release.display_name,
        "Platform": platform.system(),
        "Architecture": platform.machine(),
        "Shell": _shell() or "unknown",
        "Path separator": os.sep,
        "CPUs": f"{min([_usable_cpus(), *containers.cpu_limits(root)]):g}",
        "Memory": _size(min([psutil.virtual_memory().total, *containers.memory_limits(root)])),
        "WSL": "yes" if "microsoft" in platform.release().lower() else "",
        "Container": containers.container_kind(root),
    }
    return "\n".join(f"{label}: {value}" for label, value in facts.items() if value)


def _release() -> Release:
    if sys.platform == "win32":
        windows = sys.getwindowsversion()
        return windows_release(
            windows.major, windows.minor, windows.build, windows.product_type != _WINDOWS_WORKSTATION
        )
    if sys.platform == "darwin":
        return macos_release(output_of("/usr/bin/sw_vers"))
    return linux_release(LinuxDistribution(include_lsb=False))


def _shell() -> str:
    """Windows has no login shell, so there the answer is the shells that are installed."""
    if sys.platform == "win32":
        return ", ".join(name for program, name in _WINDOWS_SHELLS.items() if shutil.which(program))
    return Path(os.environ.get("SHELL", "")).name


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size // 2**20} MiB"
