"""Who may sign in how, and the link with which the operator lets someone back in."""

from datetime import timedelta

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.core import signing
from django.db.models import QuerySet

from tracker.method.errors import NotAllowed
from tracker.models import Membership, User

PROVIDER_ID = "sso"
LINK_LASTS = timedelta(minutes=15)
_SALT = "sign-in link"


def links_of(user: User) -> QuerySet[SocialAccount]:
    return SocialAccount.objects.filter(user=user, provider=PROVIDER_ID)


def is_linked(user: User) -> bool:
    return bool(settings.OIDC_ISSUER) and links_of(user).exists()


def may_use_password(user: User) -> bool:
    """Not once linked, or losing the provider's account wouldn't end anyone's access."""
    return settings.PASSWORD_SIGN_IN and (user.is_superuser or not is_linked(user))


def role_comes_from_groups(membership: Membership) -> bool:
    return membership.from_groups and bool(settings.OIDC_ISSUER)


def _link_contents(user: User) -> list[object]:
    # Signing in changes the second, which is what uses the link up.
    return [user.pk, str(user.last_login)]


def link_token(user: User) -> str:
    return signing.dumps(_link_contents(user), salt=_SALT)


def user_of_link(token: str) -> User:
    try:
        contents = signing.loads(token, salt=_SALT, max_age=LINK_LASTS)
    except signing.BadSignature:
        contents = [None]
    user = User.objects.filter(pk=contents[0], is_active=True).first()
    if not user or contents != _link_contents(user):
        raise NotAllowed("This link was used, is cut short or has expired. Ask for a new one.")
    return user
