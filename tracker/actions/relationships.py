"""Linking hypotheses. Whatever changes links holds the workspace's lock first."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Count, Q

from tracker.access.actor import Actor
from tracker.actions.hypotheses import insert_hypothesis
from tracker.actions.inputs import Link, NewHypothesis, NewRelationship
from tracker.actions.journal import Journal, Written
from tracker.actions.signals import current_links
from tracker.actions.writing import writing
from tracker.method import lifecycle, limits, rivals
from tracker.method.confidence import rounded
from tracker.method.errors import Conflict, Refusal
from tracker.method.events.hypotheses import LinkChanged, RelationshipCreated, RelationshipRemoved
from tracker.method.lifecycle import Status
from tracker.method.links import RelationshipType
from tracker.models import Hypothesis, Relationship
from tracker.queries.clusters import cluster_of
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lookup import Id, find
from tracker.queries.relationships import is_within, links_touching

RIVALRY = Link(relationship_type=RelationshipType.COMPETES_WITH)
BOTH_TRUE = {"exclusive": False}


def log_link(journal: Journal, event: type[LinkChanged], link: Relationship) -> None:
    """On both of its ends."""
    journal.links.clear()
    for end, other in ((link.source, link.target), (link.target, link.source)):
        payload = event(
            relationship_id=link.id,
            related_hypothesis_id=other.id,
            relationship_type=link.relationship_type,
            is_source=end is link.source,
            metadata=link.metadata,
        )
        journal.record(payload, end)


def store_link(journal: Journal, link: Relationship) -> None:
    log_link(journal, RelationshipCreated, journal.rows.add(link))


def regroup_rivals(touched: Collection[UUID]) -> None:
    """Relabel the clusters around `touched` after rivalries were added or removed there."""
    rivalry = Q(relationship_type=RelationshipType.COMPETES_WITH, superseded=False)
    nearby = links_touching(touched).filter(rivalry)
    links = Relationship.objects.filter(
        Q(id__in=nearby.values("id")) | Q(cluster__in=nearby.values("cluster"))
    )
    rows = list(links.values_list("id", "source", "target", "cluster"))
    for members in rivals.clusters((source, target) for _, source, target, _ in rows):
        label = min(members)
        stale = [row[0] for row in rows if row[1] in members and row[3] != label]
        Relationship.objects.filter(id__in=stale).update(cluster=label)


def _check_link_limit(links: int) -> None:
    if links > limits.RELATIONSHIPS:
        raise Conflict(
            f"A hypothesis holds at most {limits.RELATIONSHIPS} relationships. Remove one first."
        )


def _check_link(source: Hypothesis, target: Hypothesis, kind: RelationshipType) -> None:
    if source.id == target.id:
        raise Refusal("A hypothesis can't be linked to itself. Give another one as the target.")
    lifecycle.check_not_archived(source.is_archived)
    lifecycle.check_not_revised(source.status)
    lifecycle.check_not_archived(target.is_archived, "The target")
    if target.status == Status.REVISED:
        raise Conflict("The target was revised. Link to its latest revision instead.")
    same = Q(source=source, target=target)
    if kind == RelationshipType.COMPETES_WITH:
        same |= Q(source=target, target=source)
    found = (
        links_touching([source.id, target.id])
        .filter(superseded=False)
        .aggregate(
            duplicates=Count("id", filter=same & Q(relationship_type=kind)),
            on_source=Count("id", filter=Q(source=source) | Q(target=source)),
            on_target=Count("id", filter=Q(source=target) | Q(target=target)),
        )
    )
    if found["duplicates"]:
        raise Conflict(f"These two are already linked by {kind}.")
    _check_link_limit(max(found["on_source"], found["on_target"]) + 1)
    if kind == RelationshipType.DECOMPOSES_INTO and is_within(source.id, target.id):
        raise Conflict(
            "This would close a cycle: the target already decomposes into this hypothesis."
        )


def add_link(journal: Journal, source: Hypothesis, target: Hypothesis, new: Link) -> Relationship:
    _check_link(source, target, new.relationship_type)
    link = Relationship(
        **journal.stamp,
        source=source,
        target=target,
        relationship_type=new.relationship_type.value,
        metadata=new.metadata,
    )
    store_link(journal, link)
    if new.relationship_type == RelationshipType.COMPETES_WITH:
        regroup_rivals([source.id, target.id])
    return link


def link_rivals(
    journal: Journal,
    hypothesis: Hypothesis,
    others: list[Hypothesis],
    metadata: dict[str, Any] | None,
) -> None:
    """Makes it a rival of each of `others` that can still be linked and isn't one already."""
    current = current_links(journal, hypothesis)
    kind = RelationshipType.COMPETES_WITH
    linked = {
        link.other_end(hypothesis.id).id for link in current if link.relationship_type == kind
    }
    links = [
        Relationship(
            **journal.stamp,
            source=hypothesis,
            target=other,
            relationship_type=kind.value,
            metadata=metadata,
        )
        for other in others
        if other.id not in linked and not other.is_archived and other.status != Status.REVISED
    ]
    _check_link_limit(len(current) + len(links))
    for link in links:
        store_link(journal, link)
    regroup_rivals([hypothesis.id, *(link.target_id for link in links)])


