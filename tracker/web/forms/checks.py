"""Checks, their results, and observations."""

from typing import Any

from django import forms

from tracker.actions.inputs import Reason
from tracker.actions.investigations import checks, inputs, results
from tracker.method.ranking import COULD_NOT_CHECK, OTHER, Level
from tracker.models import Check
from tracker.queries.investigations.board import Row
from tracker.queries.lookup import not_found
from tracker.web.drawings.matrix import RATING_WORDS
from tracker.web.forms.fields import Choice, HiddenObject, Line, Text, Tick
from tracker.web.forms.investigations import BoardForm, labelled

LEVELS = [(level.value, level.capitalize()) for level in Level]


class MatrixForm(BoardForm):
    """Has a field for each explanation, named by its id. One added meanwhile is left blank."""

    def find_check(self) -> Check:
        for check in self.board.checks:
            if check.id == self.ids["check_id"]:
                return check
        raise not_found("check")

    def add_rows(self, rows: list[Row], make: Any, after: str | None = None) -> None:
        self.keys = [row.key for row in rows]
        ahead = list(self.fields)[: list(self.fields).index(after) + 1] if after else []
        for key, label in labelled(rows):
            self.fields[key] = make(label)
            if self.request.GET.get("row") == key:
                self.fields[key].widget.attrs["data-first"] = True
        self.order_fields([*ahead, *self.keys])

    def typed_rows(self) -> dict[str, Any]:
        return {key: self.cleaned_data[key] for key in self.keys if self.cleaned_data[key]}


class NewCheckForm(MatrixForm):
    route = "add_check"
    template_name = "forms/check.html"
    title = "Add a check"
    submit_label = "Add check"
    intro = (
        "Before you look, say what each explanation expects. Use the same words for the same "
        "outcome, and a semicolon between two that it allows."
    )
    question = Line("What will you look at?", required=True, hint="Failures by release version")
    outcomes = Text(
        "Possible outcomes, one on each line", help_text="Those predicted above are added for you."
    )
    assignee = Line("Who will look?")
    known: list[str] = []

    def prepare(self) -> None:
        self.add_rows(
            [row for row in self.live_rows() if row.stands], self.prediction_field, "question"
        )

    def prediction_field(self, label: str) -> Line:
        field = Line(label, hint="It expects…")
        field.widget.attrs["list"] = f"{self.dom_id}-known"
        return field

    def allowed(self, key: str) -> list[str]:
        typed = self.cleaned_data[key] or ""
        return (
            [typed]
            if typed in self.known
            else [part.strip() for part in typed.split(";") if part.strip()]
        )

    def all_outcomes(self, *also: str) -> list[str]:
        listed = [line.strip() for line in (self.cleaned_data["outcomes"] or "").split("\n")]
        named = [*listed, *also, *(name for key in self.keys for name in self.allowed(key))]
        spellings: dict[str, str] = {}
        for name in filter(None, named):
            spellings.setdefault(inputs.outcome_key(name), name)
        return list(spellings.values())

    def submit(self) -> Any:
        predictions = {key: self.allowed(key) for key in self.keys}
        new = self.build(inputs.NewCheck, outcomes=self.all_outcomes(), predictions=predictions)
        return checks.add_check(self.actor, self.investigation.id, new)


