"""Adding a rival, a part or a premise: a new hypothesis, or one found by search."""

from typing import Any, ClassVar

from django import forms

from tracker.actions import inputs, relationships
from tracker.method import limits
from tracker.method.errors import InvalidField
from tracker.method.signals import RelationshipType
from tracker.models import Hypothesis
from tracker.queries.hypotheses import link_candidates
from tracker.queries.lookup import find
from tracker.queries.relationships import links_touching
from tracker.web.forms.base import HypothesisForm, ShowAgain
from tracker.web.forms.fields import Confidence, Number, Text, Tick


class LinkForm(HypothesisForm):
    template_name = "forms/link.html"
    relationship_type: ClassVar[RelationshipType]
    existing = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def metadata(self) -> dict[str, Any]:
        return {}

    def statements(self) -> list[str]:
        return [self.cleaned_data["statement"]]

    def matches(self) -> list[Hypothesis]:
        typed = self.data.get("statement") or self.request.GET.get("statement", "")
        return link_candidates(self.hypothesis, self.relationship_type, typed)

    def submit(self) -> Any:
        # Without JavaScript, the search button sends the form to have it shown with its matches.
        if "find" in self.data:
            return ShowAgain()
        link = {"relationship_type": self.relationship_type, "metadata": self.metadata() or None}
        if target_id := self.cleaned_data["existing"]:
            new = inputs.NewRelationship.model_validate({**link, "target_hypothesis_id": target_id})
            return relationships.link_hypotheses(self.actor, self.hypothesis.id, new)
        targets = [
            self.build(inputs.NewHypothesis, statement=statement, status="active")
            for statement in self.statements()
        ]
        return relationships.link_new_hypotheses(
            self.actor, self.hypothesis.id, inputs.Link.model_validate(link), targets
        )


class RivalForm(LinkForm):
    route = "add_rival"
    relationship_type = RelationshipType.COMPETES_WITH
    title = "Add a rival"
    submit_label = "Add rival"
    statement = Text("What else could explain it?", required=True, hint="Write one, or search")
    confidence = Confidence()
    compatible = Tick("Both could be true")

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
        lines = [line for line in self.cleaned_data["statement"].split("\n") if line.strip()]
        if len(lines) > limits.RELATIONSHIPS:
            raise InvalidField("statement", f"Give at most {limits.RELATIONSHIPS} parts.")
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


class UnlinkForm(HypothesisForm):
    route = "unlink"
    title = submit_label = "Remove this link"
    intro = "Both hypotheses stay, and each timeline notes the removal."
    is_destructive = True

    def prepare(self) -> None:
        self.link = find(links_touching([self.hypothesis.id]), self.ids["link_id"], "relationship")

    def submit(self) -> None:
        relationships.unlink_hypotheses(self.actor, self.hypothesis.id, self.link.id)
