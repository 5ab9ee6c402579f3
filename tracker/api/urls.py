from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path, resolve
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema

from tracker import __version__
from tracker.api import (
    agents,
    alerts,
    attachments,
    audit,
    calibration,
    evidence,
    exports,
    forecasts,
    hypotheses,
    insights,
    investigations,
    keys,
    metrics,
    relationships,
    runs,
    search,
    service,
    skill,
    subjects,
    team,
    webhooks,
)
from tracker.api.docs import ReferencePage
from tracker.api.errors import answer_failure
from tracker.api.routing import RememberingParser

PREFIX = "api/v1"


class Api(NinjaAPI):
    _document: OpenAPISchema | None = None

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        # Building it takes a good part of a second, and anyone may ask for it.
        self._document = self._document or super().get_openapi_schema(**options)
        return self._document


api = Api(
    title="Hypothesis Tracker",
    version=__version__,
    description="Record hypotheses, test them against rivals and conclude only when it is earned.",
    urls_namespace="api",
    parser=RememberingParser(),
    docs=ReferencePage(),
)
for failure in (Exception, HttpError, ValidationError):
    api.add_exception_handler(failure, answer_failure)
for routes in (
    hypotheses.routes,
    evidence.routes,
    forecasts.routes,
    relationships.routes,
    investigations.routes,
    runs.routes,
    subjects.on_hypotheses,
    subjects.on_investigations,
    attachments.on_hypotheses,
    attachments.on_investigations,
    attachments.routes,
    search.routes,
    team.routes,
    calibration.routes,
    exports.routes,
    agents.routes,
    insights.routes,
    alerts.routes,
    webhooks.routes,
    keys.routes,
    audit.routes,
    skill.routes,
    service.routes,
):
    api.add_router("", routes.router)


@csrf_exempt
def without_prefix(request: HttpRequest, **_: str) -> HttpResponse:
    """The open routes also answer at the root, where probes and people look for them."""
    match = resolve(f"/{PREFIX}{request.path_info}")
    return match.func(request, **match.kwargs)


urlpatterns = [
    path(f"{PREFIX}/", api.urls),
    path("metrics", metrics.metrics, name="metrics"),
    *(
        path(route, without_prefix)
        for route in ("health", "SKILL.md", "references/<name>", "skill/version")
    ),
]
