"""Opening an investigation, and its explanations."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from django import forms

from tracker.actions.inputs import Reason
from tracker.actions.investigations import explanations, inputs
from tracker.actions.investigations.matrix import import_matrix
from tracker.actions.writing import holding
from tracker.forms.fields import Channel, Confidence, Instant, Line, Text, Tick
from tracker.method.errors import InvalidField, NotFound
from tracker.queries.clusters import cluster_of
from tracker.queries.hypotheses import hypotheses_matching
from tracker.queries.investigations.board import Board, BoardRow, board_of, get_investigation
from tracker.queries.investigations.in_words import views_in_words
from tracker.queries.lookup import Id
from tracker.transfer.matrix import read_matrix
from tracker.web.forms.base import ActionForm, HypothesisForm, ShowAgain
from tracker.web.forms.relationships import OWN_CONFIDENCE
from tracker.web.requests import Request


def several_field() -> forms.BooleanField:
    return Tick("Several explanations may be true at once")


def labelled(rows: Iterable[BoardRow]) -> list[tuple[str, str]]:
    return [(row.key, f"{row.explanation.label}. {row.hypothesis.statement[:200]}") for row in rows]


class OpenForm(ActionForm):
    route = "open_investigation"
    template_name = "forms/open_investigation.html"
    is_embedded = True
    title = "Open an investigation"
    question = Line("Question", required=True, hint="Why is checkout failing?")
    context = Text("What is known so far?")
    channel = Channel()
    several = several_field()
    started_at = Instant("When did it begin?", help_text="A survey compares before and after this.")
    folded = {"More": ("started_at", "context", "channel", "several")}

    def submit(self) -> Any:
        new = self.build(inputs.NewInvestigation, exclusive=not self.cleaned_data["several"])
        self.destination = explanations.open_investigation(
            self.actor, new
        ).value.investigation.page_path


class FromRivalsForm(HypothesisForm):
    route = "investigate_rivals"
    title = submit_label = "Make it an investigation"

    def submit(self) -> Any:
        cluster = cluster_of(self.hypothesis)
        members = cluster.members if cluster else [self.hypothesis]
        new = inputs.NewInvestigation(
            question=f"{self.hypothesis.statement[:1900].rstrip('.')}, or something else?",
            channel=self.hypothesis.channel,
            exclusive=not cluster or all(link.exclusive for link in cluster.rivalries),
            hypothesis_ids=[member.id for member in members if not member.is_archived],
        )
        self.destination = explanations.open_investigation(
            self.actor, new
        ).value.investigation.page_path


class BoardForm(ActionForm):
    def __init__(
        self, request: Request, data: Any = None, files: Any = None, *, id: Id | Board, **ids: Any
    ) -> None:
        workspace = request.actor.workspace
        self.board = id if isinstance(id, Board) else board_of(get_investigation(workspace, id))
        self.investigation = self.board.investigation
        super().__init__(request, data, files, id=self.investigation.id, **ids)

    @classmethod
    def hold_record(cls, request: Request, ids: dict[str, Any]) -> AbstractContextManager[None]:
        return holding(request.actor, investigation_id=ids["id"])

    def rests_on(self) -> dict[str, str]:
        return {"The investigation’s question": self.investigation.question}

    def home(self) -> str:
        return self.investigation.page_path

    def live_rows(self) -> list[BoardRow]:
        rows = self.board.by_key.values()
        return [
            row
            for row in rows
            if row.hypothesis.is_open and row.hypothesis.board_id == self.investigation.id
        ]


class EditInvestigationForm(BoardForm):
    route = "edit_investigation"
    title = "Edit"
    only_edits = True
    question = Text("Question", required=True)
    context = Text("What is known so far?")
    channel = Channel()
    several = several_field()

    def prepare(self) -> None:
        names = ("question", "context", "channel")
        self.initial.update({name: getattr(self.investigation, name) for name in names})
        self.initial["several"] = not self.investigation.exclusive

    def rests_on(self) -> dict[str, str]:
        return {}

    def submit(self) -> Any:
        switch = {"exclusive": not self.cleaned_data["several"]} if "several" in self.edited else {}
        changes = self.build(inputs.InvestigationChanges, self.edited, **switch)
        return explanations.update_investigation(self.actor, self.investigation.id, changes)


class ExplanationForm(BoardForm):
    route = "add_explanation"
    template_name = "forms/link.html"
    title = "Add an explanation"
    submit_label = "Add explanation"
    statement = Text("What could explain it?", required=True, hint="Write one, or search")
    confidence = Confidence(help_text="Optional. Left out, it takes an even share.")
    existing = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def prepare(self) -> None:
        lead = self.request.GET.get("lead", "")
        suggested = {str(n): each.statement for n, each in enumerate(self.board.leads)}
        self.suggest(statement=suggested.get(lead))

    def matches(self) -> list[Any]:
        typed = self.data.get("statement") or self.request.GET.get("statement", "")
        found = hypotheses_matching(self.actor.workspace, typed).filter(verdict=None)
        return list(found.exclude(explanations__investigation=self.investigation)[:5])

    def submit(self) -> Any:
        if "find" in self.data:
            return ShowAgain()
        if existing := self.cleaned_data["existing"]:
            if self.cleaned_data["confidence"] is not None:
                raise InvalidField("confidence", OWN_CONFIDENCE)
            new = inputs.NewExplanation(hypothesis_id=existing)
        else:
            new = self.build(inputs.NewExplanation)
        explanations.add_explanation(self.actor, self.investigation.id, new)
        return None


class RuleOutForm(BoardForm):
    route = "rule_out"
    title = "Rule it out"
    submit_label = "Rule out"
    reason = Text("On what ground?", required=True)

    def prepare(self) -> None:
        row = self.board.by_key.get(str(self.ids["explanation_id"]))
        if row is None:
            raise NotFound("That explanation is not on this board.")
        self.intro = row.hypothesis.statement
        self.ruling = row.explanation.ruling
        self.findings = [
            f"{check.finding}: {said}"
            for check in self.board.checks
            for each, said in views_in_words(self.board, check)
            if each is row and check.result
        ]

    def rests_on(self) -> dict[str, str]:
        return {
            "Explanation": self.intro,
            "Its results": "; ".join(self.findings),
            "Ruled out because": self.ruling["reason"] if self.ruling else "",
        }

    def submit(self) -> Any:
        explanations.rule_out(
            self.actor, self.investigation.id, self.ids["explanation_id"], self.build(Reason)
        )


class ReinstateForm(RuleOutForm):
    route = "reinstate"
    title = submit_label = "Take the ruling back"

    def submit(self) -> Any:
        explanations.retract_ruling(
            self.actor, self.investigation.id, self.ids["explanation_id"], self.build(Reason)
        )


class MatrixImportForm(BoardForm):
    route = "import_matrix"
    title = submit_label = "Import a matrix"
    intro = (
        "A CSV or xlsx file with the columns evidence, credibility and relevance, then one for each"
        " explanation, rated CC (fits strongly), C, N (neutral), I, II (strongly against) or NA,"
        " or from ++ to --. A column that names no explanation here adds one."
    )
    file = forms.FileField()

    def rests_on(self) -> dict[str, str]:
        # With nothing to compare, the file is read before any lock is taken.
        return {}

    def submit(self) -> Any:
        matrix = read_matrix(self.cleaned_data["file"].file)
        written = import_matrix(self.actor, self.investigation.id, *matrix)
        self.confirmation = written.value.summary or ""
        return written


class ReinvestigateForm(BoardForm):
    route = "reinvestigate"
    title = submit_label = "Re-investigate"
    intro = "This verdict stays. What you carry over starts afresh, as a revision."
    question = Text("Question", required=True)
    reason = Text("What has changed?")
    explanation_ids = forms.MultipleChoiceField(
        label="Carry over",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": "One that you ticked has since been carried elsewhere."},
    )

    def prepare(self) -> None:
        self.suggest(question=self.investigation.question)
        rows = (
            row
            for row in sorted(self.board.rows, key=lambda row: row.explanation.number)
            if row.hypothesis.shown_status not in ("revised", "archived")
        )
        self.offer("explanation_ids", labelled(rows))
        self.sequels = list(self.investigation.sequels.order_by("created_at"))
        if self.sequels:
            self.intro = (
                f"{self.sequels[-1].created_by} has already re-investigated this. Carry on there, "
                "unless you want a second board."
            )

    def rests_on(self) -> dict[str, str]:
        return {"Re-investigated by": ", ".join(each.created_by for each in self.sequels)}

    def stale_message(self) -> str:
        return "Someone re-investigated this while your form was open, so nothing was opened."

    def submit(self) -> Any:
        opened = explanations.reinvestigate(
            self.actor, self.investigation.id, self.build(inputs.Sequel)
        )
        self.destination = opened.value.investigation.page_path
