"""The only code that imports the MCP SDK, which takes most of a server's start-up time."""
