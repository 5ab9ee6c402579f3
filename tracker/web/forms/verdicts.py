"""The verdict and its lesson."""

import re
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django import forms

from tracker.actions.inputs import Reason
from tracker.actions.investigations import inputs, verdicts
from tracker.actions.journal import Written
from tracker.forms.fields import Choice, Text, Tick, lines_of
from tracker.method.board_data import NO_LESSON
from tracker.method.errors import InvalidField
from tracker.method.review import HoldCode
from tracker.method.roles import Power
from tracker.queries.investigations.board import BoardRow
from tracker.queries.investigations.cautions import (
    gate_cautions,
    not_found_cautions,
    passing_the_gate,
)
from tracker.queries.investigations.in_words import (
    checks_in_words,
    explanations_in_words,
)
from tracker.queries.investigations.report import causal_steps
from tracker.queries.investigations.runs import runs_of
from tracker.queries.reviews import opinions_of
from tracker.web.forms.investigations import BoardForm, labelled

_ARROW = re.compile(r"\s*(?:-+>|=>|→)\s*")
_CITATION = re.compile(r"\s*\(checks? (\d+(?:(?:,| and|, and) ?\d+)*)\)", re.IGNORECASE)
_WORKED = {"yes": True, "no": False, "unknown": None}


class LessonForm(BoardForm):
    route = "lesson"
    title = "Lesson"
    only_edits = True
    text = Text("What should the next person know?")
    fix = Text("The fix")
    fix_worked = Choice(
        "Did the fix work?",
        [("unknown", "Not known yet"), ("yes", "Yes"), ("no", "No")],
        initial="unknown",
        required=False,
    )

    def prepare(self) -> None:
        lesson = self.investigation.lesson or NO_LESSON
        worked = next(word for word, value in _WORKED.items() if value is lesson["fix_worked"])
        self.initial.update(text=lesson["text"], fix=lesson["fix"], fix_worked=worked)

    def rests_on(self) -> dict[str, str]:
        return {"The fix": (self.investigation.lesson or NO_LESSON)["fix"] or ""}

    def matters(self, label: str) -> bool:
        return "fix_worked" in self.edited

    def lesson(self) -> inputs.LessonChanges:
        return self.build(
            inputs.LessonChanges, fix_worked=_WORKED.get(self.cleaned_data["fix_worked"])
        )

    def submit(self) -> Any:
        return verdicts.update_lesson(self.actor, self.investigation.id, self.lesson())


