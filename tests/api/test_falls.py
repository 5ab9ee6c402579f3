"""The gate counts only a fall that the author really made, and keeps every caution shown."""

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.conftest import page_of, signed_in
from tests.support.agent import codes, id_of
from tests.support.forms import OpenForm, send_form


def passed(api, path):
    return {check["id"] for check in api.get(f"{path}/gate")["checks"] if check["passed"]}


def retract(api, path, evidence, **more):
    return api.post(f"{path}/evidence/{evidence['id']}/retract", 200, reason="A slip", **more)


def test_undoing_a_mistake_is_no_fall(api):
    path = api.testing(confidence=0.83, falsification_criteria="Misses are fast")
    api.link(path, "competes_with", api.claim("It is DNS"))
    api.add_evidence(path, "neutral", tests_criteria=True)
    slip = api.add_evidence(path, auto_update=True)
    assert round(api.get(path)["confidence"], 2) == 0.88
    retract(api, path, slip, confidence=0.83)
    assert passed(api, path) == {"criteria_first", "searched", "counter_evidence", "rivals"}
    api.patch(path, confidence=0.8)
    assert len(passed(api, path)) == 5


@pytest.mark.parametrize(
    ("finding", "counts"),
    [
        ({"evidence_type": "neutral", "auto_update": True}, False),
        ({"evidence_type": "neutral", "auto_update": True, "strength": 1}, False),
        ({"evidence_type": "contradicting", "confidence": 0.895}, False),
        ({"evidence_type": "supporting", "likelihood_ratio": 0.2}, False),
        ({"evidence_type": "contradicting", "confidence": 0.89}, True),
        ({"evidence_type": "neutral", "confidence": 0.8}, True),
    ],
)
def test_which_steps_down_count(api, finding, counts):
    path = api.testing(confidence=0.9)
    api.add_evidence(path, **finding)
    assert api.get(path)["confidence"] < 0.9
    assert ("confidence_fell" in passed(api, path)) == counts


findings = st.fixed_dictionaries(
    {
        "evidence_type": st.sampled_from(["supporting", "contradicting", "neutral"]),
        "tests_criteria": st.booleans(),
    }
).flatmap(
    lambda finding: st.sampled_from(
        [{}, {"auto_update": True}]
        + [{"likelihood_ratio": ratio} for ratio in (0.2, 5)]
        + [{"confidence": confidence} for confidence in (0, 0.3, 0.88, 1)]
    ).map(lambda move: {**finding, **move})
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    opening=st.sampled_from([None, 0, 0.2, 0.83, 1]),
    earlier=st.lists(findings, max_size=2),
    slips=st.lists(findings, min_size=1, max_size=3),
    restore_with_retraction=st.booleans(),
)
def test_a_slip_taken_back_passes_no_check(api, opening, earlier, slips, restore_with_retraction):
    with transaction.atomic():
        path = api.testing(confidence=opening)
        api.patch(path, falsification_criteria="Stated late")
        for finding in earlier:
            api.add_evidence(path, **finding)
        before, confidence = passed(api, path), api.get(path)["confidence"]
        *first, last = [api.add_evidence(path, **finding) for finding in slips]
        for evidence in first:
            retract(api, path, evidence)
        retract(api, path, last, **({"confidence": confidence} if restore_with_retraction else {}))
        api.patch(path, confidence=confidence)
        assert passed(api, path) <= before
        transaction.set_rollback(True)


def test_a_fall_on_supporting_evidence_draws_a_hint(api):
    found = api.add_evidence(api.testing(confidence=0.6), likelihood_ratio=0.2)
    assert "fall_on_support" in codes(found["warnings"])


def test_a_ratio_with_a_thousands_comma_is_asked_about(api, member):
    path = api.testing(confidence=0.6)
    typed = {"content": "Seen", "evidence_type": "supporting", "likelihood_ratio": "1,000"}
    form = send_form(signed_in(member), f"{page_of(path)}evidence/", **typed)
    assert ("Type 1000" in form.text, api.get(path)["confidence"]) == (True, 0.6)


def test_retracted_evidence_leaves_the_audit_and_the_rivals_inbox(api):
    path, rivals_author = api.testing(confidence=0.5), api.named("rival")
    api.link(path, "competes_with", rivals_author.claim("It is DNS"))
    api.patch(path, confidence=0.6)
    against = api.add_evidence(path, "contradicting", auto_update=True)
    assert "competing_evidence_added" in {item["event_type"] for item in rivals_author.inbox()}
    retract(api, path, against, confidence=0.6)
    assert not [item for item in rivals_author.inbox() if "evidence" in item["event_type"]]
    [row] = [each for each in api.step("audit") if each["hypothesis_id"] == id_of(path)]
    assert "only ever risen" in str(row)


def test_a_rival_who_read_of_the_evidence_hears_that_it_was_retracted(api):
    path, rivals_author = api.testing(), api.named("rival")
    rival = rivals_author.claim("It is DNS")
    api.link(path, "competes_with", rival)
    against = api.add_evidence(path, "contradicting")
    rivals_author.patch(rival, confidence=0.7)
    retract(api, path, against)
    assert [item["event_type"] for item in rivals_author.inbox()] == [
        "competing_evidence_retracted"
    ]


def test_a_final_confidence_cannot_remove_a_caution_from_the_record(api, member):
    path = api.earned()
    api.patch(path, confidence=0.4)
    form = OpenForm(signed_in(member), f"{page_of(path)}conclude/supported/")
    assert form.send(cautions=["low_confidence"], sureness="90").was_saved
    [caution] = api.get(f"{path}/gate")["cautions"]
    assert caution["message"] == "Supporting at only 40% confidence."
