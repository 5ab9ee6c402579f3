from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from tracker.actions import sources
from tracker.admin.base import RecordAdmin, RowForm, site
from tracker.investigator.sources import describe
from tracker.method.errors import CouldNotCheck
from tracker.models import Source


class SourceForm(RowForm):
    tools = forms.CharField(
        required=False, help_text="For mcp: the tools that only read, separated by spaces."
    )

    class Meta:
        model = Source
        fields = (
            *("name", "kind", "location", "secret_variable", "description", "workspaces"),
            *("zone", "time_format", "time_field", "tenant"),
        )
        widgets = {"description": forms.Textarea({"rows": 2})}
        help_texts = {
            "location": "A path or an address, with no password in it.",
            "secret_variable": "The environment variable, SOURCE_…, with its password or token.",
            "zone": "For logs and sql: the zone of times that name none, like Europe/Berlin.",
            "time_format": "For times in a form that isn't known, like %d/%m/%y %H:%M:%S.",
            "time_field": "For logs: the JSON field or key that holds the time.",
            "tenant": "For prometheus: sent as X-Scope-OrgID.",
        }

    def prepare(self) -> None:
        self.fields["name"].disabled = bool(self.instance.pk)
        self.initial["tools"] = " ".join(self.instance.tools)


@admin.register(Source, site=site)
class SourceAdmin(RecordAdmin):
    list_display = ("name", "kind", "location")
    list_filter = ("kind",)
    search_fields = ("name", "location")
    add_form = change_form = SourceForm
    actions = ("test_connection",)

    def _define(self, request: Any, form: forms.ModelForm, replacing: Source | None) -> Source:
        typed = {**form.cleaned_data, "tools": form.cleaned_data["tools"].split()}
        definition = sources.SourceDefinition.model_validate(typed)
        workspaces = set(typed["workspaces"])
        return sources.define_source(definition, workspaces, replacing=replacing, by=request.user)

    def add(self, request: Any, form: forms.ModelForm) -> Source:
        return self._define(request, form, None)

    def change(self, request: Any, row: Source, form: forms.ModelForm) -> None:
        self._define(request, form, row)

    def remove(self, request: Any, row: Source) -> None:
        sources.remove_source(row, request.user)

    @admin.action(description="Test the connection")
    def test_connection(self, request: HttpRequest, rows: QuerySet) -> None:
        for source in rows:
            try:
                found = Truncator(describe(source)).chars(300)
                self.message_user(request, f"{source} answers. {found}")
            except CouldNotCheck as failure:
                self.message_user(
                    request, f"{failure.reason} {failure.for_operator}", messages.ERROR
                )
