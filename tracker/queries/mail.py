"""Who gets mail."""

from collections.abc import Iterable

from django.db.models import QuerySet

from tracker.method.deliveries import MailKind
from tracker.models import Membership


def with_address(memberships: QuerySet[Membership]) -> QuerySet[Membership]:
    reachable = memberships.filter(user__is_active=True).exclude(user__email="")
    return reachable.select_related("user")


def wanting(kind: MailKind, memberships: Iterable[Membership]) -> list[Membership]:
    return [each for each in memberships if kind not in each.unwanted_mail]
