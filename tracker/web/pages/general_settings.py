from django.http import HttpResponse
from django.shortcuts import render

from tracker.access.keys import join_by_id_is_on
from tracker.web.forms.settings import GeneralForm
from tracker.web.requests import Request


def general_settings(request: Request) -> HttpResponse:
    context = {"form": GeneralForm(request), "joinable": join_by_id_is_on(request.actor.workspace)}
    return render(request, "settings/general.html", context)
