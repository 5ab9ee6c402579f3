"""A hypothesis's report as Markdown."""

import json
from datetime import datetime
from typing import Any

from tracker.method.confidence import percent
from tracker.method.fields import as_text
from tracker.method.files import size_in_words
from tracker.method.markdown import inline, quotation, section, utc_time
from tracker.method.measurements import figure
from tracker.models import Attachment, Evidence
from tracker.queries.review_text import review_line
from tracker.queries.studies import Study

PLAN_TITLES = {
    "statement": "Statement",
    "falsification_criteria": "It is wrong if",
    "null_hypothesis": "Null hypothesis",
    "experimental_design": "Experimental design",
    "significance_level": "Significance level",
    "deadline": "Deadline",
    "description": "Description",
    "context": "Context",
}


class _Writer:
    def __init__(self, study: Study, base_url: str) -> None:
        self.study, self.hypothesis, self.base_url = study, study.hypothesis, base_url

    def quote(self, value: Any, own: list[Attachment], at: datetime | None = None) -> list[str]:
        def address_of(written: str) -> str | None:
            file = self.study.files.meant_by(written, own, at)
            return self.base_url + file.content_path if file else None

        if isinstance(value, dict) and list(value) != ["text"]:
            value = f"```json\n{json.dumps(value, indent=2, ensure_ascii=False)}\n```"
        return [quotation(as_text(value) or "", address_of), ""]

    def files(self, files: list[Attachment]) -> list[str]:
        lines = [
            f"- [{inline(each.name)}]({self.base_url}{each.content_path}), "
            f"{size_in_words(each.size)}, SHA-256 `{each.sha256}`"
            for each in files
        ]
        return [*lines, ""] if lines else []

    def standing(self) -> list[str]:
        hypothesis = self.hypothesis
        lead = f"**{(hypothesis.verdict or hypothesis.shown_status).capitalize()}**"
        lead += f", at {percent(hypothesis.confidence)} confidence."
        if hypothesis.concluded_at:
            by = f" by {inline(hypothesis.concluded_by)}" if hypothesis.concluded_by else ""
            lead += f" Concluded{by}, {utc_time(hypothesis.concluded_at)}."
        doubts = [
            hypothesis.distrust_in_words,
            hypothesis.void_reason
            and f"The reason for voiding it: {inline(hypothesis.void_reason)}",
            hypothesis.passed_gate is False
            and "It was concluded without passing the gate’s checks.",
            hypothesis.status == "revised" and "It has since been revised.",
        ]
        outcome = (
            self.quote(hypothesis.outcome, self.study.files.loose) if hypothesis.outcome else []
        )
        return [" ".join([lead, *(each for each in doubts if isinstance(each, str))]), "", *outcome]

    def measured(self) -> list[str]:
        rows = [
            f"| {each.evidence.number}, {each.evidence.evidence_type} "
            f"| {inline(each.measurement.metric)} | {inline(each.measurement.amount)} "
            f"| {each.measurement.test} | {each.against_level} |"
            for each in self.study.measured
        ]
        heading = [
            "| Evidence | Metric | Estimate | Test | Significance |",
            "|---|---|---|---|---|",
        ]
        more = ["", "These are the latest."] * self.study.has_more_measured
        return heading + rows + more if rows else []

    def reviews(self) -> list[str]:
        lines = [
            review_line(each, " (stale: the plan changed afterwards)" * (each.state == "stale"))
            for each in self.study.reviews
        ]
        return lines or ["No review stands."]

    def plan_field(self, title: str, value: Any, own: list[Attachment]) -> list[str]:
        if isinstance(value, datetime | float | int):
            shown = utc_time(value) if isinstance(value, datetime) else figure(value)
            return [f"**{title}:** {shown}", ""]
        return [f"**{title}**", "", *self.quote(value, own)] if value else []

    def plan(self) -> list[str]:
        values, files = self.study.plan.at_start, self.study.planned_files
        lines = [f"**Statement:** {inline(values['statement'])}", ""]
        for name, title in list(PLAN_TITLES.items())[1:]:
            lines += self.plan_field(title, values[name], files)
        return lines + self.files(files)

    def amendments(self) -> list[str]:
        lines = []
        for story, edits in self.study.amendments:
            reason = f" The reason: {inline(story.note)}" if story.note else " No reason was given."
            lines += [f"{inline(story.sentence)}, {utc_time(story.event.created_at)}.{reason}", ""]
            for edit in edits:
                title = f"{PLAN_TITLES[edit['field']]}, from then on"
                lines += self.plan_field(title, edit["new"] or "Nothing", self.study.files.of_plan)
        lines += self.files(self.study.amending_files)
        return lines or ["None."] * bool(self.hypothesis.testing_started_at)

    def finding(self, evidence: Evidence) -> list[str]:
        own = self.study.files.on(evidence.id, evidence.board_check_id)
        title = f"### {evidence.number}. {evidence.evidence_type.capitalize()}"
        said = [f"By {inline(evidence.created_by)}, {utc_time(evidence.created_at)}."]
        if evidence.tests_criteria:
            said.append("It tests the criteria.")
        if evidence.source:
            said.append(f"Source: {inline(evidence.source)}.")
        if evidence.retraction_reason:
            title += ", retracted"
            said.append(f"Retracted: {inline(evidence.retraction_reason)}")
        numbers = []
        if evidence.measurement:
            read = self.study.read(evidence)
            warned = [each.message for each in read.warnings if not evidence.retracted_at]
            numbers = [" ".join([f"{inline(read.measurement.in_words())}.", *warned]), ""]
        text = self.quote(evidence.content, own, evidence.created_at)
        return [title, "", " ".join(said), "", *text, *numbers, *self.files(own)]

    def findings(self) -> list[str]:
        earlier = self.study.findings_left_out
        lines = [f"The {earlier:,} before these are in the full record.", ""] * bool(earlier)
        return lines + [line for each in self.study.findings for line in self.finding(each)]


def as_markdown(study: Study, base_url: str) -> str:
    hypothesis, writer = study.hypothesis, _Writer(study, base_url)
    began = hypothesis.testing_started_at
    sections = {
        "Where it stands": writer.standing(),
        "Measured results": writer.measured(),
        "Cautions on record": [f"- {inline(each)}" for each in study.cautions],
        "Reviews": writer.reviews(),
        f"The plan when testing began, {utc_time(began)}" if began else "The plan": writer.plan(),
        "Amendments since": writer.amendments(),
        "Evidence": writer.findings(),
        "Other files": writer.files(study.files.loose),
    }
    lines = [
        f"# {inline(hypothesis.statement)}",
        "",
        f"Recorded by {inline(hypothesis.created_by)}, {utc_time(hypothesis.created_at)}. "
        f"The full record: <{base_url}{hypothesis.page_path}>",
    ]
    for title, body in sections.items():
        lines += section(title, body[:-1] if body[-1:] == [""] else body)
    return "\n".join(lines) + "\n"
