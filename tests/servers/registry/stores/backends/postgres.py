import subprocess
from contextlib import contextmanager

import psycopg

from tests.servers.registry.stores.backends.base import Backend
from tests.support.needs import program

_PUT = "INSERT INTO bearings.records VALUES (%s, %s) ON CONFLICT (file) DO UPDATE SET yaml = excluded.yaml"


class Postgres(Backend):
    kind = "postgres"

    def __init__(self, server):
        self.location, self.hand_author = server.new_database(), server.user

    def backup(self):
        dump = subprocess.check_output([program("pg_dump"), "--clean", self.location], stdin=subprocess.DEVNULL)
        command = [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", self.location]
        return lambda: subprocess.run(command, input=dump, capture_output=True, check=True)

    def by_hand(self, files):
        self.files()  # First use makes the tables.
        with psycopg.connect(self.location) as connection:
            for file, content in files.items():
                if content is None:
                    connection.execute("DELETE FROM bearings.records WHERE file = %s", [file])
                else:
                    connection.execute(_PUT, [file, content.decode()])


@contextmanager
def backend(request, folder):
    yield Postgres(request.getfixturevalue("postgres"))
