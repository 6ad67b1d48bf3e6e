from contextlib import contextmanager
from urllib.parse import quote

from tests.servers.registry.stores.backends.base import Backend, folder_backup
from tests.support.svnserve import Svnserve


class Svn(Backend):
    kind = "svn"
    hand_author = "boris"

    def __init__(self, server, scratch):
        self.server, self._scratch = server, scratch
        self.root = server.new_repository()
        self.repository = server.folder / self.root.rpartition("/")[2]
        self.location = f"{self.root}/trunk/status"

    def log_in(self, home, user):
        self.server.save_login(home, user)

    def backup(self):
        return folder_backup(self.repository)

    def by_hand(self, files):
        existing = self.server.svn("list", "--recursive", self.root).splitlines()
        paths = {f"trunk/status/{file}": content for file, content in files.items()}
        folders = {path[: end + 1] for path in paths for end, sign in enumerate(path) if sign == "/"}
        actions = [word for folder in sorted(folders - set(existing)) for word in ("mkdir", quote(folder))]
        for number, (path, content) in enumerate(paths.items()):
            source = self._scratch / f"by-hand-{number}"
            source.write_bytes(content or b"")
            actions += ["rm", quote(path)] if content is None else ["put", source, quote(path)]
        self.svnmucc(*actions)

    def svnmucc(self, *actions):
        self.server.svn("--message", "By hand", "--root-url", self.root, *actions, tool="svnmucc")


@contextmanager
def backend(request, folder):
    with Svnserve(folder / "svn") as server:
        yield Svn(server, folder)
