"""What it takes to finish an object. Every way to finish comes through here."""

from collections.abc import Sequence

from bearings.errors import UserError
from bearings.wording import listed
from bearings_registry.plan import Item, Plan
from bearings_registry.verification.standing import standing_of


def check_finishing(plan: Plan, items: Sequence[Item]) -> list[str]:
    """Remarks on objects that are about to be finished; under `finish: verified`, a refusal instead."""
    is_required = plan.settings.finish == "verified"
    if not (items and (is_required or plan.project.database)):
        return []
    unproven = [f"{item.name} ({reason})" for item in items if (reason := _why_unproven(plan, item))]
    if not unproven:
        return []
    if not is_required:
        return [f"Not verified: {listed(unproven)}. verify_object compares a table with its SAP extract."]
    way = "Run verify_object" if plan.project.database else "Set `database` in bearings.yaml, and run verify_object"
    raise UserError(
        f"Not verified: {listed(unproven)}. This team finishes only what matches its SAP extract, "
        f"so nothing was written. {way}; finish once it says match."
    )


def _why_unproven(plan: Plan, item: Item) -> str:
    standing = standing_of(plan, item)
    if standing.is_verified:
        return ""
    if not standing.verdict:
        return "no verdict"
    return f"its verdict is stale: {standing.stale}" if standing.stale else standing.verdict.headline
