"""A server whose tools misbehave in each way that the serving layer must survive."""

import subprocess
import sys
import threading
import time

from bearings.serving import protocol
from bearings.serving.stdio import serve_stdio
from bearings.tools.call import Call
from bearings.tools.tool import Tool
from bearings.tools.toolset import Toolset

protocol.CALL_SECONDS = float(sys.argv[1]) if sys.argv[1:] else protocol.CALL_SECONDS
gate, waiting, told_to_stop = threading.Event(), threading.Event(), threading.Event()
kept = []


def echo(text: str) -> str:
    return text


def chatter() -> str:
    print("stray print")
    subprocess.run([sys.executable, "-c", "import sys; print('stray child', sys.stdin.read())"], check=True)
    return "done"


def surrogate() -> str:
    return "bad \udcff name"


def crash() -> str:
    raise ValueError("a secret")


def leave() -> str:
    sys.exit(3)


def flood() -> str:
    return "x" * 50_000


def progress(call: Call) -> str:
    call.report("one")
    call.report("two")
    return "done"


def wait_at_gate() -> str:
    gate.wait()
    return "through"


def open_gate() -> str:
    gate.set()
    return "open"


def wait_for_deadline(call: Call) -> str:
    kept.append(call)
    waiting.set()
    while call.seconds_left:
        time.sleep(0.01)
    told_to_stop.set()
    return "stopped"


def keep_call(call: Call) -> str:
    kept.append(call)
    return "kept"


def were_cancelled() -> str:
    return str([call.cancelled.is_set() for call in kept])


def has_happened(event: str) -> str:
    return str({"waiting": waiting, "told_to_stop": told_to_stop}[event].wait(30))


TOOLS = [
    echo,
    chatter,
    surrogate,
    crash,
    leave,
    flood,
    progress,
    wait_at_gate,
    open_gate,
    wait_for_deadline,
    keep_call,
    were_cancelled,
    has_happened,
]
serve_stdio(Toolset([Tool(function) for function in TOOLS], name="unruly", instructions="Misbehaves."), "anna")
