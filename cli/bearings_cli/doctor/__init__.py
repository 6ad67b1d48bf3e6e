"""Finds what is wrong with a set-up, and changes nothing.

`entries` checks the hosts' files, `project` the settings, lineage and registry, and `trial` starts the servers. Each
tells a `report`.
"""
