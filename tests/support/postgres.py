"""A real, throwaway Postgres on loopback."""

import itertools
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.needs import missing


class Postgres:
    """Runs from construction until `stop()`. `user` is a superuser, and must give `password`."""

    host = "127.0.0.1"
    user = "bearings"

    def __init__(self):
        self._programs = _programs_folder()
        self._account = _unprivileged_account()
        self._numbers = itertools.count(1)
        self.password = secrets.token_hex(12)
        self.port = _free_port(self.host)
        # Not under pytest's folder, which another account may not enter.
        self._folder = Path(tempfile.mkdtemp(prefix="bearings-postgres-"))
        try:
            self._create()
            self._control("start")
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def url(self, database="postgres"):
        return f"postgresql://{self.user}:{self.password}@{self.host}:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        import psycopg

        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def restart(self):
        """Drop every connection and come back on the same port, with the same data."""
        self._control("restart", "--mode=fast")

    def stop(self):
        """End the server and delete its data. A second call does nothing."""
        if (self._folder / "data" / "postmaster.pid").exists():
            self._control("stop", "--mode=immediate")
        shutil.rmtree(self._folder, ignore_errors=True)

    def _create(self):
        (self._folder / "password").write_text(self.password, encoding="utf-8")
        if self._account:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._account["user"], self._account["group"])
        login = [f"--username={self.user}", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        with (self._folder / "data" / "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(
                f"listen_addresses = '{self.host}'\nport = {self.port}\nunix_socket_directories = ''\n"
                "max_connections = 200\nfsync = off\n"
            )

    def _control(self, action, *options):
        self._run("pg_ctl", action, "--wait", f"--log={self._folder / 'server.log'}", *options)

    def _run(self, program, *arguments):
        # Output goes to a file: on Windows the server would inherit a pipe and hold it open.
        with (self._folder / "commands.log").open("ab") as output:
            done = subprocess.run(
                [self._programs / program, f"--pgdata={self._folder / 'data'}", *arguments],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=180,
                **self._account,
            )
        logs = (log.read_text(encoding="utf-8", errors="replace") for log in self._folder.glob("*.log"))
        assert done.returncode == 0, "\n".join(logs)


def _programs_folder():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = shutil.which("initdb") or (debian[-1] if debian else missing("Postgres (initdb) is not installed"))
    return Path(initdb).resolve().parent


def _unprivileged_account():
    """Options for `subprocess.run`. Postgres refuses to run as root."""
    if os.name != "posix" or os.geteuid() != 0:
        return {}
    import pwd

    accounts = {account.pw_name: account for account in pwd.getpwall()}
    account = accounts.get("postgres") or accounts["nobody"]
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _free_port(host):
    with socket.socket() as probe:
        probe.bind((host, 0))
        return probe.getsockname()[1]
