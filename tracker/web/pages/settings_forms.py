"""The settings pages that are mostly one form."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from tracker.access.keys import join_by_id_is_on
from tracker.queries.alerts import alerts_in, full_until, pagerduty_of
from tracker.queries.imports import imports_of
from tracker.queries.sources import sources_of
from tracker.server.requests import base_url
from tracker.web.forms.alerts import AlertSettingsForm
from tracker.web.forms.redactions import PseudonymForm, RedactTextForm
from tracker.web.forms.settings import GeneralForm
from tracker.web.forms.transfer import ImportForm
from tracker.web.requests import Request

ALERTS_SHOWN = IMPORTS_SHOWN = 10


def general(request: Request) -> HttpResponse:
    context = {"form": GeneralForm(request), "joinable": join_by_id_is_on(request.actor.workspace)}
    return render(request, "settings/general.html", context)


def transfer(request: Request) -> HttpResponse:
    imports = list(imports_of(request.actor.workspace)[:IMPORTS_SHOWN])
    busy = any(each.is_under_way for each in imports)
    context = {"form": ImportForm(request), "imports": imports, "is_busy": busy}
    return render(request, "settings/transfer.html", context)


def alerts(request: Request) -> HttpResponse:
    workspace, api = request.actor.workspace, f"{base_url(request)}/api/v1"
    context = {
        "form": AlertSettingsForm(request),
        "address": f"{api}/alerts",
        "pagerduty_address": f"{api}/alerts/pagerduty/{workspace.slug}",
        "pagerduty": pagerduty_of(workspace.slug),
        "latest": alerts_in(workspace).select_related("investigation")[:ALERTS_SHOWN],
        "full_until": full_until(alerts_in(workspace), workspace.alerts_per_hour, timezone.now()),
        "lacks_sources": not sources_of(workspace).exists(),
        "lacks_model": not settings.INVESTIGATOR_MODEL,
    }
    return render(request, "settings/alerts.html", context)


def redactions(request: Request) -> HttpResponse:
    context = {"text_form": RedactTextForm(request), "name_form": PseudonymForm(request)}
    return render(request, "settings/redactions.html", context)
