"""What it takes to finish an object. Every way to finish comes through here."""

import time
from collections.abc import Sequence
from contextlib import suppress

from bearings.errors import UserError
from bearings.tools.call import Call
from bearings.wording import listed, shortened
from bearings_registry.plan import Item, Plan
from bearings_registry.verification.standing import standing_of, table_name
from bearings_warehouse.opening import open_warehouse

_SECONDS_TO_LOOK = 5


def check_finishing(plan: Plan, items: Sequence[Item]) -> list[str]:
    """Remarks on objects that are about to be finished; under `finish: verified`, a refusal instead."""
    is_required = plan.settings.finish == "verified"
    if not (items and (is_required or plan.project.database)):
        return []
    absent, remarks = _absent_tables(plan, items)
    reasons = {item.name: absent.get(item.key) or _why_unproven(plan, item) for item in items}
    unproven = [f"{name} ({reason})" for name, reason in reasons.items() if reason]
    if not unproven:
        return remarks
    if not is_required:
        return [f"Not verified: {listed(unproven)}. verify_object compares a table with its SAP extract.", *remarks]
    way = "Run verify_object" if plan.project.database else "Set `database` in bearings.yaml, and run verify_object"
    raise UserError(
        f"Not verified: {listed(unproven)}. This team finishes only what matches its SAP extract, "
        f"so nothing was written. {way}; finish once it says match."
    )


def _absent_tables(plan: Plan, items: Sequence[Item]) -> tuple[dict[str, str], list[str]]:
    """By key, and a remark if the database could not say: that alone must not stop the team's bookkeeping."""
    if plan.project.database is None:
        return {}, []
    try:
        call = Call("", deadline=time.monotonic() + _SECONDS_TO_LOOK)
        catalog = open_warehouse(plan.project.database).catalog(call)
    except UserError as error:
        return {}, [f"Whether the tables exist was not checked. {shortened(str(error), 300)}"]
    absent = {}
    for item in items:
        with suppress(UserError):  # Several have the name, so one exists.
            if catalog.find(table_name(item)) is None:
                absent[item.key] = f"no table {table_name(item)}"
    return absent, []


def _why_unproven(plan: Plan, item: Item) -> str:
    standing = standing_of(plan, item)
    if standing.is_verified:
        return ""
    if not standing.verdict:
        return "no verdict"
    return f"its verdict is stale: {standing.stale}" if standing.stale else standing.verdict.headline
