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


def _over_stdio(slug: str, is_operator: bool) -> dict[str, tuple[str, str]]:
    # The server's paths are only for whoever runs it.
    program = _program() if is_operator else "hypothesis-tracker"
    env = {"DATA_DIR": str(settings.DATA_DIR)} if is_operator else {}
    arguments = ["mcp", "--workspace", slug]
    flags = [part for name, value in env.items() for part in ("--env", f"{name}={value}")]
    command = ["claude", "mcp", "add", "hypothesis-tracker", *flags, "--", program, *arguments]
    return {
        "Claude Desktop": (
            "Add to claude_desktop_config.json. The same works in Cursor.",
            _config("mcpServers", {"command": program, "args": arguments, "env": env}),
        ),
        "Claude Code": ("Run in a terminal.", shlex.join(command)),
    }


def connect_page(request: Request) -> HttpResponse:
    url = base_url(request)
    context = {
        "skill": f"Read {url}/SKILL.md and follow it. Your key is {KEY}.",
        "over_http": _over_http(url),
        "over_stdio": _over_stdio(request.actor.workspace.slug, request.user.is_superuser),
    }
    return render(request, "agents/connect.html", context)
