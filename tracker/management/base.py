"""What the product's own commands share: they work on an empty folder and fail in plain words."""

from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError
from pydantic import ValidationError

from tracker.method.errors import Refusal, describe
from tracker.server.checks import SETTINGS_TAG
from tracker.server.first_run import prepare_database


class ProductCommand(BaseCommand):
    requires_system_checks = [SETTINGS_TAG]
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--skip-checks",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            prepare_database()
            self.run(**options)
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal
        except ValidationError as error:
            raise CommandError(describe(error)) from error
        except BrokenPipeError:
            raise SystemExit(1) from None
        except OSError as error:
            raise CommandError(
                f"{error.strerror or error}: {error.filename or ''}".rstrip(": ")
            ) from error
        except OperationalError as error:
            raise CommandError(f"The database can't be used: {error}") from error

    def run(self, **options: Any) -> None:
        raise NotImplementedError
