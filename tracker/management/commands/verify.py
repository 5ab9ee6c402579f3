from typing import Any

from django.core.management import CommandError

from tracker.management.base import ProductCommand
from tracker.models import Hypothesis, Workspace
from tracker.models.locking import snapshot
from tracker.queries.verification import discrepancies


class Command(ProductCommand):
    help = (
        "Check every hypothesis against its events. It changes nothing, and is safe while serving."
    )

    def run(self, **options: Any) -> None:
        found = 0
        with snapshot():
            total = Hypothesis.objects.filter(workspace__is_hidden=False).count()
            for workspace in Workspace.objects.order_by("slug"):
                for discrepancy in discrepancies(workspace):
                    self.stdout.write(f"{workspace.slug}: {discrepancy}")
                    found += 1
        if found:
            raise CommandError(f"Discrepancies: {found}. Something changed the tables directly.")
        self.stdout.write(f"Hypotheses checked: {total:,}. All agree with their events.")
