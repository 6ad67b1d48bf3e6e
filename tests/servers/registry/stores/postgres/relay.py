"""A loopback relay in front of the test database, which fails as a network does."""

import select
import socket
import threading
from contextlib import suppress


class Relay:
    """Set `at_commit` to "drop request" or "drop reply" to cut the next connection that commits a write.

    With `stays_down`, it lets no connection through after that.
    """

    def __init__(self, postgres):
        self.at_commit = None
        self.stays_down = False
        self.cuts = 0
        self._database = (postgres.host, postgres.port)
        self._listener = socket.create_server((postgres.host, 0))
        self._open, self._silenced = [], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in [self._listener, *self._open]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def in_front_of(self, url):
        return url.replace(f":{self._database[1]}/", f":{self._listener.getsockname()[1]}/")

    def silence_open_connections(self):
        """They stay open, and carry nothing more."""
        self._silenced.update(self._open)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._open.append(client)
                threading.Thread(target=self._carry, args=[client], daemon=True).start()

    def _carry(self, client):
        with client, socket.create_connection(self._database) as server, suppress(OSError):
            is_writing = False
            while not (self.cuts and self.stays_down):
                [source, *_] = select.select([client, server], [], [])[0]
                if not (data := source.recv(65_536)):
                    return
                if source is client and b"BEGIN" in data:
                    is_writing = b"READ ONLY" not in data
                if source is client and is_writing and b"COMMIT\0" in data and self.at_commit:
                    if self.at_commit == "drop reply":
                        server.sendall(data)
                        server.recv(65_536)
                    self.at_commit, self.cuts = None, self.cuts + 1
                    return
                if client not in self._silenced:
                    (server if source is client else client).sendall(data)
