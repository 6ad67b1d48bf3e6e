"""A made-up migration, and a conversation about it."""
