"""What keeps a verdict back, and what an approval is worth."""

import pytest

from tests.conftest import configure, make_key, page_of
from tests.reviews.conftest import settled_board, states
from tests.support.agent import Agent, codes

PROPOSED = {"verdict": "supported", "outcome": "It was the cache"}


def junk(api):
    """It passes all five checks, and nothing supports it."""
    path = api.testing(falsification_criteria="n/a", confidence=0.9)
    api.add_evidence(path, "neutral", "n/a", tests_criteria=True)
    api.patch(path, confidence=0.85)
    api.link(path, "competes_with", api.claim("no"))
    return path


def study(api):
    path = api.claim(falsification_criteria="No gain", null_hypothesis="Chance", status="active")
    api.post(f"{path}/null-rival")
    return path


def run(api, path, *results):
    api.patch(path, status="testing")
    for result in results:
        api.add_evidence(path, result, tests_criteria=True)
    return api.get(f"{path}/gate")


def test_nothing_in_favour_warns_a_program_and_stops_a_person(api, team, researcher):
    configure(team, gate_mode="enforced")
    path = junk(api)
    gate = api.get(f"{path}/gate")
    assert (gate["can_support"], codes(gate["holds"])) == (True, {"nothing_in_favour"})
    form = researcher.send(path, "conclude/supported/", cautions=list(codes(gate["cautions"])))
    assert (form.was_saved, "Nothing on record supports it" in form.text) == (False, True)
    assert "nothing_in_favour" in codes(api.patch(path, status="supported")["warnings"])


@pytest.mark.parametrize("verdict", ["supported", "refuted"])
def test_an_objection_is_like_an_unmet_check(api, team, verdict):
    advisory, enforced = api.earned(), api.earned()
    for path in (advisory, enforced):
        objection = api.named("critic").review(path, "object", "Wrong host")
    gate = api.get(f"{enforced}/gate")
    assert (gate["can_support"], gate["can_refute"]) == (False, False)
    assert gate["holds"] == [{"code": "open_objection", "message": "critic objects: “Wrong host”"}]
    concluded = api.patch(advisory, status=verdict)
    assert "open_objection" in codes(concluded["warnings"])
    assert (concluded["review_status"], concluded["distrust"]) == ("disputed", "disputed")
    configure(team, gate_mode="enforced")
    assert "critic objects" in api.patch(enforced, 409, status=verdict)["detail"]
    api.post(f"{enforced}/reviews/{objection['id']}/withdraw", 403)
    api.named("critic").post(f"{enforced}/reviews/{objection['id']}/withdraw", 200)
    assert api.patch(enforced, status=verdict)["distrust"] is None


def test_only_an_admin_dismisses_and_must_say_why(api, admin_api, manager):
    path = api.earned()
    manager.review(path, "object", "No")
    dismiss = f"{path}/reviews/{api.get(f'{path}/reviews')['items'][0]['id']}/dismiss"
    api.post(dismiss, 403, reason="Mine")
    admin_api.post(dismiss, 422)
    assert admin_api.post(dismiss, 200, reason="Answered")["end_reason"] == "Answered"
    admin_api.post(dismiss, 409, reason="Again")
    assert api.get(f"{path}/gate")["can_support"]


def test_an_agents_junk_waits_for_a_person(api, team, researcher):
    configure(team, require_review="agents")
    path = junk(api)
    assert "/review-requests" in api.patch(path, 409, status="supported")["detail"]
    api.ask_for_review(path, proposed=PROPOSED)
    second = Agent(make_key(team).secret, "second")
    assert codes(second.review(path, "approve")["warnings"]) == {"approval_is_advice"}
    assert "awaiting_approval" in codes(api.get(f"{path}/gate")["holds"])

    refused = researcher.open(path).send(decision="approve")
    assert (refused.was_saved, states(api, path)) == (False, ["standing"])
    researcher.review(path, "ask_for_check", "Time a miss")
    [asked] = [each for each in api.step("asked") if each["kind"] == "check_assigned"]
    assert asked["text"].endswith(": Time a miss")
    api.add_evidence(path, content="A miss takes 900 ms")
    assert "check_assigned" not in {each["kind"] for each in api.step("asked")}

    researcher.review(path, "approve")
    concluded = api.get(path)
    assert (concluded["status"], concluded["review_status"], concluded["outcome"]) == (
        "supported",
        "approved",
        {"text": "It was the cache"},
    )
    assert api.get("/review-requests")["total"] == 0
    assert api.notifications()[0]["text"].startswith("researcher approved the verdict: supported")


def test_a_key_of_a_person_is_still_a_key(api, admin_api, team, lead):
    configure(team, require_review="agents")
    path = api.earned()
    admin_api.review(path, "approve")
    api.patch(path, 409, status="supported")
    admin_api.patch(path, 409, status="supported")
    lead.review(path, "approve")
    api.patch(path, status="supported")


