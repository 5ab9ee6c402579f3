"""What the server says about itself, to anyone."""

from typing import Any, Literal

from tracker import __version__
from tracker.api.routing import Request, Routes
from tracker.models import Workspace
from tracker.queries.shapes import Shape

routes = Routes("Service")


class Health(Shape):
    status: Literal["ok"]
    version: str
    database: Literal["ok"]


@routes.get("/health", Health, needs=None)
def get_health(request: Request) -> Any:
    """503 when the database is down."""
    Workspace.objects.exists()
    return {"status": "ok", "version": __version__, "database": "ok"}
