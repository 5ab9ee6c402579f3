"""What follows from the provider's word on who someone is.

An account is found by the provider's own id for the person, and never by a name or an address.
"""

import logging
from typing import Any, Self

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import IntegrityError
from pydantic import BaseModel

from tracker.access.signing_in import PROVIDER_ID, links_of
from tracker.actions import members
from tracker.actions.access_log import administering
from tracker.actions.accounts import as_person, change_email, end_sessions, note_change
from tracker.actions.participants import check_name_is_free
from tracker.actions.people import accept_invitation
from tracker.actions.workspaces import add_member
from tracker.method.errors import Conflict, InvalidField, NotAllowed
from tracker.method.groups import roles_from
from tracker.method.roles import Role
from tracker.models import User, Workspace
from tracker.models.locking import lock_name, write_transaction

logger = logging.getLogger(__name__)
# What the access log calls the author of a change that came from someone's groups.
AUTHOR = "single sign-on"


class Identity(BaseModel):
    uid: str
    name: str
    # Empty unless the provider has verified it.
    email: str
    # By workspace, so that a session needn't hold hundreds of groups.
    roles: dict[str, Role]

    @classmethod
    def of_claims(cls, uid: str, claims: dict[str, Any]) -> Self:
        claim = settings.OIDC_GROUPS_CLAIM
        if settings.OIDC_GROUPS and claim in claims.get("_claim_names", ()):
            # Read as no groups, it would end their access and revoke their keys.
            raise NotAllowed(
                "The provider left your groups out because there are too many. Ask whoever runs "
                "it to send only those that are assigned to this application."
            )
        if settings.OIDC_GROUPS and claim not in claims:
            # Some providers leave it out for someone in no group, so it can't be refused.
            sent = ", ".join(sorted(claims))
            logger.warning("The provider sent no claim %s, so no groups. It sent: %s", claim, sent)
        groups = claims.get(claim) or []
        email = str(claims.get("email") or "")
        is_verified = str(claims.get("email_verified")).lower() == "true"
        return cls(
            uid=uid,
            name=str(claims.get("preferred_username") or email).partition("@")[0],
            email=email if is_verified and len(email) <= 254 else "",
            roles=roles_from(
                groups if isinstance(groups, list) else [groups], settings.OIDC_GROUPS
            ),
        )

    def check_is_welcome(self) -> None:
        if not Workspace.objects.filter(slug__in=self.roles).exists():
            raise NotAllowed(
                "The provider knows you, but none of your groups opens a workspace here. Ask an "
                "admin to add you to one, or for an invitation."
            )


def follow_groups(user: User, identity: Identity) -> None:
    """A membership that came by invitation is left alone until a group covers it."""
    given = user.memberships.filter(from_groups=True).values_list("workspace__slug", flat=True)
    with write_transaction():
        for workspace in Workspace.objects.filter(slug__in={*identity.roles, *given}).order_by(
            "id"
        ):
            with administering(as_person(user)(workspace).named(AUTHOR)) as actor:
                role = identity.roles.get(workspace.slug)
                membership = workspace.memberships.filter(user=user).first()
                if membership and role:
                    members.set_role(actor, membership, role, can_probe=membership.can_probe)
                    workspace.memberships.filter(user=user).update(from_groups=True)
                elif role:
                    check_name_is_free(workspace, user)
                    add_member(actor, user, role, from_groups=True)
                elif membership:
                    members.see_out(actor, membership)


def _link(user: User, identity: Identity) -> None:
    lock_name(f"sign-on {identity.uid}")
    if SocialAccount.objects.filter(provider=PROVIDER_ID, uid=identity.uid).exists():
        raise Conflict("That account at the provider already belongs to an account here.")
    SocialAccount.objects.create(user=user, provider=PROVIDER_ID, uid=identity.uid)


def link_account(user: User, identity: Identity, session_key: str | None) -> None:
    """For someone who has just proved to be both."""
    with write_transaction():
        if links_of(user).exists():
            raise Conflict("Your account is already linked.")
        _link(user, identity)
        follow_groups(user, identity)
        note_change(user, "linked to single sign-on")
        end_sessions(user, but=session_key)
        if identity.email and not user.email:
            change_email(user, identity.email)


def open_account(identity: Identity, username: str, invitation_token: str | None) -> User:
    """Only for someone whom a group or an invitation lets in."""
    user = User(username=username, email=identity.email)
    user.set_unusable_password()
    with write_transaction():
        if invitation_token:
            accept_invitation(invitation_token, user)
        else:
            identity.check_is_welcome()
            try:
                user.save()
            except IntegrityError:
                raise InvalidField("username", "That username is taken.") from None
        _link(user, identity)
        follow_groups(user, identity)
        return user
