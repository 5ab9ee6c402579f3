"""Set-up for agents, ready to paste."""

import json
import shlex
import sys
from pathlib import Path

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from tracker.server.requests import base_url
from tracker.web.requests import Request

KEY = "YOUR_KEY"


def _program() -> str:
    """By its full path, since a desktop client doesn't have the shell's PATH."""
    beside_python = sorted(Path(sys.executable).parent.glob("hypothesis-tracker*"))
    return str(beside_python[0]) if beside_python else "hypothesis-tracker"


def _config(section: str, server: dict[str, object]) -> str:
    return json.dumps({section: {"hypothesis-tracker": server}}, indent=2)


def _over_http(url: str) -> dict[str, tuple[str, str]]:
    server: dict[str, object] = {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {KEY}"}}
    return {
        "Claude Code": (
            "Run in a terminal.",
            f"claude mcp add --transport http hypothesis-tracker {url}/mcp "
            f'--header "Authorization: Bearer {KEY}"',
        ),
        "Cursor": ("Save as .cursor/mcp.json.", _config("mcpServers", server)),
        "VS Code": ("Save as .vscode/mcp.json.", _config("servers", {"type": "http", **server})),
        "curl": (
            "For any agent with a shell.",
            f"export HYPOTHESIS_API={url}/api/v1 HYPOTHESIS_KEY={KEY}\n"
            'curl -sL $HYPOTHESIS_API/hypotheses -H "X-API-Key: $HYPOTHESIS_KEY" \\\n'
            """  -d '{"statement": "The cache slows checkout", "created_by": "my-agent"}'""",
        ),
    }


def _over_stdio(slug: str) -> dict[str, tuple[str, str]]:
    program, env = _program(), {"DATA_DIR": str(settings.DATA_DIR)}
    note = ""
    if settings.HAS_DATABASE_URL:
        # Left out, the command would open a new SQLite file instead. It may hold a password.
        env["DATABASE_URL"], note = "THE_SERVERS_DATABASE_URL", " Fill in DATABASE_URL."
    arguments = ["mcp", "--workspace", slug]
    flags = [part for name, value in env.items() for part in ("--env", f"{name}={value}")]
    command = ["claude", "mcp", "add", "hypothesis-tracker", *flags, "--", program, *arguments]
    server: dict[str, object] = {"command": program, "args": arguments, "env": env}
    return {
        "Claude Desktop": (
            f"Add to claude_desktop_config.json. The same works in Cursor.{note}",
            _config("mcpServers", server),
        ),
        "Claude Code": (f"Run in a terminal.{note}", shlex.join(command)),
        "VS Code": (
            f"Save as .vscode/mcp.json.{note}",
            _config("servers", {"type": "stdio", **server}),
        ),
    }


def connect_page(request: Request) -> HttpResponse:
    url = base_url(request)
    context = {
        "skill": f"Read {url}/SKILL.md and follow it. Your key is {KEY}.",
        "over_http": _over_http(url),
        # It opens the server's own database, so it is only for whoever runs that.
        "over_stdio": request.user.is_superuser and _over_stdio(request.actor.workspace.slug),
    }
    return render(request, "agents/connect.html", context)
