"""The MCP door. Over stdio it must import nothing of the web side, to start quickly."""
