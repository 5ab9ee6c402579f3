"""Surveys, their findings, and looks."""

from typing import Any

from django import forms

from tracker.actions.investigations import surveys
from tracker.forms.fields import Instant, Line, Text
from tracker.investigator.looking import take_look
from tracker.investigator.queue import start_survey
from tracker.method.probes import NewLook
from tracker.queries.investigations.surveys import latest_survey
from tracker.queries.sources import sources_of
from tracker.web.forms.base import UNCHANGED, ShowAgain
from tracker.web.forms.investigations import BoardForm


class SurveyForm(BoardForm):
    route = "survey"
    title = submit_label = "Survey the sources"

    def submit(self) -> Any:
        start_survey(self.actor, self.investigation.id, self.build(surveys.NewSurvey))


class SurveyAgainForm(SurveyForm):
    route = "survey_again"
    title = submit_label = "Survey again"

    def submit(self) -> Any:
        last = latest_survey(self.investigation)
        # A period that ran up to the time of asking grows.
        until = last.until if last.until < last.created_at else None
        again = surveys.NewSurvey(since=last.since, until=until)
        start_survey(self.actor, self.investigation.id, again)


class SurveyPeriodForm(SurveyForm):
    route = "survey_period"
    title = "Survey another period"
    intro = "It compares this period with the hours before it."
    since = Instant("When did the trouble begin?", required=True)
    until = Instant("Until", help_text="Left empty, it reads up to a day.")

    def prepare(self) -> None:
        self.suggest(since=self.investigation.started_at.isoformat())


class FindingAsExplanationForm(BoardForm):
    route = "finding_as_explanation"
    title = submit_label = "Add as an explanation"
    confirmation = (
        "It is on the board, untested. Reword it as a claim, add a rival, and then a check on "
        "which they disagree."
    )
    role: surveys.FindingRole = "explanation"

    def submit(self) -> Any:
        where = self.investigation.id, self.ids["survey_id"], self.ids["rank"]
        written = surveys.adopt_finding(self.actor, *where, self.role)
        return written if written.value else UNCHANGED


class FindingAsObservationForm(FindingAsExplanationForm):
    route = "finding_as_observation"
    title = submit_label = "Add as an observation"
    confirmation = "It is on the board. Rate how it fits each explanation."
    role = "observation"


class LookForm(BoardForm):
    route = "look"
    template_name = "forms/look.html"
    title = "Look at a source"
    submit_label = "Look"
    intro = "The look is kept here. A prediction that is made after its answer was seen is no test."
    source = forms.ChoiceField()
    query = Text("Query", required=True)
    since = Instant("From")
    until = Instant("Until")
    count_by = Line("Count by", hint="minute, pattern, file, or a field like host")
    exclude = Line("Leave out lines that match")
    only_files = Line("Only these files", hint="api/*.log")
    context = forms.IntegerField(
        label="Lines around each match", required=False, min_value=0, max_value=5
    )
    field_for = {"files": "only_files"}
    folded = {
        "Period": ("since", "until"),
        "For logs": ("count_by", "exclude", "only_files", "context"),
    }

    def prepare(self) -> None:
        self.sources = list(sources_of(self.actor.workspace))
        self.offer("source", [(each.name, f"{each.name} ({each.kind})") for each in self.sources])
        self.answer: str | None = None

    def rests_on(self) -> dict[str, str]:
        # With nothing to compare, no lock is held while the source is read.
        return {}

    def submit(self) -> Any:
        typed = self.cleaned_data
        new = self.build(NewLook, files=typed["only_files"], context=typed["context"] or 0)
        self.answer = take_look(self.actor, typed["source"], new, self.investigation.id)["answer"]
        return ShowAgain()
