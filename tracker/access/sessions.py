"""What a session remembers of its sign-in, and finding a person's sessions."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.base import SessionBase
from django.contrib.sessions.models import Session
from django.utils import timezone
from pydantic import BaseModel

from tracker.models import User

RECENT = timedelta(minutes=10)
_NAME = "sign_in"


class Method(StrEnum):
    PASSWORD = "password"
    SINGLE_SIGN_ON = "single sign-on"
    LINK = "operator’s link"


class SignIn(BaseModel):
    at: datetime
    method: Method = Method.PASSWORD
    second_factor: bool = False
    address: str = ""
    browser: str = ""

    @property
    def has_lapsed(self) -> bool:
        is_too_old = timezone.now() - self.at >= timedelta(hours=settings.SESSION_HOURS)
        return is_too_old or (self.method == Method.PASSWORD and not settings.PASSWORD_SIGN_IN)

    @property
    def is_recent(self) -> bool:
        return timezone.now() - self.at < RECENT

    @property
    def needs_second_factor(self) -> bool:
        rule = settings.REQUIRE_SECOND_FACTOR
        is_providers_job = rule == "passwords" and self.method == Method.SINGLE_SIGN_ON
        return rule != "nobody" and not is_providers_job

    def keep_in(self, session: SessionBase) -> None:
        session[_NAME] = self.model_dump(mode="json")


def sign_in_of(session: Any, user: User) -> SignIn:
    """A session from release 1.0.0 holds none, and counts from its user's last sign-in."""
    return SignIn.model_validate(session.get(_NAME) or {"at": user.last_login or user.date_joined})


class OpenSession(NamedTuple):
    key: str
    sign_in: SignIn


def sessions_of(user: User) -> list[OpenSession]:
    """The latest first. Only its signed contents say whose a session is, so all are read."""
    found, password_mark = [], user.get_session_auth_hash()
    for session in Session.objects.filter(expire_date__gt=timezone.now()).iterator():
        contents = session.get_decoded()
        # Changing the password ends a session, though its row stays.
        if (
            contents.get(SESSION_KEY) == str(user.pk)
            and contents[HASH_SESSION_KEY] == password_mark
        ):
            found.append(OpenSession(session.session_key, sign_in_of(contents, user)))
    current = [each for each in found if not each.sign_in.has_lapsed]
    return sorted(current, key=lambda each: each.sign_in.at, reverse=True)
