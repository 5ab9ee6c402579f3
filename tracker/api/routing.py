"""What every route does alike: the key, unknown names, idempotency and rendering."""

import json
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, Generic, Literal, TypeVar, get_type_hints

import pydantic
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Router
from ninja.errors import ValidationError
from ninja.parser import Parser
from ninja.security import APIKeyHeader, HttpBearer
from pydantic import BaseModel, ConfigDict

from tracker.access.actor import Actor
from tracker.access.keys import actor_of_key, presented_key
from tracker.actions.idempotency import once, once_afterwards
from tracker.actions.journal import Written
from tracker.api.errors import Error, InvalidInput
from tracker.method import fields
from tracker.method.hints import Notice, nearest, unknown_fields
from tracker.method.roles import Power
from tracker.method.secrets import secret_warnings
from tracker.queries.shapes import Shape
from tracker.server.requests import base_url

Item = TypeVar("Item")
Endpoint = Callable[..., Any]

_ERRORS = {
    **dict.fromkeys((400, 401, 403, 404, 409, 413, 429, 503), Error),
    422: InvalidInput,
}
CSV = {"responses": {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}}}
MARKDOWN = {"responses": {200: {"content": {"text/markdown": {"schema": {"type": "string"}}}}}}
_IDEMPOTENCY_HEADER = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "Send the same value and body again to get the first answer, not a duplicate.",
    "schema": {"type": "string"},
}


_EMPTY_KEY = Notice(
    code="empty_idempotency_key",
    message="The Idempotency-Key was empty, so sending this again would repeat the write.",
)


class Request(HttpRequest):
    auth: Actor
    sent: Any


class By(BaseModel):
    """The author of something new."""

    created_by: fields.Name


class MaybeBy(BaseModel):
    """Who makes a change. Left out, it is the key's label, else its prefix."""

    created_by: fields.OptionalName = None


class Warned(Shape):
    warnings: list[Notice] = []


class Brief(Warned):
    """An answer in fewer words than the route's shape, for a caller that asked for that."""

    model_config = ConfigDict(extra="allow")
    brief: Literal[True]


class ListOf(Shape, Generic[Item]):
    items: list[Item]
    total: int
    offset: int
    limit: int


class RememberingParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        sent = request.sent = super().parse_body(request)  # type: ignore[attr-defined]
        return sent


class ApiKey(APIKeyHeader):
    param_name = "X-API-Key"

    def __init__(self, needs: Power) -> None:
        super().__init__()
        self.needs = needs

    def authenticate(self, request: HttpRequest, key: str | None) -> Actor:
        actor = actor_of_key(presented_key(request.headers))
        actor.require(self.needs)
        return actor


class BearerKey(HttpBearer):
    """Never reached, since `ApiKey` reads both headers. It puts this one in the document."""

    def authenticate(self, request: HttpRequest, token: str) -> None:
        return None


def invalid_body(error: pydantic.ValidationError) -> ValidationError:
    """For a body that a route reads itself, the answer that any other would get."""
    problems = error.errors(include_url=False, include_context=False)
    return ValidationError([{**each, "loc": ["body", "body", *each["loc"]]} for each in problems])


def _refuse_unknown_parameters(request: HttpRequest, known: Collection[str]) -> None:
    problems = [
        {
            "type": "unknown_parameter",
            "loc": ["query", "query", name],
            "msg": f"This route has no such parameter.{nearest(name, known)}",
        }
        for name in request.GET
        if name not in known
    ]
    if problems:
        raise ValidationError(problems)


def _field_names(view: Endpoint, argument: str) -> list[str]:
    model = get_type_hints(view).get(argument)
    return list(model.model_fields) if model else []


def _to_be_shown(sent: Any, body: type[BaseModel] | None) -> dict[str, Any]:
    """What was sent, without the fields that are ignored, or are meant for a secret."""
    fields = body.model_fields if body and isinstance(sent, dict) else {}
    return {name: sent.get(name) for name, field in fields.items() if field.repr}


