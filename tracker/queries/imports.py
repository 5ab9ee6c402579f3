"""A workspace's imports."""

from typing import Any

from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet

from tracker.models import ImportedItem, ImportStatus, Workspace


def imports_of(workspace: Workspace) -> QuerySet[Any]:
    """The latest first. Each carries `can_be_undone`, though only trying shows how much can."""
    has_rows = Q(Exists(ImportedItem.objects.filter(run=OuterRef("pk")))) | Q(filled_with__gt=0)
    has_ended = Q(status__in=(ImportStatus.DONE, ImportStatus.FAILED))
    undoable = ExpressionWrapper(has_rows & has_ended, BooleanField())
    return workspace.import_set.annotate(can_be_undone=undoable).order_by("-created_at", "-id")
