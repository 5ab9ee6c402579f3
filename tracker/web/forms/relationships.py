"""Adding a rival, a part or a premise: a new hypothesis, or one found by search."""

from typing import Any, ClassVar

from django import forms

from tracker.actions import inputs, relationships
from tracker.forms.fields import Choice, Confidence, Number, Text, Tick, lines_of
from tracker.method import limits
from tracker.method.errors import InvalidField
from tracker.method.fields import is_same_text
from tracker.method.links import RelationshipType
from tracker.method.wording import quoted
from tracker.models import Hypothesis
from tracker.queries.hypotheses import link_candidates
from tracker.queries.lookup import find
from tracker.queries.relationships import links_touching, neighbourhood
from tracker.web.forms.base import HypothesisForm, ShowAgain

OWN_CONFIDENCE = "One that is on record brings its own confidence. Clear this to link it."


class LinkForm(HypothesisForm):
    template_name = "forms/link.html"
    relationship_type: ClassVar[RelationshipType]
    existing = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def metadata(self) -> dict[str, Any]:
        return {}

    def statements(self) -> list[str]:
        return [self.cleaned_data["statement"]]

    def joins_contest(self) -> bool:
        return False

    def matches(self) -> list[Hypothesis]:
        typed = self.data.get("statement") or self.request.GET.get("statement", "")
        return link_candidates(self.hypothesis, self.relationship_type, typed)

    def submit(self) -> Any:
        # Without JavaScript, the search button sends the form to have it shown with its matches.
        if "find" in self.data:
            return ShowAgain()
        link = {"relationship_type": self.relationship_type, "metadata": self.metadata() or None}
        if target_id := self.cleaned_data["existing"]:
            if self.cleaned_data.get("confidence") is not None:
                raise InvalidField("confidence", OWN_CONFIDENCE)
            new = inputs.NewRelationship.model_validate({**link, "target_hypothesis_id": target_id})
            return relationships.link_hypotheses(
                self.actor, self.hypothesis.id, new, whole_contest=self.joins_contest()
            )
        targets = [
            self.build(inputs.NewHypothesis, statement=statement, status="active")
            for statement in self.statements()
        ]
        return relationships.link_new_hypotheses(
            self.actor,
            self.hypothesis.id,
            inputs.Link.model_validate(link),
            targets,
            whole_contest=self.joins_contest(),
        )


class RivalForm(LinkForm):
    route = "add_rival"
    relationship_type = RelationshipType.COMPETES_WITH
    title = "Add a rival"
    submit_label = "Add rival"
    statement = Text("What else could explain it?", required=True, hint="Write one, or search")
    confidence = Confidence()
    contest = Choice(
        "It competes with",
        [("all", "This claim and its rivals"), ("one", "This claim only")],
        required=False,
    )
    compatible = Tick("Both could be true")

    def prepare(self) -> None:
        self.usual_contest = "all" if self.request.GET.get("contest") == "all" else "one"
        self.suggest(contest=self.usual_contest)
        if not (self.data.get("contest") or neighbourhood(self.hypothesis).rivals):
            del self.fields["contest"]

    def joins_contest(self) -> bool:
        return (self.cleaned_data.get("contest") or self.usual_contest) == "all"

    def metadata(self) -> dict[str, Any]:
        return {"exclusive": False} if self.cleaned_data["compatible"] else {}


class PartsForm(LinkForm):
    route = "add_parts"
    relationship_type = RelationshipType.DECOMPOSES_INTO
    title = "Split into parts"
    submit_label = "Add parts"
    statement = Text(
        "Testable parts, one on each line",
        required=True,
        rows=3,
        hint="Type new parts, or search for existing ones",
    )
    weight = Number("Weight", hint="1")
    critical = Tick("Critical: if it is refuted, the whole is in doubt")

    def metadata(self) -> dict[str, Any]:
        weight = self.cleaned_data["weight"]
        return {
            **({} if weight is None else {"weight": weight}),
            **({"critical": True} if self.cleaned_data["critical"] else {}),
        }

    def statements(self) -> list[str]:
        lines = lines_of(self.cleaned_data["statement"])
        if len(lines) > limits.RELATIONSHIPS:
            raise InvalidField("statement", f"Give at most {limits.RELATIONSHIPS} parts.")
        for index, line in enumerate(lines):
            if any(is_same_text(line, earlier) for earlier in lines[:index]):
                raise InvalidField("statement", f"{quoted(line)} is listed twice.")
        return lines


class PremiseForm(LinkForm):
    route = "add_premise"
    relationship_type = RelationshipType.DEPENDS_ON
    title = "Add a dependency"
    submit_label = "Add dependency"
    statement = Text("What must be true first?", required=True, hint="Write one, or search")
    confidence = Confidence()


class NullRivalForm(HypothesisForm):
    route = "null_rival"
    title = submit_label = "Make the null hypothesis a rival"

    def submit(self) -> Any:
        return relationships.rival_from_null(self.actor, self.hypothesis.id)


class CompleteContestForm(HypothesisForm):
    route = "complete_contest"
    title = submit_label = "Make them all compete"
    confirmation = "Each is now a rival of every other."

    def submit(self) -> Any:
        return relationships.complete_contest(self.actor, self.hypothesis.id)


class UnlinkForm(HypothesisForm):
    route = "unlink"
    title = submit_label = "Remove this link"
    intro = "Both hypotheses stay, and each timeline notes the removal."
    is_destructive = True

    def prepare(self) -> None:
        self.link = find(links_touching([self.hypothesis.id]), self.ids["link_id"], "relationship")

    def rests_on(self) -> dict[str, str]:
        return {}

    def submit(self) -> None:
        relationships.unlink_hypotheses(self.actor, self.hypothesis.id, self.link.id)
