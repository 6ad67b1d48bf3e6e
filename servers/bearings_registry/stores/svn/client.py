"""Subversion's programs, and what their failures mean."""

import re
import sys
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from bearings.errors import UserError
from bearings_registry.stores import programs
from bearings_registry.stores.programs import Finished
from bearings_registry.stores.remote import Remote

_IF_MISSING = (
    "Install Subversion's command-line programs. On Windows, run the TortoiseSVN installer again and turn on "
    '"command line client tools"; elsewhere install the package subversion.'
)
NO_SESSION = "E170013"  # Wraps whatever went wrong before the first request.
HOOK_REFUSED = "E165001"
NOT_ALLOWED = {"E170001", "E215004", "E175013", "E220000", "E220001", "E220004"}
_BAD_CERTIFICATE = {"E230001", "E120171"}
_NETWORK = re.compile(
    r"""E0000(32|5[0147]|6[0145]) | E000(10[0-4]|11[0-3])  # Socket errors on macOS and Linux,
    | E73\d{4} | E67\d{4}                                  # on Windows, and in looking up the name.
    | E210002 | E175012 | E12010[4-8]                      # The connection was closed, or timed out.
    | E180001                                              # A repository on a drive that is not there.
    | status\ 50[234]""",
    re.VERBOSE,
)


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
        # svn otherwise waits for the clock to tick, so as to notice later edits. Nobody edits the mirror.
        self._variables["SVN_I_LOVE_CORRUPTED_WORKING_COPIES_SO_DISABLE_SLEEP_FOR_TIMESTAMPS"] = "yes"
        if self.url.startswith("svn+ssh:") and _has_stock_ssh():
            self._variables.setdefault("SVN_SSH", "ssh -o BatchMode=yes")  # The stock -q hides why a login failed.

    def run(self, program: str, *arguments: str | Path, seconds: float, folder: Path | None = None) -> Finished:
        password = f"{self.remote.password}\n".encode() if self.remote.password else b""
        command = [program, *self._options, *arguments]
        return programs.run(command, self._variables, seconds, if_missing=_IF_MISSING, given=password, folder=folder)

    def xml(self, subcommand: str, url: str, *options: str, seconds: float) -> ElementTree.Element:
        done = self.run("svn", subcommand, "--xml", *options, "--", f"{url}@", seconds=seconds)
        if done.code != 0:
            raise self.failure(done)
        return ElementTree.fromstring(done.output)

    def revision_of(self, url: str, revision: str, seconds: float) -> int | None:
        """The number of a revision, if the URL exists in it."""
        done = self.run("svn", "info", "--xml", "--", f"{url}@{revision}", seconds=seconds)
        if done.code == 0:
            return int(ElementTree.fromstring(done.output)[0].attrib["revision"])
        if "W170000" not in codes(done):
            raise self.failure(done)
        return None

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


def _has_stock_ssh() -> bool:
    """Whether the user has left svn's choice of ssh alone. On Windows it is the installer's."""
    files = [Path.home() / ".subversion" / "config", Path("/etc/subversion/config")]
    settings = b"\n".join(file.read_bytes() for file in files if file.is_file())
    return sys.platform != "win32" and not re.search(rb"^ssh\s*[=:]", settings, re.MULTILINE)
