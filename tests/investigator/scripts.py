"""A small outage, and what a model that works it well would say."""

import json
from datetime import UTC, datetime, timedelta

from tests.support.stand_in import StandIn

POOL, DEPLOY = "The pool is exhausted", "The deploy panics"
BEGAN = datetime(2025, 3, 1, 14, tzinfo=UTC)
NOTHING_MORE = {}
SOUND = {
    "explains_findings": [1],
    "fits_when": True,
    "fits_whom": True,
    "is_shown_to_be_the_origin": True,
}


def write_logs(file):
    """The pool's errors start at 14:00, on both versions."""
    lines = [
        f"{BEGAN + timedelta(minutes=minute):%Y-%m-%dT%H:%M:%SZ} {said} version={version}"
        for minute in range(-60, 30)
        for version in ("old", "new")
        for said in ["INFO served", *["ERROR pool exhausted"] * (minute >= 0)]
    ]
    file.write_text("\n".join(lines))


def a_test(label, question, high=(), low=(), threshold=1, **more):
    lists = {"high": list(high), "low": list(low)}
    return {"explanation": label, "question": question, "threshold": threshold, **lists, **more}


def plan(*tests, **statements):
    new = [{"label": label, "statement": text} for label, text in statements.items()]
    return {"new_explanations": new, "tests": list(tests)}


def asking(query, **more):
    return {"source": "logs", "query": query, **more}


def report(check, query, **more):
    return {"probes": [{"check": check, "probe": asking(query)}], **more}


def confirming(label="E1", query="served.*old", control="served.*new", threshold=0.5, **more):
    probe = asking(query, baseline={"compare": "ratio", "query": control})
    return {
        "confirm": a_test(label, "Both alike?", [label], threshold=threshold, probe=probe),
        **more,
    }


def claim(text, *checks):
    return {"text": text, "checks": list(checks)}


def last_said(request):
    return json.dumps(request["messages"][-1], ensure_ascii=False)


POOL_OR_DEPLOY = plan(
    a_test("N1", "Errors on the old version?", high=["N1"], low=["N2"]),
    a_test("N2", "Panics?", high=["N2"]),
    N1=POOL,
    N2=DEPLOY,
)


def good_model():
    stand_in = StandIn()
    stand_in.plans = [POOL_OR_DEPLOY, confirming(), NOTHING_MORE]
    stand_in.reports = {POOL: [report(1, "ERROR.*old")], DEPLOY: [report(2, "panic")]}
    stand_in.challenges = [SOUND]
    stand_in.wordings = [
        {
            "summary": [claim("The pool ran out.", 1)],
            "chain": [claim("The pool ran out", 1), claim("Checkout failed", 1, 2)],
            "lesson": claim("Watch the pool.", 1),
        }
    ]
    return stand_in
