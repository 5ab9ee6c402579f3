"""The settings pages that are mostly one form."""

from django.http import HttpResponse
from django.shortcuts import render

from tracker.access.keys import join_by_id_is_on
from tracker.web.forms.settings import GeneralForm
from tracker.web.forms.transfer import ImportForm
from tracker.web.requests import Request


def general(request: Request) -> HttpResponse:
    context = {"form": GeneralForm(request), "joinable": join_by_id_is_on(request.actor.workspace)}
    return render(request, "settings/general.html", context)


def transfer(request: Request) -> HttpResponse:
    return render(request, "settings/transfer.html", {"form": ImportForm(request)})
