"""The git program, and what its failures mean."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from bearings.errors import UserError
from bearings_registry.stores import programs, ssh
from bearings_registry.stores.programs import Finished
from bearings_registry.stores.remote import Damaged, Remote

Settings = Sequence[tuple[str, str]]  # As `git config --list` gives them: a key may repeat, and the last wins.

LOCAL_SECONDS = 120  # For work on our own disk, which cannot go silent as a server can.
_IF_MISSING = "Install Git: on Windows from git-scm.com, elsewhere the package git."
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
_PASSWORD_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$BEARINGS_LOGIN" "$BEARINGS_PASSWORD"; }; f"""

_LOGIN = re.compile(r"Authentication failed|could not read (Username|Password)|unable to get password|error: 401")
_ACCESS = re.compile(r"error: 403|HTTP 403|access denied|Permission to .* denied|not allowed|dubious ownership", re.I)
_CERTIFICATE = re.compile(r"certificate", re.IGNORECASE)
_NOT_FOUND = re.compile(r"repository .*not found|does not appear to be a git repository|could not be found", re.I)
_NETWORK = re.compile(
    r"Could not resolve|unable to look up|(Failed|unable|Couldn't|Could not) (to )?connect|timed out|is unreachable"
    r"|No route to host|Connection (refused|reset|closed|was)|hung up|early EOF|unexpected disconnect|Empty reply"
    r"|(Recv|Send) failure|(error:|HTTP) 50[234]|RPC failed; curl|Could not read from remote repository"
    r"|SSL_ERROR_SYSCALL|TLS connection was non-properly terminated|failed to receive handshake",
    re.IGNORECASE,
)
_DAMAGE = re.compile(
    r"corrupt|bad object|not a git repository|is empty|Unable to create|cannot lock ref|unable to read"
    r"|did not send all|broken"
)
_OTHER_HASH = re.compile(r"mismatched algorithms|does not support this repository's (hash algorithm|object format)")


class OtherHash(Damaged):
    """The server names its objects by SHA-256 and the mirror by SHA-1, or the other way round."""


def git(
    *arguments: str | Path, seconds: float, given: bytes = b"", variables: dict[str, str] | None = None
) -> Finished:
    chosen = {**programs.environment(), **(variables or {}), **_NO_PROMPTS}
    return programs.run(["git", *arguments], chosen, seconds, if_missing=_IF_MISSING, given=given)


class Client:
    """Acts as the user: with their own settings and credential helper, unless the URL has a password."""

    def __init__(self, remote: Remote, settings: Settings, carried: Settings) -> None:
        self.remote = remote
        self.settings = dict(settings)
        added = [*carried, ("gc.autoDetach", "false"), ("maintenance.autoDetach", "false")]
        self._variables: dict[str, str] = {}
        if remote.password:
            added += [("credential.helper", ""), ("credential.helper", _PASSWORD_HELPER)]
            self._variables |= {"BEARINGS_LOGIN": remote.user, "BEARINGS_PASSWORD": remote.password}
        self._variables |= ssh.for_git(programs.environment(), self.settings)
        # In variables, not arguments, which other users of the computer can see.
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        self._variables["GIT_CONFIG_COUNT"] = str(first + len(added))
        for number, (key, value) in enumerate(added, first):
            self._variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}

    def run(self, mirror: Path, *arguments: str | Path, seconds: float, given: bytes = b"") -> Finished:
        return git("--git-dir", mirror, *arguments, seconds=seconds, given=given, variables=self._variables)

    def local(self, mirror: Path, *arguments: str | Path, given: bytes = b"") -> bytes:
        """The output of a command that needs only the mirror."""
        done = self.run(mirror, *arguments, seconds=LOCAL_SECONDS, given=given)
        if done.code != 0:
            raise Damaged(f"Git failed in the mirror {mirror} ({self.said(done)}). Delete it, and try again.")
        return done.output

    def failure(self, done: Finished) -> UserError:
        if failure := self.refusal(done):
            return failure
        errors = _unquoted(done)
        if _DAMAGE.search(errors):
            return Damaged(f"Git failed on {self.remote}: {self.said(done)}.")
        if done.code is None or _NETWORK.search(errors):
            return self.remote.unreachable(self.said(done))
        return UserError(f"Git failed on {self.remote}: {self.said(done)}.")

    def refusal(self, done: Finished) -> UserError | None:
        """The error, if the server answered and turned us away."""
        remote, said, errors = self.remote, self.said(done), _unquoted(done)
        if refusal := remote.ssh_refusal(done.errors):
            return refusal
        if _OTHER_HASH.search(errors):
            return OtherHash(f"Git failed on {remote}: {said}.")
        if _LOGIN.search(errors):
            way_out = f"Run `git ls-remote {remote}` in a terminal, and let a credential helper save your login."
            way_out = "Correct the user and password in the URL." if remote.password else way_out
            return UserError(f"The login to {remote} was refused ({said}). {way_out}")
        if _ACCESS.search(errors):
            return UserError(f"Access to {remote} was refused ({said}). Ask its administrator for write access.")
        if _CERTIFICATE.search(errors):
            return UserError(f"The certificate of {remote} is not trusted ({said}). Set git's http.sslCAInfo.")
        is_path = Path(remote.url).is_absolute() or remote.url.startswith("file:")
        if _NOT_FOUND.search(errors) and not is_path:
            return UserError(f"No Git repository was found at {remote} ({said}). Check the address and your access.")
        return None

    def said(self, done: Finished) -> str:
        said = done.errors.partition("\nPlease make sure you have the correct access rights")[0]
        lines = [line for line in said.splitlines() if not line.startswith(("hint:", "error: failed to push some"))]
        return self.remote.quoted(" ".join(re.sub(r"^(remote|fatal|error): ?", "", line) for line in lines))


def _unquoted(done: Finished) -> str:
    """Without URLs and paths: a repository may well be called certificates."""
    return re.sub(r"(?<!\w)'[^'\n]*'", "''", done.errors)
