"""Checks, their results, and observations."""

from typing import Any

from django import forms

from tracker.actions.attachments import Placement
from tracker.actions.inputs import Reason
from tracker.actions.investigations import checks, inputs, ratings, results
from tracker.forms.fields import Choice, Line, Participant, Prose, Text, Tick, lines_of
from tracker.method.errors import NotFound, Refusal
from tracker.method.ranking import COULD_NOT_CHECK, OTHER, RATING_WORDS, Level, outcome_in_words
from tracker.models import Check, Subject
from tracker.queries.investigations.board import BoardRow
from tracker.web.forms.investigations import BoardForm, labelled
from tracker.web.forms.with_files import WithFiles

LEVELS = [(level.value, level.capitalize()) for level in Level]


class MatrixForm(BoardForm):
    """Has a field for each explanation, named by its id. One added meanwhile is left blank."""

    keys: list[str] = []

    def find_check(self) -> Check:
        for check in self.board.checks:
            if check.id == self.ids["check_id"]:
                return check
        raise NotFound("This check is not on the board: it may have been removed meanwhile.")

    def add_rows(self, rows: list[BoardRow], make: Any, after: str | None = None) -> None:
        self.keys = [row.key for row in rows]
        ahead = list(self.fields)[: list(self.fields).index(after) + 1] if after else []
        for key, label in labelled(rows):
            self.fields[key] = make(label)
            if self.request.GET.get("row") == key:
                self.fields[key].widget.attrs["data-first"] = True
        self.order_fields([*ahead, *self.keys])

    def rests_on(self) -> dict[str, str]:
        """The explanations that have a field, as worded. One that came or went is no matter."""
        rows = self.board.by_key
        return {rows[key].explanation.label: rows[key].hypothesis.statement for key in self.keys}

    def matters(self, label: str) -> bool:
        keys = {row.explanation.label: key for key, row in self.board.by_key.items()}
        return label not in keys or (keys[label] in self.keys and bool(self.data.get(keys[label])))

    def check_as_it_stands(self, check: Check) -> dict[str, str]:
        """What gives a result its meaning."""
        rows = self.board.by_key
        return {
            "Check": check.question,
            "Outcomes": "; ".join(check.outcomes),
            **{
                f"Prediction of {rows[key].explanation.label}": (
                    f"{rows[key].hypothesis.statement}: {' or '.join(allowed)}"
                )
                for key, allowed in check.predictions.items()
            },
        }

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
    assignee = Participant("Who will look?", "Anyone")
    field_for = {"predictions": "outcomes"}
    known: list[str] = []

    def prepare(self) -> None:
        self.add_rows(
            [row for row in self.live_rows() if row.stands], self.prediction_field, "question"
        )
        self.offer_people("assignee")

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

    def listed_outcomes(self) -> list[str]:
        lines = (line.strip() for line in (self.cleaned_data["outcomes"] or "").split("\n"))
        return [
            name for line in lines for name in ([line] if line in self.known else lines_of(line))
        ]

    def all_outcomes(self) -> list[str]:
        predicted = (name for key in self.keys for name in self.allowed(key))
        named = [*self.listed_outcomes(), *predicted]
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
    only_edits = True

    def prepare(self) -> None:
        check = self.check = self.find_check()
        self.known = check.outcomes
        rows = [row for row in self.live_rows() if row.stands or row.key in self.data]
        self.add_rows(
            [] if check.predictions_locked and not self.is_bound else rows,
            self.prediction_field,
            "question",
        )
        self.initial.update(
            {key: "; ".join(check.predictions.get(key, ())) for key in self.keys},
            question=check.question,
            outcomes="\n".join(check.outcomes),
            assignee=check.assignee,
        )
        self.offer_people("assignee")

    def rests_on(self) -> dict[str, str]:
        return {**super().rests_on(), str(self["question"].label): self.check.question}

    def matters(self, label: str) -> bool:
        rows = [self.board.by_key[key] for key in self.keys if key in self.edited]
        if label == self["question"].label:
            return bool(rows) or "outcomes" in self.edited
        return any(row.explanation.label == label for row in rows)

    def submit(self) -> Any:
        changes = self.build(
            inputs.CheckChanges,
            self.edited,
            outcomes=self.all_outcomes(),
            predictions={key: self.allowed(key) for key in self.keys if key in self.edited},
        )
        return checks.update_check(self.actor, self.investigation.id, self.check.id, changes)


class RemoveCheckForm(MatrixForm):
    route = "remove_check"
    title = submit_label = "Remove this check"
    intro = "Its predictions go with it. The board’s history keeps both."
    confirmation = "Check removed."
    is_destructive = True

    def rests_on(self) -> dict[str, str]:
        return self.check_as_it_stands(self.find_check())

    def submit(self) -> None:
        checks.remove_check(self.actor, self.investigation.id, self.ids["check_id"])


