from django.db.models import QuerySet

from tracker.method.errors import Conflict, NotFound
from tracker.models import Source, Workspace


def sources_of(workspace: Workspace) -> QuerySet[Source]:
    return workspace.sources.order_by("name")


def get_source(workspace: Workspace, name: str) -> Source:
    granted = {source.name: source for source in sources_of(workspace)}
    if name not in granted:
        known = ", ".join(granted) or "none; whoever runs the server adds them"
        raise NotFound(f"This workspace has no such source. It has: {known}.")
    return granted[name]


def require_sources(workspace: Workspace) -> None:
    if not sources_of(workspace).exists():
        raise Conflict("This workspace has no source. Whoever runs the server adds them.")
