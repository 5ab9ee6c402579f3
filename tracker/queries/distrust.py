"""Which verdicts rest on each other, so that distrust of one reaches the others.

A board's verdict and its causes rest on each other. A null hypothesis rests on the claim that it
was concluded with.
"""

from collections.abc import Collection
from uuid import UUID

from tracker.method import distrust
from tracker.method.distrust import Distrust
from tracker.models import Hypothesis, Investigation, Subject, Workspace


def _across_boards(subject: Subject) -> list[Subject]:
    workspace = subject.workspace
    if isinstance(subject, Investigation):
        return list(workspace.hypothesis_set.filter(id__in=subject.cause_ids))
    boards = workspace.investigation_set.filter(explanations__hypothesis=subject.id)
    return [each for each in boards if str(subject.id) in each.cause_ids]


def _concluded_with(hypothesis: Hypothesis, **wanted: str | None) -> list[Subject]:
    if not (hypothesis.verdict and all(wanted.values())):
        return []
    together = hypothesis.workspace.hypothesis_set.filter(
        verdict__isnull=False, concluded_at=hypothesis.concluded_at, imported_at=None, **wanted
    )
    return list(together.exclude(id=hypothesis.id))


def resting_on(subject: Subject) -> list[Subject]:
    found = _across_boards(subject)
    if isinstance(subject, Hypothesis):
        found += _concluded_with(subject, statement=subject.null_hypothesis)
    return found


def distrust_of(subject: Subject) -> Distrust | None:
    if not subject.verdict:
        return None
    grounds = _across_boards(subject)
    if isinstance(subject, Hypothesis):
        grounds += _concluded_with(subject, null_hypothesis=subject.statement)
    return distrust.gravest(each.own_distrust for each in (subject, *grounds))


def distrusted_among(workspace: Workspace, ids: Collection[UUID]) -> dict[UUID, Subject]:
    wanted = {"id__in": ids, "distrust__isnull": False}
    found = (
        *workspace.hypothesis_set.filter(**wanted),
        *workspace.investigation_set.filter(**wanted),
    )
    return {each.id: each for each in found}
