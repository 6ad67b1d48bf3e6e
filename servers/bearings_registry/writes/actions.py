"""Claim, release, update and note: the rules of ownership."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bearings.errors import UserError
from bearings.names import key_of
from bearings.wording import counted, listed, shortened
from bearings_registry.phrases import held_by, since
from bearings_registry.plan import NOT_WORK, Item, Plan, UnknownObject
from bearings_registry.writes.change import Change, Decision
from bearings_registry.writes.receipts import briefing, consequences, receipt, relinked


def claim(plan: Plan, user: str, name: str, take_over: bool) -> Decision:
    item = _target(plan, name)
    if item.status.category == "done":
        raise UserError(f"{_done(item)}, so it cannot be claimed. To reopen it, set its status with update_objects.")
    change = Change(item)
    if item.status.category == "open":
        change.set_status(plan.statuses.first_active)
    change.set_owner(user)
    _check_ownership([change], user, take_over)
    if "owner" in change.values:
        lines = [f"Claimed {item.name}: {change.described()}"]
    else:
        # Not "Claimed": one's other agent may be at work on it.
        lines = [f"Already yours{since(item.record)}: {item.name} ({change.described() or item.status.name})"]
    return Decision("claim", [change], [*lines, *briefing(plan, item)])


def release(plan: Plan, user: str, name: str, note: str, take_over: bool) -> Decision:
    item = plan.find(name)
    if item.status.category == "done":
        raise UserError(f"{_done(item)}, and keeps its owner. To reopen it, set its status with update_objects.")
    change = Change(item)
    if item.status.category == "active":
        change.set_status(plan.statuses.first_open)
    change.set_owner("")
    _check_ownership([change], user, take_over)
    change.add_note(user, note)
    if change.values:
        return Decision("release", [change], [f"Released {item.name}: {change.described()}"])
    return Decision("note", [change], [f"Nobody holds {item.name}: {change.described() or 'nothing to release'}."])


def add_note(plan: Plan, user: str, name: str, note: str) -> Decision:
    change = Change(_target(plan, name))
    change.add_note(user, note)
    item = change.item
    outcome = change.described() or "no change, that is already its latest note"
    return Decision("note", [change], [f"{item.name}: {outcome}"])


@dataclass(frozen=True)
class Update:
    status: str
    owner: str
    note: str
    fields: Mapping[str, str]
    take_over: bool
    create: bool


def update(plan: Plan, user: str, names: Sequence[str], wanted: Update) -> Decision:
    if not (wanted.status or wanted.owner or wanted.note or wanted.fields or wanted.create):
        raise UserError("Nothing to change. Give at least one of status, owner, note and fields.")
    changes = [_updated(plan, user, item, wanted) for item in _targets(plan, names, wanted.create)]
    _check_ownership(changes, user, wanted.take_over)
    for change in changes:
        change.add_note(user, wanted.note)
    return Decision("update", changes, [*receipt(changes), *relinked(plan, changes), *consequences(plan, changes)])


def _updated(plan: Plan, user: str, item: Item, wanted: Update) -> Change:
    change = Change(item, creates=wanted.create or not plan.has_lineage)
    if wanted.status:
        change.set_status(plan.statuses.require(wanted.status))
    if item.label == NOT_WORK and (wanted.status or (wanted.create and not item.entry)):
        change.values["status"] = change.status.name  # Even the default one, since it makes a root work.
    moved_to = change.status.category if change.status != item.status else None
    if wanted.owner:
        change.set_owner(user if key_of(wanted.owner) == "me" else wanted.owner)
    elif moved_to == "open":
        change.set_owner("")
    elif moved_to in ("active", "done") and not item.record.owner:
        change.set_owner(user)
    if item.status.category == "done" and change.status.category != "done":
        change.restart_claim()
    change.set_fields(wanted.fields)
    return change


def is_held_by_another(item: Item, user: str) -> bool:
    return key_of(item.record.owner) not in ("", key_of(user))


def _check_ownership(changes: Sequence[Change], user: str, take_over: bool) -> None:
    """Only the owner changes an object. Anyone who overrides that leaves a note of it."""
    foreign = [change for change in changes if change.values and is_held_by_another(change.item, user)]
    if foreign and not take_over:
        holders = listed([f"{change.item.name} is {held_by(change.item.record)}" for change in foreign])
        raise UserError(f"{holders}. You are {user}; nothing was written. If the user says to override, set take_over.")
    for change in foreign:
        change.add_note(user, f"took over from {change.item.record.owner} ({shortened(change.described(), 300)})")


def _done(item: Item) -> str:
    return f"{item.name} is already {item.status.name}" + (f" ({item.record.owner})" if item.record.owner else "")


def _target(plan: Plan, name: str, create: bool = False) -> Item:
    """Without lineage there is no list to check a name against, so a first write creates the record."""
    return plan.find(name, create=create or not plan.has_lineage)


def _targets(plan: Plan, names: Sequence[str], create: bool) -> list[Item]:
    """Each object once, however many of its names were given."""
    items: dict[str, Item] = {}
    for number, name in enumerate(names):
        try:
            item = _target(plan, name, create)
        except UnknownObject as error:
            others = [other for other in names[number + 1 :] if not plan.knows(other)]
            also = f" {counted(len(others), 'more name')} unknown: {listed(others)}." if others else ""
            raise UserError(f"{error}{also} Nothing was written. For an object that is new, set create.") from error
        items.setdefault(item.entry.key if item.entry else item.key, item)
    return list(items.values())
