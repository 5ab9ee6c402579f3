"""The verdict and its lesson."""

import re
from typing import Any
from uuid import UUID

from django import forms

from tracker.actions.investigations import inputs, verdicts
from tracker.actions.journal import Written
from tracker.method import gate
from tracker.method.errors import InvalidField
from tracker.queries.gate import gate_facts
from tracker.queries.investigations.report import causal_steps
from tracker.queries.investigations.runs import runs_of
from tracker.queries.relationships import neighbourhoods
from tracker.web.forms.fields import Choice, Text, Tick
from tracker.web.forms.investigations import BoardForm, labelled

_ARROW = re.compile(r"\s*(?:-+>|=>|→)\s*")
_CITATION = re.compile(r"\s*\(check (\d+)\)", re.IGNORECASE)
_WORKED = {"yes": True, "no": False, "unknown": None}


class LessonForm(BoardForm):
    route = "lesson"
    title = "Lesson"
    text = Text("What should the next person know?")
    fix = Text("The fix")
    fix_worked = Choice(
        "Did the fix work?",
        [("unknown", "Not known yet"), ("yes", "Yes"), ("no", "No")],
        initial="unknown",
        required=False,
    )

    def prepare(self) -> None:
        lesson = self.investigation.lesson or {}
        worked = next(word for word, value in _WORKED.items() if value is lesson.get("fix_worked"))
        self.initial.update(lesson, fix_worked=worked)

    def lesson(self) -> inputs.LessonChanges:
        return self.build(
            inputs.LessonChanges, fix_worked=_WORKED.get(self.cleaned_data["fix_worked"])
        )

    def submit(self) -> Any:
        return verdicts.update_lesson(self.actor, self.investigation.id, self.lesson())


class VerdictForm(LessonForm):
    route = "verdict"
    title = submit_label = "Give the verdict"
    intro = (
        "If the cause passes the gate this is permanent: it becomes supported, and what was ruled "
        "out becomes refuted. If not, the verdict is provisional and the board stays open. "
        "Not found is always permanent."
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
    expected_version = forms.IntegerField(required=False, widget=forms.HiddenInput)
    field_order = ["result", "cause_ids", "summary", "chain", "cautions_read"]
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
        self.initial.update(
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
            self.initial["expected_version"] = draft["expected_version"]
            lesson = draft["lesson"] or {}
            self.initial.update(
                {name: lesson[name] for name in ("text", "fix") if lesson.get(name)}
            )
        elif earlier and earlier["causal_graph"]:
            self._start_from(earlier)
        open_ones = [row for row in eligible if row.hypothesis.is_open]
        facts = gate_facts(
            neighbourhoods(self.actor.workspace, [row.hypothesis for row in open_ones]).values()
        )
        cautions = [
            f"{row.explanation.label}: {caution.message}"
            for row in open_ones
            for caution in gate.evaluate(facts[row.hypothesis.id]).cautions
        ]
        if cautions:
            self.fields["cautions_read"].help_text = " ".join(cautions)
        else:
            del self.fields["cautions_read"]

    def _start_from(self, verdict: dict[str, Any]) -> None:
        graph = verdict["causal_graph"]
        lines = [
            f"{start} -> {end}" + "".join(f" (check {number})" for number in cited)
            for start, end, cited in (causal_steps(self.board, graph) if graph else ())
        ]
        kept = {name: verdict[name] for name in ("result", "summary", "cause_ids")}
        self.initial.update(kept, chain="\n".join(lines))

    def _step(self, typed: str) -> tuple[str, list[UUID]]:
        checks = {str(check.number): check.id for check in self.board.checks}
        if unknown := [number for number in _CITATION.findall(typed) if number not in checks]:
            raise InvalidField("chain", f"There is no check {unknown[0]} on this board.")
        return _CITATION.sub("", typed), [checks[number] for number in _CITATION.findall(typed)]

    def graph(self) -> inputs.Graph | None:
        lines = [
            line.strip() for line in (self.cleaned_data["chain"] or "").split("\n") if line.strip()
        ]
        chains = (
            [_ARROW.split(line) for line in lines] if any(map(_ARROW.search, lines)) else [lines]
        )
        steps = [[self._step(step) for step in chain if step] for chain in chains]
        return inputs.Graph.of_chains(steps) if lines else None

    def submit(self) -> Any:
        typed = self.cleaned_data
        new = self.build(
            inputs.NewVerdict,
            cause_ids=typed["cause_ids"] if typed["result"] == "found" else [],
            causal_graph=self.graph(),
            unreachable=[line for line in (typed["unreachable"] or "").split("\n") if line.strip()],
            lesson=self.lesson(),
        )
        # Once told that the board has changed, the reader may send it all the same.
        self.resend_with(expected_version="")
        _, warnings = verdicts.give_verdict(
            self.actor, self.investigation.id, new, cautions_read=bool(typed.get("cautions_read"))
        )
        # What the gate lacks shows in the verdict itself.
        return Written(None, [each for each in warnings if not each.code.startswith("gate_")])
