"""Reverts a user's own commit by a new one. Notes and verdicts stay."""

from collections.abc import Sequence
from typing import NamedTuple

from bearings.errors import UserError
from bearings.names import key_of
from bearings.tools.call import Call
from bearings.wording import counted, listed, shortened
from bearings.yaml_text import YamlError
from bearings_registry.plan import NOT_WORK, Item, Plan
from bearings_registry.records.file_names import file_name
from bearings_registry.records.record import Record, data_of, parse
from bearings_registry.stores.interface import FileChange, Revision, Store
from bearings_registry.writes.change import Change, Decision
from bearings_registry.writes.ownership import is_held_by_another
from bearings_registry.writes.receipts import consequences, described, relinked
from bearings_registry.writes.transitions import enforce

_CLAIM = ("status", "owner", "claimed_at")  # One means little without the others.


class _Edit(NamedTuple):
    """What a commit did to one record."""

    before: Record  # Holds only the name if the commit made the file.
    after: Record
    keys: Sequence[str]  # Those whose values it changed.


def commit_to_undo(plan: Plan, store: Store, call: Call, name: str) -> Revision:
    """The user's latest commit that changed the object's status, owner or fields, with all its files."""
    item = plan.find(name)
    file = item.entry.file if item.entry else file_name(item.key)
    past = store.history([file], None, call)
    latest = _latest_own(plan, call.user, file, past.revisions)
    if not latest:
        raise UserError(
            f"You ({call.user}) have not changed the status, owner or fields of {item.name}, so there is nothing to "
            f"undo. Notes stay, and another's change is set back with update_objects. {past.notice}".rstrip()
        )
    for revision in store.history(None, latest.time, call).revisions:
        if _is_part(latest, revision):
            return revision
    raise UserError("The history changed while it was read, so nothing was written. Try again.")


def undo(plan: Plan, user: str, revision: Revision) -> Decision:
    when = revision.time.astimezone().isoformat(sep=" ", timespec="minutes")
    commit = f"your change of {when}" + (f" ({revision.label})" if revision.label else "")
    changes, obstacles = [], []
    for file in revision.files:
        try:
            changes.append(_opposite(plan, user, file))
        except UserError as error:
            obstacles.append(str(error))
    if obstacles:
        raise UserError(
            f"Cannot undo {commit}: {listed(obstacles, 5, 1_000)}. A commit is undone whole, so nothing was written. "
            "Set what you need with update_objects."
        )
    made = [change for change in changes if change]
    remarks = [*enforce(plan, made), *relinked(plan, made), *consequences(plan, made)]
    head = f"Undid {commit} to {counted(len(made), 'object')}. Its notes stay; a second undo would redo it."
    return Decision("undo", made, [head, *described(made), *remarks])


def _latest_own(plan: Plan, user: str, file: str, newest_first: Sequence[Revision]) -> Revision | None:
    for revision in newest_first:
        if not revision.is_copy and plan.is_same_person(revision.author, user):
            edits = [_edit(plan, change) for change in revision.files if change.file == file]
            # To pass over an edit that cannot be reverted would undo an older one than the user means.
            if any(edit is None or edit.keys for edit in edits):
                return revision
    return None


def _is_part(part: Revision, whole: Revision) -> bool:
    is_same = (part.time, part.author, part.label) == (whole.time, whole.author, whole.label)
    return is_same and set(part.files) <= set(whole.files)


def _edit(plan: Plan, change: FileChange) -> _Edit | None:
    """None for what only a hand can do: to delete, break, repair or rename a record."""
    try:
        after = parse(change.after or b"")
        before = Record(after.name) if change.before is None else parse(change.before)
    except YamlError:
        return None
    if key_of(before.name) != key_of(after.name):
        return None
    verdicts = {record.verification_key for record in (before, after) if record.verification}
    keys = dict.fromkeys([*before.values, *after.values, "finished_sources"])
    changed = [key for key in keys if key not in verdicts and _value(plan, before, key) != _value(plan, after, key)]
    return _Edit(before, after, changed)


def _value(plan: Plan, record: Record, key: str) -> object:
    """A status by its meaning: a first note writes `todo` in a record, and changes nothing by that."""
    if key == "finished_sources":
        return record.finished_sources
    if key != "status":
        return record.values.get(key, "")
    is_excused = not record.status and plan.is_excused(key_of(record.name))
    return NOT_WORK if is_excused else plan.statuses.of(record.status).name


def _opposite(plan: Plan, user: str, file: FileChange) -> Change | None:
    edit = _edit(plan, file)
    if edit is None:
        raise UserError(f"it deleted, moved, renamed, broke or repaired {file.file} by hand")
    if not edit.keys:
        return None
    item = plan.find(edit.after.name, create=True, broken_too=True)
    _check_unchanged(plan, user, item, edit)
    earlier = data_of(file.before) if file.before else {}
    change = Change(item, values={key: earlier.get(key, "") for key in edit.keys})
    if "status" in edit.keys:
        change.set_status(plan.statuses.of(edit.before.status))
        if _value(plan, edit.before, "status") == NOT_WORK:
            change.values["status"] = ""
    return change


def _check_unchanged(plan: Plan, user: str, item: Item, edit: _Edit) -> None:
    if item.problem or not item.entry:
        raise UserError(f"the record of {item.name} is now {'broken' if item.problem else 'gone'}")
    keys = dict.fromkeys([*(() if set(_CLAIM).isdisjoint(edit.keys) else _CLAIM), *edit.keys])
    if is_held_by_another(plan, item, user):
        keys["owner"] = None
    for key in keys:
        if _value(plan, item.record, key) != _value(plan, edit.after, key):
            now = shortened(item.record.values.get(key, ""), 60) or "none"
            raise UserError(f"the {key} of {item.name} has changed since (now {now})")
