"""A hypothesis read as a study: its plan, its findings and their numbers."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from tracker.method.hints import Notice
from tracker.method.measurements import Measurement, against_level, overstated
from tracker.method.review import ReviewState, Stage
from tracker.models import Attachment, Evidence, Hypothesis, Review
from tracker.queries import stories
from tracker.queries.attachments import Files
from tracker.queries.plans import PLAN_FIELDS, Plan
from tracker.queries.reviews import reviews_of

LATEST_SHOWN = 3
MEASURED_SHOWN = 30
REPORTED = 500


@dataclass
class Measured:
    evidence: Evidence
    measurement: Measurement
    against_level: str
    warnings: list[Notice]


@dataclass
class Study:
    hypothesis: Hypothesis

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.hypothesis)

    @cached_property
    def files(self) -> Files:
        return Files(self.hypothesis)

    @cached_property
    def latest_findings(self) -> list[Evidence]:
        standing = self.hypothesis.evidence.filter(retracted_at=None)
        return list(standing.order_by("-number")[:LATEST_SHOWN])

    @cached_property
    def findings(self) -> list[Evidence]:
        """For the report: oldest first, with those that were retracted."""
        return list(self.hypothesis.evidence.order_by("-number")[:REPORTED])[::-1]

    @property
    def findings_left_out(self) -> int:
        return self.hypothesis.evidence_total - len(self.findings)

    def read(self, evidence: Evidence) -> Measured:
        measurement = Measurement.model_validate(evidence.measurement)
        levels = self.hypothesis.significance_level, self.plan.planned_level
        return Measured(
            evidence,
            measurement,
            against_level(measurement, *levels),
            overstated(evidence.evidence_type, measurement, *levels),
        )

    @cached_property
    def _measured(self) -> list[Evidence]:
        found = self.hypothesis.evidence.filter(retracted_at=None, measurement__isnull=False)
        return list(found.order_by("-number")[: MEASURED_SHOWN + 1])

    @property
    def measured(self) -> list[Measured]:
        """The latest that stand, oldest first."""
        return [self.read(each) for each in self._measured[:MEASURED_SHOWN][::-1]]

    @property
    def has_more_measured(self) -> bool:
        return len(self._measured) > MEASURED_SHOWN

    @property
    def planned_files(self) -> list[Attachment]:
        """Those that the plan had when testing began."""
        return [each for each in self.files.of_plan if each not in self.amending_files]

    @cached_property
    def amending_files(self) -> list[Attachment]:
        later = self.plan.later_file_ids
        return [each for each in self.files.of_plan if each.id in later]

    @cached_property
    def amendments(self) -> list[tuple[stories.Story, list[dict[str, str]]]]:
        """Each with those of its edits that are to the plan."""
        told = stories.tell(self.hypothesis.workspace, self.plan.amendments)
        return [(each, [e for e in each.edits if e["field"] in PLAN_FIELDS]) for each in told]

    @cached_property
    def reviews(self) -> list[Review]:
        """Those that stand, and approvals of the plan as it was before an amendment."""
        amended = Q(state=ReviewState.STALE, stage=Stage.PLAN)
        return list(reviews_of(self.hypothesis).filter(Q(state=ReviewState.STANDING) | amended))

    @property
    def cautions(self) -> list[str]:
        """On record with its verdict."""
        return [each["message"] for each in (self.hypothesis.frozen_gate or {}).get("cautions", ())]
