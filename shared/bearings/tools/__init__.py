"""What a tool is, apart from any protocol: `bearings call` and the MCP layer both run these."""
