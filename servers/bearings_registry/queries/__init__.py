"""The replies of the tools that read."""
