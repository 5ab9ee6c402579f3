"""Attachments, measured results, and one full-text index for search and recall."""

import django.db.models.deletion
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
        ("tracker", "0008_read_history_again"),
    ]

    operations = [
        migrations.AddField(
            model_name="evidence",
            name="measurement",
            field=models.JSONField(blank=True, default=None, null=True),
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
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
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
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tracker.workspace",
                    ),
                ),
            ],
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
                ("sha256", models.CharField(max_length=64)),
                ("number", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
            ],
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
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "search entries",
            },
        ),
        migrations.DeleteModel(
            name="Memory",
        ),
        migrations.AddIndex(
            model_name="attachment",
            index=models.Index(
                condition=models.Q(("removed_at", None)),
                fields=["workspace", "sha256", "size"],
                name="attachment_by_content",
            ),
        ),
        migrations.AddConstraint(
            model_name="attachment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("hypothesis", None), ("investigation__isnull", False)),
                    models.Q(("hypothesis__isnull", False), ("investigation", None)),
                    _connector="OR",
                ),
                name="attachment_has_subject",
            ),
        ),
        migrations.AddConstraint(
            model_name="filepiece",
            constraint=models.UniqueConstraint(
                fields=("workspace", "sha256", "number"), name="piece_once"
            ),
        ),
        migrations.RunPython(create_full_text_index),
    ]
