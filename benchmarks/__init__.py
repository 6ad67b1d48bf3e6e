"""Bearings beside its alternatives. docs/performance.md has the method and the figures."""