@pytest.mark.parametrize(("rule", "is_saved"), [("agents", True), ("all", False)])
def test_the_rule_says_whether_people_need_approval(api, team, researcher, rule, is_saved):
    configure(team, require_review=rule)
    assert researcher.send(api.earned(), "conclude/supported/").was_saved == is_saved
    api.patch(api.earned(), status="inconclusive")


def test_an_approver_cant_then_conclude_on_their_own_approval(api, team, researcher):
    configure(team, require_review="all")
    path = api.earned()
    researcher.review(path, "approve")
    assert not researcher.send(path, "conclude/supported/").was_saved


@pytest.mark.parametrize("change", ["add", "retract", "amend"])
def test_an_approval_is_of_what_was_there(api, team, researcher, change):
    configure(team, require_review="agents")
    path = api.earned()
    extra = api.add_evidence(path)
    researcher.review(path, "approve")
    assert api.get(path)["review_status"] == "approved"
    written = {
        "add": lambda: api.add_evidence(path),
        "retract": lambda: api.post(f"{path}/evidence/{extra['id']}/retract", 200, reason="x"),
        "amend": lambda: api.patch(path, falsification_criteria="Easier"),
    }[change]()
    assert "approval_stale" in codes(written["warnings"])
    assert (states(api, path), api.get(path)["review_status"]) == (["stale"], None)
    api.patch(path, 409, status="supported")


def test_evidence_between_the_reading_and_the_click_stops_the_approval(api, researcher):
    path = api.earned()
    api.ask_for_review(path, proposed=PROPOSED)
    form = researcher.open(path)
    api.add_evidence(path, content="One more")
    assert not form.send(decision="approve").was_saved
    assert ("would have been stale" in form.text, "One more" in form.text) == (True, True)
    assert (states(api, path), api.get(path)["status"]) == ([], "testing")
    assert form.send().was_saved
    assert api.get(path)["status"] == "supported"


def test_a_changed_proposal_stops_the_approval_too(api, researcher):
    path = api.earned()
    api.ask_for_review(path, proposed="inconclusive")
    form = researcher.open(path)
    api.ask_for_review(path, proposed=PROPOSED)
    assert not form.send(decision="approve").was_saved


def test_nobody_reviews_their_own_work_or_conclusion(api, team):
    path, other = api.earned(), api.named("other")
    api.named("AGENT").review(path, "approve", expect=403)
    other.patch(path, status="supported")
    other.review(path, "approve", expect=403)
    api.ask_for_review(path, reviewer="other", expect=422)
    api.named("third").review(path, "object", expect=422)
    api.named("third").review(path, "approve", stage="plan", expect=409)


def test_after_the_conclusion_a_review_marks_it_and_changes_nothing(api, researcher, manager):
    path = api.earned()
    before = api.patch(path, status="supported")
    researcher.review(path, "approve")
    assert api.get(path)["review_status"] == "confirmed"
    manager.review(path, "object", "No")
    after = api.get(path)
    assert {name for name in after if after[name] != before[name]} == {"review_status", "distrust"}
    manager.review(path, "approve")
    assert (api.get(path)["review_status"], api.get(path)["distrust"]) == ("confirmed", None)


def test_an_approved_plan_lets_a_clean_study_be_supported(api, team, researcher):
    configure(team, gate_mode="enforced")
    path = study(api)
    researcher.review(path, "approve", stage="plan")
    gate = run(api, path, "supporting")
    named = [each["id"] for each in gate["checks"] if "researcher approved" in each["detail"]]
    assert (gate["can_support"], named) == (True, ["counter_evidence", "confidence_fell"])
    assert api.patch(path, status="supported")["review_status"] is None


@pytest.mark.parametrize(
    "amendment",
    [
        {"statement": "Other"},
        {"falsification_criteria": "Other"},
        {"null_hypothesis": "Other"},
        {"experimental_design": "Other"},
        {"significance_level": 0.2},
        {"deadline": "2040-01-01"},
    ],
)
def test_a_change_to_the_plan_makes_its_approval_stale(api, researcher, amendment):
    path = study(api)
    researcher.review(path, "approve", stage="plan")
    api.patch(path, tags=["harmless"], context="Harmless")
    assert states(api, path) == ["standing"]
    api.patch(path, **amendment)
    assert (run(api, path, "supporting")["can_support"], states(api, path)) == (False, ["stale"])


def test_no_other_approval_of_a_plan_counts(api, researcher):
    alone, advised, late, failed = (study(api) for _ in range(4))
    api.named("second").review(advised, "approve", stage="plan")
    peeked = api.add_evidence(late)
    api.post(f"{late}/evidence/{peeked['id']}/retract", 200, reason="Unseen")
    for path in (late, failed):
        researcher.review(path, "approve", stage="plan")
    gates = [run(api, path, "supporting") for path in (alone, advised, late)]
    gates.append(run(api, failed, "contradicting", "supporting"))
    assert [gate["can_support"] for gate in gates] == [False] * 4


