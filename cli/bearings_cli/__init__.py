"""The `bearings` command, which wires the servers together."""
