import anyio
from mcp.server.stdio import stdio_server

from tracker.access.actor import Actor
from tracker.mcp.server import build_server
from tracker.method.errors import NotFound
from tracker.method.policy import LENIENT
from tracker.method.roles import Power
from tracker.models import Workspace


def serve_stdio(slug: str, agent: str | None, can_probe: bool) -> None:
    def caller(client: str | None) -> Actor:
        # Read for every call, so that a change of gate mode binds a client that is already running.
        workspace = Workspace.objects.filter(slug=slug).first()
        if workspace is None:
            raise NotFound(f"The workspace {slug} was deleted. Restart this MCP server.")
        name = agent or client or "agent"
        return Actor(workspace, name, Power.WRITE, LENIENT, probing_allowed=can_probe)

    async def serve() -> None:
        server = build_server(caller, Power.WRITE)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)
