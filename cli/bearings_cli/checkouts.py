"""Hand edits in the user's own SVN or Git working copy, found without the server."""

from contextlib import suppress
from pathlib import Path

from bearings.errors import UserError
from bearings.settings.address import StoreAddress, resolved
from bearings_registry.api import Checkout, checkout_of


def uncommitted_records(address: StoreAddress) -> list[str]:
    if not (checkout := _checkout(address)):
        return []
    is_named = address.store == "git" and address.folder
    folder = resolved(f"./{address.folder}", checkout.root) if is_named else Path(address.location).resolve()
    return checkout.uncommitted_records(folder)


def unseen_edits(address: StoreAddress) -> str:
    """A warning of the edits that a store which reads the server misses; or nothing."""
    with suppress(UserError):
        if address.store != "folder" and (checkout := _checkout(address)) and (edited := uncommitted_records(address)):
            return checkout.edits_warning(edited)
    return ""


def _checkout(address: StoreAddress) -> Checkout | None:
    return None if address.is_url else checkout_of(Path(address.location).resolve())
