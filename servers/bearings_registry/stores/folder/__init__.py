"""Records as plain files in a folder, with a journal for history and for crashes."""

from bearings_registry.stores.folder.store import FolderStore

__all__ = ["FolderStore"]
