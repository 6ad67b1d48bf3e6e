"""Records in a Subversion repository: read from a private mirror, written by svnmucc, never locked."""

from bearings_registry.stores.svn.store import SvnStore

__all__ = ["SvnStore"]
