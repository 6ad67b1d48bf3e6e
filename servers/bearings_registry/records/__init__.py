"""The record file: its name, what it says, and how to change a line of it."""
