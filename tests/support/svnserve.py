"""A real, throwaway svnserve on loopback."""

import hashlib
import itertools
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from tests.support.needs import program

PASSWORD = "s3cret-w0rd"
USERS = ["anna", "boris", "vera", *(f"user{number}" for number in range(32))]
_REALM = "bearings"


class Svnserve:
    """Serves the repositories under `folder`, from construction until `stop()`. Each of USERS has PASSWORD."""

    host = "127.0.0.1"

    def __init__(self, folder):
        for name in ("svn", "svnadmin", "svnmucc", "svnrdump", "svnserve"):
            program(name)
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._numbers = itertools.count(1)
        with socket.create_server((self.host, 0)) as probe:
            self.port = probe.getsockname()[1]
        listen = [f"--listen-host={self.host}", f"--listen-port={self.port}"]
        self._process = subprocess.Popen(
            ["svnserve", "--daemon", "--foreground", *listen, "--root", self.folder],
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while not self._answers():
            assert self._process.poll() is None, "svnserve did not start"
            time.sleep(0.01)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def new_repository(self):
        """The URL of an empty repository. Its last part names its folder under `folder`."""
        repository = self.folder / f"repo{next(self._numbers)}"
        subprocess.run(["svnadmin", "create", repository], check=True, stdin=subprocess.DEVNULL)
        settings = f"[general]\nanon-access = none\nauth-access = write\npassword-db = passwd\nrealm = {_REALM}\n"
        (repository / "conf/svnserve.conf").write_text(settings, encoding="utf-8")
        logins = "".join(f"{user} = {PASSWORD}\n" for user in USERS)
        (repository / "conf/passwd").write_text(f"[users]\n{logins}", encoding="utf-8")
        return f"svn://{self.host}:{self.port}/{repository.name}"

    def save_login(self, home, user, password=PASSWORD, port=None):
        """Leave in a home folder what svn does when it is allowed to save a password."""
        realm = f"<svn://{self.host}:{port or self.port}> {_REALM}"
        saved = {"passtype": "simple", "password": password, "svn:realmstring": realm, "username": user}
        folder = Path(home, "Subversion" if sys.platform == "win32" else ".subversion", "auth", "svn.simple")
        folder.mkdir(parents=True, exist_ok=True)
        text = "".join(f"K {len(key)}\n{key}\nV {len(value)}\n{value}\n" for key, value in saved.items())
        (folder / hashlib.md5(realm.encode()).hexdigest()).write_bytes(f"{text}END\n".encode())

    def svn(self, *arguments, user="boris", tool="svn"):
        """Run svn as a person would, and return what it printed."""
        login = ["--non-interactive", "--no-auth-cache", "--username", user, "--password", PASSWORD]
        command = [tool, *login, "--config-dir", self.folder / "settings", *arguments]
        done = subprocess.run(
            command, env=_environment(), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0


def _environment():
    return {**os.environ, "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