def _rating_field(label: str) -> forms.ChoiceField:
    options = [(str(code), f"{words} ({code})") for code, words in RATING_WORDS.items()]
    field = forms.ChoiceField(label=label, choices=[("", "Not rated"), *options], required=False)
    field.widget.attrs["data-rating"] = True
    return field


def _credibility_field() -> Choice:
    return Choice("How far can it be trusted?", LEVELS, initial="medium", required=False)


def _relevance_field() -> Choice:
    return Choice(
        "How much does it bear on the question?", LEVELS, initial="medium", required=False
    )


class FindingForm(MatrixForm, WithFiles):
    detail = Prose("What exactly did you see?")
    source = Line("Source", hint="Dashboard, trace, log")
    credibility = _credibility_field()
    relevance = _relevance_field()
    keep_confidence = Tick("Leave the confidences as they are")
    folded = {"Weight": ("credibility", "relevance", "keep_confidence")}

    def place_of_files(self, made: Any) -> tuple[Subject, Placement]:
        """An observation is the board's newest check."""
        return self.investigation, Placement(
            check_id=self.ids.get("check_id") or made.checks[-1].id
        )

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
        special = [(OTHER, outcome_in_words(OTHER)), (COULD_NOT_CHECK, "Could not check")]
        self.offer("outcome", [*zip(check.outcomes, check.outcomes, strict=True), *special])

    def rests_on(self) -> dict[str, str]:
        return self.check_as_it_stands(self.check)

    def matters(self, label: str) -> bool:
        # If someone else has recorded it, the action says so.
        return not self.check.result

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
    field_for = {"question": "observation"}

    def prepare(self) -> None:
        self.add_rows(
            [row for row in self.live_rows() if row.stands or row.key in self.data],
            _rating_field,
            "observation",
        )

    def submit(self) -> Any:
        if not self.typed_rows():
            raise Refusal("Rate it for at least one explanation.")
        what, new = self.cleaned_data["observation"], self.result(ratings=self.typed_rows())
        return results.record_observation(self.actor, self.investigation.id, what, new)


class RateForm(MatrixForm):
    route = "rate"
    title = "Rate"
    only_edits = True
    credibility = _credibility_field()
    relevance = _relevance_field()
    reason = Line("Why the correction?", help_text="The old rating stays in the history.")
    folded = {"Weight": ("credibility", "relevance")}

    def prepare(self) -> None:
        check = self.check = self.find_check()
        self.intro = check.finding
        by_prediction = {key for key, cell in check.cells.items() if not cell["after_the_fact"]}
        self.add_rows(
            [row for row in self.live_rows() if row.key not in by_prediction], _rating_field
        )
        self.initial.update({key: check.rating_of(key) for key in self.keys})
        if check.is_observation:
            weighed = check.result or next(reversed(check.retractions), None)
            self.initial.update(
                credibility=weighed["credibility"] if weighed else Level.MEDIUM,
                relevance=weighed["relevance"] if weighed else Level.MEDIUM,
            )
        else:
            del self.fields["credibility"], self.fields["relevance"]
        if check.cells.keys() <= by_prediction:
            del self.fields["reason"]

    def rests_on(self) -> dict[str, str]:
        return {**super().rests_on(), "Finding": self.check.finding}

    def matters(self, label: str) -> bool:
        rows = [self.board.by_key[key] for key in self.keys if key in self.edited]
        return label in ("Finding", *(row.explanation.label for row in rows))

    def submit(self) -> Any:
        typed = self.cleaned_data
        changes = self.build(
            inputs.RatingChanges,
            self.edited,
            ratings={key: typed[key] or None for key in self.keys if key in self.edited},
            reason=typed.get("reason"),
        )
        return ratings.change_ratings(self.actor, self.investigation.id, self.check.id, changes)


class RetractResultForm(MatrixForm):
    route = "retract_result"
    title = "Retract this result"
    submit_label = "Retract"
    is_destructive = True
    reason = Text("Reason", required=True)

    def prepare(self) -> None:
        self.check = self.find_check()
        self.intro = self.check.finding

    def rests_on(self) -> dict[str, str]:
        result = self.check.result
        return {
            "Result": f"{self.intro}, by {result['created_by']}. {result['detail'] or ''}"
            if result
            else ""
        }

    def matters(self, label: str) -> bool:
        return bool(self.check.result)

    def submit(self) -> Any:
        return results.retract_result(
            self.actor, self.investigation.id, self.check.id, self.build(Reason)
        )
