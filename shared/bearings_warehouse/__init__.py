"""The target database: the Postgres connection, guarded reads, and comparison with an extract."""
