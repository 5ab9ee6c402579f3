"""Investigations, their checks and their runs. They are changed on the board, so only shown."""

from django.contrib import admin

from tracker.admin.base import ReadOnlyInline, RecordAdmin, site
from tracker.admin.record import AUTHORSHIP
from tracker.models import Check, Investigation, Run


class CheckInline(ReadOnlyInline):
    model = Check
    verbose_name_plural = "latest checks"
    fields = ("number", "assignee", "created_by", "created_at")


class RunInline(ReadOnlyInline):
    model = Run
    verbose_name_plural = "latest runs"
    fields = ("mode", "status", "created_by", "created_at")


@admin.register(Investigation, site=site)
class InvestigationAdmin(RecordAdmin):
    list_display = ("__str__", "status", "channel", *AUTHORSHIP)
    list_filter = ("status", "workspace")
    list_select_related = ("workspace",)
    search_fields = ("question", "created_by__exact")
    inlines = (CheckInline, RunInline)
    shown = (
        *("question", "context", "status", "channel", "exclusive"),
        *("final_verdict", "provisional_verdict", "lesson"),
        *("review_status", "distrust", "owner", *AUTHORSHIP),
    )

    def view_on_site(self, obj: Investigation) -> str:
        return obj.page_path


@admin.register(Check, site=site)
class CheckAdmin(RecordAdmin):
    list_display = ("__str__", "investigation", "number", "assignee", *AUTHORSHIP)
    list_filter = ("workspace",)
    list_select_related = ("investigation", "workspace")
    search_fields = ("question", "assignee")
    shown = (
        *("investigation", "number", "question", "outcomes", "predictions", "assignee"),
        *("probe", "note", "result", "retractions", *AUTHORSHIP),
    )

    def view_on_site(self, obj: Check) -> str:
        return f"{obj.investigation.page_path}#check-{obj.number}"


@admin.register(Run, site=site)
class RunAdmin(RecordAdmin):
    list_display = ("__str__", "investigation", "mode", "status", *AUTHORSHIP)
    list_filter = ("status", "mode", "workspace")
    list_select_related = ("investigation", "workspace")
    search_fields = ("investigation__question", "created_by__exact")
    shown = (
        *("investigation", "mode", "status", "progress", "budget", "tokens_used"),
        *("ended_at", *AUTHORSHIP),
    )
