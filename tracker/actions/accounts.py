"""Changes to an account, which belongs to no one workspace."""

from collections.abc import Callable
from functools import partial

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session

from tracker.access.actor import Actor
from tracker.access.sessions import SignIn, sessions_of
from tracker.access.signing_in import link_token, links_of
from tracker.actions.access_log import administering, log_for_account
from tracker.actions.members import end_access
from tracker.method.errors import Conflict
from tracker.method.events import access
from tracker.method.roles import Power
from tracker.models import User, Workspace
from tracker.models.locking import write_transaction
from tracker.queries.people import workspaces_touched_by

ActorIn = Callable[[Workspace], Actor]


def as_person(user: User) -> ActorIn:
    """For the log, and for what a superuser or the provider does in every workspace."""
    return partial(Actor.of_person, user=user, power=Power.ADMINISTER)


def note_change(user: User, change: str, by: ActorIn | None = None) -> None:
    changed = access.AccountChanged(username=user.username, change=change)
    log_for_account(user, changed, by or as_person(user))


def note_sign_in(user: User, sign_in: SignIn) -> None:
    signed_in = access.SignedIn(
        method=sign_in.method, second_factor=sign_in.second_factor, address=sign_in.address
    )
    log_for_account(user, signed_in, as_person(user))


def note_failed_sign_in(user: User | None, reason: str, address: str) -> None:
    """A name that has no account is left out: it is often a password in the wrong box."""
    log_for_account(
        user,
        access.SignInFailed(reason=reason, address=address),
        lambda workspace: Actor.of_stranger(workspace).named(user.username if user else None),
    )


def change_email(user: User, address: str) -> None:
    with write_transaction():
        if address != user.email:
            note_change(user, "e-mail address changed")
        user.email = address
        user.save(update_fields=["email"])
        # allauth keeps a copy, by which the old address could still reset the password.
        EmailAddress.objects.filter(user=user).delete()


def end_sessions(user: User, but: str | None = None) -> int:
    keys = [each.key for each in sessions_of(user) if each.key != but]
    with write_transaction():
        Session.objects.filter(session_key__in=keys).delete()
    return len(keys)


def forget_second_factor(user: User, by: ActorIn) -> None:
    with write_transaction():
        if Authenticator.objects.filter(user=user).delete()[0]:
            end_sessions(user)
            note_change(user, "second factor removed", by)


def unlink_provider(user: User, by: ActorIn) -> None:
    with write_transaction():
        if links_of(user).delete()[0]:
            end_sessions(user)
            note_change(user, "unlinked from single sign-on", by)


def issue_sign_in_link(user: User) -> str:
    if not user.is_active:
        raise Conflict(f"The account {user.username} is switched off.")
    note_change(user, "sign-in link made", Actor.of_command)
    return link_token(user)


def switch_off(user: User, by: ActorIn) -> None:
    """They stay a member, so switching the account on again gives back their roles."""
    with write_transaction():
        User.objects.filter(pk=user.pk).update(is_active=False)
        note_change(user, "switched off", by)
        end_sessions(user)
        for workspace in workspaces_touched_by(user):
            with administering(by(workspace)) as actor:
                end_access(actor, user, "was switched off")
