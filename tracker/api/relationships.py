from typing import Any

from ninja import Query

from tracker.actions import hypotheses, inputs
from tracker.actions import relationships as actions
from tracker.api.hypotheses import WrittenHypothesis
from tracker.api.routing import By, ListOf, MaybeBy, Request, Routes, Warned
from tracker.method.links import RelationshipType
from tracker.queries import relationships as queries
from tracker.queries import shapes
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lookup import Paging, page_of

routes = Routes("Relationships")


class CreateRelationship(inputs.NewRelationship, By): ...


class RelationshipQuery(Paging):
    relationship_type: RelationshipType | None = None


class WrittenRelationship(Warned, shapes.Relationship): ...


@routes.post("/hypotheses/{id}/relationships", WrittenRelationship)
def create_relationship(request: Request, id: str, body: CreateRelationship) -> Any:
    """The hypothesis in the path is the parent, the dependent, or either of two rivals."""
    return actions.link_hypotheses(request.auth.named(body.created_by), id, body)


@routes.get("/hypotheses/{id}/relationships", ListOf[shapes.Relationship])
def list_relationships(request: Request, id: str, query: Query[RelationshipQuery]) -> Any:
    """Both directions. A link to a revised hypothesis is marked `superseded`."""
    hypothesis = get_hypothesis(request.auth.workspace, id)
    return page_of(queries.list_relationships(hypothesis, query.relationship_type), query)


@routes.delete("/hypotheses/{id}/relationships/{relationship_id}")
def remove_relationship(
    request: Request, id: str, relationship_id: str, query: Query[MaybeBy]
) -> None:
    actions.unlink_hypotheses(request.auth.named(query.created_by), id, relationship_id)


@routes.post("/hypotheses/{id}/null-rival", WrittenHypothesis)
def make_null_a_rival(request: Request, id: str, body: By) -> Any:
    """Records its null hypothesis as a rival, and answers with that rival."""
    return actions.rival_from_null(request.auth.named(body.created_by), id)


@routes.post("/hypotheses/{id}/apply-ceiling", WrittenHypothesis, status=200)
def apply_ceiling(request: Request, id: str, body: MaybeBy = MaybeBy()) -> Any:
    """Lowers a parent's confidence to the ceiling that its parts allow."""
    return hypotheses.apply_ceiling(request.auth.named(body.created_by), id)


@routes.get("/hypotheses/{id}/network", shapes.Network)
def get_network(request: Request, id: str) -> Any:
    """Everything connected to it by current links, nearest first, up to 500 nodes."""
    return queries.network(get_hypothesis(request.auth.workspace, id))
