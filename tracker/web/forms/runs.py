"""Probes, and the runs that carry them out."""

import re
from typing import Any

from django import forms

from tracker.actions.investigations import checks, inputs, runs
from tracker.forms.fields import Instant, Line, Text
from tracker.investigator import sources
from tracker.investigator.queue import start_run
from tracker.method.errors import InvalidField
from tracker.method.gate import quoted
from tracker.method.probes import Probe
from tracker.method.ranking import OTHER, outcome_in_words
from tracker.models import RunMode
from tracker.queries.sources import sources_of
from tracker.web.forms.base import ShowAgain
from tracker.web.forms.checks import MatrixForm
from tracker.web.forms.investigations import BoardForm

_THRESHOLD = re.compile(r"(<=|>=|==?|<|>)\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*:\s*(.+)")


def _thresholds(typed: str) -> list[dict[str, str]]:
    lines = [line.strip() for line in typed.split("\n") if line.strip()]
    thresholds = []
    for line in lines:
        if not (found := _THRESHOLD.fullmatch(line)):
            raise InvalidField("thresholds", f"Write “{line[:80]}” like “>= 10: many”.")
        op, value, outcome = found.groups()
        thresholds.append({"op": "==" if op == "=" else op, "value": value, "outcome": outcome})
    return thresholds


class ProbeForm(MatrixForm):
    route = "probe"
    template_name = "forms/probe.html"
    title = "Probe"
    submit_label = "Save probe"
    source = forms.ChoiceField(required=False)
    query = Text("Query")
    thresholds = Text("Thresholds, one on each line")
    otherwise = forms.ChoiceField(label="If none holds", required=False)
    since = Instant("From")
    until = Instant("Until")
    only_files = Line("Only these log files", hint="api/*.log")
    field_for = {"files": "only_files", "probe": "thresholds"}
    folded = {"Period and files": ("since", "until", "only_files")}

    def prepare(self) -> None:
        check = self.check = self.find_check()
        self.sources = list(sources_of(self.actor.workspace))
        self.holds: str | None = None
        self.intro = f"A probe answers {quoted(check.question)} with one number from a source."
        named = [(each.name, f"{each.name} ({each.kind})") for each in self.sources]
        self.offer("source", [*named, ("", "None: do this check by hand")])
        example = f"> 0: {next(iter(check.outcomes), 'yes')}"
        thresholds = self.fields["thresholds"]
        thresholds.widget.attrs["placeholder"] = example
        thresholds.help_text = "The first that holds counts."
        if check.outcomes:
            thresholds.help_text += f" Outcomes: {', '.join(check.outcomes)}."
            self.offer(
                "otherwise", [(each, outcome_in_words(each)) for each in (*check.outcomes, OTHER)]
            )
        else:
            thresholds.help_text += " The outcomes named here become the check’s."
            self.fields["otherwise"] = Line("If none holds", hint="no")
        if probe := check.probe:
            lines = (f"{t['op']} {t['value']:.15g}: {t['outcome']}" for t in probe["thresholds"])
            self.initial.update(
                probe,
                thresholds="\n".join(lines),
                otherwise=probe["otherwise"] or OTHER,
                only_files=probe["files"],
            )
            self.only_edits = "describe" not in self.data
        else:
            self.suggest(
                source=named and named[0][0],
                otherwise=(check.outcomes and check.outcomes[-1]) or None,
            )

    def rests_on(self) -> dict[str, str]:
        probe = self.check.probe
        return {
            "Check": self.check.question,
            "Source": probe["source"] if probe else "",
            "Query": probe["query"] if probe else "",
        }

    def matters(self, label: str) -> bool:
        """Thresholds read a query's number, and a query reads a source."""
        answers = {"Source": "query", "Query": "thresholds"}
        return label not in answers or answers[label] in self.edited or not self.check.probe

    def submit(self) -> Any:
        typed = self.cleaned_data
        if "describe" in self.data:
            self.holds = (
                sources.describe_for(self.actor, typed["source"]) if typed["source"] else None
            )
            return ShowAgain()
        probe = None
        if typed["source"]:
            for name in ("query", "thresholds"):
                if not typed[name]:
                    raise InvalidField(name, "A probe needs this.")
            thresholds = _thresholds(typed["thresholds"])
            for name, words in (("since", "From"), ("until", "Until")):
                if re.search(rf"[:$]{name}\b", typed["query"]) and not typed[name]:
                    raise InvalidField(name, f"The query uses this, so fill in {words}.")
            probe = self.build(Probe, thresholds=thresholds, files=typed["only_files"])
        elif not self.check.probe:
            raise InvalidField("source", "A probe needs a source. To check by hand, cancel this.")
        changes = inputs.CheckChanges(probe=probe)
        return checks.update_check(self.actor, self.investigation.id, self.check.id, changes)


class RunAgainForm(MatrixForm):
    route = "run_again"
    title = submit_label = "Let it run again"
    confirmation = "The next run will include this probe."

    def submit(self) -> Any:
        changes = inputs.CheckChanges(run_again=True)
        return checks.update_check(self.actor, self.investigation.id, self.ids["check_id"], changes)


class RunProbesForm(BoardForm):
    route = "run_probes"
    title = submit_label = "Run the probes"
    mode = RunMode.PROBES

    def submit(self) -> Any:
        return start_run(self.actor, self.investigation.id, runs.NewRun(mode=self.mode))


class RunModelForm(RunProbesForm):
    route = "run_model"
    title = submit_label = "Let the model investigate"
    mode = RunMode.MODEL


class StopRunForm(BoardForm):
    route = "stop_run"
    title = submit_label = "Stop the run"

    def submit(self) -> Any:
        return runs.stop_run(self.actor, self.investigation.id, self.ids["run_id"])
