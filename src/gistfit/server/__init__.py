"""The HTTP API with its page, and the MCP server."""
