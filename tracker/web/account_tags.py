"""What the account pages need to know of the server's settings."""

from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.safestring import SafeString

register = template.Library()

# Most browsers also claim to be those after them.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
_SYSTEMS = {
    "Android": "Android",
    "iPhone": "iOS",
    "iPad": "iOS",
    "Windows": "Windows",
    "Mac": "macOS",
    "Linux": "Linux",
}


@register.simple_tag
def ways_in() -> dict[str, Any]:
    return {
        "provider": settings.OIDC_NAME if settings.OIDC_ISSUER else None,
        "passwords": settings.PASSWORD_SIGN_IN,
        "requires_second_factor": settings.REQUIRE_SECOND_FACTOR != "nobody",
    }


@register.filter
def browser_name(user_agent: str) -> str:
    found = (
        next((name for mark, name in names.items() if mark in user_agent), None)
        for names in (_BROWSERS, _SYSTEMS)
    )
    return " on ".join(filter(None, found)) or "A browser"


@register.filter
def qr_code(svg: str) -> SafeString:
    """allauth's drawing, without the XML declaration. It holds only squares."""
    return SafeString(svg[svg.index("<svg") :])


@register.filter
def lines(texts: list[str]) -> str:
    return "\n".join(texts)


@register.simple_tag(takes_context=True)
def is_linking(context: Any) -> bool:
    """They have come to prove that an account with a password is theirs."""
    return settings.PASSWORD_SIGN_IN and context.get("redirect_field_value") == reverse("sso_link")
