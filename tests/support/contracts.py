"""What programs rely on, and the ways in which a later version could break it."""

import json

from django.core.management import load_command_class
from pydantic.json_schema import models_json_schema

from tests.support.server import ROOT, SETTINGS
from tracker.api.urls import api
from tracker.mcp.server import TOOLS
from tracker.method.events import PAYLOADS

_UPPER_BOUNDS = ("maxLength", "maxItems", "maxProperties", "maximum", "exclusiveMaximum")
_LOWER_BOUNDS = ("minLength", "minItems", "minimum", "exclusiveMinimum")
_ANY_TYPE = ("array", "boolean", "integer", "null", "number", "object", "string")


def _flags(parser, prefix):
    for action in parser._actions:
        yield from (f"{prefix} {flag}" for flag in action.option_strings)
        for name, inner in action.choices.items() if isinstance(action.choices, dict) else ():
            yield from _flags(inner, f"{prefix} {name}")


def current():
    """Each contract by the name of its file."""
    commands = [file.stem for file in (ROOT / "tracker/management/commands").glob("[a-z]*.py")]
    parsers = {
        name: load_command_class("tracker", name).create_parser("", name) for name in commands
    }
    listed = {name: tool.listing() for name, tool in TOOLS.items()}
    contracts = {
        "openapi": api.get_openapi_schema(),
        "mcp-tools": {
            name: {"input": tool.input_schema, "output": tool.output_schema}
            for name, tool in listed.items()
        },
        "names": sorted([*SETTINGS, *(f for name in parsers for f in _flags(parsers[name], name))]),
    }
    return json.loads(json.dumps(contracts))


class Comparison:
    """A caller may send all that it could before, and gets back all that it did."""

    def __init__(self, old_root, new_root):
        self.roots = old_root, new_root

    def _by_type(self, schema, root):
        if "$ref" in schema:
            return self._by_type(root["components"]["schemas"][schema["$ref"].split("/")[-1]], root)
        found = {}
        for option in schema.get("anyOf") or schema.get("allOf") or ():
            for kind, shapes in self._by_type(option, root).items():
                found.setdefault(kind, []).extend(shapes)
        kinds = schema.get("type", _ANY_TYPE)
        return found or {kind: [schema] for kind in ([kinds] if isinstance(kinds, str) else kinds)}

    def breaks(self, old, new, where, is_sent):
        if "default" in old and is_sent and old["default"] != new.get("default"):
            yield f"{where}: its default changed"
        old, new = (self._by_type(*pair) for pair in zip((old, new), self.roots, strict=True))
        for kind in old.keys() - new.keys() if is_sent else new.keys() - old.keys():
            yield f"{where}: {kind} is {'no longer taken' if is_sent else 'newly given'}"
        for kind in old.keys() & new.keys():
            for shape in old[kind]:
                options = [list(self._shape(shape, each, where, is_sent)) for each in new[kind]]
                yield from min(options, key=len)

    def _shape(self, old, new, where, is_sent):
        before, after = set(old.get("required", ())), set(new.get("required", ()))
        for name in after - before if is_sent else before - after:
            yield f"{where}.{name}: {'newly required' if is_sent else 'no longer always given'}"
        if "enum" in new and not set(old.get("enum", [None])) <= set(new["enum"]):
            yield f"{where}: a value is gone"
        for bound in (*_UPPER_BOUNDS, *_LOWER_BOUNDS) if is_sent else ():
            sign = 1 if bound in _UPPER_BOUNDS else -1
            if bound in new and (bound not in old or sign * new[bound] < sign * old[bound]):
                yield f"{where}: {bound} is tighter"
        for name, inner in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.breaks(inner, new["properties"][name], f"{where}.{name}", is_sent)
            else:
                yield f"{where}.{name}: gone"
        for part in ("items", "additionalProperties"):
            if isinstance(old.get(part), dict) and isinstance(new.get(part), dict):
                yield from self.breaks(old[part], new[part], f"{where}[]", is_sent)


def _routes(document):
    """Each as one object that is sent and one that comes back, like an MCP tool."""

    def parts(prefix, holder):
        content = holder.get("content", {})
        return {f"{prefix} {kind}": each["schema"] for kind, each in content.items()} or {
            prefix: {}
        }

    routes = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            body = operation.get("requestBody", {})
            bodies = parts("body", body) if body else {}
            sent = {each["name"]: each["schema"] for each in operation["parameters"]} | bodies
            required = [each["name"] for each in operation["parameters"] if each.get("required")]
            required += list(bodies) if body.get("required") else []
            given = {}
            for status, answer in operation["responses"].items():
                given |= parts(status, answer)
            routes[f"{method.upper()} {path}"] = {
                "input": {"type": "object", "properties": sent, "required": required},
                "output": {"type": "object", "properties": given},
            }
    return routes


def breaking_changes(old, new):
    yield from (f"{name}: gone" for name in sorted(set(old["names"]) - set(new["names"])))
    comparison = Comparison(old["openapi"], new["openapi"])
    before, after = ({**_routes(each["openapi"]), **each["mcp-tools"]} for each in (old, new))
    for name, call in before.items():
        if name not in after:
            yield f"{name}: gone"
            continue
        for side, schema in call.items():
            if schema:
                yield from comparison.breaks(schema, after[name][side] or {}, name, side == "input")


def event_schemas():
    keys, schemas = models_json_schema(
        [(payload, "validation") for payload in PAYLOADS.values()],
        ref_template="#/components/schemas/{model}",
    )
    by_type = {payload.event_type: schema for (payload, _), schema in keys.items()}
    return {"events": by_type, "components": {"schemas": schemas["$defs"]}}


def broken_events(old, new):
    """Programs read new events as they did, and the product still reads the stored ones."""
    comparison = Comparison(old, new)
    for name, schema in old["events"].items():
        if name not in new["events"]:
            yield f"{name}: gone"
            continue
        for is_sent in (True, False):
            yield from comparison.breaks(schema, new["events"][name], name, is_sent)
