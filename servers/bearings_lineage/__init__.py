"""The lineage server: what depends on what."""
