import django.db.models.deletion
from django.db import migrations, models

import tracker.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("tracker", "0006_fill_owners_and_distrust"),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("channel", models.CharField(max_length=100, null=True)),
                ("concluded_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("name", models.CharField(max_length=255)),
                ("finding", models.CharField(max_length=24)),
            ],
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
                ("created_by", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField()),
                ("probability", models.FloatField()),
                ("rationale", models.TextField(blank=True, null=True)),
            ],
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
            name="forecast_spread",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="ledger",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="hypothesis",
            name="strayed_by",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="inboxitem",
            name="asked",
            field=models.CharField(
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
                condition=models.Q(("forecast_spread__isnull", False), ("verdict", None)),
                fields=["workspace", "forecast_spread"],
                name="open_by_spread",
            ),
        ),
        migrations.AddField(
            model_name="auditrow",
            name="hypothesis",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.hypothesis",
            ),
        ),
        migrations.AddField(
            model_name="auditrow",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.workspace",
            ),
        ),
        migrations.AddField(
            model_name="forecast",
            name="hypothesis",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.hypothesis",
            ),
        ),
        migrations.AddField(
            model_name="forecast",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="tracker.workspace"
            ),
        ),
        migrations.AddField(
            model_name="scorerow",
            name="hypothesis",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.hypothesis",
            ),
        ),
        migrations.AddField(
            model_name="scorerow",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.workspace",
            ),
        ),
        migrations.AddIndex(
            model_name="auditrow",
            index=models.Index(
                fields=["workspace", "name", "finding", "due_at"], name="audit_by_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="forecast",
            constraint=models.CheckConstraint(
                condition=models.Q(("probability__range", (0, 1))), name="forecast_probability"
            ),
        ),
        migrations.AddIndex(
            model_name="scorerow",
            index=models.Index(fields=["workspace", "basis", "concluded_at"], name="score_by_date"),
        ),
        migrations.AddIndex(
            model_name="scorerow",
            index=models.Index(
                fields=["workspace", "basis", "forecaster", "concluded_at"],
                name="score_by_forecaster",
            ),
        ),
    ]
