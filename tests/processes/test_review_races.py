"""A reviewer and an author act at the same instant, through two servers."""

import re
from functools import partial
from html import unescape

import pytest

from tests.processes.conftest import at_once
from tests.support.person import add_superuser, sign_in

ROUNDS = range(12)


@pytest.fixture(scope="module")
def reviewer(two_servers):
    add_superuser(two_servers[1].installation, "reviewer")
    return sign_in(two_servers[1], "reviewer")[0]


def read_then_approve(session, url):
    """Reads the form now, and answers with what sends it."""
    page = session.get(url).text
    hidden = re.findall(r'name="(csrfmiddlewaretoken|seen)" value="([^"]*)"', page)
    sent = {name: unescape(value) for name, value in hidden}
    approval = {**sent, "stage": "conclusion", "decision": "approve"}
    return partial(session.post, url, approval, allow_redirects=False)


@pytest.mark.parametrize("proposed", [None, "supported"])
def test_an_approval_never_covers_evidence_that_raced_it(pair, reviewer, proposed):
    author = pair[0]
    finding = {"evidence_type": "contradicting", "content": "Late", "created_by": "agent"}
    for _ in ROUNDS:
        path = author.earned()
        author.ask_for_review(path, proposed=proposed)
        approval, evidence = at_once(
            read_then_approve(reviewer, f"{pair[1].url}/w/races{path}/review/give/"),
            partial(author.send, "POST", f"{path}/evidence", finding),
        )
        states = [each["state"] for each in author.get(f"{path}/reviews")["items"]]
        assert (approval.status_code, evidence.status_code, states, author.get(path)["status"]) in [
            (409, 201, [], "testing"),
            (302, 409, ["standing"], "supported") if proposed else (302, 201, ["stale"], "testing"),
        ]


def test_an_objection_holds_a_conclusion_or_disputes_it(pair):
    author, critic = pair
    objection = {"stage": "conclusion", "decision": "object", "note": "No", "created_by": "critic"}
    for _ in ROUNDS:
        path = author.earned()
        objected, concluded = at_once(
            partial(critic.send, "POST", f"{path}/reviews", objection),
            partial(author.send, "PATCH", path, {"status": "supported", "created_by": "agent"}),
        )
        assert (objected.status_code, concluded.status_code) == (201, 200)
        came_after, gate = objected.json()["after_conclusion"], author.get(f"{path}/gate")
        assert (gate["passed"], bool(gate["holds"])) == (came_after, not came_after)
        assert (author.get(path)["review_status"], author.get(path)["distrust"]) == (
            "disputed",
        ) * 2
