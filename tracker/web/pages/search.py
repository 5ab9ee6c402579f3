"""Search."""

from django.http import HttpResponse
from django.shortcuts import render

from tracker.method.terms import Kind
from tracker.queries.search import SearchQuery, search
from tracker.web.markdown import gist
from tracker.web.requests import Request, paging, read_query

RESULTS_SHOWN = 25
KINDS = {
    **{kind: kind.capitalize() for kind in Kind},
    Kind.ATTACHMENT: "File",
}


def search_page(request: Request) -> HttpResponse:
    wanted = read_query(request, SearchQuery)
    context = {
        "wanted": wanted,
        "kinds": KINDS,
        "page": search(request.actor.workspace, wanted, paging(request, RESULTS_SHOWN), gist),
    }
    return render(request, "search/page.html", context)
