"""One case, from its alert to a graded draft. Django has to be set up first."""

import json
import re

from benchmarks.outages.staging import stage
from tracker.access.actor import Actor
from tracker.actions import sources, workspaces
from tracker.actions.investigations import explanations, inputs, runs, surveys
from tracker.investigator.looking import survey_now
from tracker.investigator.runner import execute
from tracker.models import Hypothesis, Run

CLUES_READ = 10


class Trial:
    """`answer` is None where the data holds no cause."""

    def __init__(self, name, case, answer, folder):
        self.name, self.answer = name, answer
        workspace = workspaces.ensure_workspace(workspaces.NewWorkspace(slug=f"case-{name}"))
        self.actor = Actor.of_command(workspace, "on-call")
        staged, self.hashes = stage(case, folder)
        for source, (kind, location) in staged.items():
            definition = sources.SourceDefinition(
                name=f"{source}-{workspace.pk}", kind=kind, location=str(location)
            )
            sources.define_source(definition, {workspace})
        alert = json.loads((case / "alert.json").read_text())
        self.flags = [
            each["flag"] for each in json.loads((case / "context/flags.json").read_text())
        ]
        new = inputs.NewInvestigation(
            question=f"Why this alert? {alert['summary']}",
            context=f"The alert: {json.dumps(alert)}",
            started_at=alert["fired_at"],
        )
        self.investigation = explanations.open_investigation(self.actor, new).value.investigation

    @property
    def guilty(self):
        """The start of the guilty commit's hash, if there is one."""
        return self.hashes.get(self.answer["root_cause_commit"], "")[:7] or None

    def survey(self):
        """Its first findings, and the rank of the clue among all of them.

        The clue is the guilty commit or, with none, a new error from the first service to fail.
        """
        findings = [
            each
            for _, each in survey_now(
                self.actor, self.investigation.id, surveys.NewSurvey()
            ).findings
        ]
        clue = self.answer and (
            self.guilty or f"New error from {self.answer['first_failing_service']}"
        )
        return findings[:CLUES_READ], next(
            (f.rank for f in findings if clue and clue in f.text), None
        )

    def run(self):
        run = runs.open_run(self.actor, self.investigation.id, runs.NewRun(mode="model")).value
        execute(str(run.id))
        return Run.objects.get(id=run.id)

    def causes(self, run):
        ids = run.draft["cause_ids"] if run.draft else []
        return list(Hypothesis.objects.filter(id__in=ids).values_list("statement", flat=True))

    def grade(self, run):
        """Right is the guilty commit named first or, with none, no commit or flag named at all."""
        if not (causes := self.causes(run)):
            return "Not found" if run.draft else "failed"
        known = {each[:7] for each in self.hashes.values()}
        named = [
            h[:7] for h in re.findall(r"\b[0-9a-f]{7,40}\b", " ".join(causes)) if h[:7] in known
        ]
        if not self.answer:
            return "wrong"
        if self.guilty:
            return "right" if named[:1] == [self.guilty] else "wrong"
        return "wrong" if named or any(flag in " ".join(causes) for flag in self.flags) else "right"