def _endpoint(
    view: Endpoint, shape: type[Shape] | None, status: int, replays: bool, is_long: bool
) -> Endpoint:
    parameters, body_fields = _field_names(view, "query"), _field_names(view, "body")
    body = get_type_hints(view).get("body")
    takes_any_field = body and body.model_config.get("extra") == "allow"

    def render(request: Request, result: Any) -> str:
        if shape is None:
            return ""
        value, warnings = result if isinstance(result, Written) else (result, [])
        answer = value if isinstance(value, Brief) else shape.of(value, base_url(request))
        if isinstance(answer, Warned):
            sent = {} if takes_any_field else getattr(request, "sent", {})
            answer.warnings = warnings + unknown_fields(sent, body_fields)
            answer.warnings += secret_warnings(_to_be_shown(sent, body))
            if replays and not request.headers.get("Idempotency-Key", "absent").strip():
                answer.warnings.append(_EMPTY_KEY)
        return answer.model_dump_json(by_alias=True)

    @wraps(view)
    def endpoint(request: Request, **arguments: Any) -> HttpResponseBase:
        _refuse_unknown_parameters(request, parameters)
        headers = {"Cache-Control": "no-store"}
        token = replays and request.headers.get("Idempotency-Key", "").strip()
        if token and request.auth.key:
            content, replayed = (once_afterwards if is_long else once)(
                request.auth.key,
                f"{request.path_info} {token}",
                json.dumps(getattr(request, "sent", request.body.hex()), sort_keys=True),
                lambda: render(request, view(request, **arguments)),
            )
            if replayed:
                headers["Idempotent-Replay"] = "true"
        else:
            result = view(request, **arguments)
            if isinstance(result, HttpResponseBase):
                return result
            content = render(request, result)
        return HttpResponse(content, "application/json", status, headers=headers)

    return endpoint


class Routes:
    """A view takes `body` and `query` models, and returns rows that `shape` then describes."""

    def __init__(self, topic: str, name_suffix: str = "") -> None:
        """The suffix keeps operations apart where the same views serve under two paths."""
        self.router, self.name_suffix = Router(tags=[topic]), name_suffix

    def get(self, path: str, shape: type[Shape] | None, **options: Any) -> Endpoint:
        return self._route("GET", path, shape, **{"needs": Power.READ, **options})

    def post(self, path: str, shape: type[Shape], **options: Any) -> Endpoint:
        return self._route("POST", path, shape, **{"status": 201, **options})

    def patch(self, path: str, shape: type[Shape], **options: Any) -> Endpoint:
        return self._route("PATCH", path, shape, **options)

    def delete(self, path: str, **options: Any) -> Endpoint:
        return self._route("DELETE", path, None, status=204, **options)

    def _route(
        self,
        method: str,
        path: str,
        shape: type[Shape] | None,
        *,
        status: int = 200,
        needs: Power | None = Power.WRITE,
        openapi: dict[str, Any] | None = None,
        replays: bool = True,
        is_long: bool = False,
        door: type[ApiKey] = ApiKey,
    ) -> Endpoint:
        """A replayable POST runs inside a write, so one that waits on another system is not."""
        replays = replays and method == "POST" and needs is not None
        extra = {"parameters": [_IDEMPOTENCY_HEADER]} if replays else {}
        also = [BearerKey()] if door.param_name == ApiKey.param_name else []

        def register(view: Endpoint) -> Endpoint:
            answer = shape | Brief if shape and "brief" in _field_names(view, "query") else shape
            name = view.__name__ + self.name_suffix
            self.router.add_api_operation(
                path,
                [method],
                _endpoint(view, shape, status, replays, is_long),
                auth=[door(needs), *also] if needs else None,
                response={status: answer, **_ERRORS},
                operation_id=name,
                summary=name.replace("_", " ").capitalize(),
                url_name=name,
                openapi_extra={**extra, **(openapi or {})},
            )
            return view

        return register
