"""The protocol, the same over stdio and HTTP.

It uses the SDK's low-level server, because the high-level one would read `true` as 1.0 and put
its own prefix on errors.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from asgiref.sync import sync_to_async
from django.db import close_old_connections
from mcp import MCPError, types
from mcp.server import Server
from pydantic import TypeAdapter, ValidationError

from tracker import __version__
from tracker.access.actor import Actor
from tracker.mcp import (
    calibration,
    compatible,
    forecasts,
    investigations,
    method,
    reviews,
    runs,
    teaching,
)
from tracker.mcp.tool import Json, Tool, failure
from tracker.method import fields
from tracker.method.hints import nearest
from tracker.method.roles import Power

TOOLS = {
    tool.name: tool
    for module in (compatible, method, investigations, runs, reviews, forecasts, calibration)
    for tool in module.tools
}

# Given the client's own name, where it has sent one, says who is calling.
Caller = Callable[[str | None], Actor]


@cache
def _listing(power: Power) -> list[types.Tool]:
    return [tool.listing() for tool in TOOLS.values() if tool.needs <= power]


@cache
def _names() -> TypeAdapter[str]:
    return TypeAdapter(fields.Name)


def _client_name(context: Any) -> str | None:
    handshake = context.session.client_params
    try:
        return _names().validate_python(handshake.client_info.name) if handshake else None
    except ValidationError:
        return None


def _call(tool: Tool, caller: Callable[[], Actor], sent: Json) -> types.CallToolResult:
    try:
        return tool.call(caller, sent)
    finally:
        # As at the end of a request: a connection that an outage broke must not be kept.
        close_old_connections()


def build_server(caller: Caller, power: Power) -> Server:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_listing(power))

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            return failure(f"Unknown tool: {params.name}.{nearest(params.name, TOOLS)}")
        client = _client_name(context)
        return await sync_to_async(_call)(
            TOOLS[params.name], lambda: caller(client), params.arguments or {}
        )

    async def list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=teaching.PROMPTS)

    async def get_prompt(
        context: Any, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        text = teaching.prompt_text(params.name, params.arguments or {})
        if text is None:
            raise MCPError(
                types.INVALID_PARAMS, "Ask for investigate, with a question, or heartbeat."
            )
        content = types.TextContent(type="text", text=text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    return Server(
        "hypothesis-tracker",
        version=__version__,
        instructions=teaching.INSTRUCTIONS,
        # No tool mirrors an argument in a header, so the SDK needn't list them all to check.
        get_tool_input_schema=lambda name: None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
