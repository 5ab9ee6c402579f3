"""What each role is given. All that people and sources wrote reaches it as JSON, marked as data."""

import json
import re
from datetime import datetime
from typing import Any

from django.utils import timezone
from pydantic_core import to_jsonable_python

from tracker.investigator.drafts import leading_findings
from tracker.method.findings import Finding
from tracker.models import Check, Run, Source, Survey
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.investigations.in_words import state_in_words
from tracker.queries.investigations.runs import vetoes_on
from tracker.queries.investigations.surveys import looks_of
from tracker.queries.shapes import without_blanks

_LATEST_CHECKS, _LATEST_LOOKS = 50, 30
# Every turn sends all of this again, and workers take most of the turns.
_FINDINGS_FOR_PLANNER, _FINDINGS_FOR_WORKERS, _WITH_SAMPLES = 60, 25, 15
_SAMPLE_CHARS, _EXCERPT_CHARS = 320, 300


def _data(**parts: Any) -> str:
    told = to_jsonable_python(without_blanks(parts))
    return json.dumps(told, ensure_ascii=False, separators=(",", ":"))


def _whole_seconds(moment: datetime) -> datetime:
    return moment.replace(microsecond=0)


def _finding(finding: Finding) -> str:
    has_sample = finding.sample and (finding.rank <= _WITH_SAMPLES or not finding.kind.is_change)
    sample = f" Sample: {(finding.sample or '')[:_SAMPLE_CHARS]}" if has_sample else ""
    return f"{finding.rank}. " * finding.kind.is_change + finding.text + sample


def _check(check: Check, labels: dict[str, str], *, in_full: bool) -> dict[str, Any]:
    result = check.result
    if check.is_observation:
        return {
            "number": check.number,
            "observed": check.question,
            "in": result and result["source"],
        }
    reading = result and result["reading"]
    probe = {
        k: v for k, v in (check.probe or {}).items() if v and k not in ("thresholds", "otherwise")
    }
    return without_blanks(
        {
            "number": check.number,
            "question": check.question,
            "predictions": {
                labels[key]: " or ".join(each) for key, each in check.predictions.items()
            },
            "probe": probe if in_full or check.note else None,
            "result": result and f"{result['outcome']}. {result['detail'] or ''}".strip(),
            "excerpt": reading["excerpt"][:_EXCERPT_CHARS]
            if reading and not reading["value"]
            else None,
            "after_the_fact": [
                labels[key] for key, cell in check.cells.items() if cell["after_the_fact"]
            ],
            "could_not_check": check.note,
        }
    )


class Briefing:
    """Its methods read the database."""

    def __init__(self, run: Run, survey: Survey, sources: list[Source], leads: list[str]) -> None:
        self.run, self.survey, self.leads = run, survey, leads
        self.sources = {each.name: each for each in sources}

    def _matter(self, board: Board) -> dict[str, Any]:
        investigation = board.investigation
        return {
            "question": investigation.question,
            "context": investigation.context,
            "started_at": _whole_seconds(investigation.started_at),
            "now": _whole_seconds(timezone.now()),
        }

    def _sources(self, most: int, *helps: str, about: str = "") -> list[dict[str, Any]]:
        """The first findings, what each source holds, and any commit that `about` names."""
        hashes = re.findall(r"\b[0-9a-f]{7}", about)
        return [
            without_blanks(
                {
                    **{
                        name: getattr(source, name)
                        for name in ("name", "kind", "description", *helps)
                    },
                    "read": surveyed.read,
                    "could_not_check": surveyed.could_not_check,
                    "left_out": surveyed.left_out,
                    "survey": [
                        _finding(each)
                        for each in surveyed.findings
                        if each.rank <= most
                        or not each.kind.is_change
                        or any(found in each.text for found in hashes)
                    ],
                }
            )
            for surveyed in self.survey.by_source
            if (source := self.sources.get(surveyed.name))
        ]

    def _state(self, board: Board, cause: BoardRow | None = None) -> dict[str, Any]:
        labels = {key: row.explanation.label for key, row in board.by_key.items()}
        return {
            "several_may_be_true": not board.investigation.exclusive or None,
            "explanations": [
                f"{labels[key]} ({state_in_words(row).lower()}): {row.hypothesis.statement}"
                for key, row in board.by_key.items()
            ],
            "checks": [
                _check(check, labels, in_full=bool(cause and cause.key in check.predictions))
                for check in board.checks[-_LATEST_CHECKS:]
            ],
            "vetoes": [
                f"{labels[str(veto.explanation_id)]}: {veto.reason}"
                for _, veto in vetoes_on(board.investigation)
            ],
        }

    def for_planner(self, board: Board) -> str:
        looks = looks_of(board.investigation).defer("answer")[:_LATEST_LOOKS]
        return _data(
            round=f"{self.run.rounds_used + 1} of at most {self.run.budget['rounds']}",
            **self._matter(board),
            leads_from_past_work=self.leads,
            sources=self._sources(_FINDINGS_FOR_PLANNER, "query_help"),
            **self._state(board),
            looks_taken=[f"{each.query.source}: {each.query.query[:100]}" for each in looks],
        )

    def for_worker(
        self, board: Board, row: BoardRow, checks: list[Check], questions: list[str]
    ) -> str:
        """Without the predictions, so that it can't know which answer is hoped for."""
        asked = [
            without_blanks(
                {"check": each.number, "asks": each.question, "failed_before": each.note}
            )
            for each in checks
        ]
        return _data(
            **self._matter(board),
            sources=self._sources(
                _FINDINGS_FOR_WORKERS, "query_help", "look_help", about=row.hypothesis.statement
            ),
            already_observed=[each.question for each in board.checks if each.is_observation][-12:],
            your_explanation=row.hypothesis.statement,
            your_checks=asked,
            your_questions=questions,
        )

    def for_challenger(self, board: Board, cause: BoardRow) -> str:
        return _data(
            **self._matter(board),
            sources=self._sources(_FINDINGS_FOR_PLANNER, "look_help"),
            **self._state(board, cause),
            leading_findings=[each.rank for each in leading_findings(self.survey)],
            cause_to_break=cause.explanation.label,
        )

    def for_writer(self, board: Board, causes: list[BoardRow]) -> str:
        labels = [row.explanation.label for row in causes]
        return _data(**self._matter(board), **self._state(board), causes=labels)
