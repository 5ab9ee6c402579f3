"""The link that creates the first admin. It is dead once any account exists."""

from datetime import timedelta

from django.core import signing

from tracker.method.errors import NotAllowed
from tracker.models import User

_SALT = "first admin"
LASTS = timedelta(days=7)


def setup_token() -> str:
    return signing.TimestampSigner(salt=_SALT).sign("setup").replace(":", ".")


def check_setup_token(token: str) -> None:
    if User.objects.exists():
        raise NotAllowed("The first admin already exists. Sign in, or ask for an invitation.")
    try:
        signing.TimestampSigner(salt=_SALT).unsign(token.replace(".", ":"), max_age=LASTS)
    except signing.BadSignature:
        raise NotAllowed(
            "This set-up link is incomplete or too old. Restart the server to print a new one."
        ) from None
