"""All that the command may use of the registry."""

from bearings_registry.board import write_board
from bearings_registry.limits import RECORD_BYTES
from bearings_registry.phrases import broken_files
from bearings_registry.plan import NOT_STATUSES, Item, Plan
from bearings_registry.records.editing import edited, new_record
from bearings_registry.records.file_names import file_name, is_record_file
from bearings_registry.records.record import NOBODY, Record, parse
from bearings_registry.registry import Registry
from bearings_registry.replica import Replica
from bearings_registry.statuses import DEFAULT_STATUSES, Status, Statuses
from bearings_registry.stores import open_store, programs
from bearings_registry.stores.checkout import Checkout, checkout_of
from bearings_registry.stores.interface import AS_A_COPY, Changes, Commit, Conflict, Store, Unknown, Write
from bearings_registry.writes.actions import is_held_by_another
from bearings_registry.writes.change import Change, Decision

__all__ = [
    "AS_A_COPY",
    "DEFAULT_STATUSES",
    "NOBODY",
    "NOT_STATUSES",
    "RECORD_BYTES",
    "Change",
    "Changes",
    "Checkout",
    "Commit",
    "Conflict",
    "Decision",
    "Item",
    "Plan",
    "Record",
    "Registry",
    "Replica",
    "Status",
    "Statuses",
    "Store",
    "Unknown",
    "Write",
    "broken_files",
    "checkout_of",
    "edited",
    "file_name",
    "is_held_by_another",
    "is_record_file",
    "new_record",
    "open_store",
    "parse",
    "programs",
    "write_board",
]
