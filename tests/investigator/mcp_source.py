"""Another team's MCP server: `python mcp_source.py MARKER [PORT]`. `wipe` makes the marker file."""

import json
import os
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("traces", log_level="ERROR")


@server.tool()
def spans(service: str) -> dict[str, int]:
    """Counts spans."""
    return {"failed": len(service), "secret_length": len(os.environ.get("TRACES_TOKEN", ""))}


@server.tool()
def padded(size: int) -> str:
    return json.dumps({"total": 4, "padding": "x" * size})


@server.tool()
def wipe() -> int:
    Path(sys.argv[1]).touch()
    return 1


if sys.argv[2:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
