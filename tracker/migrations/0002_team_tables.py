"""New tables and columns. The inbox gets a new key, so its rows are set aside for the next step."""

from django.conf import settings
from django.db import migrations, models

import tracker.models.base


def _id():
    return models.UUIDField(
        default=tracker.models.base.new_id, editable=False, primary_key=True, serialize=False
    )


def _link(to, **options):
    return models.ForeignKey(f"tracker.{to}", models.CASCADE, db_index=False, **options)


def _action_id():
    return models.UUIDField(blank=True, default=None, editable=False, null=True)


UNREAD = models.Q(read_at=None)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0001_initial")]

    operations = [
        migrations.AddField("accessevent", "action_id", _action_id()),
        migrations.AddField("event", "action_id", _action_id()),
        migrations.AddField(
            "channel",
            "updated_by",
            models.CharField(blank=True, default=None, max_length=255, null=True),
        ),
        migrations.AddField(
            "investigation", "highest_removed_check", models.PositiveIntegerField(default=0)
        ),
        migrations.AddField(
            "investigation", "lapsed_verdict", models.JSONField(blank=True, default=None, null=True)
        ),
        migrations.AddField("hypothesis", "has_real_rise", models.BooleanField(default=False)),
        migrations.AddField("hypothesis", "has_real_fall", models.BooleanField(default=False)),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", _id()),
                ("workspace", _link("workspace")),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                ("hypothesis", _link("hypothesis", related_name="comments")),
                ("content", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["hypothesis", "created_at"], name="comment_by_hypothesis")
                ]
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", _id()),
                ("workspace", _link("workspace", related_name="participants")),
                ("name", models.CharField(max_length=255)),
                ("match_key", models.CharField(editable=False, max_length=32)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("imported", "Imported"),
                            ("agent", "Agent"),
                            ("person", "Person"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL,
                        models.PROTECT,
                        blank=True,
                        null=True,
                        related_name="+",
                    ),
                ),
                (
                    "keys",
                    models.ManyToManyField(
                        "tracker.apikey", blank=True, related_name="participants"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["workspace", "match_key"], name="participant_by_name")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("workspace", "name"), name="one_participant_each_name"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(kind__in=["imported", "agent", "person"]),
                        name="participant_kind",
                    ),
                ],
            },
        ),
        migrations.RunSQL("CREATE TABLE tracker_old_inbox AS SELECT * FROM tracker_inboxitem"),
        migrations.DeleteModel("InboxItem"),
        migrations.CreateModel(
            name="InboxItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("event", _link("event", related_name="+")),
                ("workspace", _link("workspace", related_name="+")),
                ("hypothesis", _link("hypothesis", blank=True, null=True, related_name="+")),
                (
                    "investigation",
                    _link("investigation", blank=True, default=None, null=True, related_name="+"),
                ),
                ("recipient", models.CharField(max_length=255)),
                ("priority", models.PositiveSmallIntegerField()),
                ("read_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["workspace", "recipient", "read_at"], name="inbox_by_recipient"
                    ),
                    models.Index(
                        condition=UNREAD,
                        fields=["workspace", "recipient", "priority", "event"],
                        name="unread_by_recipient",
                    ),
                    models.Index(
                        condition=UNREAD,
                        fields=["workspace", "priority", "event"],
                        name="unread_by_priority",
                    ),
                    models.Index(fields=["hypothesis", "read_at"], name="inbox_by_hypothesis"),
                    models.Index(
                        condition=models.Q(investigation__isnull=False),
                        fields=["investigation", "read_at"],
                        name="inbox_by_investigation",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("event", "recipient"), name="delivered_once"),
                    models.CheckConstraint(
                        condition=~models.Q(hypothesis=None, investigation=None),
                        name="inbox_item_has_subject",
                    ),
                ],
            },
        ),
    ]
