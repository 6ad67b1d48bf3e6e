"""Real Git repositories, reached by path or over HTTP on loopback."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.needs import program

PASSWORD = "s3cret-w0rd"


def git(folder, *arguments, user="boris"):
    """Run git as a person would, and return what it printed."""
    identity = ["-c", f"user.name={user}", "-c", f"user.email={user}@example.com", "-c", "core.autocrlf=false"]
    command = [program("git"), "-C", folder, *identity, *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def new_bare_repository(path, branch="main"):
    git(path.parent, "init", "--quiet", "--bare", "--template=", f"--initial-branch={branch}", path)
    return path


class GitHttp(ThreadingHTTPServer):
    """Serves the repositories under `folder` by `git http-backend`, to any user who gives PASSWORD."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Backend)
        self.folder, self.port = folder, self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Tests cut connections on purpose."""


class _Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        user, _, password = base64.b64decode(self.headers.get("Authorization", "")[6:]).decode().partition(":")
        if password != PASSWORD:
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REMOTE_USER": user,
        }
        reply = subprocess.run(
            ["git", "http-backend"], input=body, capture_output=True, env=os.environ | request
        ).stdout
        status = reply.partition(b"\r\n")[0][8:] if reply.startswith(b"Status: ") else b"200 OK"
        self.wfile.write(b"HTTP/1.0 %s\r\n%s" % (status, reply))

    do_POST = do_GET

    def log_message(self, *_):
        pass
