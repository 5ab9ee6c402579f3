"""Every page, filled with awkward text: accessible, inert, and no wider than a phone."""

from itertools import combinations
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.conftest import configure, page_of
from tests.support.board import Board
from tests.support.routes import SampleRecord, workspace_routes
from tracker.admin.base import site

pytestmark = pytest.mark.once

AWKWARD = (
    '"><img src=x onerror=alert(1) class=injected></text></svg><script>alert(2)</script> '
    "{{ 7|add:42 }} {% now 'Y' %} [go](javascript:alert(3)) ![pic](https://example.org/x.png) "
    "שלום עולם " + "unbroken" * 20
)
# Preloading would have axe itself add styles, which the content policy refuses.
AXE = {"resultTypes": ["violations"], "preload": False}
FRAGMENTS = ("/gate/", "/preview/", "/reading/", "/count/", "/similar/", ".csv", ".json", ".md")
OUTSIDE = [
    "/workspaces/",
    "/workspaces/new/",
    "/workspaces/claim/",
    "/account/",
    "/account/email/",
    "/accounts/password/",
    "/accounts/second-factor/",
    "/api/v1/docs",
    "/nowhere/",
]
SIGNED_OUT = ["/accounts/login/", "/accounts/reset/", "/accounts/signup/", "/join/?token=old"]


def faults(page):
    found = []
    # Once for both looks, and only the violations come back: each takes longer than the check.
    page.evaluate(Axe().axe_script)
    for scheme, width in (("light", 1280), ("dark", 375)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found += [
            f"{scheme}: {violation['id']} at {violation['nodes'][0]['html'][:160]}"
            for violation in page.evaluate("async (how) => (await axe.run(how)).violations", AXE)
        ]
    if page.evaluate("document.documentElement.scrollWidth") > 375:
        found.append("scrolls sideways")
    alive = ".injected, body script:not([src]), [href^='javascript'], img[src^='https']"
    if page.locator(alive).count():
        found.append("text became markup")
    return found


def faults_on(page, urls):
    found = []
    for url in urls:
        page.goto(url)
        page.evaluate("document.querySelectorAll('main details').forEach(fold => fold.open = true)")
        found += [f"{url} {fault}" for fault in faults(page)]
    return "\n".join(found)


@pytest.fixture
def sample(admin_api, team):
    configure(team, name=AWKWARD[:255])
    return SampleRecord(admin_api, team, AWKWARD)


@pytest.mark.parametrize("half", [0, 1])
def test_pages_of_a_workspace(visit, sample, admin, half):
    routes = [route for route in workspace_routes() if not route.endswith(FRAGMENTS)]
    urls = [f"{sample.fill(route)}?{urlencode(sample.page_query(route))}" for route in routes]
    page = visit(admin, page_of(sample.path))
    assert page.get_by_role("heading", level=1).inner_text() == f"{AWKWARD}!"
    assert faults_on(page, urls[half::2]) == ""


def test_pages_outside_a_workspace(visit, sample, superuser):
    assert faults_on(visit(superuser, "/"), OUTSIDE) == ""
    assert faults_on(visit(None, "/"), SIGNED_OUT) == ""


def test_pages_of_the_server_admin(visit, sample, superuser):
    urls = ["/admin/"]
    for model in site._registry:
        listing = f"/admin/tracker/{model._meta.model_name}/"
        urls += [listing, f"{listing}{model.objects.first().pk}/change/"]
    assert faults_on(visit(superuser, "/"), urls) == ""


def test_concluded_and_revised_hypotheses_and_open_forms(visit, sample, admin, api):
    api.patch(sample.path, status="supported")
    cause = sample.by_collection["explanations"]
    graph = {
        "nodes": [{"id": "a", "label": AWKWARD}, {"id": "b", "label": "End"}],
        "links": [{"from": "a", "to": "b"}],
    }
    sample.board.verdict(
        cause, summary=AWKWARD, causal_graph=graph, lesson={"text": AWKWARD, "fix": AWKWARD}
    )
    boards = [
        sample.board.page,
        f"{sample.board.page}report/",
        f"{sample.board.page}?flip=1",
        Board(api, AWKWARD).page,
    ]
    revised = api.claim()
    api.revise(revised)
    page = visit(admin, "/w/team/")
    assert faults_on(page, [page_of(sample.path), page_of(revised), *boards]) == ""
    page.goto(page_of(api.testing()))
    for opener in ("Edit", "Add a rival", "Add a finding", "Comment"):
        page.get_by_role("link", name=opener, exact=True).click()
    page.get_by_role("form", name="Comment").wait_for()
    assert faults(page) == []


def test_large_structures_stay_readable(visit, admin, api):
    latest = api.claim("Revision 0")
    for number in range(1, 40):
        latest = api.revise(latest, f"Revision {number}")
    nodes = [latest]
    for number in range(1, 200):
        nodes.append(api.claim(f"Node {number} with a statement long enough to need two lines"))
        api.link(
            nodes[(number - 1) // 4],
            "depends_on" if number % 7 == 0 else "decomposes_into",
            nodes[-1],
        )
        api.add_evidence(latest, ("supporting", "contradicting")[number % 2], auto_update=True)
    for one, other in combinations(nodes[-20:], 2):
        api.link(one, "competes_with", other)

    def boxes(selector):
        return page.locator(selector).evaluate_all(
            "all => all.map(each => each.getBoundingClientRect().toJSON())"
        )

    def apart(a, b):
        return (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )

    page = visit(admin, f"{page_of(latest)}lineage/")
    drawn = boxes(".graph a rect")
    assert (len(drawn), page.locator(".generation").count()) == (200, 40)
    assert all(apart(a, b) for a, b in combinations(drawn, 2))
    assert min(box["width"] for box in drawn) >= 200
    page.goto(f"{page_of(nodes[-1])}rivals/")
    cards = boxes("#standing > li")
    assert (len(cards), min(card["width"] for card in cards) >= 250) == (20, True)
    assert faults_on(page, [page.url, page_of(latest)]) == ""
