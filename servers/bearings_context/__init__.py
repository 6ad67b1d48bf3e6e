"""The context server: where, when and on what the user is working."""
