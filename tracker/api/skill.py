"""The Agent Skill: Markdown that teaches the method and this API, with this server's address."""

import hashlib
from functools import cache
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string

from tracker import __version__
from tracker.api.routing import MARKDOWN, Request, Routes
from tracker.method.errors import NotFound
from tracker.queries.shapes import Shape
from tracker.server.requests import base_url

routes = Routes("Skill")

REFERENCES = ("REFERENCE.md", "HEARTBEAT.md")


class SkillVersion(Shape):
    version: str


@cache
def skill_version() -> str:
    """Follows the text, so a saved copy can tell that it is out of date."""
    texts = "".join(render_to_string(f"skill/{name}") for name in ("SKILL.md", *REFERENCES))
    return f"{__version__}+{hashlib.sha256(texts.encode()).hexdigest()[:8]}"


def _markdown(request: Request, name: str) -> HttpResponse:
    context = {"base_url": base_url(request), "version": skill_version()}
    return HttpResponse(render_to_string(f"skill/{name}", context), "text/markdown; charset=utf-8")


@routes.get("/SKILL.md", None, needs=None, openapi=MARKDOWN)
def get_skill(request: Request) -> HttpResponse:
    """All that an agent needs to start."""
    return _markdown(request, "SKILL.md")


@routes.get("/references/{name}", None, needs=None, openapi=MARKDOWN)
def get_skill_reference(request: Request, name: str) -> HttpResponse:
    """`REFERENCE.md` or `HEARTBEAT.md`."""
    if name not in REFERENCES:
        raise NotFound(f"The references are {' and '.join(REFERENCES)}.")
    return _markdown(request, name)


@routes.get("/skill/version", SkillVersion, needs=None)
def get_skill_version(request: Request) -> Any:
    return {"version": skill_version()}
