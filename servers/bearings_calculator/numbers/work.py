"""The calculation in progress: its precision, what is left of its budget, and what it had to assume."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flint import arb, ctx

from bearings.errors import UserError
from bearings_calculator import limits

_SECONDS_FOR_THE_LAST_STEP = 0.5
_SECONDS_ASSURED = 1  # Of processor time, so that a busy machine does not refuse ordinary input.
_MOST_REMARKS = 3
_GUARD_BITS = 64
_DOUBT_BITS = 4_096  # Over 1,200 digits, beyond those to be shown.


class Undecided(Exception):
    """The balls are too wide to say. The calculation starts again at a higher precision."""


class Work:
    """There is one, because flint's precision is global to the process; calculations take turns with it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._deadline = 0.0
        self._assured_until = 0.0
        self._shown_bits = 0
        self._widest_bits = 0
        self._kept_bytes = 0
        self.largest_exact_bits = 0
        self.assumed_gap = arb(0)  # The most by which two values that were taken as equal can differ.
        self.remarks: list[str] = []

    @contextmanager
    def turn(self, digits: int) -> Iterator[None]:
        with self._lock:
            self._deadline = time.monotonic() + limits.SECONDS - _SECONDS_FOR_THE_LAST_STEP
            self._assured_until = time.thread_time() + _SECONDS_ASSURED
            self._shown_bits = math.ceil(digits * math.log2(10))
            self._widest_bits = self.largest_exact_bits = 0
            self._start_at(self._shown_bits + _GUARD_BITS)
            yield

    @property
    def is_at_cap(self) -> bool:
        """Whether precision is so high that what still looks equal may be taken as equal."""
        return ctx.prec >= self._cap

    def raise_precision(self) -> None:
        if ctx.prec >= limits.PRECISION_BITS:
            raise UserError(
                f"No digit can be proven, even with {int(ctx.prec * math.log10(2)):,} digits of precision: "
                "a step is too large, or huge values cancel. Simplify the expression, or work with logarithms."
            )
        self._start_at(min(2 * ctx.prec, limits.PRECISION_BITS) if self.is_at_cap else min(6 * ctx.prec, self._cap))

    def allow_for(self, bits: int) -> None:
        """Raise the cap for a value that spans this many bits: whoever adds 1e-2000 cares about that difference."""
        if bits > self._widest_bits:
            self._widest_bits = bits

    def remark(self, text: str) -> None:
        """Say something after the answer. A loop may have the same to say, or nearly, for each of its items."""
        if text not in self.remarks and len(self.remarks) < _MOST_REMARKS:
            self.remarks.append(text)

    def check_time(self) -> None:
        if time.monotonic() > self._deadline and time.thread_time() > self._assured_until:
            raise UserError(
                f"This needs more than the limit of {limits.SECONDS} s of work. "
                "Use fewer terms, smaller numbers or fewer digits."
            )

    def keep(self, size: int) -> None:
        self._kept_bytes += size
        if self._kept_bytes > limits.KEPT_BYTES:
            raise UserError(
                f"The lists and variables would be too large: the limit is {limits.KEPT_BYTES // 2**20} MB. "
                "Use fewer items or smaller numbers."
            )

    @property
    def _cap(self) -> int:
        return min(self._shown_bits + _DOUBT_BITS + 2 * self._widest_bits, limits.PRECISION_BITS)

    def _start_at(self, bits: int) -> None:
        ctx.prec = bits
        self._kept_bytes = 0
        self.assumed_gap = arb(0)
        self.remarks = []


work = Work()
