"""A repository's URL, kept apart from its password, and the failures that SVN and Git have in common."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote

from bearings.errors import UserError
from bearings.wording import shortened
from bearings_registry.stores.interface import Unknown

# People paste passwords unescaped, so one runs to the last @, unless what follows the colon is a port and a path.
_PASSWORD = re.compile(r"([^:/]+://)([^/:\[]*):(?!\d+/)(.*)@(.*)", re.DOTALL)
_URL_USER = re.compile(r"(?<=://)[^/\s]*@")  # May be an access token.
_SSH_REFUSAL = re.compile(
    r"Permission denied \(|Permission denied, please|Host key verification failed"  # From OpenSSH,
    r"|No supported authentication methods|host key is not cached|(host key|prompts) in batch mode"  # and from Plink.
)


class Unreachable(UserError):
    """The server gave no answer, so a read may come from the mirror."""


class Damaged(UserError):
    """The mirror is unusable, and a new one may help."""


@dataclass(frozen=True)
class Remote:
    url: str = field(repr=False)  # Or a path. Never with a password.
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    @classmethod
    def at(cls, location: str) -> Self:
        if match := _PASSWORD.fullmatch(location):
            scheme, user, password, rest = match.groups()
            return cls(f"{scheme}{user}@{rest}" if user else scheme + rest, unquote(user), unquote(password))
        named = _URL_USER.search(location)
        return cls(location, unquote(named[0][:-1]) if named else "")

    def __str__(self) -> str:
        return _URL_USER.sub("", self.url)

    def quoted(self, said: str) -> str:
        """What a program said, fit for a reply."""
        said = said.replace(self.password, "***") if self.password else said
        return shortened(_URL_USER.sub("", said), 700).rstrip(".")

    def unreachable(self, said: str) -> Unreachable:
        return Unreachable(f"Cannot reach {self} ({self.quoted(said)}). Check the network or VPN, and the address.")

    def unconfirmed(self, said: str) -> Unknown:
        return Unknown(f"{self} did not confirm the commit ({self.quoted(said)}), and it may have landed")

    def ssh_refusal(self, said: str) -> UserError | None:
        if not _SSH_REFUSAL.search(said):
            return None
        return UserError(
            f"The ssh login to {self} was refused ({self.quoted(said)}). Connect once from a terminal to accept the "
            "host's key. For a PuTTY key, start Pageant, and name Plink in GIT_SSH or SVN_SSH. For a key in ssh-agent, "
            "add SSH_AUTH_SOCK to this server's `env` in the host's settings."
        )