def _lock_contest(journal: Journal, member_id: Id, *also: Id) -> list[Hypothesis]:
    """Every rival in the same cluster as `member_id`."""
    cluster = cluster_of(get_hypothesis(journal.workspace, member_id))
    ids = [each.id for each in cluster.members] if cluster else []
    return journal.lock_all([*ids, member_id, *also])[: len(ids)]


def _join_contest(
    journal: Journal, newcomer: Hypothesis, link: Relationship, contest: list[Hypothesis]
) -> None:
    """A rival that is compatible with the link's source is compatible with the newcomer too."""
    compatible = {
        each.other_end(link.source_id).id
        for each in current_links(journal, link.source)
        if not each.exclusive
    }
    others = [each for each in contest if each.id != newcomer.id]
    link_rivals(journal, newcomer, [each for each in others if each.id in compatible], BOTH_TRUE)
    link_rivals(journal, newcomer, others, link.metadata)


def link_hypotheses(
    actor: Actor, source_id: Id, new: NewRelationship, *, whole_contest: bool = False
) -> Written[Relationship]:
    """With `whole_contest`, a new rival also competes with all of the source's rivals."""
    with writing(actor) as journal:
        journal.lock_workspace()
        target_id = new.target_hypothesis_id
        contest = _lock_contest(journal, source_id, target_id) if whole_contest else []
        source, target = journal.lock_all([source_id, target_id])
        link = add_link(journal, source, target, new)
        if contest:
            _join_contest(journal, target, link, contest)
        return journal.written(link)


def link_new_hypotheses(
    actor: Actor,
    source_id: Id,
    link: Link,
    targets: list[NewHypothesis],
    *,
    whole_contest: bool = False,
) -> Written[list[Hypothesis]]:
    """Record rivals, parts or premises and link them, in the source's channel unless given."""
    with writing(actor) as journal:
        journal.lock_workspace()
        contest = _lock_contest(journal, source_id) if whole_contest else []
        source = journal.lock(source_id)
        created = [insert_hypothesis(journal, new, channel=source.channel) for new in targets]
        for target in created:
            added = add_link(journal, source, target, link)
            if contest:
                _join_contest(journal, target, added, contest)
        return journal.written(created)


def complete_contest(actor: Actor, member_id: Id) -> Written[None]:
    """Makes rivals of every two in a cluster that are not linked yet."""
    with writing(actor) as journal:
        journal.lock_workspace()
        contest = [each for each in _lock_contest(journal, member_id) if not each.is_archived]
        cluster = cluster_of(journal.lock(member_id))
        if not (cluster and cluster.can_be_completed):
            raise Conflict("There are no two rivals here that could still be linked.")
        for index, member in enumerate(contest):
            link_rivals(journal, member, contest[:index], None)
        return journal.written(None)


def create_rival(actor: Actor, new: NewHypothesis, rival_ids: list[UUID]) -> Written[Hypothesis]:
    """Record a hypothesis that competes with each of `rival_ids`, if any."""
    with writing(actor) as journal:
        if rival_ids:
            journal.lock_workspace()
        others = journal.lock_all(dict.fromkeys(rival_ids))
        hypothesis = insert_hypothesis(journal, new)
        for other in others:
            add_link(journal, hypothesis, other, RIVALRY)
        return journal.written(hypothesis)


def rival_from_null(actor: Actor, hypothesis_id: Id) -> Written[Hypothesis]:
    with writing(actor) as journal:
        journal.lock_workspace()
        hypothesis = journal.lock(hypothesis_id)
        null = hypothesis.null_hypothesis
        if not null:
            raise Conflict(
                "There is no null hypothesis on record. Write one first (null_hypothesis)."
            )
        existing = hypothesis.links_out.filter(
            relationship_type=RIVALRY.relationship_type, target__statement=null, superseded=False
        )
        if existing.exists():
            raise Conflict("The null hypothesis is already a rival.")
        complement = rounded(1 - hypothesis.confidence)
        # It is a forecast, and so gets scored, only for someone who chose the claim's number.
        is_own = hypothesis.confidence_stated and hypothesis.created_by == actor.name
        is_forecast = is_own and hypothesis.is_open
        new = NewHypothesis(
            statement=null, status="active", confidence=complement if is_forecast else None
        )
        rival = insert_hypothesis(journal, new, unstated=complement, channel=hypothesis.channel)
        add_link(journal, hypothesis, rival, RIVALRY)
        return journal.written(rival)


def unlink_hypotheses(actor: Actor, hypothesis_id: Id, relationship_id: Id) -> None:
    with writing(actor) as journal:
        journal.lock_workspace()
        hypothesis = get_hypothesis(actor.workspace, hypothesis_id)
        link = find(links_touching([hypothesis.id]), relationship_id, "relationship")
        link.source, link.target = journal.lock_all([link.source_id, link.target_id])
        if link.superseded:
            raise Conflict(
                "One end of this link was revised, so it is history. "
                "Remove its copy on the latest revision instead."
            )
        for end in (link.source, link.target):
            lifecycle.check_not_archived(end.is_archived, "One end of this link")
        log_link(journal, RelationshipRemoved, link)
        journal.rows.remove(link)
        if link.cluster:
            regroup_rivals([link.source_id, link.target_id])
