"""The plan as the page's data. web/scripts/model.js reads it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from bearings.names import key_of
from bearings.wording import listed
from bearings_registry.plan import BROKEN, NO_RECORD, NOT_WORK, Item, Plan
from bearings_registry.ranking import Ranking

OLD_CLAIM_DAYS = 7
_CATEGORY_ORDER = ("done", "active", "blocked", "open", "excused")

_Label = tuple[str, str]  # A status as lists show it, and its category.


def snapshot(plan: Plan) -> dict[str, Any]:
    """Objects are in load order, and refer to statuses and to each other by their place in these lists."""
    now, graph = datetime.now().astimezone(), plan.graph
    items = [plan.item(key) for key in (*graph.wave_of, *plan.outside_lineage())]
    labels = _labels(plan, items)
    label_numbers = {label: number for number, label in enumerate(labels)}
    numbers = {item.key: number for number, item in enumerate(items)}
    ranking, owners = Ranking(plan), plan.owners()
    ready = {item.key for item in ranking.ready}

    def described(item: Item) -> dict[str, Any]:
        record, claimed = item.record, item.record.claim_time()
        is_held = record.owner and item.status.category != "done"
        facts = {
            "owner": owners.get(key_of(record.owner)),
            "claimedAt": record.claimed_at,
            "claimDays": max(0, (now - claimed).days) if claimed and is_held else None,
            "wave": graph.wave_of.get(item.key),
            "holdsUp": ranking.holds_up.get(item.key) or None,
            "isReady": item.key in ready or None,
            "isExcused": not item.is_work or None,
            "sources": [numbers[source] for source in graph.sources.get(item.key, ())],
            "description": graph.descriptions.get(item.key),
            "fields": [*([("record of", record.name)] if record.name != item.name else []), *record.fields.items()],
            "notes": list(record.notes),
            "problem": item.problem,
        }
        said = {name: value for name, value in facts.items() if value not in (None, "", [])}
        return {"name": item.name, "status": label_numbers[_label(item)], **said}

    return {
        "writtenAt": now.isoformat(timespec="seconds"),
        "hasLineage": plan.has_lineage,
        "oldClaimDays": OLD_CLAIM_DAYS,
        "warnings": list(_warnings(plan, items)),
        "brokenRecords": plan.catalog.problems(),
        "statuses": list(_statuses(plan, labels)),
        "objects": [described(item) for item in items],
    }


def _label(item: Item) -> _Label:
    return item.label, "excused" if item.label == NOT_WORK else item.status.category


def _labels(plan: Plan, items: Sequence[Item]) -> list[_Label]:
    """In the order of a progress bar: done first, and within a category as the team lists them."""
    configured = [(status.name, status.category) for status in plan.statuses]
    labels = dict.fromkeys([*configured, *sorted(set(map(_label, items)))])
    return sorted(labels, key=lambda label: _CATEGORY_ORDER.index(label[1]))


def _statuses(plan: Plan, labels: Sequence[_Label]) -> Iterator[dict[str, Any]]:
    meanings = {
        NO_RECORD: f"Nothing is recorded yet, so it counts as {plan.statuses.first_open.name}",
        NOT_WORK: "Left out by scope or roots in bearings.yaml, so it blocks nothing",
        BROKEN.name: "Its file cannot be read, so it counts as blocked",
        **{status.name: status.meaning for status in plan.statuses},
    }
    earlier: Counter[str] = Counter()
    for name, category in labels:
        meaning = meanings.get(name, "Not one of the team's statuses, so it counts as blocked")
        yield {"name": name, "category": category, "shade": earlier[category], "meaning": meaning}
        earlier[category] += 1


def _warnings(plan: Plan, items: Sequence[Item]) -> Iterator[str]:
    yield from plan.notices
    if unlisted := {item.status.name for item in items if not item.problem and item.status.name not in plan.statuses}:
        yield f"Unlisted statuses, which count as blocked: {listed(sorted(unlisted), characters=300)}"
