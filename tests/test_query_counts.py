"""Every list and page makes the same number of queries however much there is to show."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.conftest import make_key, make_member, page_of, signed_in
from tests.support.agent import id_of
from tests.support.board import Board
from tests.support.routes import SampleRecord, api_operations, workspace_routes
from tracker.admin.base import site


def count(send, *arguments, **options):
    with CaptureQueriesContext(connection) as queries:
        response = send(*arguments, **options)
        response.getvalue()
    assert response.status_code < 400, response.getvalue()
    return len(queries)


def grow(sample, team, numbers):
    """One more of everything that a list or a page can show, for each number."""
    api, hub = sample.api, sample.path
    for number in numbers:
        if number % 20 == 0:
            # Inside one long transaction PostgreSQL never learns that the tables have grown.
            connection.cursor().execute("ANALYZE")
        other = api.named(f"agent-{number}")
        kind = ("competes_with", "decomposes_into", "depends_on")[number % 3]
        claim = api.testing(tags=[f"t{number}"], channel=f"c{number}", deadline="2001-01-01")
        api.link(hub, kind, claim)
        other.add_evidence(claim, confidence=0.9)
        other.add_evidence(hub, "contradicting", auto_update=True)
        other.post(f"{hub}/comments", content="Hm")
        api.post(
            "/insights",
            channel=f"c{number}",
            insight_type="bias",
            content="x",
            hypothesis_ids=[id_of(hub)],
        )
        api.post("/channels", name=f"c{number}", goal="x")
        make_key(team, owner=make_member(team, f"person-{number}", "member").username)
        board = sample.board
        if number < 5 or number % 14 == 3:
            board.propose(f"Explanation {number}")
        board.observe({sample.by_collection["explanations"]: "C"})
        if number % 5 == 0:
            Board(api)
            other.forecast(hub, 0.3)
            api.concluded("refuted", confidence=0.4)
            sample.other = api.revise(sample.other)
            api.link(api.concluded("supported"), "competes_with", api.claim())
            api.patch(claim, status="refuted")


@pytest.mark.slow
@pytest.mark.once
def test_five_rows_and_more_than_a_page_take_the_same_queries(admin_api, admin, team, superuser):
    sample = SampleRecord(admin_api, team)
    person, operator = signed_in(admin), signed_in(superuser)

    def counts():
        found = {}
        for method, path, operation in api_operations():
            if method == "GET":
                found[path] = count(sample.request, admin_api, method, path, operation)
        found["inbox"] = count(admin_api.send, "GET", "/inbox?agent=lead&limit=200")
        for route in workspace_routes():
            found[route] = count(person.get, sample.fill(route), sample.page_query(route))
        found["long lineage"] = count(person.get, f"{page_of(sample.other)}lineage/")
        for model in site._registry:
            listing = f"/admin/tracker/{model._meta.model_name}/"
            found[listing] = count(operator.get, listing)
            first = model.objects.order_by("pk").first().pk
            found[f"{listing}row"] = count(operator.get, f"{listing}{first}/change/")
        return found

    grow(sample, team, range(5))
    counts()  # Warms caches, and stores the key's last use.
    few = counts()
    grow(sample, team, range(5, 60))
    admin_api.get("/workspace")
    grown = {
        route: number - few[route] for route, number in counts().items() if number > few[route]
    }
    # Verdicts in doubt are looked up once, and only if the page tells of a verdict.
    assert grown.pop("inbox", 0) <= 1
    # The heartbeat reads rivals in doubling batches until it has enough, at three queries each.
    assert all("/heartbeat/" in route and more <= 3 for route, more in grown.items()), grown


def test_the_busiest_requests_are_pinned(api, member):
    path = api.claim()
    person = signed_in(member)
    marker = person.get(page_of(path)).context["request"].change_marker
    evidence = {"content": "x", "evidence_type": "neutral", "created_by": "agent"}
    # Inside a test, a write's BEGIN and COMMIT show as two savepoint queries.
    assert {
        "get": count(api.send, "GET", path),
        "list": count(api.send, "GET", "/hypotheses"),
        "unchanged poll": count(person.get, page_of(path), headers={"X-Seen": marker}),
        "create": count(api.send, "POST", "/hypotheses", {"statement": "x", "created_by": "agent"}),
        "add evidence": count(api.send, "POST", f"{path}/evidence", evidence),
    } == {"get": 2, "list": 3, "unchanged poll": 3, "create": 8, "add evidence": 12}
