"""Fills inboxes, comments, participants and the history of keys from what is stored."""

from itertools import islice

from django.db import migrations
from django.db.models import Count, Q

from tracker.method.names import ParticipantKind, kind_of_author, match_key
from tracker.migrations._bulk import BATCH, progress_bar


def _table(apps, editor, name):
    return apps.get_model("tracker", name).objects.using(editor.connection.alias)


def _batches(rows, what):
    with progress_bar(what, rows.count()) as bar:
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


def fill_makers_of_keys(apps, editor):
    """Release 1.0.0 wrote that only in the access log."""
    keys, entries, users = (
        apps.get_model("tracker", name).objects.using(editor.connection.alias)
        for name in ("ApiKey", "AccessEvent", "User")
    )
    ids = dict(users.values_list("username", "id"))
    for entry in entries.filter(event_type="key_created", credential_kind="user"):
        made = keys.filter(workspace=entry.workspace_id, prefix=entry.data["prefix"])
        while key_ids := list(made.filter(made_by=None).values_list("id", flat=True)):
            keys.filter(id__in=key_ids).update(made_by=ids.get(entry.credential))
            made = keys.filter(issued_by__in=key_ids)


def fill_first_issuers(apps, editor):
    keys = _table(apps, editor, "ApiKey")
    issuers = dict(keys.exclude(issued_by=None).values_list("id", "issued_by"))
    for key_id, first in issuers.items():
        while first in issuers:
            first = issuers[first]
        keys.filter(id=key_id).update(first_issuer=first)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0002_team_tables")]

    operations = [
        migrations.RunSQL(
            [
                "INSERT INTO tracker_inboxitem"
                " (event_id, workspace_id, hypothesis_id, recipient, priority, read_at, is_own)"
                " SELECT event_id, workspace_id, hypothesis_id, recipient, priority, read_at, TRUE"
                " FROM tracker_old_inbox ORDER BY event_id",
                "DROP TABLE tracker_old_inbox",
            ]
        ),
        migrations.RunPython(fill_comments),
        migrations.RunPython(fill_participants),
        migrations.RunPython(fill_makers_of_keys),
        migrations.RunPython(fill_first_issuers),
    ]