class PredictForm(NewCheckForm):
    """Sends only what was edited, so several people can fill in one check at once."""

    route = "predict"
    title = "Predict and assign"
    submit_label = "Save"
    seen = HiddenObject()

    def prepare(self) -> None:
        check = self.check = self.find_check()
        self.known = check.outcomes
        rows = [row for row in self.live_rows() if row.stands or row.key in self.data]
        self.add_rows(
            [] if check.predictions_locked and not self.is_bound else rows,
            self.prediction_field,
            "question",
        )
        self.stored = {
            "question": check.question,
            "outcomes": "\n".join(check.outcomes),
            "assignee": check.assignee,
            **{key: "; ".join(check.predictions.get(key, ())) for key in self.keys},
        }
        self.initial.update(self.stored, seen=self.stored)

    def submit(self) -> Any:
        seen = {**self.stored, **self.cleaned_data["seen"]}
        edited = [
            n
            for n in self.stored
            if n in self.data and self.fields[n].has_changed(seen[n], self[n].data)
        ]
        added_meanwhile = set(self.known) - set(str(seen["outcomes"]).split("\n"))
        changes = self.build(
            inputs.CheckChanges,
            edited,
            outcomes=self.all_outcomes(*(name for name in self.known if name in added_meanwhile)),
            predictions={key: self.allowed(key) for key in self.keys if key in edited},
        )
        return checks.update_check(self.actor, self.investigation.id, self.check.id, changes)


def _rating_field(label: str) -> forms.ChoiceField:
    options = [(code, f"{code}: {words}") for code, words in RATING_WORDS.items()]
    return forms.ChoiceField(label=label, choices=[("", "Leave blank"), *options], required=False)


class FindingForm(MatrixForm):
    detail = Text("What exactly did you see?")
    source = Line("Source", hint="Dashboard, trace, log")
    credibility = Choice("How far can it be trusted?", LEVELS, initial="medium", required=False)
    relevance = Choice(
        "How much does it bear on the question?", LEVELS, initial="medium", required=False
    )
    keep_confidence = Tick("Leave the confidences as they are")
    folded = {"Weight": ("credibility", "relevance", "keep_confidence")}

    def result(self, **extra: Any) -> inputs.NewResult:
        given = [name for name, value in self.cleaned_data.items() if value]
        moves = not self.cleaned_data["keep_confidence"]
        return self.build(inputs.NewResult, given, update_confidence=moves, **extra)


class ResultForm(FindingForm):
    route = "record_result"
    title = "Record the result"
    submit_label = "Record result"
    outcome = Choice("Outcome", [])
    field_order = ["outcome"]

    def prepare(self) -> None:
        check = self.check = self.find_check()
        self.intro = check.question
        special = [(OTHER, "None of these"), (COULD_NOT_CHECK, "Could not check")]
        self.offer("outcome", [*zip(check.outcomes, check.outcomes, strict=True), *special])

    def submit(self) -> Any:
        return results.record_result(
            self.actor, self.investigation.id, self.check.id, self.result()
        )


class ObservationForm(FindingForm):
    route = "add_observation"
    title = "Add an observation"
    submit_label = "Add observation"
    intro = "For something that nobody predicted. Its ratings are marked as given after the fact."
    observation = Line("What was seen?", required=True)
    field_order = ["observation"]

    def prepare(self) -> None:
        self.add_rows(
            [row for row in self.live_rows() if row.stands or row.key in self.data],
            _rating_field,
            "observation",
        )

    def submit(self) -> Any:
        what, new = self.cleaned_data["observation"], self.result(ratings=self.typed_rows())
        return results.record_observation(self.actor, self.investigation.id, what, new)


class RateForm(MatrixForm):
    route = "rate"
    title = "Rate blank cells"

    def prepare(self) -> None:
        check = self.check = self.find_check()
        self.intro = check.finding
        rows = [
            row for row in self.live_rows() if row.key not in check.cells or self.data.get(row.key)
        ]
        self.add_rows(rows, _rating_field)

    def submit(self) -> Any:
        new = inputs.NewResult.model_validate({"ratings": self.typed_rows()})
        return results.record_result(self.actor, self.investigation.id, self.check.id, new)


class RetractResultForm(MatrixForm):
    route = "retract_result"
    title = "Retract this result"
    submit_label = "Retract"
    is_destructive = True
    reason = Text("Reason", required=True)

    def prepare(self) -> None:
        self.check = self.find_check()
        self.intro = self.check.finding

    def submit(self) -> Any:
        return results.retract_result(
            self.actor, self.investigation.id, self.check.id, self.build(Reason)
        )
