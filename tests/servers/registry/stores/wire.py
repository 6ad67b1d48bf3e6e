"""A network between a store and its server on loopback, which fails when a test says so."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class Wire(socketserver.ThreadingTCPServer):
    """`state` is up, down (connections are closed at once) or silent (they are never answered)."""

    daemon_threads = True

    def __init__(self, server_port, commit_mark):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.port, self.server_port, self.commit_mark = self.server_address[1], server_port, commit_mark
        self.state, self.cuts = "up", []
        self.release_delayed, self.delayed_answered = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.release_delayed.set()
        self.shutdown()
        self.server_close()

    def cut_next_commit(self, when, *, then="up"):
        """Its last request is lost ("before"), is answered to nobody ("after"), or is "delayed" until released."""
        self.cuts.append((when, then))


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        wire, client = self.server, self.request
        with suppress(OSError):
            while wire.state == "silent" and client.recv(65536):
                pass
            if wire.state == "up":
                with socket.create_connection(("127.0.0.1", wire.server_port)) as server:
                    self._relay(client, server)

    def _relay(self, client, server):
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(1 << 20)):
                return
            if source is client and self.server.cuts and self.server.commit_mark in data:
                self._cut(client, server, data)
                return
            (server if source is client else client).sendall(data)

    def _cut(self, client, server, data):
        wire = self.server
        when, wire.state = wire.cuts.pop()
        if when == "delayed":
            client.shutdown(socket.SHUT_RDWR)
            wire.release_delayed.wait()
        if when != "before":
            server.sendall(data)
            server.recv(1)
            wire.delayed_answered.set()
