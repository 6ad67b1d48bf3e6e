"""The round trip of an ordinary calculation."""

from collections.abc import Iterator
from functools import partial

from benchmarks.lab import Lab
from benchmarks.measuring import Row, Sample, interleaved, timed
from tests.support.wire import Host

_PEER = "mcp-server-calculator"
_EXPRESSIONS = ("2+2", "1250*1.2-17.5", "2**10", "(3+4)*5/7", "sqrt(2)*3", "sin(1)+log(10)", "100/3")


def measure(lab: Lab) -> Iterator[Row]:
    with lab.serve("calculator") as ours, lab.start([lab.peer(_PEER)]) as theirs:
        medians = interleaved(300, {"ours": partial(_mean_trip, ours), _PEER: partial(_mean_trip, theirs)})
    yield Row("`calculate`, round trip", "s", medians["ours"].seconds, _PEER, medians[_PEER].seconds, goal=1)


def _mean_trip(host: Host) -> Sample:
    def trip(expression: str) -> None:
        assert not host.request("tools/call", name="calculate", arguments={"expression": expression})["result"][
            "isError"
        ]

    return Sample(sum(timed(trip, expression).seconds for expression in _EXPRESSIONS) / len(_EXPRESSIONS))
