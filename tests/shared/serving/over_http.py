"""Starts `bearings serve --http` on loopback, and sends it requests by hand."""

import json
import re
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.support.running import BEARINGS


def token_of(user):
    return f"token-0123456789-{user.encode().hex()}"


@contextmanager
def serving(folder, *arguments, users=(), address="127.0.0.1:0"):
    """The URL of a server that is ready. With `users`, it asks for their tokens."""
    command = [*BEARINGS, "serve", *arguments, "--http", address]
    if users:
        (folder / "tokens.yaml").write_text(json.dumps({user: token_of(user) for user in users}), encoding="utf-8")
        command += ["--tokens", "tokens.yaml"]
    options = {"cwd": folder, "stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **options) as process:
        try:
            line = process.stderr.readline()
            announced = re.fullmatch(r"Serving .* at (\S+)\n", line)
            assert announced, line
            yield announced[1]
        finally:
            process.kill()


def request(tool, **arguments):
    params = {"name": tool, "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def post(url, body, user="anna", **headers):
    """The status and the body of the answer. A header that is None is left out."""
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    headers = usual | {"Authorization": f"Bearer {token_of(user)}"} | headers
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        connection.request("POST", "/mcp", body, {name: value for name, value in headers.items() if value})
        response = connection.getresponse()
        return response.status, response.read()


def call(url, user, tool, **arguments):
    status, body = post(url, request(tool, **arguments), user)
    assert status == 200
    return json.loads(body)["result"]["content"][0]["text"]
