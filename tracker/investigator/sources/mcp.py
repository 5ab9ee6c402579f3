"""One number from a tool of another MCP server. That it only reads rests on the operator's list."""

import json
import re
import shlex
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any

import anyio
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from tracker.investigator.sources.base import (
    CouldNotCheck,
    Deadline,
    Measurement,
    first_cause,
    only_number,
    secret_of,
    unreachable,
)
from tracker.investigator.sources.web import client_for, wait_for
from tracker.method.probes import Query
from tracker.models import Source

_FORM = re.compile(r"(?P<tool>[^\s{]+)\s*(?P<arguments>\{.*\})?\s*(?P<path>\.\S*)?", re.DOTALL)
_FORM_HELP = 'write the query as a tool, its arguments and a path: errors {"app": "web"} .total'


async def _session(source: Source, deadline: Deadline, ask: Callable[[Client], Awaitable]) -> Any:
    with anyio.move_on_after(deadline.left):
        async with AsyncExitStack() as stack:
            transport: Any
            if not source.is_command:
                http = await stack.enter_async_context(client_for(source, deadline))
                transport = streamable_http_client(source.location, http_client=http)
            else:
                # The SDK passes on only harmless variables, such as PATH.
                secret = secret_of(source)
                env = {source.secret_variable: secret} if source.secret_variable and secret else {}
                command, *arguments = shlex.split(source.location)
                program = StdioServerParameters(command=command, args=arguments, env=env)
                transport = stdio_client(program)
            return await ask(await stack.enter_async_context(Client(transport)))
    raise deadline.missed()


def _ask(source: Source, deadline: Deadline, ask: Callable[[Client], Awaitable]) -> Any:
    try:
        return wait_for(_session, source, deadline, ask)
    except Exception as error:
        cause = first_cause(error)
        raise (cause if isinstance(cause, CouldNotCheck) else unreachable(repr(cause))) from None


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


def _values(answer: Any, path: list[str]) -> list[Any]:
    for step in path:
        if isinstance(answer, list):
            answer = {str(index): each for index, each in enumerate(answer)}
        answer = answer.get(step) if isinstance(answer, dict) else None
    # The SDK wraps a bare number like this.
    if isinstance(answer, dict) and list(answer) == ["result"]:
        answer = answer["result"]
    if isinstance(answer, dict | list):
        raise CouldNotCheck("there were several values, so end the query with the path to one.")
    return [answer]


def measure(source: Source, query: Query, deadline: Deadline) -> Measurement:
    tool, arguments, path = _parse(source, query)
    result = _ask(source, deadline, lambda client: client.call_tool(tool, arguments))
    text = "\n".join(each.text for each in result.content if isinstance(each, types.TextContent))
    if result.is_error:
        raise CouldNotCheck(f"the tool failed: {text}")
    try:
        answer = result.structured_content or json.loads(text or "null")
    except (ValueError, RecursionError):
        answer = text
    return only_number(_values(answer, path)), text or json.dumps(answer)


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
