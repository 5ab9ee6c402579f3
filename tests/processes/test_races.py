from copy import copy
from functools import partial
from itertools import combinations, pairwise
from uuid import uuid4

import pytest

from tests.processes.conftest import at_once
from tests.support.agent import id_of
from tests.support.board import Board
from tracker.method.confidence import weighted

ROUNDS = range(12)


def race(pair, method, *requests, headers=None):
    tasks = [
        partial(agent.send, method, path, {"created_by": "racer", **body}, headers)
        for agent, (path, body) in zip(pair, requests, strict=True)
    ]
    return sorted(at_once(*tasks), key=lambda response: response.status_code)


def statuses(responses):
    return [response.status_code for response in responses]


def link(source, kind, target):
    return f"{source}/relationships", {
        "relationship_type": kind,
        "target_hypothesis_id": id_of(target),
    }


def test_supported_against_refuted_gives_one_verdict(pair):
    for _ in ROUNDS:
        path = pair[0].testing()
        answers = race(
            pair, "PATCH", (path, {"status": "supported"}), (path, {"status": "refuted"})
        )
        assert statuses(answers) == [200, 409]
        assert pair[0].get(path)["verdict"] == answers[0].json()["verdict"]
        assert len(pair[0].events(path, "status_changed")) == 2


def test_two_revisions_give_one_successor(pair):
    for _ in ROUNDS:
        path = pair[0].claim()
        revision = f"{path}/revise", {"statement": "New", "rationale": "Why"}
        assert statuses(race(pair, "POST", revision, revision)) == [201, 409]
        assert len(pair[0].get(f"{path}/lineage")["chain"]) == 2


def test_opposite_rivalries_give_one_row(pair):
    for _ in ROUNDS:
        a, b = pair[0].claim(), pair[0].claim()
        answers = race(pair, "POST", link(a, "competes_with", b), link(b, "competes_with", a))
        assert (statuses(answers), pair[0].get(f"{a}/relationships")["total"]) == ([201, 409], 1)


def test_two_links_that_together_close_a_cycle_give_one(pair):
    for _ in ROUNDS:
        a, b, c, d = (pair[0].claim() for _ in range(4))
        pair[0].link(a, "decomposes_into", b)
        pair[0].link(c, "decomposes_into", d)
        answers = race(pair, "POST", link(b, "decomposes_into", c), link(d, "decomposes_into", a))
        assert statuses(answers) == [201, 409]


def test_one_idempotency_key_gives_one_row(pair):
    for _ in ROUNDS:
        token = uuid4().hex
        same = "/hypotheses", {"statement": token}
        first, second = race(pair, "POST", same, same, headers={"Idempotency-Key": token})
        assert (first.status_code, first.content) == (201, second.content)
        other = "/hypotheses", {"statement": f"{token}!"}
        answers = race(pair, "POST", same, other, headers={"Idempotency-Key": f"{token}!"})
        assert (statuses(answers), pair[0].get("/hypotheses", search=token)["total"]) == (
            [201, 409],
            2,
        )


def test_four_hundred_automatic_updates_chain_with_none_lost(pair):
    path = pair[0].claim(confidence=0.5)

    def write(number):
        writer = pair[number % 2].named(f"writer-{number}")
        for _ in range(50):
            writer.add_evidence(
                path, ("supporting", "contradicting")[number // 4], auto_update=True, strength=0.1
            )

    at_once(*(partial(write, number) for number in range(8)))
    chain = pair[0].get(f"{path}/evidence", limit=500)["items"][::-1]
    assert len(chain) == 400
    assert all(
        one["confidence_after"] == after["confidence_before"] for one, after in pairwise(chain)
    )
    expected = 0.5
    for item in chain:
        expected = weighted(expected, item["evidence_type"], 0.1)
    assert pair[1].get(path)["confidence"] == pytest.approx(expected)


def test_rivals_taking_evidence_at_once_never_deadlock(pair):
    rivals = [pair[0].testing() for _ in range(4)]
    for one, other in combinations(rivals, 2):
        pair[0].link(one, "competes_with", other)

    def write(number):
        writer = pair[number % 2].named("agent")
        for _ in range(15):
            writer.add_evidence(rivals[number], auto_update=True)

    def relink():
        writer = pair[0].named("agent")
        for _ in range(10):
            made = writer.link(rivals[3], "depends_on", rivals[0])
            writer.delete(f"{rivals[0]}/relationships/{made['id']}")
            writer.post(
                "/inbox/ack",
                200,
                agent="agent",
                event_ids=[item["event_id"] for item in writer.inbox()],
            )

    at_once(relink, *(partial(write, number) for number in range(4)))
    assert [len(pair[0].events(path, "competing_evidence_added")) for path in rivals] == [45] * 4


def test_many_hands_on_one_board_lose_nothing(pair):
    board = Board(pair[0])
    ids = board.propose("A", "B", "C")
    shared = board.check({}, "x", "y")

    def work(number):
        mine = copy(board)
        mine.api = pair[number % 2].named(f"hand-{number}")
        mine.api.patch(f"{board.path}/checks/{shared}", predictions={ids[number]: ["x"]})
        for _ in range(6):
            mine.observe({ids[number]: "I"})
            mine.api.add_evidence(f"/hypotheses/{ids[number - 1]}", auto_update=True)
        mine.propose(f"Late {number}")

    at_once(*(partial(work, number) for number in range(3)))
    assert board.column("inconsistency") == [6, 6, 6, 0, 0, 0]
    assert set(board.get()["checks"][0]["predictions"]) == set(ids)
    result = f"{board.path}/checks/{shared}/result"
    assert statuses(race(pair, "POST", (result, {"outcome": "x"}), (result, {"outcome": "y"}))) == [
        201,
        409,
    ]
