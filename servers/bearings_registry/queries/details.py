"""Full records, and the list of statuses."""

from collections.abc import Iterator, Sequence

from bearings.errors import UserError
from bearings.paging import page
from bearings.wording import counted, listed
from bearings_registry.phrases import claim_age, with_state
from bearings_registry.plan import NOT_WORK, Item, Plan
from bearings_registry.statuses import Statuses


def records(plan: Plan, names: Sequence[str], offset: int) -> str:
    """A name that is unknown or broken is reported beside the others; with no others, it is an error."""
    items: dict[str, Item] = {}
    failures = []
    for name in names:
        try:
            item = plan.find(name)
            items[item.key] = item
        except UserError as error:
            failures.append(str(error))
    if not items:
        raise UserError("\n".join([*failures, *plan.notices]))
    totals = counted(len(items), "object") + (f"; {counted(len(failures), 'name')} not shown" if failures else "")
    lines = [*failures, *(line for item in items.values() for line in _lines(plan, item))]
    return page([totals, *plan.notices], lines, offset)


def allowed_statuses(statuses: Statuses) -> str:
    lines = [f"{each.name} ({each.category})" + (f": {each.meaning}" if each.meaning else "") for each in statuses]
    return page([f"{len(lines)} statuses, each with its category"], lines)


def _lines(plan: Plan, item: Item) -> Iterator[str]:
    record = item.record
    yield item.name if record.name == item.name else f"{item.name} (the record of {record.name})"
    yield f"  status: {_status(plan, item)}"
    if record.owner:
        yield f"  owner: {record.owner}"
    if record.claimed_at:
        age = claim_age(record)
        yield f"  claimed_at: {record.claimed_at}" + (f" ({age} ago)" if age else "")
    yield from (f"  {key}: {_indented(value)}" for key, value in record.fields.items())
    if description := plan.graph.descriptions.get(item.key):
        yield f"  described in the lineage as: {_indented(description)}"
    if blockers := plan.blockers(item.key):
        yield f"  unfinished sources: {listed([with_state(blocker) for blocker in blockers])}"
    if record.notes:
        yield "  notes:"
        yield from (f"  - {_indented(note)}" for note in record.notes)


def _status(plan: Plan, item: Item) -> str:
    if item.label == NOT_WORK:
        return ("" if item.entry else "no record, and ") + "not work (`scope` or `roots`)"
    if not item.entry:
        return f"{item.status.name} (no record)"
    remarks = {
        "unlisted, counts as blocked": item.status.name not in plan.statuses,
        "outside `scope`": not item.is_work,
        "not in the lineage": plan.has_lineage and item.key not in plan.graph.names,
    }
    return item.status.name + "".join(f" ({remark})" for remark, holds in remarks.items() if holds)


def _indented(text: str) -> str:
    return "\n    ".join(text.splitlines())
