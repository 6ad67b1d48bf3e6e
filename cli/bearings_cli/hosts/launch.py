"""Turns settings into commands that mean the same from any folder, with a bare environment."""

import os
import re
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path

from bearings.errors import UserError
from bearings.settings.address import is_url, resolved
from bearings.settings.flags import Settings
from bearings.settings.project import load_project

# `host:3690/a@b` has a port and no password.
_PASSWORD = re.compile(r"(://[^/:]*):(?!\d+/).*@")
_PASSWORD_PARAMETER = re.compile(r"(?<=[?&])(?:ssl)?password=[^&]*&?", re.IGNORECASE)
_SAVED_LOGIN = {
    "postgres": "Put it in ~/.pgpass (%APPDATA%\\postgresql\\pgpass.conf on Windows), or set PGPASSWORD for the host.",
    "svn": "Run `svn info` on that URL once, and let svn save the login.",
    "git": "Run `git ls-remote` on that URL once, and let a credential helper save the login.",
}


def pinned(settings: Settings) -> Settings:
    """The same settings, with the team's file named and every path absolute."""
    here, file, registry = Path.cwd(), settings.file(), settings.registry
    return replace(
        settings,
        config=os.path.normpath(file) if file else "",
        registry=str(resolved(registry, here)) if registry and not is_url(registry) else registry,
        lineage=tuple(str(resolved(path, here)) for path in settings.lineage),
    )


def passwordless(settings: Settings) -> tuple[Settings, str]:
    """Settings that may be written down, and how the server is to get a password that was taken out of them."""
    given = settings.registry
    if not is_url(given):
        if "password=" in given.lower():
            raise UserError("--registry takes a folder or a URL, such as postgresql://user@host/database.")
        return settings, ""
    url = without_password(given)
    if url == given:
        return settings, ""
    store = load_project(settings).store_address().store
    if store == "postgres" and given == os.environ.get("BEARINGS_REGISTRY", "").strip():
        # With the store named, a server that lacks the variable says so instead of using some folder.
        return replace(settings, registry="", store=store), (
            "BEARINGS_REGISTRY holds a password, so it is not written to the host's file. Set it for the host too; "
            f"or install with --registry {url} and keep the password apart. {_SAVED_LOGIN[store]}"
        )
    return replace(settings, registry=url), f"The password is not written to the host's file. {_SAVED_LOGIN[store]}"


def without_password(url: str) -> str:
    bare = _PASSWORD.sub(r"\1@", _PASSWORD_PARAMETER.sub("", url))
    return url if bare == url else bare.rstrip("?&")


def command_for(program: Path, servers: Iterable[str], settings: Settings) -> tuple[str, ...]:
    command = [str(program), "serve", *servers]
    for name in (each.name for each in fields(Settings)):
        flag, value = f"--{name.replace('_', '-')}", getattr(settings, name)
        if name == "lineage":
            command += [word for path in value for word in (flag, path)]
        elif value is True:
            command.append(flag)
        elif value:
            command += [flag, ",".join(value) if name == "tools" else value]
    return tuple(command)
