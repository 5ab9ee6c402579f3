"""What people change about their own account."""

from allauth.account.models import EmailAddress

from tracker.models import User
from tracker.models.locking import write_transaction


def change_email(user: User, address: str) -> None:
    with write_transaction():
        user.email = address
        user.save(update_fields=["email"])
        # allauth keeps a copy, by which the old address could still reset the password.
        EmailAddress.objects.filter(user=user).delete()
