"""What to take next, and who is being waited for."""

from bearings.paging import page
from bearings.wording import counted, shortened
from bearings_registry.phrases import broken_files, claim_age
from bearings_registry.plan import Item, Plan
from bearings_registry.ranking import Ranking

_FIRST_READY, _FIRST_WAITING = 20, 10


def ready(plan: Plan, selector: str, offset: int) -> str:
    ranking, selected = plan.derived(Ranking), plan.select(selector) if selector else None

    def chosen(items: list[Item]) -> list[Item]:
        return items if selected is None else [item for item in items if item.key in selected]

    ready = [_ready_line(plan, item, ranking.holds_up.get(item.key, 0)) for item in chosen(ranking.ready)]
    waiting = [_waiting_line(item, ranking.holds_up[item.key]) for item in chosen(ranking.waiting)]
    first_page = [
        *ready[:_FIRST_READY],
        *_section(f"Waiting on {len(waiting)} held or blocked:", waiting[:_FIRST_WAITING]),
    ]
    rest = [
        *_section("Ready, continued:", ready[_FIRST_READY:]),
        *_section("Waiting, continued:", waiting[_FIRST_WAITING:]),
    ]
    totals = f"{len(ready)} ready of {counted(len(chosen(ranking.unfinished)), 'unfinished object')}"
    head = [totals + (", most unfinished tables downstream first" if ready else ""), broken_files(plan), *plan.notices]
    return page(head, [*first_page, *rest], offset, stop=len(first_page) if offset < len(first_page) else None)


def _section(title: str, lines: list[str]) -> list[str]:
    return [title, *lines] if lines else []


def _ready_line(plan: Plan, item: Item, downstream: int) -> str:
    if item.key not in plan.graph.names:
        return f"{item.name} | not in the lineage, so its sources are unknown"
    description = shortened(plan.graph.descriptions.get(item.key, ""), 80)
    return " | ".join(filter(None, [item.name, f"{downstream} downstream", description]))


def _waiting_line(item: Item, downstream: int) -> str:
    record = item.record
    age = claim_age(record) if record.owner else ""
    reason = shortened(record.notes[-1]) if item.status.category == "blocked" and record.notes else ""
    reason = reason or shortened(item.problem, 200)
    parts = [f"holds up {downstream}", item.label, record.owner or "no owner", age and f"claimed {age} ago", reason]
    return " | ".join([item.name, *filter(None, parts)])
