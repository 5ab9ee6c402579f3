"""Talking to a model over real HTTP, against a scripted stand-in: protocols, faults, budgets."""

import sys
import threading

import pytest

from tests.investigator.conftest import run_now, running
from tests.investigator.scripts import (
    DEPLOY,
    NOTHING_MORE,
    POOL,
    a_test,
    asking,
    confirming,
    plan,
    report,
)
from tests.investigator.test_probes import results
from tests.support.stand_in import CUT_OFF, HANG, Looks, Status
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    "name",
    [
        "openai:stand-in",
        "openai:gpt-5.6",
        "anthropic:claude-sonnet-5-5",
        "anthropic:claude-opus-5-5",
    ],
)
def test_from_a_question_to_a_draft_that_a_person_accepts(outage, model, settings, name):
    settings.INVESTIGATOR_MODEL = name
    settings.INVESTIGATOR_URL += "/v1" * name.startswith("anthropic")
    outage.api.concluded("refuted", "Checkout was failing for want of disk")
    model.reports[DEPLOY].insert(0, Looks([asking("pool", count_by="version")]))
    run = run_now(outage, mode="model")
    assert (run["status"], run["rounds_used"], run["tokens_used"]) == ("finished", 2, 7000)
    assert (outage.get()["verdict"], outage.column("ruled_out")) == (None, [False, True])
    assert ("input" in model.heard[0][1]) == ("gpt" in name)
    planner, worker = model.told("round")[0], model.told("your_explanation")[0]
    assert "want of disk" in planner["leads_from_past_work"][0]
    assert all("pool exhausted" in each["sources"][0]["survey"][0] for each in (planner, worker))
    assert ("predictions" in str(worker), "or more" in str(worker)) == (False, False)
    assert any("30  old" in str(request) for _, request in model.heard)
    kinds = [each["event_type"] for each in outage.api.get(f"{outage.path}/timeline")["items"]]
    assert kinds[: kinds.index("look_taken")].count("check_added") == 2
    verdict = outage.api.post(f"{outage.path}/verdict", **run["draft"])["verdict"]
    assert (verdict["provisional"], verdict["cause_ids"]) == (False, outage.column("id")[:1])
    assert (len(verdict["causal_graph"]["links"]), verdict["lesson"]["text"]) == (
        1,
        "Watch the pool. (check 1)",
    )


@pytest.mark.once
def test_workers_run_side_by_side(outage, model):
    both = threading.Barrier(2)

    def once_the_other_has_asked(answer):
        return lambda _: (both.wait(30), answer)[1]

    model.reports = {key: [once_the_other_has_asked(a)] for key, [a] in model.reports.items()}
    assert run_now(outage, mode="model")["draft"]["result"] == "found"


def test_malformed_output_a_429_a_cut_off_answer_and_a_bad_probe_are_mended(outage, model):
    model.plans[:0] = [Status(429), CUT_OFF, '{"new_explanations": [', plan(N1="Only one")]
    elsewhere = {"probes": [{"check": 2, "probe": {"source": "elsewhere", "query": "x"}}]}
    model.reports[DEPLOY][:0] = [report(2, "("), elsewhere]
    assert run_now(outage, mode="model")["draft"]["result"] == "found"
    assert outage.column("statement") == [POOL, DEPLOY]
    assert [request["max_tokens"] for _, request in model.heard[1:3]] == [16_000, 32_000]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("I think it is DNS.", "no usable answer"),
        (plan(a_test("N1", "A?", high=["N1", "N2"]), N1="A", N2="B"), "no usable"),
        (Status(429), "answered 429"),
        (HANG, "took too long"),
    ],
    ids=["malformed", "same predictions", "429", "hang"],
)
@pytest.mark.once
def test_a_model_that_never_answers_usably_fails_cleanly(outage, model, settings, line, cause):
    model.plans, settings.INVESTIGATOR_ANSWER_SECONDS = [line], 0.5
    run = run_now(outage, mode="model")
    assert (run["status"], cause in run["progress"], run["draft"]) == ("failed", True, None)
    assert outage.get()["explanations"] == []


@pytest.mark.once
def test_the_providers_reason_is_logged_without_the_key(outage, model, settings, caplog):
    model.plans, settings.INVESTIGATOR_API_KEY = [Status(400)], "hunter2"
    assert "Not now" not in run_now(outage, mode="model")["progress"]
    assert "Not now, Bearer [hidden]" in caplog.text


@pytest.mark.once
def test_budgets(outage, model):
    outage.start_run(422, mode="model", rounds=99)
    assert "its 1,500 tokens" in run_now(outage, mode="model", tokens=1500)["progress"]
    model.plans = [HANG]
    assert "its 1 seconds" in run_now(outage, mode="model", seconds=1)["progress"]


def test_a_later_run_takes_up_the_checks_that_one_left(outage, model):
    reports, model.reports = model.reports, {key: [Status(400)] for key in model.reports}
    assert (run_now(outage, mode="model")["status"], results(outage)) == ("failed", [None, None])
    model.reports, model.plans = reports, [NOTHING_MORE, confirming()]
    assert run_now(outage, mode="model")["draft"]["result"] == "found"


def test_stopping_ends_a_wait_for_the_model(outage, model):
    model.plans = [HANG]
    with running(outage, mode="model") as run:
        eventually(lambda: model.heard)
        outage.api.post(f"{outage.path}/runs/{run['id']}/stop", 200)
    assert outage.latest_run()["status"] == "stopped"


@pytest.mark.once
def test_without_a_model_or_the_extra_it_says_what_is_missing(outage, settings, monkeypatch):
    monkeypatch.setitem(sys.modules, "tracker.investigator.rounds", None)
    assert "`investigator` extra" in run_now(outage, mode="model")["progress"]
    settings.INVESTIGATOR_MODEL = ""
    assert "INVESTIGATOR_MODEL" in outage.start_run(409, mode="model")["detail"]
