"""How replies speak of objects and claims."""

import math
import time

from bearings.wording import counted, duration, listed
from bearings_registry.plan import Item, Plan
from bearings_registry.records.record import Record

_CLOCK_SKEW_SECONDS = 600


def claim_age(record: Record) -> str:
    """`3 days`, or nothing if the record does not say, or gives a time that is plainly yet to come."""
    claimed = record.claim_time()
    age = time.time() - claimed.timestamp() if claimed else -math.inf
    return duration(age) if age > -_CLOCK_SKEW_SECONDS else ""


def since(record: Record) -> str:
    return f" since {record.claimed_at}" if record.claimed_at else ""


def held_by(record: Record) -> str:
    age = claim_age(record)
    return f"held by {record.owner}{since(record)}" + (f" ({age})" if age else "")


def with_state(item: Item) -> str:
    """`B (in_progress, anna)`."""
    return f"{item.name} ({', '.join(filter(None, [item.label, item.record.owner]))})"


def broken_files(plan: Plan) -> str:
    """A line for the head of a list, which a broken file makes incomplete; or nothing."""
    problems = plan.catalog.problems()
    return f"Warning: {counted(len(problems), 'broken record')}. Fix {listed(problems, 3, 700)}" if problems else ""
