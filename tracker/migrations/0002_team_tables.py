"""The tables and columns that release 1.1 adds. The migrations after it fill them."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tracker.models.base

_ADD = "INSERT INTO tracker_search_index (rowid, terms) VALUES (new.id, new.terms);"
_REMOVE = (
    "INSERT INTO tracker_search_index (tracker_search_index, rowid, terms) "
    "VALUES ('delete', old.id, old.terms);"
)
# Terms arrive folded and parted by spaces, so neither database does more than split them.
FULL_TEXT = {
    "sqlite": [
        "DROP TABLE tracker_memory_index",
        "CREATE VIRTUAL TABLE tracker_search_index USING fts5(terms, content=tracker_searchentry, "
        """content_rowid=id, detail=none, columnsize=0, tokenize="ascii tokenchars '#~'")""",
        f"CREATE TRIGGER search_entry_added AFTER INSERT ON tracker_searchentry BEGIN {_ADD} END",
        f"CREATE TRIGGER search_entry_removed AFTER DELETE ON tracker_searchentry BEGIN {_REMOVE} END",
        f"CREATE TRIGGER search_entry_changed AFTER UPDATE OF terms ON tracker_searchentry BEGIN {_REMOVE} {_ADD} END",
    ],
    "postgresql": [
        "ALTER TABLE tracker_searchentry ADD COLUMN words tsvector GENERATED ALWAYS AS "
        "(array_to_tsvector(string_to_array(terms, ' '))) STORED",
        # Every search reads the whole list of pending words, so that is kept short.
        "CREATE INDEX search_by_words ON tracker_searchentry USING gin (words) "
        "WITH (gin_pending_list_limit = 256)",
    ],
}


def create_full_text_index(apps, editor):
    for statement in FULL_TEXT[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [
        ("tracker", "0001_initial"),
    ]

    operations = [
        # An event can now reach several inboxes, so their table gets a key of its own.
        migrations.RunSQL("CREATE TABLE tracker_old_inbox AS SELECT * FROM tracker_inboxitem"),
        migrations.DeleteModel("InboxItem"),
        migrations.DeleteModel("Tally"),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "investigation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.investigation",
                    ),
                ),
                ("sender", models.CharField(max_length=16)),
                ("group", models.CharField(max_length=64)),
                ("signature", models.CharField(max_length=64)),
                ("message_ids", models.JSONField(default=list)),
                ("state", models.TextField()),
                ("last_start", models.DateTimeField(blank=True, null=True)),
                ("last_seen_at", models.DateTimeField()),
                ("last_logged_at", models.DateTimeField()),
                ("fired_again_at", models.DateTimeField(blank=True, null=True)),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                ("reports", models.PositiveIntegerField(default=1)),
                ("logged", models.PositiveIntegerField(default=1)),
                (
                    "started",
                    models.CharField(
                        blank=True,
                        choices=[("nothing", "Nothing"), ("survey", "Survey"), ("model", "Model")],
                        max_length=8,
                        null=True,
                    ),
                ),
                ("not_started_reason", models.TextField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["workspace", "group", "created_at"], name="alert_by_group"
                    ),
                    models.Index(fields=["workspace", "created_at"], name="alert_by_time"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "hypothesis",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "investigation",
                    models.ForeignKey(
                        blank=True,
                        default=None,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.investigation",
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("size", models.PositiveIntegerField()),
                ("sha256", models.CharField(max_length=64)),
                (
                    "shown_as",
                    models.CharField(
                        choices=[
                            ("png", "Png"),
                            ("jpeg", "Jpeg"),
                            ("gif", "Gif"),
                            ("webp", "Webp"),
                            ("table", "Table"),
                            ("text", "Text"),
                            ("download", "Download"),
                        ],
                        max_length=8,
                    ),
                ),
                ("width", models.PositiveIntegerField(blank=True, null=True)),
                ("height", models.PositiveIntegerField(blank=True, null=True)),
                ("evidence_id", models.UUIDField(blank=True, null=True)),
                ("check_id", models.UUIDField(blank=True, null=True)),
                ("comment_id", models.UUIDField(blank=True, null=True)),
                ("in_plan", models.BooleanField(default=False)),
                ("removed_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("removed_at", None)),
                        fields=["workspace", "sha256", "size"],
                        name="attachment_by_content",
                    )
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("hypothesis", None), ("investigation__isnull", False)),
                            models.Q(("hypothesis__isnull", False), ("investigation", None)),
                            _connector="OR",
                        ),
                        name="attachment_has_subject",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="AuditRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "hypothesis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                ("channel", models.CharField(max_length=100, null=True)),
                ("concluded_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("name", models.CharField(max_length=255)),
                ("finding", models.CharField(max_length=24)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["workspace", "name", "finding", "due_at"], name="audit_by_name"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "hypothesis",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "investigation",
                    models.ForeignKey(
                        blank=True,
                        default=None,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.investigation",
                    ),
                ),
                ("content", models.TextField(blank=True)),
                ("reply_to", models.UUIDField(blank=True, default=None, null=True)),
                (
                    "evidence",
                    models.ForeignKey(
                        blank=True,
                        default=None,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.evidence",
                    ),
                ),
                ("check_id", models.UUIDField(blank=True, default=None, null=True)),
                ("mentions", models.JSONField(blank=True, default=list)),
                ("edited_at", models.DateTimeField(blank=True, default=None, null=True)),
                ("deleted_at", models.DateTimeField(blank=True, default=None, null=True)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("hypothesis", None), ("investigation__isnull", False)),
                            models.Q(("hypothesis__isnull", False), ("investigation", None)),
                            _connector="OR",
                        ),
                        name="comment_has_subject",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "kind",
                    models.CharField(choices=[("slack", "Slack"), ("json", "Json")], max_length=8),
                ),
                ("label", models.CharField(blank=True, max_length=255, null=True)),
                ("host", models.CharField(max_length=2000)),
                ("sealed_address", models.TextField()),
                ("sealed_secret", models.TextField(null=True)),
                ("events", models.JSONField()),
                ("channel", models.CharField(blank=True, max_length=100, null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("off_reason", models.TextField(blank=True, null=True)),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("kind__in", ["slack", "json"])), name="webhook_kind"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="FilePiece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                ("number", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("workspace", "sha256", "number"), name="piece_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Follow",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "hypothesis",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "investigation",
                    models.ForeignKey(
                        blank=True,
                        default=None,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.investigation",
                    ),
                ),
                ("channel", models.CharField(blank=True, max_length=100, null=True)),
                ("following", models.BooleanField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("workspace", "hypothesis", "created_by"),
                        name="one_choice_each_hypothesis",
                    ),
                    models.UniqueConstraint(
                        fields=("workspace", "investigation", "created_by"),
                        name="one_choice_each_investigation",
                    ),
                    models.UniqueConstraint(
                        fields=("workspace", "channel", "created_by"),
                        name="one_choice_each_channel",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Forecast",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "hypothesis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                ("probability", models.FloatField()),
                ("rationale", models.TextField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("probability__range", (0, 1))),
                        name="forecast_probability",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("file_name", models.CharField(max_length=255)),
                ("options", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("undone", "Undone"),
                        ],
                        max_length=8,
                    ),
                ),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("updated_at", models.DateTimeField()),
                ("summary", models.TextField(default="")),
                ("notes", models.JSONField(default=list)),
                ("filled_with", models.BigIntegerField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["workspace", "created_at"], name="import_by_time")
                ],
            },
        ),
        migrations.CreateModel(
            name="InboxItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.event",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "hypothesis",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "investigation",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        default=None,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.investigation",
                    ),
                ),
                ("recipient", models.CharField(max_length=255)),
                (
                    "asked",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("objection", "Objection"),
                            ("check_assigned", "Check assigned"),
                            ("review_requested", "Review requested"),
                            ("forecast_requested", "Forecast requested"),
                            ("check_answered", "Check answered"),
                            ("handed_over", "Handed over"),
                            ("reply", "Reply"),
                            ("mention", "Mention"),
                        ],
                        default=None,
                        max_length=20,
                        null=True,
                    ),
                ),
                ("is_own", models.BooleanField(default=True)),
                ("priority", models.PositiveSmallIntegerField()),
                ("read_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=[
                            "workspace",
                            "recipient",
                            "read_at",
                            "is_own",
                            "asked",
                            "hypothesis",
                        ],
                        name="inbox_by_recipient",
                    ),
                    models.Index(
                        condition=models.Q(("read_at", None)),
                        fields=["workspace", "recipient", "priority", "event"],
                        name="unread_by_recipient",
                    ),
                    models.Index(
                        condition=models.Q(("read_at", None)),
                        fields=["workspace", "priority", "event"],
                        name="unread_by_priority",
                    ),
                    models.Index(fields=["hypothesis", "read_at"], name="inbox_by_hypothesis"),
                    models.Index(
                        condition=models.Q(("investigation__isnull", False)),
                        fields=["investigation", "read_at"],
                        name="inbox_by_investigation",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("event", "recipient"), name="delivered_once"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("hypothesis", None), ("investigation", None), _negated=True
                        ),
                        name="inbox_item_has_subject",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Look",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "investigation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="looks",
                        to="tracker.investigation",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("asked", models.JSONField()),
                ("answer", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("investigation", "number"), name="look_numbered"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="PagerDutyConnection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "workspace",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "key",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.apikey",
                    ),
                ),
                ("sealed_secret", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="tracker.workspace",
                    ),
                ),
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
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "keys",
                    models.ManyToManyField(
                        blank=True, related_name="participants", to="tracker.apikey"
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
                        condition=models.Q(("kind__in", ["imported", "agent", "person"])),
                        name="participant_kind",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "hypothesis",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "investigation",
                    models.ForeignKey(
                        blank=True,
                        default=None,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.investigation",
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[("plan", "Plan"), ("conclusion", "Conclusion")], max_length=16
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        choices=[
                            ("approve", "Approve"),
                            ("object", "Object"),
                            ("ask_for_check", "Ask for check"),
                        ],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(blank=True, null=True)),
                ("by_person", models.BooleanField()),
                ("before_evidence", models.BooleanField(default=False)),
                ("after_conclusion", models.BooleanField(default=False)),
                ("cause_ids", models.JSONField(blank=True, null=True)),
                ("check_id", models.UUIDField(blank=True, null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("standing", "Standing"),
                            ("stale", "Stale"),
                            ("withdrawn", "Withdrawn"),
                            ("dismissed", "Dismissed"),
                            ("replaced", "Replaced"),
                            ("answered", "Answered"),
                        ],
                        default="standing",
                        max_length=16,
                    ),
                ),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("ended_by", models.CharField(blank=True, max_length=255, null=True)),
                ("end_reason", models.TextField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("hypothesis", None), ("investigation__isnull", False)),
                            models.Q(("hypothesis__isnull", False), ("investigation", None)),
                            _connector="OR",
                        ),
                        name="review_has_subject",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("stage__in", ["plan", "conclusion"])),
                        name="review_stage",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("decision__in", ["approve", "object", "ask_for_check"])
                        ),
                        name="review_decision",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "state__in",
                                [
                                    "standing",
                                    "stale",
                                    "withdrawn",
                                    "dismissed",
                                    "replaced",
                                    "answered",
                                ],
                            )
                        ),
                        name="review_state",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ReviewRequest",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "hypothesis",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "investigation",
                    models.ForeignKey(
                        blank=True,
                        default=None,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.investigation",
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[("plan", "Plan"), ("conclusion", "Conclusion")], max_length=16
                    ),
                ),
                ("reviewer", models.CharField(blank=True, max_length=255, null=True)),
                ("note", models.TextField(blank=True, null=True)),
                ("proposed", models.JSONField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("closed_at", None)),
                        fields=["workspace", "created_at"],
                        name="open_review_requests",
                    )
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("hypothesis", None), ("investigation__isnull", False)),
                            models.Q(("hypothesis__isnull", False), ("investigation", None)),
                            _connector="OR",
                        ),
                        name="request_has_subject",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("stage__in", ["plan", "conclusion"])),
                        name="request_stage",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ScoreRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "hypothesis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                ("channel", models.CharField(max_length=100, null=True)),
                ("concluded_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("basis", models.CharField(max_length=8)),
                ("forecaster", models.CharField(max_length=255)),
                ("key", models.CharField(max_length=255, null=True)),
                ("probability", models.FloatField(null=True)),
                ("left_out", models.CharField(max_length=16, null=True)),
                ("passed_gate", models.BooleanField(null=True)),
                ("is_self_judged", models.BooleanField()),
                ("is_independent", models.BooleanField()),
                ("bin", models.SmallIntegerField(null=True)),
                ("hit", models.SmallIntegerField(null=True)),
                ("error", models.FloatField(null=True)),
                ("loss", models.FloatField(null=True)),
                ("certainty", models.FloatField(null=True)),
                ("favoured_won", models.SmallIntegerField(null=True)),
                ("peer_score", models.FloatField(null=True)),
                ("forecasters", models.IntegerField(null=True)),
                ("best_error", models.FloatField(null=True)),
                ("worst_error", models.FloatField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["workspace", "basis", "concluded_at"], name="score_by_date"
                    ),
                    models.Index(
                        fields=["workspace", "basis", "forecaster", "concluded_at"],
                        name="score_by_forecaster",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("hypothesis", "Hypothesis"),
                            ("investigation", "Investigation"),
                            ("outcome", "Outcome"),
                            ("lesson", "Lesson"),
                            ("insight", "Insight"),
                            ("evidence", "Evidence"),
                            ("check", "Check"),
                            ("attachment", "Attachment"),
                            ("review", "Review"),
                            ("comment", "Comment"),
                        ],
                        max_length=16,
                    ),
                ),
                ("about", models.UUIDField(db_index=True)),
                ("hypothesis_id", models.UUIDField(null=True)),
                ("investigation_id", models.UUIDField(null=True)),
                ("created_at", models.DateTimeField()),
                ("channel", models.CharField(max_length=100, null=True)),
                ("lead", models.JSONField(null=True)),
                ("terms", models.TextField()),
                ("text", models.TextField()),
            ],
            options={
                "verbose_name_plural": "search entries",
            },
        ),
        migrations.CreateModel(
            name="Survey",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                (
                    "investigation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="surveys",
                        to="tracker.investigation",
                    ),
                ),
                ("compared_from", models.DateTimeField()),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("sources", models.JSONField(default=list)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tallies",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "counted",
                    models.CharField(
                        choices=[
                            ("archived", "Archived"),
                            ("hypotheses", "Hypotheses"),
                            ("confidence", "Confidence"),
                            ("standing_evidence", "Standing evidence"),
                            ("tagged", "Tagged"),
                            ("distrusted", "Distrusted"),
                            ("owned", "Owned"),
                            ("owned_confidence", "Owned confidence"),
                            ("hypotheses_by", "Hypotheses by"),
                            ("evidence_by", "Evidence by"),
                            ("events_by", "Events by"),
                        ],
                        max_length=20,
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("channel", models.CharField(max_length=100)),
                ("status", models.CharField(max_length=16)),
                ("count", models.BigIntegerField()),
            ],
            options={
                "verbose_name_plural": "tallies",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("workspace", "counted", "name", "channel", "status"),
                        name="tallied_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="tracker.webhook",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "mail_kind",
                    models.CharField(
                        choices=[
                            ("asked", "Asked"),
                            ("deadlines", "Deadlines"),
                            ("digest", "Digest"),
                        ],
                        max_length=16,
                        null=True,
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.event",
                    ),
                ),
                ("more_events", models.JSONField(default=list)),
                (
                    "hypothesis",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                ("about_time", models.DateTimeField(null=True)),
                ("occasion", models.CharField(max_length=100, null=True)),
                ("mail_id", models.UUIDField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("skipped", "Skipped"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(null=True)),
                ("last_attempt_at", models.DateTimeField(null=True)),
                ("http_status", models.PositiveSmallIntegerField(null=True)),
                ("detail", models.TextField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("next_attempt_at__isnull", False)),
                        fields=["next_attempt_at"],
                        name="delivery_by_next_attempt",
                    ),
                    models.Index(fields=["webhook", "next_attempt_at"], name="delivery_by_webhook"),
                    models.Index(fields=["workspace", "created_at"], name="delivery_by_workspace"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("status__in", ["waiting", "sent", "failed", "skipped"])
                        ),
                        name="delivery_status",
                    ),
                    models.UniqueConstraint(
                        fields=("user", "workspace", "occasion"), name="mailed_once"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ImportedItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="tracker.import",
                    ),
                ),
                (
                    "hypothesis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
                ("action_id", models.UUIDField()),
                ("only_concluded", models.BooleanField(default=False)),
                ("cells_hash", models.CharField(db_index=True, max_length=64, null=True)),
                ("forecast_hash", models.CharField(db_index=True, max_length=64, null=True)),
                ("reading_hash", models.CharField(max_length=64, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="UploadPiece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pieces",
                        to="tracker.import",
                    ),
                ),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.RemoveField(
            model_name="memory",
            name="workspace",
        ),
        migrations.RemoveIndex(
            model_name="hypothesis",
            name="unsettled_by_author",
        ),
        migrations.AddField(
            model_name="accessevent",
            name="action_id",
            field=models.UUIDField(blank=True, default=None, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="apikey",
            name="first_issuer",
            field=models.UUIDField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="apikey",
            name="limited",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="apikey",
            name="made_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="channel",
            name="updated_by",
            field=models.CharField(blank=True, default=None, max_length=255, null=True),
        ),
        migrations.AddField(
            model_name="check",
            name="predicted_at",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="event",
            name="action_id",
            field=models.UUIDField(blank=True, default=None, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="evidence",
            name="measurement",
            field=models.JSONField(blank=True, default=None, null=True),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="blind_forecasts",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="confirmed_by",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="distrust",
            field=models.CharField(
                blank=True,
                choices=[
                    ("voided", "Voided"),
                    ("disputed", "Disputed"),
                    ("retracted_evidence", "Retracted evidence"),
                ],
                default=None,
                max_length=20,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="forecast_spread",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="has_real_fall",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="has_real_rise",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="has_reviews",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="ledger",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="owner",
            field=models.CharField(default="", max_length=255),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="review_status",
            field=models.CharField(
                blank=True,
                choices=[
                    ("requested", "Requested"),
                    ("approved", "Approved"),
                    ("confirmed", "Confirmed"),
                    ("disputed", "Disputed"),
                ],
                default=None,
                max_length=16,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="strayed_by",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="investigation",
            name="distrust",
            field=models.CharField(
                blank=True,
                choices=[
                    ("voided", "Voided"),
                    ("disputed", "Disputed"),
                    ("retracted_evidence", "Retracted evidence"),
                ],
                default=None,
                max_length=20,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="investigation",
            name="has_reviews",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="investigation",
            name="highest_removed_check",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="investigation",
            name="lapsed_verdict",
            field=models.JSONField(blank=True, default=None, null=True),
        ),
        migrations.AddField(
            model_name="investigation",
            name="owner",
            field=models.CharField(default="", max_length=255),
        ),
        migrations.AddField(
            model_name="investigation",
            name="review_status",
            field=models.CharField(
                blank=True,
                choices=[
                    ("requested", "Requested"),
                    ("approved", "Approved"),
                    ("confirmed", "Confirmed"),
                    ("disputed", "Disputed"),
                ],
                default=None,
                max_length=16,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="investigation",
            name="void_reason",
            field=models.TextField(blank=True, default=None, null=True),
        ),
        migrations.AddField(
            model_name="investigation",
            name="voided_at",
            field=models.DateTimeField(blank=True, default=None, null=True),
        ),
        migrations.AddField(
            model_name="membership",
            name="from_groups",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="membership",
            name="unwanted_mail",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="run",
            name="missing_data",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="run",
            name="resumptions",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="seconds_used",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="source",
            name="tenant",
            field=models.CharField(blank=True, max_length=255, null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="time_field",
            field=models.CharField(blank=True, max_length=255, null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="time_format",
            field=models.CharField(blank=True, max_length=255, null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="zone",
            field=models.CharField(blank=True, max_length=255, null=True),
        ),
        migrations.AddField(
            model_name="workspace",
            name="alert_starts_per_hour",
            field=models.PositiveIntegerField(default=5),
        ),
        migrations.AddField(
            model_name="workspace",
            name="alerts_per_hour",
            field=models.PositiveIntegerField(default=20),
        ),
        migrations.AddField(
            model_name="workspace",
            name="bytes_written",
            field=models.BigIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="workspace",
            name="has_webhooks",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="workspace",
            name="is_hidden",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="workspace",
            name="on_alert",
            field=models.CharField(
                choices=[("nothing", "Nothing"), ("survey", "Survey"), ("model", "Model")],
                default="nothing",
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="workspace",
            name="redactions",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="workspace",
            name="require_review",
            field=models.CharField(
                choices=[("off", "Off"), ("agents", "Agents"), ("all", "All")],
                default="off",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="workspace",
            name="staging_for",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="stagings",
                to="tracker.workspace",
            ),
        ),
        migrations.AlterField(
            model_name="accessevent",
            name="workspace",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                to="tracker.workspace",
            ),
        ),
        migrations.AlterField(
            model_name="tag",
            name="hypothesis",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tag_rows",
                to="tracker.hypothesis",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                fields=["workspace", "owner", "status", "deadline", "id"],
                name="hypothesis_by_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(
                    ("verdict", None), ("leans_on_retracted", True), _connector="OR"
                ),
                fields=["workspace", "owner", "updated_at", "id"],
                name="unsettled_by_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("verdict__isnull", False)),
                fields=["workspace", "owner", "updated_at", "id"],
                name="concluded_by_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("verdict__isnull", False)),
                fields=["workspace", "concluded_at", "id"],
                name="hypothesis_by_conclusion",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("has_reviews", True)),
                fields=["workspace", "id"],
                name="reviewed",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("distrust__isnull", False)),
                fields=["workspace", "distrust"],
                name="distrusted",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("forecast_spread__isnull", False), ("verdict", None)),
                fields=["workspace", "forecast_spread"],
                name="open_by_spread",
            ),
        ),
        migrations.AddIndex(
            model_name="investigation",
            index=models.Index(
                fields=["workspace", "owner", "status", "updated_at"], name="investigation_by_owner"
            ),
        ),
        migrations.AddConstraint(
            model_name="workspace",
            constraint=models.CheckConstraint(
                condition=models.Q(("require_review__in", ["off", "agents", "all"])),
                name="workspace_require_review",
            ),
        ),
        migrations.DeleteModel(
            name="Memory",
        ),
        migrations.RunPython(create_full_text_index),
    ]