class VerdictForm(LessonForm):
    route = "verdict"
    template_name = "forms/verdict.html"
    title = submit_label = "Give the verdict"
    only_edits = False
    intro = (
        "A final verdict is permanent: the cause becomes supported, and what was ruled out becomes "
        "refuted. A provisional one leaves the board open. Not found is always final."
    )
    result = Choice("Result", [("found", "Found"), ("not_found", "Not found")])
    cause_ids = forms.MultipleChoiceField(
        label="Cause", required=False, widget=forms.CheckboxSelectMultiple
    )
    summary = Text("In a sentence or two", required=True)
    chain = Text(
        "How it happened",
        rows=3,
        hint="A job leaked connections -> the pool ran out (check 1) -> checkout failed",
        help_text="From trigger to symptom. Start a new line for a branch.",
    )
    unreachable = Text("What could not be reached, one on each line")
    cautions_read = Tick("I have read these cautions")
    close_anyway = Tick("Close the board anyway")
    field_order = ["result", "cause_ids", "summary", "chain", "cautions_read", "close_anyway"]
    field_for = {"causal_graph": "chain", "nodes": "chain", "links": "chain"}
    folded = {"Lesson": ("text", "fix", "fix_worked"), "Out of reach": ("unreachable",)}

    def prepare(self) -> None:
        super().prepare()
        # One that was ruled out since it was ticked still gets its answer from the action.
        ticked = self["cause_ids"].data if self.is_bound else ()
        eligible = [row for row in self.board.rows if row.can_be_cause]
        self.offer(
            "cause_ids",
            labelled(row for row in self.board.rows if row.can_be_cause or row.key in ticked),
        )
        self.suggest(
            result="found" if eligible else "not_found", cause_ids=[row.key for row in eligible[:1]]
        )
        if not eligible:
            self.fields[
                "cause_ids"
            ].help_text = "No standing explanation has a result in its favour yet."
        earlier = self.investigation.provisional_verdict or self.investigation.final_verdict
        run = runs_of(self.investigation).first() if "draft" in self.request.GET else None
        if run and (draft := run.current_draft):
            self._start_from(draft)
            lesson = draft["lesson"] or {}
            self.suggest(**{name: lesson[name] for name in ("text", "fix") if lesson.get(name)})
        elif earlier and earlier["causal_graph"]:
            self._start_from(earlier)
        still_open = [row for row in eligible if row.hypothesis.is_open]
        if still_open:
            self.fields["cause_ids"].help_text = self._what_naming_gives(still_open)
        self.cautions = {
            "cautions_read": [each["message"] for each in gate_cautions(self.board, still_open)],
            "close_anyway": [each["message"] for each in not_found_cautions(self.board)],
        }
        for name, messages in self.cautions.items():
            if not messages:
                del self.fields[name]

    def _what_naming_gives(self, rows: list[BoardRow]) -> str:
        passing, opinions = passing_the_gate(self.board, rows), opinions_of(self.investigation)

        def follows(row: BoardRow) -> str:
            if row not in passing:
                return "provisional: it hasn’t passed the gate"
            if opinions.objections:
                return "provisional while an objection stands"
            if opinions.awaits_approval(self.actor.as_concluder, [row.key]):
                return "provisional until a colleague approves it"
            return "final"

        return " ".join(f"Naming {row.explanation.label} is {follows(row)}." for row in rows)

    def level_leaders(self) -> str:
        leaders = self.board.leaders if self.investigation.exclusive else []
        return " and ".join(row.explanation.label for row in leaders) if len(leaders) > 1 else ""

    def rests_on(self) -> dict[str, str]:
        board, verdict = self.board, self.investigation.verdict
        return {
            "The investigation’s question": self.investigation.question,
            "Verdict": verdict["summary"] if verdict else "",
            **checks_in_words(board, (check for check in board.checks if check.result)),
            **explanations_in_words(board),
            "Cautions": " ".join(self.cautions["cautions_read"]),
        }

    def matters(self, label: str) -> bool:
        return self.investigation.is_open_for_work

    def _start_from(self, verdict: Mapping[str, Any]) -> None:
        graph = verdict["causal_graph"]
        lines = [
            f"{start} -> {end}" + "".join(f" (check {number})" for number in cited)
            for start, end, cited in (causal_steps(self.board, graph) if graph else ())
        ]
        kept = {name: verdict[name] for name in ("result", "summary", "cause_ids")}
        self.suggest(**kept, chain="\n".join(lines))

    def _step(self, typed: str) -> tuple[str, list[UUID]]:
        checks = {str(check.number): check.id for check in self.board.checks}
        cited = re.findall(r"\d+", " ".join(_CITATION.findall(typed)))
        if unknown := [number for number in cited if number not in checks]:
            raise InvalidField("chain", f"There is no check {unknown[0]} on this board.")
        return _CITATION.sub("", typed), [checks[number] for number in cited]

    def graph(self) -> inputs.Graph | None:
        lines = lines_of(self.cleaned_data["chain"])
        chains = (
            [_ARROW.split(line) for line in lines] if any(map(_ARROW.search, lines)) else [lines]
        )
        steps = [[self._step(step) for step in chain if step] for chain in chains]
        if any(len(chain) == 1 and chain[0][1] for chain in steps):
            raise InvalidField(
                "chain", "A check backs a link between two steps. Add the next step."
            )
        return inputs.Graph.of_chains(steps) if lines else None

    def refuse(self, field: object, message: str) -> None:
        super().refuse("close_anyway" if field == "cautions_read" else field, message)

    def submit(self) -> Any:
        typed = self.cleaned_data
        new = self.build(
            inputs.NewVerdict,
            cause_ids=typed["cause_ids"] if typed["result"] == "found" else [],
            causal_graph=self.graph(),
            unreachable=lines_of(typed["unreachable"]),
            lesson=self.lesson(),
        )
        tick = "cautions_read" if typed["result"] == "found" else "close_anyway"
        _, warnings = verdicts.give_verdict(
            self.actor, self.investigation.id, new, cautions_read=bool(typed.get(tick))
        )
        # What the gate lacks shows in the verdict itself.
        return Written(
            None, [each for each in warnings if not each.code.startswith(("gate_", *HoldCode))]
        )


class VoidVerdictForm(BoardForm):
    route = "void_verdict"
    needs = Power.ADMINISTER
    title = submit_label = "Void this verdict"
    is_destructive = True
    reason = Text("Reason", required=True)

    def prepare(self) -> None:
        self.intro = (
            "For a verdict given in error. It stays visible, its causes’ conclusions are voided "
            "with it, and recall warns against it."
            if self.investigation.final_verdict
            else "The provisional verdict lapses, and the work goes on."
        )

    def rests_on(self) -> dict[str, str]:
        verdict = self.investigation.latest_verdict
        return {"Verdict": f"{verdict['summary']} ({self.investigation.status})" if verdict else ""}

    def submit(self) -> Any:
        return verdicts.void_verdict(self.actor, self.investigation.id, self.build(Reason))
