"""A person's own settings, and the way out of a kind of mail."""

from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from tracker.access.sessions import sessions_of
from tracker.access.signing_in import is_linked, may_use_password
from tracker.access.unsubscribing import read_unsubscribe_token
from tracker.actions.mail import choose_mail
from tracker.models import User
from tracker.queries.lookup import page_of
from tracker.web.forms.account import MailChoicesForm
from tracker.web.requests import Request, paging

SESSIONS_SHOWN = 10


def _recovery_codes(user: User) -> int:
    stored = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES)
    return sum(len(each.wrap().get_unused_codes()) for each in stored)


def account_page(request: Request) -> HttpResponse:
    user, sessions = request.user, sessions_of(request.user)
    own = user.memberships.select_related("workspace").order_by("workspace__name", "id")
    page = page_of(own, paging(request, 20))
    context = {
        "page": page,
        "choices": [MailChoicesForm(request, id=each) for each in page.items],
        "can_send_mail": settings.CAN_SEND_MAIL,
        "may_use_password": may_use_password(user),
        "is_linked": is_linked(user),
        "recovery_codes": _recovery_codes(user),
        "has_second_factor": is_mfa_enabled(user),
        "sessions": sessions[:SESSIONS_SHOWN],
        "session_count": len(sessions),
    }
    return render(request, "account/page.html", context)


# A mail program posts here with no cookie. A GET changes nothing, since scanners follow links.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest) -> HttpResponse:
    member, kind = read_unsubscribe_token(request.GET.get("token", ""))
    if member and request.method == "POST":
        choose_mail(member, {kind: False})
    is_off = not member or request.method == "POST" or kind in member.unwanted_mail
    context = {"member": member, "kind": kind, "is_off": is_off}
    return render(request, "account/unsubscribe.html", context)
