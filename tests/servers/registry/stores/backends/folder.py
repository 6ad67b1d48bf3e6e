from contextlib import contextmanager
from pathlib import Path

from tests.servers.registry.stores.backends.base import Backend, write_files


class Folder(Backend):
    kind = "folder"

    def __init__(self, folder):
        self.location = str(folder)

    def by_hand(self, files):
        write_files(Path(self.location), files)


@contextmanager
def backend(request, folder):
    yield Folder(folder / "status")
