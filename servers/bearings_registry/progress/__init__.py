"""How far the migration has come, as plain data: `get_progress` and the board show the same numbers."""
