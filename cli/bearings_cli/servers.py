"""The four servers, by name."""

import importlib
from collections.abc import Iterable

from bearings.settings.flags import Settings
from bearings.tools.toolset import Toolset, joined

SERVERS = ("registry", "lineage", "context", "calculator")


def toolset_of(servers: Iterable[str], settings: Settings) -> Toolset:
    """What these servers offer together under the settings."""
    modules = [importlib.import_module(f"bearings_{name}.tools") for name in dict.fromkeys(servers)]
    return joined([module.toolset(settings) for module in modules]).narrowed(settings)
