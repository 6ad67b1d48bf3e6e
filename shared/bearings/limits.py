"""Limits that more than one part keeps to. docs/limits.md lists them all."""

REPLY_CHARACTERS = 10_000
CALL_SECONDS = 45  # Hosts give up at 60.
LINKS = 1_000_000
FILE_BYTES = 512 * 2**20  # Unpacked.
