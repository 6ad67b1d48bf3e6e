"""What the rows about one object say that its record does not."""

import re
from collections.abc import Iterable, Sequence

from bearings.errors import UserError
from bearings.names import key_of
from bearings.wording import shortened
from bearings_cli.status_sheets.cells import cell_text, repeats
from bearings_cli.status_sheets.reading import Statement
from bearings_registry.api import Change, Item, Record, Status

_SIGNATURE = re.compile(r"\A\d{4}-\d\d-\d\d [^:\n]+: ")


def change_to(item: Item, statements: Sequence[Statement], statuses: Sequence[Status], user: str) -> Change:
    """`statuses` are those that the statements give. The user signs notes, and gains nothing else."""
    change, record = Change(item), item.record
    if _agreed("status", (status.name for status in statuses)):
        change.set_status(statuses[0])
    owner = _agreed("owner", (statement.owner for statement in statements))
    if owner and not repeats(owner, record.owner):
        change.set_owner(owner)
    elif not owner and change.status != item.status and change.status.category == "open":
        change.set_owner("")  # As in any update: an open object that kept its owner would never be ready.
    if item.status.category == "done" and change.status.category != "done":
        change.restart_claim()
    change.set_fields(_new_fields(record, statements))
    for note in dict.fromkeys(note for statement in statements for note in statement.notes):
        if not any(repeats(note, old) or repeats(note, _SIGNATURE.sub("", old)) for old in record.notes):
            change.add_note(user, note)
    return change


def _new_fields(record: Record, statements: Sequence[Statement]) -> dict[str, str]:
    stated: dict[str, list[tuple[str, str]]] = {}
    for statement in statements:
        for name, value in statement.fields:
            stated.setdefault(key_of(name), []).append((name, value))
    recorded = [(key_of(cell_text(name)), value) for name, value in record.fields.items()]
    fields = {}
    for key, pairs in stated.items():
        if not all(any(key == old_key and repeats(value, old) for old_key, old in recorded) for _, value in pairs):
            name = pairs[0][0]
            fields[name] = _agreed(name, (value for _, value in pairs))
    return fields


def _agreed(what: str, values: Iterable[str]) -> str:
    """The one value that the rows give, or nothing. Which of two is meant cannot be known."""
    distinct: dict[str, str] = {}
    for value in filter(None, values):
        distinct.setdefault(key_of(value), value)
    if len(distinct) > 1:
        given = " and ".join(f"'{shortened(value, 60)}'" for value in distinct.values())
        raise UserError(f"the {what} is given as {given}. Keep one.")
    return next(iter(distinct.values()), "")
