"""Records on a Git branch: fetched into a private bare repository, and pushed only onto the tip that was read."""

from bearings_registry.stores.git.store import GitStore

__all__ = ["GitStore"]
