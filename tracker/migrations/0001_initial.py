import uuid

import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.core.management import call_command
from django.db import migrations, models

import tracker.models.base

FULL_TEXT = {
    "sqlite": [
        "CREATE VIRTUAL TABLE tracker_memory_index "
        "USING fts5(text, scope, tokenize='porter unicode61 remove_diacritics 2')"
    ],
    "postgresql": [
        "ALTER TABLE tracker_memory ADD COLUMN words tsvector GENERATED ALWAYS AS "
        "(to_tsvector('english', translate(text, './_-:@', '      '))) STORED",
        "CREATE INDEX memory_by_words ON tracker_memory USING gin (words)",
    ],
}


def create_other_tables(apps, schema_editor):
    """Those that no model describes: the shared cache, and recall's full-text index."""
    connection = schema_editor.connection
    call_command("createcachetable", database=connection.alias, verbosity=0)
    for statement in FULL_TEXT[connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                ("sequence", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id, editable=False, unique=True
                    ),
                ),
                ("event_type", models.CharField(max_length=40)),
                ("data", models.JSONField(default=dict)),
                ("created_by", models.CharField(max_length=255)),
                (
                    "credential_kind",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("key", "Key"),
                            ("command", "Command"),
                            ("anonymous", "Anonymous"),
                        ],
                        max_length=16,
                    ),
                ),
                ("credential", models.CharField(blank=True, max_length=255, null=True)),
                ("created_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ApiKey",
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
                ("secret_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("prefix", models.CharField(editable=False, max_length=16)),
                ("label", models.CharField(blank=True, max_length=255, null=True)),
                (
                    "scope",
                    models.CharField(
                        choices=[("read", "Read"), ("write", "Write")],
                        default="write",
                        max_length=8,
                    ),
                ),
                ("can_probe", models.BooleanField(default=False)),
                ("requester_hash", models.CharField(editable=False, max_length=64, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                (
                    "issued_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.apikey",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="keys",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "key",
            },
        ),
        migrations.CreateModel(
            name="InboxItem",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tracker.event",
                    ),
                ),
                ("recipient", models.CharField(max_length=255)),
                ("priority", models.PositiveSmallIntegerField()),
                ("read_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Hypothesis",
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
                ("statement", models.TextField()),
                ("description", models.TextField(blank=True, null=True)),
                ("context", models.TextField(blank=True, null=True)),
                ("falsification_criteria", models.TextField(blank=True, null=True)),
                ("disconfirmation_search", models.TextField(blank=True, null=True)),
                ("null_hypothesis", models.TextField(blank=True, null=True)),
                ("experimental_design", models.JSONField(blank=True, null=True)),
                ("significance_level", models.FloatField(blank=True, null=True)),
                ("outcome", models.JSONField(blank=True, null=True)),
                ("metadata", models.JSONField(blank=True, null=True)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("channel", models.CharField(blank=True, max_length=100, null=True)),
                ("deadline", models.DateTimeField(blank=True, null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("active", "Active"),
                            ("testing", "Testing"),
                            ("supported", "Supported"),
                            ("refuted", "Refuted"),
                            ("inconclusive", "Inconclusive"),
                            ("revised", "Revised"),
                        ],
                        max_length=16,
                    ),
                ),
                ("is_archived", models.BooleanField(default=False)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField()),
                ("confidence", models.FloatField()),
                ("initial_confidence", models.FloatField()),
                ("confidence_stated", models.BooleanField(default=False)),
                ("testing_started_at", models.DateTimeField(blank=True, null=True)),
                ("had_criteria_at_start", models.BooleanField(default=False)),
                ("deadline_at_start", models.DateTimeField(blank=True, null=True)),
                ("opening_forecast", models.FloatField(blank=True, null=True)),
                ("last_forecast", models.FloatField(blank=True, null=True)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("supported", "Supported"),
                            ("refuted", "Refuted"),
                            ("inconclusive", "Inconclusive"),
                        ],
                        max_length=16,
                        null=True,
                    ),
                ),
                ("concluded_at", models.DateTimeField(blank=True, null=True)),
                ("concluded_by", models.CharField(blank=True, max_length=255, null=True)),
                ("frozen_gate", models.JSONField(blank=True, null=True)),
                ("passed_gate", models.BooleanField(blank=True, null=True)),
                ("voided_at", models.DateTimeField(blank=True, null=True)),
                ("void_reason", models.TextField(blank=True, null=True)),
                ("rationale", models.TextField(blank=True, null=True)),
                ("lineage", models.UUIDField()),
                ("revision", models.PositiveIntegerField(default=1)),
                ("imported_at", models.DateTimeField(blank=True, null=True)),
                ("import_id", models.CharField(blank=True, max_length=255, null=True)),
                ("supporting_count", models.PositiveIntegerField(default=0)),
                ("contradicting_count", models.PositiveIntegerField(default=0)),
                ("neutral_count", models.PositiveIntegerField(default=0)),
                ("retracted_count", models.PositiveIntegerField(default=0)),
                ("criteria_test_count", models.PositiveIntegerField(default=0)),
                ("has_risen", models.BooleanField(default=False)),
                ("has_fallen", models.BooleanField(default=False)),
                ("fell_without_evidence", models.BooleanField(default=False)),
                ("had_bias_warning", models.BooleanField(default=False)),
                ("criteria_amended", models.BooleanField(default=False)),
                ("leans_on_retracted", models.BooleanField(default=False)),
                ("recent_confidences", models.JSONField(default=list)),
                ("search_text", models.TextField()),
                (
                    "parent",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="successor",
                        to="tracker.hypothesis",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "hypotheses",
            },
        ),
        migrations.AddField(
            model_name="event",
            name="hypothesis",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="events",
                to="tracker.hypothesis",
            ),
        ),
        migrations.CreateModel(
            name="AcknowledgedFlag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.CharField(max_length=16)),
                ("state", models.PositiveBigIntegerField()),
                (
                    "hypothesis",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Investigation",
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
                ("question", models.TextField()),
                ("context", models.TextField(blank=True, null=True)),
                ("channel", models.CharField(blank=True, max_length=100, null=True)),
                ("started_at", models.DateTimeField()),
                ("exclusive", models.BooleanField(default=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("provisional", "Provisional"),
                            ("concluded", "Concluded"),
                        ],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("leads", models.JSONField(default=list)),
                ("something_else", models.FloatField(blank=True, null=True)),
                ("else_log_mass", models.FloatField(default=0)),
                ("masses_fixed", models.BooleanField(default=False)),
                ("final_verdict", models.JSONField(blank=True, null=True)),
                ("provisional_verdict", models.JSONField(blank=True, null=True)),
                ("lesson", models.JSONField(blank=True, null=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField()),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="sequels",
                        to="tracker.investigation",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="board",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tracker.investigation",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="investigation",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="events",
                to="tracker.investigation",
            ),
        ),
        migrations.CreateModel(
            name="Check",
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
                ("number", models.PositiveIntegerField()),
                ("question", models.TextField()),
                ("outcomes", models.JSONField(default=list)),
                ("predictions", models.JSONField(default=dict)),
                ("assignee", models.CharField(blank=True, max_length=255, null=True)),
                ("probe", models.JSONField(blank=True, null=True)),
                ("note", models.TextField(blank=True, null=True)),
                ("result", models.JSONField(blank=True, null=True)),
                ("cells", models.JSONField(default=dict)),
                ("retractions", models.JSONField(default=list)),
                (
                    "investigation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checks",
                        to="tracker.investigation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("request_hash", models.CharField(max_length=64)),
                ("body_hash", models.CharField(max_length=64)),
                ("answer", models.TextField()),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "key",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.apikey",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=255)),
                ("tenant_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("join_opened_at", models.DateTimeField(blank=True, null=True)),
                ("claimable", models.BooleanField(default=False)),
                (
                    "gate_mode",
                    models.CharField(
                        choices=[("advisory", "Advisory"), ("enforced", "Enforced")],
                        default="advisory",
                        max_length=16,
                    ),
                ),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("gate_mode__in", ["advisory", "enforced"])),
                        name="workspace_gate_mode",
                    )
                ],
            },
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
                ("channel", models.CharField(max_length=100)),
                ("status", models.CharField(max_length=16)),
                ("is_archived", models.BooleanField()),
                ("count", models.IntegerField()),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tallies",
                        to="tracker.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "tallies",
            },
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "hypothesis",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.hypothesis",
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
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("logs", "Logs"),
                            ("sql", "Sql"),
                            ("prometheus", "Prometheus"),
                            ("git", "Git"),
                            ("mcp", "Mcp"),
                        ],
                        max_length=16,
                    ),
                ),
                ("location", models.CharField(max_length=2000)),
                ("description", models.TextField(blank=True, null=True)),
                ("secret_variable", models.CharField(blank=True, max_length=255, null=True)),
                ("tools", models.JSONField(blank=True, default=list)),
                (
                    "workspaces",
                    models.ManyToManyField(
                        blank=True, related_name="sources", to="tracker.workspace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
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
                (
                    "mode",
                    models.CharField(
                        choices=[("probes", "Probes"), ("model", "Model")], max_length=16
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                        ],
                        max_length=16,
                    ),
                ),
                ("budget", models.JSONField()),
                ("rounds_used", models.PositiveIntegerField(default=0)),
                ("tokens_used", models.PositiveIntegerField(default=0)),
                ("progress", models.TextField()),
                ("draft", models.JSONField(blank=True, null=True)),
                ("alive_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                (
                    "investigation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="tracker.investigation",
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.apikey",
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
            name="Relationship",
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
                (
                    "relationship_type",
                    models.CharField(
                        choices=[
                            ("decomposes_into", "Decomposes into"),
                            ("competes_with", "Competes with"),
                            ("depends_on", "Depends on"),
                        ],
                        max_length=20,
                    ),
                ),
                ("metadata", models.JSONField(blank=True, null=True)),
                ("superseded", models.BooleanField(default=False)),
                ("cluster", models.UUIDField(blank=True, db_index=True, null=True)),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links_out",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links_in",
                        to="tracker.hypothesis",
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
            name="Memory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("about", models.UUIDField(unique=True)),
                ("channel", models.CharField(max_length=100, null=True)),
                ("text", models.TextField()),
                ("lead", models.JSONField()),
                ("created_at", models.DateTimeField()),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Membership",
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
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("member", "Member"), ("admin", "Admin")],
                        max_length=16,
                    ),
                ),
                ("can_probe", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="tracker.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name": "member",
            },
        ),
        migrations.CreateModel(
            name="Invitation",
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
                ("token_hash", models.CharField(max_length=64, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("member", "Member"), ("admin", "Admin")],
                        max_length=16,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=255, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="tracker.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="investigation",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="tracker.workspace"
            ),
        ),
        migrations.CreateModel(
            name="Insight",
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
                ("channel", models.CharField(max_length=100)),
                (
                    "insight_type",
                    models.CharField(
                        choices=[
                            ("prior", "Prior"),
                            ("bias", "Bias"),
                            ("calibration", "Calibration"),
                            ("pattern", "Pattern"),
                        ],
                        max_length=16,
                    ),
                ),
                ("content", models.TextField()),
                ("metadata", models.JSONField(blank=True, null=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_by", models.CharField(blank=True, max_length=255, null=True)),
                ("updated_at", models.DateTimeField()),
                (
                    "hypotheses",
                    models.ManyToManyField(
                        blank=True, related_name="insights", to="tracker.hypothesis"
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
        migrations.AddField(
            model_name="hypothesis",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="tracker.workspace"
            ),
        ),
        migrations.CreateModel(
            name="Explanation",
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
                ("number", models.PositiveIntegerField()),
                ("stated", models.FloatField(blank=True, null=True)),
                ("log_mass", models.FloatField(default=0)),
                ("ruling", models.JSONField(blank=True, null=True)),
                (
                    "hypothesis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="explanations",
                        to="tracker.hypothesis",
                    ),
                ),
                (
                    "investigation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="explanations",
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
            name="Evidence",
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
                ("number", models.PositiveIntegerField()),
                ("content", models.TextField()),
                (
                    "evidence_type",
                    models.CharField(
                        choices=[
                            ("supporting", "Supporting"),
                            ("contradicting", "Contradicting"),
                            ("neutral", "Neutral"),
                        ],
                        max_length=16,
                    ),
                ),
                ("strength", models.FloatField()),
                ("source", models.TextField(blank=True, null=True)),
                ("observed_at", models.DateTimeField(blank=True, null=True)),
                ("tests_criteria", models.BooleanField(default=False)),
                ("criteria_on_record", models.BooleanField(default=False)),
                ("confidence_before", models.FloatField()),
                ("confidence_after", models.FloatField()),
                (
                    "update_method",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("stated", "Stated"),
                            ("weighted", "Weighted"),
                            ("likelihood_ratio", "Likelihood ratio"),
                            ("board", "Board"),
                        ],
                        max_length=20,
                        null=True,
                    ),
                ),
                ("likelihood_ratio", models.FloatField(blank=True, null=True)),
                ("survived_test", models.BooleanField(default=False)),
                ("retracted_at", models.DateTimeField(blank=True, null=True)),
                ("retracted_by", models.CharField(blank=True, max_length=255, null=True)),
                ("retraction_reason", models.TextField(blank=True, null=True)),
                ("import_id", models.CharField(blank=True, max_length=255, null=True)),
                (
                    "board_check",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.check",
                    ),
                ),
                (
                    "hypothesis",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="tracker.hypothesis",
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
            options={
                "verbose_name_plural": "evidence",
            },
        ),
        migrations.AddField(
            model_name="event",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="tracker.workspace"
            ),
        ),
        migrations.AddField(
            model_name="check",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="tracker.workspace"
            ),
        ),
        migrations.CreateModel(
            name="Channel",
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
                ("name", models.CharField(max_length=100)),
                ("goal", models.TextField()),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField()),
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
        migrations.AddField(
            model_name="apikey",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="keys",
                to="tracker.workspace",
            ),
        ),
        migrations.CreateModel(
            name="AccessEvent",
            fields=[
                ("sequence", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "id",
                    models.UUIDField(
                        default=tracker.models.base.new_id, editable=False, unique=True
                    ),
                ),
                ("event_type", models.CharField(max_length=40)),
                ("data", models.JSONField(default=dict)),
                ("created_by", models.CharField(max_length=255)),
                (
                    "credential_kind",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("key", "Key"),
                            ("command", "Command"),
                            ("anonymous", "Anonymous"),
                        ],
                        max_length=16,
                    ),
                ),
                ("credential", models.CharField(blank=True, max_length=255, null=True)),
                ("created_at", models.DateTimeField()),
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
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("username"),
                name="username_unique_in_any_case",
                violation_error_message="That username is taken.",
            ),
        ),
        migrations.AddField(
            model_name="inboxitem",
            name="hypothesis",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.hypothesis",
            ),
        ),
        migrations.AddField(
            model_name="inboxitem",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.workspace",
            ),
        ),
        migrations.AddConstraint(
            model_name="acknowledgedflag",
            constraint=models.UniqueConstraint(
                fields=("hypothesis", "step"), name="acknowledged_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedanswer",
            constraint=models.UniqueConstraint(
                fields=("key", "request_hash"), name="one_answer_per_request"
            ),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(
                fields=("workspace", "channel", "status", "is_archived"), name="tallied_once"
            ),
        ),
        migrations.AddIndex(
            model_name="tag",
            index=models.Index(fields=["workspace", "name", "hypothesis"], name="tag_by_name"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(fields=("hypothesis", "name"), name="tagged_once"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["logs", "sql", "prometheus", "git", "mcp"])),
                name="source_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("mode__in", ["probes", "model"])), name="run_mode"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("status__in", ["queued", "running", "finished", "stopped", "failed"])
                ),
                name="run_status",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)),
                fields=("investigation",),
                name="one_run_at_a_time",
            ),
        ),
        migrations.AddIndex(
            model_name="relationship",
            index=models.Index(fields=["workspace", "relationship_type"], name="link_by_type"),
        ),
        migrations.AddConstraint(
            model_name="relationship",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("relationship_type__in", ["decomposes_into", "competes_with", "depends_on"])
                ),
                name="relationship_type",
            ),
        ),
        migrations.AddConstraint(
            model_name="relationship",
            constraint=models.CheckConstraint(
                condition=models.Q(("source", models.F("target")), _negated=True),
                name="no_self_link",
            ),
        ),
        migrations.AddConstraint(
            model_name="relationship",
            constraint=models.UniqueConstraint(
                fields=("source", "target", "relationship_type"), name="linked_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="relationship",
            constraint=models.UniqueConstraint(
                django.db.models.functions.comparison.Least("source", "target"),
                django.db.models.functions.comparison.Greatest("source", "target"),
                condition=models.Q(("relationship_type", "competes_with")),
                name="rivals_once_in_either_direction",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                fields=("workspace", "user"), name="one_membership_each"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["viewer", "member", "admin"])),
                name="membership_role",
            ),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["viewer", "member", "admin"])),
                name="invitation_role",
            ),
        ),
        migrations.AddIndex(
            model_name="investigation",
            index=models.Index(
                fields=["workspace", "updated_at", "id"], name="investigation_by_update"
            ),
        ),
        migrations.AddIndex(
            model_name="investigation",
            index=models.Index(
                fields=["workspace", "status", "updated_at"], name="investigation_by_status"
            ),
        ),
        migrations.AddConstraint(
            model_name="investigation",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["open", "provisional", "concluded"])),
                name="investigation_status",
            ),
        ),
        migrations.AddIndex(
            model_name="insight",
            index=models.Index(
                fields=["workspace", "channel", "updated_at"], name="insight_by_channel"
            ),
        ),
        migrations.AddIndex(
            model_name="insight",
            index=models.Index(fields=["workspace", "updated_at", "id"], name="insight_by_update"),
        ),
        migrations.AddIndex(
            model_name="insight",
            index=models.Index(fields=["workspace", "insight_type"], name="insight_by_type"),
        ),
        migrations.AddConstraint(
            model_name="insight",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("insight_type__in", ["prior", "bias", "calibration", "pattern"])
                ),
                name="insight_type",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                fields=["workspace", "created_at", "id"], name="hypothesis_by_creation"
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                fields=["workspace", "updated_at", "id"], name="hypothesis_by_update"
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                fields=["workspace", "confidence", "id"], name="hypothesis_by_confidence"
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                fields=["workspace", "status", "deadline", "id"], name="hypothesis_by_status"
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                fields=["workspace", "created_by", "status", "deadline", "id"],
                name="hypothesis_by_author",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                fields=["workspace", "channel", "created_at", "id"], name="hypothesis_by_channel"
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(
                    ("verdict", None), ("leans_on_retracted", True), _connector="OR"
                ),
                fields=["workspace", "updated_at", "id"],
                name="unsettled_by_update",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(
                    ("verdict", None), ("leans_on_retracted", True), _connector="OR"
                ),
                fields=["workspace", "created_by", "updated_at", "id"],
                name="unsettled_by_author",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("verdict__isnull", False)),
                fields=["workspace", "created_by", "updated_at", "id"],
                name="concluded_by_author",
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("board__isnull", False)), fields=["board"], name="on_a_board"
            ),
        ),
        migrations.AddIndex(
            model_name="hypothesis",
            index=models.Index(
                condition=models.Q(("is_archived", True)),
                fields=["workspace", "id"],
                name="archived",
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "status__in",
                        [
                            "draft",
                            "active",
                            "testing",
                            "supported",
                            "refuted",
                            "inconclusive",
                            "revised",
                        ],
                    )
                ),
                name="hypothesis_status",
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("confidence__range", (0, 1)), ("initial_confidence__range", (0, 1))
                ),
                name="hypothesis_confidence",
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("last_forecast__range", (0, 1)), ("opening_forecast__range", (0, 1))
                ),
                name="hypothesis_forecasts",
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.CheckConstraint(
                condition=models.Q(("significance_level__range", (0, 1))),
                name="hypothesis_significance",
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status__in", ["draft", "active", "testing"]), ("verdict", None)),
                    models.Q(
                        ("status__in", ["supported", "refuted", "inconclusive"]),
                        ("verdict", models.F("status")),
                        ("verdict__isnull", False),
                    ),
                    ("status", "revised"),
                    _connector="OR",
                ),
                name="verdict_matches_status",
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("voided_at", None), ("verdict__isnull", False), _connector="OR"
                ),
                name="only_verdicts_are_voided",
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.UniqueConstraint(
                fields=("lineage", "revision"), name="one_of_each_revision"
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.UniqueConstraint(
                condition=models.Q(("import_id__isnull", False)),
                fields=("workspace", "import_id"),
                name="imported_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="explanation",
            constraint=models.UniqueConstraint(
                fields=("investigation", "hypothesis"), name="on_a_board_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="explanation",
            constraint=models.UniqueConstraint(
                fields=("investigation", "number"), name="explanation_numbered"
            ),
        ),
        migrations.AddIndex(
            model_name="evidence",
            index=models.Index(
                fields=["workspace", "created_by", "created_at"], name="evidence_by_author"
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=models.UniqueConstraint(
                fields=("hypothesis", "number"), name="evidence_numbered_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("evidence_type__in", ["supporting", "contradicting", "neutral"])
                ),
                name="evidence_type",
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("confidence_after__range", (0, 1)),
                    ("confidence_before__range", (0, 1)),
                    ("strength__range", (0, 1)),
                ),
                name="evidence_numbers",
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("retracted_at", None), ("retraction_reason__isnull", False), _connector="OR"
                ),
                name="retraction_has_reason",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("investigation__isnull", False)),
                fields=["investigation", "sequence"],
                name="event_by_investigation",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("hypothesis__isnull", False)),
                fields=["hypothesis", "sequence"],
                name="event_by_hypothesis",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["workspace", "sequence"], name="event_by_workspace"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                fields=["workspace", "created_by", "created_at"], name="event_by_author"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("hypothesis", None)),
                fields=["workspace", "created_by", "event_type", "created_at"],
                name="event_about_no_hypothesis",
            ),
        ),
        migrations.AddConstraint(
            model_name="check",
            constraint=models.UniqueConstraint(
                fields=("investigation", "number"), name="check_numbered"
            ),
        ),
        migrations.AddConstraint(
            model_name="channel",
            constraint=models.UniqueConstraint(
                fields=("workspace", "name"), name="channel_defined_once"
            ),
        ),
        migrations.AddIndex(
            model_name="apikey",
            index=models.Index(fields=["requester_hash", "created_at"], name="key_by_requester"),
        ),
        migrations.AddConstraint(
            model_name="apikey",
            constraint=models.CheckConstraint(
                condition=models.Q(("scope__in", ["read", "write"])), name="key_scope"
            ),
        ),
        migrations.AddIndex(
            model_name="accessevent",
            index=models.Index(fields=["workspace", "sequence"], name="access_by_workspace"),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(
                fields=["workspace", "recipient", "read_at"], name="inbox_by_recipient"
            ),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(
                condition=models.Q(("read_at", None)),
                fields=["workspace", "recipient", "priority", "event"],
                name="unread_by_recipient",
            ),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(
                condition=models.Q(("read_at", None)),
                fields=["workspace", "priority", "event"],
                name="unread_by_priority",
            ),
        ),
        migrations.AddIndex(
            model_name="inboxitem",
            index=models.Index(fields=["hypothesis", "read_at"], name="inbox_by_hypothesis"),
        ),
        migrations.RunPython(create_other_tables),
    ]
