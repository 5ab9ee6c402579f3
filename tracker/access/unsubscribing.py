"""The link in each mail that turns its kind off, with no sign-in. It can do nothing else."""

from django.core.signing import BadSignature, Signer

from tracker.method.deliveries import MailKind
from tracker.method.errors import NotFound
from tracker.models import Membership


def _signer() -> Signer:
    return Signer(salt="unsubscribe", sep=".")


def unsubscribe_path(member: Membership, kind: MailKind) -> str:
    return f"/unsubscribe/?token={_signer().sign(f'{member.id.hex}.{kind}')}"


def read_unsubscribe_token(token: str) -> tuple[Membership | None, MailKind]:
    """No membership if they have left since."""
    try:
        member_id, kind = _signer().unsign(token).split(".")
    except BadSignature:
        raise NotFound(
            "This link is cut short or out of date. Sign in, and choose your mail under Account."
        ) from None
    return Membership.objects.filter(id=member_id).first(), MailKind(kind)
