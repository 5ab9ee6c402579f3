"""The API's reference page, drawn on the server from the OpenAPI document.

ninja's own pages need inline styles or a CDN, which the Content-Security-Policy forbids.
"""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

from tracker.server.requests import base_url

Json = dict[str, Any]


class _Reference:
    def __init__(self, document: Json) -> None:
        self.schemas = document["components"]["schemas"]

    def resolved(self, schema: Json) -> Json:
        schema = schema.get("allOf", [schema])[0]
        return self.schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def type_of(self, schema: Json) -> str:
        schema = self.resolved(schema)
        if "anyOf" in schema:
            return " or ".join(self.type_of(option) for option in schema["anyOf"])
        if "enum" in schema or "const" in schema:
            return " | ".join(schema.get("enum") or [schema["const"]])
        if "items" in schema:
            return f"list of {self.type_of(schema['items'])}"
        if "properties" in schema:
            return "{" + ", ".join(schema["properties"]) + "}"
        kind = schema.get("format") or schema.get("type", "any")
        return " or ".join(kind) if isinstance(kind, list) else kind

    def field(self, name: str, schema: Json, required: bool) -> Json:
        default = schema.get("default")
        return {
            "name": name,
            "type": self.type_of(schema),
            "required": required,
            "description": schema.get("description", ""),
            "default": "" if default in (None, []) else str(default).lower(),
        }

    def fields_of(self, message: Json | None, mark_required: bool = True) -> list[Json]:
        content = (message or {}).get("content", {}).get("application/json")
        schema = self.resolved(content["schema"]) if content else {}
        required = schema.get("required", []) if mark_required else []
        fields = schema.get("properties", {}).items()
        described = [self.field(name, field, name in required) for name, field in fields]
        return sorted(described, key=lambda field: not field["required"])

    def operation(self, method: str, path: str, operation: Json) -> Json:
        status = min(operation["responses"])
        query = [
            self.field(parameter["name"], parameter["schema"], parameter["required"])
            for parameter in operation["parameters"]
            if parameter["in"] == "query"
        ]
        return {
            **operation,
            "description": " ".join(operation.get("description", "").split()),
            "method": method.upper(),
            "path": path.removeprefix("/api/v1"),
            "tables": {
                "Query": query,
                "Body": self.fields_of(operation.get("requestBody")),
                f"Answer ({status})": self.fields_of(operation["responses"][status], False),
            },
        }


class ReferencePage(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        document = api.get_openapi_schema()
        reference = _Reference(document)
        topics = defaultdict(list)
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                topics[operation["tags"][0]].append(reference.operation(method, path, operation))
        context = {"topics": dict(topics), "base_url": base_url(request)}
        return render(request, "agents/api_reference.html", context)
