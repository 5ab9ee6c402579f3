import pytest

from tests.support.agent import codes


@pytest.mark.parametrize(
    ("given", "after", "method"),
    [
        ({}, 0.4, None),
        ({"confidence": 0.5}, 0.5, "stated"),
        ({"auto_update": True}, 0.58, "weighted"),
        ({"auto_update": True, "strength": 0.7}, 0.652, "weighted"),
        ({"likelihood_ratio": 3}, 2 / 3, "likelihood_ratio"),
        ({"likelihood_ratio": 1e300}, 0.99, "likelihood_ratio"),
    ],
)
def test_the_ways_that_evidence_moves_confidence(api, given, after, method):
    found = api.add_evidence(api.claim(confidence=0.4), **given)
    assert (found["confidence_before"], found["update_method"]) == (0.4, method)
    assert found["confidence_after"] == found["hypothesis"]["confidence"] == pytest.approx(after)
    assert (found["hypothesis"]["status"], found["hypothesis"]["version"]) == ("draft", 2)


def test_a_rise_on_contradicting_evidence_is_logged(api):
    path = api.claim(confidence=0.4)
    found = api.add_evidence(path, "contradicting", confidence=0.5)
    [event] = api.events(path, "confidence_contradiction_warning")
    assert "confirmation bias" in event["data"]["warning"]
    assert event["data"]["evidence_id"] == found["id"]
    assert "confidence_contradiction_warning" in codes(found["warnings"])


def test_hints_warn_and_never_refuse(api):
    path = api.claim(confidence=0.6)
    assert not api.add_evidence(path, "contradicting", confidence=0.55)["warnings"]
    assert codes(api.add_evidence(path, confidence=0.95)["warnings"]) == {
        "large_step",
        "lopsided_step",
        "near_certain_without_search",
        "no_criteria",
        "no_rival",
    }


def test_retracted_evidence_stays_in_view_and_stops_counting(api):
    path = api.testing(confidence=0.5)
    first = api.add_evidence(path, "contradicting", confidence=0.3)
    second = api.add_evidence(path, "neutral")
    retracted = api.post(f"{path}/evidence/{first['id']}/retract", 200, reason="Wrong host")
    assert retracted["retracted_at"]
    assert retracted["hypothesis"]["confidence"] == 0.3
    assert retracted["hypothesis"]["evidence_counts"] == {
        "supporting": 0,
        "contradicting": 0,
        "neutral": 1,
    }
    assert [item["id"] for item in api.get(f"{path}/evidence")["items"]] == [
        second["id"],
        first["id"],
    ]
    api.post(f"{path}/evidence/{first['id']}/retract", 409, reason="Again")
    restated = api.post(
        f"{path}/evidence/{second['id']}/retract", 200, reason="Too", confidence=0.5
    )
    assert restated["hypothesis"]["confidence"] == 0.5


def test_a_retraction_never_moves_a_conclusion(api):
    path = api.testing()
    retract = f"{path}/evidence/{api.add_evidence(path)['id']}/retract"
    api.patch(path, status="supported")
    api.post(retract, 409, reason="Faulty", confidence=0.1)
    assert api.get(f"{path}/evidence")["items"][0]["retracted_at"] is None
    assert api.post(retract, 200, reason="Faulty")["hypothesis"]["status"] == "supported"


def test_evidence_belongs_to_its_own_hypothesis(api):
    found = api.add_evidence(api.claim())
    api.post(f"{api.claim()}/evidence/{found['id']}/retract", 404, reason="Not mine")
