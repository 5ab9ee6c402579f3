from typing import Any

from ninja import Query
from pydantic import Field

from tracker.api.routing import ListOf, Request, Routes
from tracker.method import fields
from tracker.queries import shapes
from tracker.queries.lookup import Paging
from tracker.queries.search import SearchQuery, search

routes = Routes("Search")


class PagedSearch(SearchQuery, Paging):
    q: fields.Statement = Field(description="Words or their beginnings, in any order.")


class SearchHits(ListOf[shapes.SearchHit]):
    truncated: bool = Field(description="More than 500 match, and only the latest were ranked.")


@routes.get("/search", SearchHits)
def search_workspace(request: Request, query: Query[PagedSearch]) -> Any:
    """Statements, outcomes, evidence, comments, checks, lessons, insights and file names."""
    return search(request.auth.workspace, query, query)
