"""Puts the servers into the programs that run them.

`catalog` knows each host, `launch` makes the command that starts a server, and `wiring` works out which entries must
change. `files` reads and replaces a host's file, whose text `json_edits` and `toml_edits` change in place.
"""
