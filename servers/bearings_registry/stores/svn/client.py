"""Subversion's programs, and what their failures mean."""

import locale
import re
import sys
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from bearings.errors import UserError
from bearings_registry.stores import programs, ssh
from bearings_registry.stores.programs import Finished
from bearings_registry.stores.remote import Remote

_IF_MISSING = (
    "Install Subversion's command-line programs. On Windows, run the TortoiseSVN installer again and turn on "
    '"command line client tools"; elsewhere install the package subversion.'
)
NO_SESSION = "E170013"  # Wraps whatever went wrong before the first request.
HOOK_REFUSED = "E165001"
NOT_ALLOWED = {"E170001", "E215004", "E175013", "E220000", "E220001", "E220004"}
_NO_SUCH_REVISION = "E160006"
_BAD_CERTIFICATE = {"E230001", "E120171"}
_NETWORK = re.compile(
    r"""E0000(32|5[0147]|6[0145]) | E000(10[0-4]|11[0-3])  # Socket errors on macOS and Linux,
    | E73\d{4} | E67\d{4}                                  # on Windows, and in looking up the name.
    | E210002 | E175012 | E12010[4-8]                      # The connection was closed, or timed out.
    | E180001                                              # A repository on a drive that is not there.
    | status\ 50[234]""",
    re.VERBOSE,
)


class Stamp(NamedTuple):
    """A revision. After a restore its number is given out again, but not its time, which is to the microsecond."""

    number: int
    date: str

    @classmethod
    def of(cls, mark: str) -> Self:
        number, _, date = mark.partition(" ")
        return cls(int(number), date)

    @property
    def mark(self) -> str:
        return f"{self.number} {self.date}"


class Info(NamedTuple):
    """A folder on the server."""

    revision: int  # That was asked about.
    path: str  # In the repository.
    last_change: Stamp


def system_encoding() -> str:
    """Of svn's messages, in and out. It has no option for it, and on Windows does not follow the environment."""
    return locale.getencoding() if sys.platform == "win32" else "utf-8"


def codes(done: Finished) -> set[str]:
    """All of them, since the first is often only a wrapper. Unlike the words, they are never translated."""
    return set(re.findall(r"^svn\w*: (?:warning: )?([EW]\d{6})", done.errors, re.MULTILINE))


class Client:
    """Acts as the user: with their saved login, unless the URL has one."""

    def __init__(self, remote: Remote) -> None:
        self.remote = remote
        # Only ssh reads a user from the URL.
        self.url = (remote.url if remote.url.startswith("svn+") else str(remote)).rstrip("/")
        self._options = ["--non-interactive"]
        self._options += ["--username", remote.user] if remote.user else []
        self._options += ["--password-from-stdin", "--no-auth-cache"] if remote.password else []
        self._variables = programs.environment()
        if self.url.startswith("svn+ssh:"):
            self._variables |= ssh.for_svn(self._variables)

    def run(self, program: str, *arguments: str, seconds: float, folder: Path | None = None) -> Finished:
        """On Windows arguments pass through the code page, so a path is given as the `folder` to run in."""
        return programs.run(
            [program, *self._options, *arguments],
            self._variables,
            seconds,
            if_missing=_IF_MISSING,
            given=self.remote.password.encode(),  # With no line end: on Windows a bare \n would be part of it.
            folder=folder,
            errors_encoding=system_encoding(),
        )

    def xml(self, subcommand: str, url: str, *options: str, seconds: float) -> ElementTree.Element:
        done = self.run("svn", subcommand, "--xml", *options, "--", f"{url}@", seconds=seconds)
        if done.code != 0:
            raise self.failure(done)
        return ElementTree.fromstring(done.output)

    def info(self, url: str, revision: str, seconds: float) -> Info | None:
        """None if the URL does not exist in that revision."""
        done = self.run("svn", "info", "--xml", "--", f"{url}@{revision}", seconds=seconds)
        if "W170000" in codes(done):
            return None
        if done.code != 0:
            raise self.failure(done)
        [entry] = ElementTree.fromstring(done.output)
        [commit] = entry.iterfind("commit")
        path = unquote(entry.findtext("relative-url", "")).removeprefix("^/")
        return Info(
            int(entry.attrib["revision"]), path, Stamp(int(commit.attrib["revision"]), commit.findtext("date", ""))
        )

    def has(self, stamp: Stamp, seconds: float) -> bool:
        """Whether the repository's revision of that number is that revision."""
        # No @ ends this URL: with --revprop it would be taken as part of the name.
        arguments = ("proplist", "--xml", "--verbose", "--revprop", f"-r{stamp.number}", "--", self.url)
        done = self.run("svn", *arguments, seconds=seconds)
        if _NO_SUCH_REVISION in codes(done):
            return False
        if done.code != 0:
            raise self.failure(done)
        return ElementTree.fromstring(done.output).findtext("revprops/property[@name='svn:date']", "") == stamp.date

    def url_of(self, path: str) -> str:
        return f"{self.url}/{quote(path)}"

    def failure(self, done: Finished) -> UserError:
        return self.access_failure(done) or UserError(f"SVN failed on {self.remote}: {self.said(done)}.")

    def access_failure(self, done: Finished) -> UserError | None:
        """The error, if the server could not be reached or turned us away."""
        found, remote, said = codes(done), self.remote, self.said(done)
        if HOOK_REFUSED in found:
            return UserError(f"A hook of {remote} refused the commit: {said}. Ask the repository's administrator.")
        if refusal := remote.ssh_refusal(done.errors):
            return refusal
        if found & _BAD_CERTIFICATE:
            return UserError(
                f"The certificate of {remote} is not trusted ({said}). Run `svn info {remote}` in a terminal, "
                "and accept it permanently if it is right."
            )
        if found & NOT_ALLOWED and NO_SESSION in found:
            way_out = f"Run `svn info {remote}` in a terminal, and let it save your password."
            way_out = "Correct the user and password in the URL." if remote.password else way_out
            return UserError(f"The login to {remote} was refused ({said}). {way_out}")
        if found & NOT_ALLOWED:
            return UserError(
                f"Access to {remote} was refused ({said}). Save your SVN login by committing once yourself, "
                "or ask the repository's administrator for read and write access."
            )
        if done.code is None or _NETWORK.search(done.errors):
            return remote.unreachable(said)
        if NO_SESSION in found:
            return UserError(f"No SVN repository answers at {remote} ({said}). Correct the registry's address.")
        return None

    def said(self, done: Finished) -> str:
        lines = [re.sub(r"^svn\w*: ", "", line) for line in done.errors.splitlines()]
        return self.remote.quoted(" ".join(line for line in lines if not line.startswith(NO_SESSION)) or done.errors)