def test_a_held_board_is_provisional_until_a_person_approves(api, team, researcher):
    configure(team, require_review="agents")
    board = settled_board(api)
    held = board.verdict(board.cause)
    assert (held["status"], codes(held["verdict"]["missing"])) == (
        "provisional",
        {"awaiting_approval"},
    )
    api.patch(f"/hypotheses/{board.cause}", 409, status="supported")

    researcher.review(board.path, "ask_for_check", "Is the pool full on the other host?")
    [asked] = [each for each in api.step("asked") if each["kind"] == "check_assigned"]
    board.result(asked["related_ids"]["check_id"], "yes", ratings={board.cause: "C"})
    assert states(api, board.path) == ["answered"]

    researcher.review(board.path, "approve")
    final = board.get()
    assert (final["status"], final["review_status"]) == ("concluded", "approved")
    assert (final["verdict"]["created_by"], board.column("status")) == (
        "agent",
        ["supported", "refuted"],
    )


def test_not_found_is_never_held_and_slips_no_refutation_past_review(api, team):
    configure(team, require_review="agents")
    board = settled_board(api)
    assert board.verdict()["status"] == "concluded"
    assert board.column("status") == ["testing", "testing"]


def test_a_result_makes_a_boards_approval_stale(api, researcher):
    board = settled_board(api)
    researcher.review(board.path, "approve")
    board.observe({board.cause: "C"})
    assert states(api, board.path) == ["stale"]


def test_the_queue_puts_the_weakest_first_and_drops_what_a_person_has_seen(api, researcher):
    weak, sound, own = junk(api), api.earned(), api.earned()
    for path in (weak, sound):
        api.patch(path, status="supported")
    assert researcher.send(own, "conclude/supported/").was_saved

    def queue():
        return [f"/hypotheses/{each['id']}" for each in api.get("/unreviewed-verdicts")["items"]]

    api.named("second").review(weak, "approve")
    assert queue() == [weak, sound]
    researcher.review(weak, "object", "Junk")
    assert queue() == [sound]


@pytest.mark.parametrize("ending", ["approves", "withdraws", "is dismissed"])
def test_an_approved_board_is_final_once_its_last_objection_ends(
    api, team, lead, researcher, manager, ending
):
    configure(team, require_review="agents")
    board = settled_board(api)
    board.verdict(board.cause)
    researcher.review(board.path, "object", "Only one host was checked")
    manager.review(board.path, "approve")
    assert board.get()["status"] == "provisional"
    objection = api.get(f"{board.path}/reviews")["items"][0]["id"]
    if ending == "approves":
        researcher.review(board.path, "approve")
    elif ending == "withdraws":
        researcher.send(board.path, f"reviews/{objection}/withdraw/")
    else:
        lead.send(board.path, f"reviews/{objection}/dismiss/", reason="Both were")
    final = board.get()
    assert (final["status"], final["verdict"]["created_by"]) == ("concluded", "agent")


def test_withdrawing_an_objection_is_no_approval(api, team, researcher):
    configure(team, require_review="agents")
    board = settled_board(api)
    researcher.review(board.path, "object", "Only one host was checked")
    board.verdict(board.cause)
    objection = api.get(f"{board.path}/reviews")["items"][0]["id"]
    researcher.send(board.path, f"reviews/{objection}/withdraw/")
    assert board.get()["status"] == "provisional"


def test_proposing_a_verdict_starts_testing_and_a_person_is_refused_in_plain_words(api, manager):
    path = api.claim()
    api.ask_for_review(path, proposed={"verdict": "supported"})
    assert api.get(path)["status"] == "testing"
    refused = manager.open(path).send(stage="conclusion", decision="approve")
    assert "Add a rival" in refused.text
    assert "[rivals]" not in refused.text


def test_the_cost_of_amending_an_approved_plan_is_told_and_stays_in_the_report(
    api, researcher, lead
):
    path = study(api)
    researcher.review(path, "approve", stage="plan")
    assert "ask for approval again" in lead.read(f"{page_of(path)}edit/")
    run(api, path, "supporting")
    assert "ends that for good" in lead.read(f"{page_of(path)}edit/")
    [warning] = api.patch(path, experimental_design="No bots", reason="Bots")["warnings"][-1:]
    assert "a new one can’t pass any gate check" in warning["message"]
    assert "(stale: the plan changed afterwards)" in api.send("GET", f"{path}/report").text


def test_whoever_needs_approval_hears_at_once_what_the_gate_lacks(api, team):
    configure(team, require_review="agents")
    heartbeat = api.send("GET", "/agents/agent/status", params={"format": "markdown"}).text
    assert api.get("/agents/agent/status")["review_rule"] in heartbeat
    refusal = api.patch(api.testing(), 409, status="supported")["detail"]
    assert ("needs a person's approval" in heartbeat, "Add a rival" in refusal) == (True, True)
