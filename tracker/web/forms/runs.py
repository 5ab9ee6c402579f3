"""Probes, and the runs that carry them out."""

import re
from typing import Any

from django import forms

from tracker.actions.investigations import checks, inputs, runs
from tracker.forms.fields import Instant, Line, Text
from tracker.investigator import sources
from tracker.investigator.looking import take_look
from tracker.investigator.queue import start_run
from tracker.method.errors import InvalidField
from tracker.method.probes import Measurement, NewLook, Probe
from tracker.method.ranking import OTHER, outcome_in_words
from tracker.method.wording import quoted
from tracker.models import RunMode
from tracker.queries.sources import sources_of
from tracker.web.forms.base import ShowAgain
from tracker.web.forms.checks import MatrixForm
from tracker.web.forms.investigations import BoardForm

_THRESHOLD = re.compile(r"(<=|>=|==?|<|>)\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*:\s*(.+)")
_COMPARISONS = [
    ("", "The query’s own, with no baseline"),
    ("ratio", "The query’s, divided by the baseline’s"),
    ("difference", "The query’s, less the baseline’s"),
]
_OF_BASELINE = ("query", "exclude", "files", "since", "until")


def _thresholds(typed: str) -> list[dict[str, str]]:
    lines = [line.strip() for line in typed.split("\n") if line.strip()]
    thresholds = []
    for line in lines:
        if not (found := _THRESHOLD.fullmatch(line)):
            raise InvalidField(
                "thresholds",
                f"Write “{line[:80]}” as a comparison, a colon and an outcome: “>= 10: many”.",
            )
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
    exclude = Line("Leave out lines or paths that match")
    compare = forms.ChoiceField(label="The number is", required=False, choices=_COMPARISONS)
    baseline_query = Text("The baseline’s query", help_text="Left empty, it is the same.")
    baseline_exclude = Line("The baseline leaves out")
    baseline_files = Line("The baseline’s log files")
    baseline_since = Instant("The baseline is from")
    baseline_until = Instant("The baseline is until")
    field_for = {"files": "only_files", "probe": "thresholds", "baseline": "compare"}
    folded = {
        "Period and files": ("since", "until", "only_files", "exclude"),
        "Compare with a baseline": ("compare", *(f"baseline_{name}" for name in _OF_BASELINE)),
    }

    def prepare(self) -> None:
        check = self.check = self.find_check()
        self.sources = list(sources_of(self.actor.workspace))
        self.holds: str | None = None
        self.intro = f"A probe answers {quoted(check.question)} with one number from a source."
        named = [(each.name, f"{each.name} ({each.kind})") for each in self.sources]
        self.offer("source", [*named, ("", "None: do this check by hand")])
        # Finding something is most often a yes.
        outcomes = sorted(check.outcomes, key=lambda each: each.casefold() != "yes")
        example = f"> 0: {next(iter(outcomes), 'yes')}"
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
            baseline: Any = probe.get("baseline", {})
            self.initial.update({f"baseline_{name}": baseline.get(name) for name in _OF_BASELINE})
            self.initial.update(compare=baseline.get("compare", ""), exclude=probe.get("exclude"))
            self.only_edits = not {"describe", "try"} & set(self.data)
        else:
            self.suggest(
                source=named and named[0][0],
                otherwise=outcomes[-1] if outcomes else None,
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

    def _baseline(self) -> dict[str, Any] | None:
        given = {name: self.cleaned_data[f"baseline_{name}"] for name in _OF_BASELINE}
        if any(given.values()) and not self.cleaned_data["compare"]:
            raise InvalidField("compare", "Say how to compare, or empty the baseline’s fields.")
        return {**given, "compare": compare} if (compare := self.cleaned_data["compare"]) else None

    def _try(self) -> ShowAgain:
        typed = self.cleaned_data
        for name in ("source", "query"):
            if not typed[name]:
                raise InvalidField(name, "Trying it needs this.")
        asked = self.build(Measurement, files=typed["only_files"], baseline=self._baseline())
        looks = [
            take_look(self.actor, each.source, NewLook(**dict(each)), self.investigation.id)
            for each in asked.with_periods_in_utc(self.actor.workspace.zone).queries()
        ]
        self.holds = "\n\nBaseline: ".join(look["answer"] for look in looks)
        return ShowAgain()

    def submit(self) -> Any:
        typed = self.cleaned_data
        if "try" in self.data:
            return self._try()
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
            probe = self.build(
                Probe, thresholds=thresholds, files=typed["only_files"], baseline=self._baseline()
            )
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
