"""Fills the new tables from what is stored, a batch at a time."""

import sys
from itertools import islice

from django.db import migrations
from django.db.models import Count, Q
from tqdm import tqdm

from tracker.method.names import ParticipantKind, kind_of_author, match_key

BATCH = 500


def _table(apps, editor, name):
    return apps.get_model("tracker", name).objects.using(editor.connection.alias)


def _batches(rows, what):
    """With progress, once it has taken long enough to wonder about."""
    seconds_apart = 0.2 if sys.stderr.isatty() else 5
    with tqdm(total=rows.count(), desc=what, unit="", delay=1, mininterval=seconds_apart) as bar:
        remaining = rows.iterator(BATCH)
        while batch := list(islice(remaining, BATCH)):
            yield batch
            bar.update(len(batch))


def fill_comments(apps, editor):
    comments = _table(apps, editor, "Comment")
    events = _table(apps, editor, "Event").filter(event_type="comment_added")
    shared = ("id", "workspace_id", "hypothesis_id", "created_by", "created_at")
    for batch in _batches(events, "Copying comments"):
        comments.bulk_create(
            comments.model(
                **{name: getattr(event, name) for name in shared}, content=event.data["content"]
            )
            for event in batch
        )


def fill_participants(apps, editor):
    participants = _table(apps, editor, "Participant")
    keys, users = _table(apps, editor, "ApiKey"), _table(apps, editor, "User")

    def enrol(workspace_id, name, kind):
        participant, _ = participants.get_or_create(
            workspace_id=workspace_id,
            name=name,
            defaults={"match_key": match_key(name), "kind": kind.value},
        )
        if kind.outranks(participant.kind):
            participant.kind = kind.value
            participant.save()
        return participant

    imported = Q(data__has_key="imported") | Q(data__has_key="import_id")
    authors = (
        _table(apps, editor, "Event")
        .values_list("workspace", "created_by", "credential_kind", "credential")
        .annotate(own_work=Count("sequence", filter=~imported))
    )
    for batch in _batches(authors, "Listing participants"):
        for workspace_id, name, credential_kind, credential, own_work in batch:
            is_own_account = credential_kind == "user" and credential == name
            kind = kind_of_author(is_own_account=is_own_account, is_imported=not own_work)
            participant = enrol(workspace_id, name, kind)
            if credential_kind == "key":
                participant.keys.add(*keys.filter(workspace=workspace_id, prefix=credential))
            elif is_own_account:
                participant.user = users.filter(username=name).first()
                participant.save()
    for member in _table(apps, editor, "Membership").select_related("user").iterator():
        participant = enrol(member.workspace_id, member.user.username, ParticipantKind.PERSON)
        participant.user = member.user
        participant.save()


class Migration(migrations.Migration):
    dependencies = [("tracker", "0002_team_tables")]

    operations = [
        migrations.RunSQL(
            [
                "INSERT INTO tracker_inboxitem"
                " (event_id, workspace_id, hypothesis_id, recipient, priority, read_at)"
                " SELECT event_id, workspace_id, hypothesis_id, recipient, priority, read_at"
                " FROM tracker_old_inbox ORDER BY event_id",
                "DROP TABLE tracker_old_inbox",
            ]
        ),
        migrations.RunPython(fill_comments),
        migrations.RunPython(fill_participants),
    ]
