"""Every failure leaves as `{"detail": …}`."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja.errors import HttpError, ValidationError
from pydantic import BaseModel

from tracker.method.errors import InvalidField, plain_message
from tracker.server.outages import as_refusal
from tracker.server.requests import refusal_headers


class Error(BaseModel):
    detail: str


class Problem(BaseModel):
    type: str
    loc: list[str | int]
    msg: str


class InvalidInput(BaseModel):
    detail: list[Problem]


def error_response(
    status: int, detail: str | list[dict[str, Any]], headers: dict[str, str] | None = None
) -> HttpResponse:
    # The standard encoder, because a message may quote text that isn't valid UTF-8.
    body = json.dumps({"detail": detail})
    return HttpResponse(body, status=status, content_type="application/json", headers=headers)


def _problem(found: Any) -> dict[str, Any]:
    where, *path = found["loc"]
    # ninja puts the name of the view's argument in the path, which means nothing to a caller.
    path = path[1:] if path[:1] in (["body"], ["query"]) else path
    message = plain_message(found)
    if where == "body" and not path and found["type"] != "value_error":
        message = "Send a JSON object as the body"
    return {"type": found["type"], "loc": [where, *path], "msg": message}


def answer_failure(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, ValidationError):
        return error_response(422, [_problem(found) for found in error.errors])
    if isinstance(error, InvalidField):
        problem = {"type": "value_error", "loc": ["body", error.field], "msg": error.message}
        return error_response(422, [problem])
    if isinstance(error, HttpError):
        cause = "it is nested too deep" if isinstance(error.__cause__, RecursionError) else None
        # Python's own advice, after the semicolon, is no use to a caller.
        detail = f"The body is not readable JSON: {cause or str(error.__cause__).split(';')[0]}."
        return error_response(error.status_code, detail)
    refusal = as_refusal(error, getattr(request, "auth", None))
    if refusal is None:
        raise error
    return error_response(refusal.status, refusal.message, refusal_headers(refusal))
