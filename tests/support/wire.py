"""A host that speaks JSON-RPC by hand over real pipes, so that it can send what no SDK would."""

import itertools
import json
import os
import subprocess
import threading

MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
_PASSED_ON = ("HOME", "PATH", "SYSTEMROOT", "USERPROFILE", "TEMP")


class Host:
    def __init__(self, command, modern=False, patience=180, stderr=None):
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, env=environment
        )
        # A server that never answers is killed, which ends the read that waits for it.
        self._watchdog = threading.Timer(patience, self.process.kill)
        self._watchdog.start()
        self._ids = itertools.count(1)
        self._meta = MODERN if modern else {}
        self._unclaimed = {}
        self.notifications = []
        if modern:
            self.greeting = self.request("server/discover")["result"]
        else:
            client = {"name": "test", "version": "1"}
            reply = self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            self.greeting = reply["result"]
            self.notify("notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._watchdog.cancel()
        self.process.stdin.close()
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode() + b"\n")

    def send(self, method, /, **params):
        number = next(self._ids)
        if meta := self._meta | params.pop("_meta", {}):
            params["_meta"] = meta
        self.write(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode() + b"\n")
        return number

    def reply_to(self, number):
        while number not in self._unclaimed:
            message = json.loads(self.process.stdout.readline())
            if "id" in message:
                self._unclaimed[message["id"]] = message
            else:
                self.notifications.append(message)
        return self._unclaimed.pop(number)

    def request(self, method, /, **params):
        return self.reply_to(self.send(method, **params))

    def call(self, tool, /, **arguments):
        """The reply's text, and whether it is an error."""
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        (block,) = result["content"]
        assert "structuredContent" not in result
        return block["text"], result.get("isError", False)

    def ask(self, tool, /, **arguments):
        text, is_error = self.call(tool, **arguments)
        assert not is_error, text
        return text

    def hang_up(self):
        """Close the input; the exit status, and whatever else the server wrote."""
        self.process.stdin.close()
        rest = self.process.stdout.read()
        return self.process.wait(), rest
