from contextlib import contextmanager

import psycopg

from tests.servers.registry.stores.backends.base import Backend

_PUT = "INSERT INTO bearings.records VALUES (%s, %s) ON CONFLICT (file) DO UPDATE SET yaml = excluded.yaml"


class Postgres(Backend):
    kind = "postgres"

    def __init__(self, server):
        self.location, self.hand_author = server.new_database(), server.user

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
    server = request.getfixturevalue("postgres")
    yield Postgres(server)
    # Stores keep a connection open for a while, and a fast run would use them all up.
    with psycopg.connect(server.url()) as connection:
        connection.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'bearings'")
