from tests.conftest import configure
from tests.support.agent import codes

CHECKS = ["criteria_first", "searched", "counter_evidence", "rivals", "confidence_fell"]


def met(api, path):
    return [check["id"] for check in api.get(f"{path}/gate")["checks"] if check["passed"]]


def detail(api, path, check_id):
    return api.get(f"{path}/gate")["checks"][CHECKS.index(check_id)]["detail"]


def test_each_check_follows_the_record(api):
    path = api.testing(falsification_criteria="Misses are fast", confidence=0.8)
    steps = [
        lambda: api.patch(path, disconfirmation_search="Read a week of traces"),
        lambda: api.add_evidence(path, "neutral"),
        lambda: api.link(path, "competes_with", api.claim("It is DNS")),
        lambda: api.patch(path, confidence=0.75),
    ]
    for done, step in enumerate(steps, start=1):
        assert (met(api, path), api.get(f"{path}/gate")["can_support"]) == (CHECKS[:done], False)
        step()
    assert api.get(f"{path}/gate")["can_support"]
    assert "no evidence or reason" in detail(api, path, "confidence_fell")


def test_late_criteria_count_only_before_a_test_of_them(api):
    path = api.testing()
    api.add_evidence(path, tests_criteria=True)
    api.patch(path, falsification_criteria="Misses are fast")
    assert "criteria_first" not in met(api, path)
    api.add_evidence(path, tests_criteria=True)
    assert "stated late" in detail(api, path, "criteria_first")


def test_retraction_takes_back_the_checks_that_leaned_on_it(api):
    path = api.earned()
    against = api.get(f"{path}/evidence", evidence_type="contradicting")["items"][0]
    api.post(f"{path}/evidence/{against['id']}/retract", 200, reason="Wrong host")
    assert met(api, path) == ["criteria_first", "rivals"]


def test_concluded_and_archived_rivals_count(api):
    path, rival = api.testing(), api.concluded("refuted")
    api.link(rival, "competes_with", path)
    api.delete(rival)
    assert met(api, path) == ["rivals"]


def test_the_null_hypothesis_becomes_a_rival_once(api):
    path = api.testing(null_hypothesis="It is chance", channel="study")
    rival = api.post(f"{path}/null-rival")
    assert (rival["statement"], rival["channel"], met(api, path)) == (
        "It is chance",
        "study",
        ["rivals"],
    )
    api.post(f"{path}/null-rival", 409)


def test_advisory_lets_it_through_warns_and_freezes_the_result(api):
    path = api.testing(confidence=0.9)
    answer = api.patch(path, status="supported", confidence=0.8)
    assert codes(answer["warnings"]) >= {f"gate_{check}" for check in CHECKS}
    api.link(path, "competes_with", api.claim())
    frozen = api.events(path, "status_changed")[-1]["data"]["gate"]
    assert (frozen["passed"], met(api, path)) == (False, [])
    assert api.get(f"{path}/gate") == frozen


def test_enforced_refuses_lists_what_is_missing_and_writes_nothing(api, team):
    configure(team, gate_mode="enforced")
    path = api.claim(status="active")
    assert "falsification_criteria" in api.patch(path, 409, status="testing")["detail"]
    before = api.patch(path, status="testing", falsification_criteria="Misses are fast")
    refusal = api.patch(path, 409, status="supported", confidence=0.1, context="Lost")["detail"]
    assert [check for check in CHECKS if check in refusal] == CHECKS[1:]
    api.patch(path, 409, status="refuted")
    assert api.get(path)["version"] == before["version"]
    api.patch(path, status="inconclusive")
    assert api.patch(api.earned(), status="supported")["warnings"] == []


def test_each_ground_for_refuting(api, admin_api):
    def can_refute(kind, verdict, **metadata):
        path, other = api.testing(), api.concluded(verdict)
        api.link(path, kind, other, metadata=metadata)
        found = api.get(f"{path}/gate")["can_refute"]
        admin_api.post(f"{other}/void", 200, reason="In error")
        assert not api.get(f"{path}/gate")["can_refute"]
        return found

    assert can_refute("competes_with", "supported")
    assert can_refute("depends_on", "refuted")
    assert can_refute("decomposes_into", "refuted", critical=True)
    assert can_refute("decomposes_into", "refuted")
    assert not can_refute("competes_with", "refuted")
    assert not can_refute("competes_with", "supported", exclusive=False)


def test_cautions_depend_on_the_verdict(api):
    path = api.testing(confidence=0.7, deadline="2999-01-01")
    api.add_evidence(path, source="Logs")
    api.add_evidence(path, source="logs")
    api.link(path, "competes_with", api.concluded("supported"))
    api.link(path, "depends_on", api.concluded("refuted"))
    api.link(path, "decomposes_into", api.claim())
    both = {"deadline_ahead", "few_sources", "open_children"}
    assert codes(api.get(f"{path}/gate", verdict="refuted")["cautions"]) == both | {
        "high_confidence"
    }
    assert codes(api.get(f"{path}/gate")["cautions"]) == both | {
        "low_confidence",
        "never_contradicted",
        "supported_rival",
        "refuted_premise",
    }


def test_amendments_stay_beside_the_original(api):
    path = api.claim(status="active", falsification_criteria="Draft")
    api.patch(path, falsification_criteria="Over 100 ms", status="testing")
    api.patch(path, falsification_criteria="Over 900 ms", reason="Too strict")
    api.patch(path, status="inconclusive")
    [amendment] = api.get(f"{path}/gate")["amendments"]
    assert (amendment["old"], amendment["new"], amendment["reason"]) == (
        "Over 100 ms",
        "Over 900 ms",
        "Too strict",
    )


def test_neither_the_cap_nor_a_first_statement_is_a_fall(api):
    certain, unstated = api.testing(confidence=1), api.claim()
    api.add_evidence(certain, auto_update=True)
    api.patch(unstated, confidence=0.4)
    assert met(api, certain) == met(api, unstated) == []
    floored = api.add_evidence(api.claim(confidence=0), "contradicting", auto_update=True)
    assert (floored["confidence_after"], floored["warnings"]) == (0.01, [])


def test_supporting_just_after_a_failed_test_is_cautioned(api):
    path = api.earned()
    assert "failed_test" not in codes(api.get(f"{path}/gate")["cautions"])
    api.add_evidence(path, "contradicting", tests_criteria=True)
    assert "failed_test" in codes(api.get(f"{path}/gate")["cautions"])


def test_moving_a_studys_goalposts_is_an_amendment(api):
    path = api.testing(significance_level=0.05, experimental_design="Two-tailed")
    api.patch(path, significance_level=0.1, experimental_design="One-tailed", status="supported")
    shown = [(each["old"], each["new"]) for each in api.get(f"{path}/gate")["amendments"]]
    assert shown == [("Two-tailed", "One-tailed"), ("0.05", "0.1")]
    assert api.get("/calibration/audit")["items"][0]["findings"]["amended_criteria"] == 1
