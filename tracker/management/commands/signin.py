from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from tracker.access.actor import Actor
from tracker.actions import accounts
from tracker.management.base import ProductCommand
from tracker.models import User
from tracker.server.address import public_address


class Command(ProductCommand):
    help = "Print a link that signs someone in once, within 15 minutes, with no password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USERNAME")
        parser.add_argument(
            "--forget-second-factor", action="store_true", help="for a lost phone and lost codes"
        )

    def run(self, **options: Any) -> None:
        user = User.objects.filter(username__iexact=options["username"]).first()
        if user is None:
            raise CommandError(f"There is no account called {options['username']}.")
        token = accounts.issue_sign_in_link(user)
        if options["forget_second_factor"]:
            accounts.forget_second_factor(user, Actor.of_command)
        self.stdout.write(f"{public_address()}/accounts/login/link/?token={token}")
