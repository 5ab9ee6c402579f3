"""What a tool is, and how a call becomes a result or an error that says what to do next."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_type_hints

from mcp import types
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.actions.journal import Written
from tracker.mcp.arguments import tidied
from tracker.method.errors import describe
from tracker.method.hints import unknown_fields
from tracker.method.roles import Power
from tracker.method.secrets import secret_warnings
from tracker.server.outages import as_refusal

Json = dict[str, Any]
Effect = Literal["reads", "adds", "permanent", "probes"]
Run = Callable[[Actor, Any], Any]

# Limits are enforced and named in errors. Listing them all would only spend a model's context.
_UNLISTED = ("title", "maxLength", "maxItems", "format", "additionalProperties")
# Some clients refuse a schema that holds one of these.
_REFUSED = ("$defs", "propertyNames", "exclusiveMinimum", "const")


class Arguments(BaseModel):
    model_config = ConfigDict(defer_build=True)


def compact(schema: Any, definitions: Json | None = None, *, nullable: bool = False) -> Any:
    """A JSON schema with references inlined and nothing that a model doesn't need."""
    if isinstance(schema, list):
        return [compact(each, definitions, nullable=nullable) for each in schema]
    if not isinstance(schema, dict):
        return schema
    definitions = definitions or schema.get("$defs", {})
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        named = definitions[reference.rpartition("/")[2]]
        schema = {**{key: value for key, value in named.items() if key != "description"}, **schema}
    if options := schema.pop("anyOf", None):
        # Where there are several besides null, the first is the usual one.
        inner = compact(options[0], definitions, nullable=nullable)
        schema = {**inner, **schema}
        # Release 1.0.0 listed null for a date or time, and a client may check what it sends.
        is_moment = any(each.get("format") == "date" for each in options)
        if (nullable or is_moment) and {"type": "null"} in options:
            schema["type"] = [inner["type"], "null"]
    if "const" in schema:
        schema["enum"] = [schema["const"]]
    if schema.get("type") == "object":
        schema.setdefault("properties", {})
    return {
        key: {name: compact(each, definitions, nullable=nullable) for name, each in value.items()}
        if key == "properties"
        else compact(value, definitions, nullable=nullable)
        for key, value in schema.items()
        if key not in _REFUSED
        and value is not None
        and (key not in _UNLISTED or isinstance(value, dict))
    }


def _result(body: Json, *, is_error: bool = False) -> types.CallToolResult:
    text = json.dumps(body, ensure_ascii=is_error, separators=(",", ":"))
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content=None if is_error else body,
        is_error=is_error,
    )


def failure(message: str) -> types.CallToolResult:
    return _result({"error": message}, is_error=True)


@dataclass(frozen=True)
class Tool:
    run: Run
    effect: Effect
    result: type[BaseModel] | None = None

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def needs(self) -> Power:
        return Power.READ if self.effect == "reads" else Power.WRITE

    @property
    def arguments(self) -> type[BaseModel]:
        return get_type_hints(self.run)["arguments"]

    @cached_property
    def schema(self) -> Json:
        return compact(self.arguments.model_json_schema())

    def listing(self) -> types.Tool:
        output = self.result and self.result.model_json_schema(mode="serialization")
        return types.Tool(
            name=self.name,
            description=" ".join(inspect.cleandoc(self.run.__doc__ or "").split()),
            input_schema=self.schema,
            output_schema=compact(output, nullable=True) if output else None,
            annotations=types.ToolAnnotations(
                read_only_hint=self.effect == "reads",
                destructive_hint=self.effect == "permanent",
                open_world_hint=self.effect == "probes",
            ),
        )

    def call(self, caller: Callable[[], Actor], sent: Json) -> types.CallToolResult:
        actor = None
        try:
            actor = caller()
            actor.require(self.needs)
            answer = self.run(actor, self.arguments.model_validate(tidied(sent, self.schema)))
        except ValidationError as error:
            return failure(f"Correct the arguments and call again. {describe(error)}")
        except Exception as error:
            if refusal := as_refusal(error, actor):
                return failure(refusal.message)
            raise
        value, warnings = answer if isinstance(answer, Written) else (answer, [])
        body = to_jsonable_python(value)
        if self.effect != "reads":
            warnings = warnings + secret_warnings(sent)
        if warnings := warnings + unknown_fields(sent, self.arguments.model_fields):
            body["warnings"] = to_jsonable_python(warnings)
        return _result(body)


class Toolbox(list[Tool]):
    def add(self, effect: Effect, result: type[BaseModel] | None = None) -> Callable[[Run], Run]:
        """The function's name and docstring are what a model reads."""

        def register(run: Run) -> Run:
            self.append(Tool(run, effect, result))
            return run

        return register
