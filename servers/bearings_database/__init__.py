"""The database server: reads the target database, with no SQL and no login for the model."""
