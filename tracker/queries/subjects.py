"""Finding a hypothesis or an investigation, where either will do."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from tracker.method.errors import InvalidField, NotFound
from tracker.models import Check, Evidence, Hypothesis, Investigation, Subject, Workspace
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lookup import Id, as_uuid, find


class SubjectId(NamedTuple):
    # "hypothesis" or "investigation".
    noun: str
    id: Id

    @classmethod
    def of(cls, subject: Subject) -> "SubjectId":
        return cls(subject.noun, subject.id)


def get_subject(workspace: Workspace, wanted: SubjectId) -> Subject:
    if wanted.noun == Hypothesis.noun:
        return get_hypothesis(workspace, wanted.id)
    return find(workspace.investigation_set.all(), wanted.id, Investigation.noun)


def find_investigation(workspace: Workspace, some_id: str) -> Investigation | None:
    try:
        return workspace.investigation_set.filter(id=as_uuid(some_id, Investigation.noun)).first()
    except NotFound:
        return None


def about_any(subjects: list[Subject]) -> Q:
    """For a table whose rows name a hypothesis or an investigation."""
    return Q(hypothesis__in=[each.id for each in subjects if isinstance(each, Hypothesis)]) | Q(
        investigation__in=[each.id for each in subjects if isinstance(each, Investigation)]
    )


def check_topic(subject: Subject, evidence_id: UUID | None, check_id: UUID | None) -> None:
    """That what a comment or a file is about belongs to its subject."""
    if evidence_id and not Evidence.objects.filter(hypothesis=subject.id, id=evidence_id).exists():
        raise InvalidField("evidence_id", f"This {subject.noun} has no such evidence.")
    if check_id and not Check.objects.filter(investigation=subject.id, id=check_id).exists():
        raise InvalidField("check_id", f"This {subject.noun} has no such check.")
