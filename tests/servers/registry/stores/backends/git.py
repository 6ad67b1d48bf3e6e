from contextlib import contextmanager

from tests.servers.registry.stores.backends.base import Backend, write_files
from tests.support.git import git, new_bare_repository


class Git(Backend):
    kind = "git"
    hand_author = "boris"

    def __init__(self, folder):
        self.repository = new_bare_repository(folder / "team.git")
        self.location = str(self.repository)
        self._clone = folder / "by-hand"
        git(folder, "clone", "--quiet", self.repository, self._clone)

    def backup(self):
        git(self._clone, "pull", "--quiet", "--ff-only", "origin", "main")
        return lambda: git(self._clone, "push", "--quiet", "--force", "origin", "HEAD:refs/heads/main")

    def by_hand(self, files):
        if git(self.repository, "branch", "--list", "main"):
            git(self._clone, "pull", "--quiet", "--ff-only", "origin", "main")
        write_files(self._clone, files)
        git(self._clone, "add", "--all")
        git(self._clone, "commit", "--quiet", "--message", "By hand")
        git(self._clone, "push", "--quiet", "origin", "HEAD:refs/heads/main")


@contextmanager
def backend(request, folder):
    yield Git(folder)
