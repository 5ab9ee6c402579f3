"""Gives stored work its owner, and marks the verdicts in doubt."""

from django.db import migrations
from django.db.models import F, Q

from tracker.method import distrust


def _table(apps, editor, name):
    return apps.get_model("tracker", name).objects.using(editor.connection.alias)


def fill_owners(apps, editor):
    for name in ("Hypothesis", "Investigation"):
        _table(apps, editor, name).update(owner=F("created_by"))


def fill_distrust(apps, editor):
    """Release 1.0.0 has no disputes, and never concludes a null hypothesis with its claim."""
    hypotheses = _table(apps, editor, "Hypothesis").filter(verdict__isnull=False)
    doubted = hypotheses.filter(Q(voided_at__isnull=False) | Q(leans_on_retracted=True))
    own = {str(row.id): distrust.of_hypothesis(row) for row in doubted.iterator()}
    found = dict(own)
    investigations = _table(apps, editor, "Investigation")
    for row in investigations.exclude(status="open").iterator():
        causes = (row.provisional_verdict or row.final_verdict)["cause_ids"]
        of_board = distrust.of_investigation(row)
        if reason := distrust.gravest([of_board, *map(own.get, causes)]):
            investigations.filter(id=row.id).update(distrust=reason.value)
        for cause in causes if of_board else ():
            found[cause] = distrust.gravest([of_board, found.get(cause)])
    for hypothesis_id, reason in found.items():
        hypotheses.filter(id=hypothesis_id).update(distrust=reason.value)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0003_fill_people_and_news")]

    operations = [
        migrations.RunPython(fill_owners),
        migrations.RunPython(fill_distrust),
    ]
