"""Connections to one database: made on demand, replaced when lost, and never waited on past a call's deadline."""

import socket
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from psycopg import Connection
from psycopg.conninfo import conninfo_to_dict

from bearings.errors import UserError
from bearings.tools.call import Call
from bearings.wording import shortened

_T = TypeVar("_T")
_MOST_CONNECTIONS = 16
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 60


class Unreachable(UserError):
    """There was no connection, or it broke: unlike a refusal, this says nothing of what the database did."""


class Database:
    """`setting` is where the user corrects the URL; `advice` follows a refusal; `prepare` meets each new connection."""

    def __init__(
        self,
        url: str,
        setting: str,
        advice: Mapping[type[psycopg.Error], str],
        prepare: Callable[[Connection], None] = lambda connection: None,
    ) -> None:
        self._setting, self._advice, self._prepare = setting, advice, prepare
        self._parameters = _parameters(url)
        host, port, database = (self._parameters.get(key) for key in ("host", "port", "dbname"))
        self._name = (host or "localhost") + (f":{port}" if port else "") + (f"/{database}" if database else "")
        self._slots = threading.BoundedSemaphore(_MOST_CONNECTIONS)
        self._idle = _Idle()
        weakref.finalize(self, self._idle.close)

    def run(self, work: Callable[[Connection], _T], call: Call) -> _T:
        """The work begins and ends its own transaction. It must be safe to repeat."""
        if not self._slots.acquire(timeout=call.seconds_left):
            raise UserError(f"Earlier calls are still waiting for Postgres at {self._name}. Try again.")
        try:
            if connection := self._idle.take():
                # It may have died while idle, even silently, so half the time is kept for a new one.
                with suppress(Unreachable), self._using(connection, call.seconds_left / 2):
                    return work(connection)
                self._idle.close()
            connection = self._connect(call)
            with self._using(connection, call.seconds_left):
                self._prepare(connection)
                return work(connection)
        finally:
            self._slots.release()

    def _connect(self, call: Call) -> Connection:
        defaults = {"application_name": "bearings", "connect_timeout": _CONNECT_SECONDS}
        parameters = {**defaults, **self._parameters, "client_encoding": "UTF8"}
        if not 0 < int(parameters["connect_timeout"]) < call.seconds_left:
            parameters["connect_timeout"] = max(1, int(call.seconds_left))
        try:
            # With nothing prepared and nothing set for the session, a pooler may stand in between.
            return psycopg.connect(autocommit=True, prepare_threshold=None, **parameters)
        except psycopg.Error as error:
            raise Unreachable(
                f"Cannot connect to Postgres at {self._name}: {_cause(error)}. "
                f"Check that it is running, and {self._setting} and password."
            ) from None
        except UnicodeError:
            raise UserError(f"{self._name} does not start with a host's name. Correct {self._setting}.") from None

    @contextmanager
    def _using(self, connection: Connection, seconds: float) -> Iterator[None]:
        """Afterwards the connection is kept; after a failure it is closed, which rolls its transaction back."""
        try:
            with _cut_after(max(seconds, 1), connection) as was_cut:
                yield
        except psycopg.Error as error:
            with closing(connection):
                if connection.broken:
                    cause = "did not answer in time" if was_cut.is_set() else f"was lost ({_cause(error)})"
                    raise Unreachable(f"The connection to Postgres at {self._name} {cause}. Try again.") from None
                advice = self._advice.get(type(error), "Try again, or show this to its administrator.")
                raise UserError(f"Postgres at {self._name} refused: {_cause(error)}. {advice}") from None
        except BaseException:
            connection.close()
            raise
        self._idle.keep(connection)


class _Idle:
    """Connections between calls. Hosts leave servers running for days, so these are soon given back to the database."""

    def __init__(self) -> None:
        self._lock = threading.RLock()  # A finalizer may call `close` in the middle of `close`.
        self._connections: list[Connection] = []
        self._timer: threading.Timer | None = None

    def take(self) -> Connection | None:
        with self._lock:
            return self._connections.pop() if self._connections else None

    def keep(self, connection: Connection) -> None:
        with self._lock:
            self._connections.append(connection)
            self._timer = self._timer or _after(_IDLE_SECONDS, self.close)

    def close(self) -> None:
        with self._lock:
            while self._connections:
                self._connections.pop().close()
            if self._timer:
                self._timer.cancel()
            self._timer = None


def _parameters(url: str) -> dict[str, Any]:
    """A sign left unescaped in a password spills it into other parts of the URL, which errors would then quote."""
    scheme, _, rest = url.partition("://")
    with suppress(psycopg.Error, UnicodeError):
        parameters = conninfo_to_dict(f"{scheme.lower()}://{rest}")
        is_spilled = any("@" in str(parameters.get(key, "")) for key in ("host", "port", "dbname"))
        if not is_spilled and str(parameters.get("connect_timeout", 0)).isdecimal():
            return parameters
    raise UserError(
        "The Postgres URL is not understood. It looks like postgresql://user@host:5432/database?sslmode=require, "
        "and takes only libpq's parameters. "
        "In a password write %40 for @, %2F for /, %25 for % and %20 for a space, or set PGPASSWORD instead."
    )


@contextmanager
def _cut_after(seconds: float, connection: Connection) -> Iterator[threading.Event]:
    """The driver would wait for a silent server for ever. Shutting the socket down wakes it with an error."""
    was_cut = threading.Event()
    with socket.socket(fileno=socket.dup(connection.fileno())) as line:

        def cut() -> None:
            was_cut.set()
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

        timer = _after(seconds, cut)
        try:
            yield was_cut
        finally:
            timer.cancel()


def _after(seconds: float, action: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
    return timer


def _cause(error: psycopg.Error) -> str:
    """The first line, without the driver's account of which address it tried."""
    line = (error.diag.message_primary or str(error)).partition("\n")[0]
    return shortened(line.rpartition("failed: ")[2].removeprefix("FATAL:"), 300).rstrip(".")
