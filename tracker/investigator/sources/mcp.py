"""A tool of another MCP server. That it only reads rests on the operator's list."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any, TextIO

import anyio
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from tracker.investigator.sources import capped
from tracker.investigator.sources.base import (
    Measured,
    first_cause,
    only_number,
    secret_of,
    wait_for,
)
from tracker.investigator.sources.web import MOST_BYTES, client_for, too_long
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck, unreachable
from tracker.method.findings import Candidate, Finding, FindingKind, Surveyed, Window
from tracker.method.probes import LookQuery, Query
from tracker.models import Source

_FORM = re.compile(r"(?P<tool>[^\s{]+)\s*(?P<arguments>\{.*\})?\s*(?P<path>\.\S*)?", re.DOTALL)
_FORM_HELP = 'write the query as a tool, its arguments and a path: errors {"app": "web"} .total'


def split_command(text: str, *, is_windows: bool = os.name == "nt") -> list[str]:
    """On Windows a backslash parts folders, and escapes nothing."""
    return shlex.split(text.replace("\\", "\\\\") if is_windows else text)


def _program(source: Source) -> StdioServerParameters:
    # The SDK passes on only harmless variables, such as PATH.
    secret = secret_of(source)
    env = {source.secret_variable: secret} if source.secret_variable and secret else {}
    command, *arguments = split_command(source.location)
    through = ["-I", capped.__file__, str(MOST_BYTES), shutil.which(command) or command]
    return StdioServerParameters(command=sys.executable, args=[*through, *arguments], env=env)


async def _session(
    source: Source, deadline: Deadline, ask: Callable[[Client], Awaitable], complaints: TextIO
) -> Any:
    with anyio.move_on_after(deadline.left):
        async with AsyncExitStack() as stack:
            transport: Any
            if source.is_command:
                transport = stdio_client(_program(source), complaints)
            else:
                http = await stack.enter_async_context(client_for(source, deadline))
                transport = streamable_http_client(source.location, http_client=http)
            return await ask(await stack.enter_async_context(Client(transport)))
    raise deadline.missed()


def _ask(source: Source, deadline: Deadline, ask: Callable[[Client], Awaitable]) -> Any:
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        try:
            return wait_for(_session, source, deadline, ask, complaints)
        except Exception as error:
            cause = first_cause(error)
            complaints.seek(max(0, complaints.seek(0, os.SEEK_END) - 500))
            if capped.TOO_LONG in (said := complaints.read()):
                raise too_long() from None
            raise (
                cause if isinstance(cause, CouldNotCheck) else unreachable(f"{cause!r} {said}")
            ) from None


def _parse(source: Source, query: Query) -> tuple[str, dict[str, Any], list[str]]:
    text = query.query.strip()
    for name, moment in (("$since", query.since), ("$until", query.until)):
        if moment:
            text = text.replace(name, moment.isoformat())
        elif name in text:
            raise CouldNotCheck(f"the query uses {name}, which the probe doesn't give.")
    if not (parts := _FORM.fullmatch(text)):
        raise CouldNotCheck(_FORM_HELP)
    if parts["tool"] not in source.tools:
        raise CouldNotCheck(f"only these tools may be called: {', '.join(source.tools)}.")
    try:
        arguments = json.loads(parts["arguments"] or "{}")
    except (ValueError, RecursionError):
        raise CouldNotCheck(_FORM_HELP) from None
    return parts["tool"], arguments, list(filter(None, (parts["path"] or "").split(".")))


def _unwrapped(answer: Any) -> Any:
    # The SDK wraps a bare value like this, and many tools give their JSON as a string.
    if isinstance(answer, dict) and list(answer) == ["result"]:
        answer = answer["result"]
    with suppress(ValueError, RecursionError):
        return json.loads(answer) if isinstance(answer, str) else answer
    return answer


def _values(answer: Any, path: list[str]) -> list[Any]:
    for step in path:
        if not (isinstance(answer, dict) and step in answer):
            answer = _unwrapped(answer)
        if isinstance(answer, list):
            answer = {str(index): each for index, each in enumerate(answer)}
        answer = answer.get(step) if isinstance(answer, dict) else None
    if isinstance(answer := _unwrapped(answer), dict | list):
        raise CouldNotCheck("there were several values, so end the query with the path to one.")
    return [answer]


def _call(source: Source, query: Query, deadline: Deadline) -> tuple[Any, list[str]]:
    """The answer, and its text with any remark."""
    tool, arguments, _ = _parse(source, query)
    result = _ask(source, deadline, lambda client: client.call_tool(tool, arguments))
    text = "\n".join(each.text for each in result.content if isinstance(each, types.TextContent))
    if result.is_error:
        raise CouldNotCheck(f"the tool failed: {text}")
    is_ignored = query.period.has_a_limit and not re.search(r"\$(?:since|until)", query.query)
    remarks = ["The query uses neither $since nor $until."] * is_ignored
    answer = result.structured_content or text or None
    return answer, [*remarks, text or json.dumps(answer)]


def measure(source: Source, query: Query, deadline: Deadline) -> Measured:
    answer, lines = _call(source, query, deadline)
    return only_number(_values(answer, _parse(source, query)[2])), "\n".join(lines)


def look(source: Source, query: LookQuery, deadline: Deadline) -> list[str]:
    return _call(source, query, deadline)[1]


def survey(source: Source, window: Window, deadline: Deadline) -> Surveyed:
    tools = [Finding(kind=FindingKind.TOOL, text=line) for line in describe(source, deadline)]
    return Surveyed([Candidate(each, 0) for each in tools], "Its list of tools. None was called.")


def describe(source: Source, deadline: Deadline) -> list[str]:
    async def offered(client: Client) -> dict[str, types.Tool]:
        tools, cursor = {}, None
        while True:
            page = await client.list_tools(cursor=cursor)
            tools.update({tool.name: tool for tool in page.tools if tool.name in source.tools})
            if not (cursor := page.next_cursor):
                return tools

    tools = _ask(source, deadline, offered)
    if absent := [name for name in source.tools if name not in tools]:
        raise CouldNotCheck(f"it has no tool {absent[0]}.")
    return [
        f"{name} {json.dumps(tool.input_schema.get('properties', {}))}: {tool.description or ''}"
        for name, tool in tools.items()
    ]
