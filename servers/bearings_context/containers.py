"""Whether Linux is running in a container, and what its control groups let this process use."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_MARKER_FILES = {
    "run/secrets/kubernetes.io": "Kubernetes",
    "run/.containerenv": "Podman",
    ".dockerenv": "Docker",
}
_GROUP_WORDS = {"kubepods": "Kubernetes", "/docker/": "Docker", "/lxc": "LXC"}


def container_kind(root: Path) -> str:
    """Empty outside a container."""
    groups = _text(root / "proc/self/cgroup")
    kinds = [kind for marker, kind in _MARKER_FILES.items() if os.access(root / marker, os.F_OK)]
    kinds += [kind for word, kind in _GROUP_WORDS.items() if word in groups]
    return kinds[0] if kinds else _text(root / "run/systemd/container").replace("wsl", "")


def cpu_limits(root: Path) -> Iterator[float]:
    for folder in _group_folders(root, "cpu"):
        quota, _, period = _text(folder / "cpu.max").partition(" ")
        if not quota:
            quota, period = _text(folder / "cpu.cfs_quota_us"), _text(folder / "cpu.cfs_period_us")
        if quota.isdecimal() and period.isdecimal():  # No limit is written as "max" or -1.
            yield int(quota) / int(period)


def memory_limits(root: Path) -> Iterator[int]:
    for folder in _group_folders(root, "memory"):
        limit = _text(folder / "memory.max") or _text(folder / "memory.limit_in_bytes")
        if limit.isdecimal():
            yield int(limit)


def _group_folders(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and those above it, whose limits bind it too, in both versions of cgroups."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controller if controllers else "")
            group = PurePosixPath(path.lstrip("/"))
            yield from (mount / folder for folder in (group, *group.parents))


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
