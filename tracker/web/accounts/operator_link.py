"""The way back in when the provider is down or a password is lost."""

from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from tracker.access.sessions import Method
from tracker.access.signing_in import user_of_link
from tracker.web.accounts.guard import METHOD


@never_cache
def sign_in_by_link(request: HttpRequest) -> HttpResponse:
    """A GET changes nothing, since chat programs follow links."""
    user = user_of_link(request.GET.get("token", ""))
    if request.method != "POST":
        return render(request, "account/link.html", {"username": user.username})
    logout(request)
    request.session[METHOD] = Method.LINK
    return perform_login(request, user)
