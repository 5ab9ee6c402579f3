"""Walks every route as those who must not get in, or must not write."""

import re

import pytest
from django.db import transaction
from django.test import Client

from tests.conftest import make_key, make_member, make_workspace, signed_in
from tests.support.agent import Agent
from tests.support.routes import SECRET, SampleRecord, api_operations, page_routes, workspace_routes
from tests.support.snapshot import everything_stored

OPEN_ROUTES = ("/health", "/SKILL.md", "/references/", "/skill/version")
OPEN_API = tuple(f"/api/v1{route}" for route in OPEN_ROUTES)
OPEN_PAGES = (
    "/accounts/",
    "/^accounts/",
    "/setup/",
    "/join/",
    "/unsubscribe/",
    "/^mcp",
    "/metrics",
    *OPEN_ROUTES,
)
# It takes a signature and no key, and has tests of its own.
SIGNED = "/api/v1/alerts/pagerduty/"
VIEWER_MAY_POST = re.compile(
    r"/comment/|/heartbeat/finish/|/news/|/inbox/|/review/give/|/forecast/$"
)
# A viewer has these forms, but the sample's comment and review are someone else's.
AUTHORS_OWN = re.compile(r"/comments/.|/attachments/.|/reviews/.*/withdraw")
GUARDED = [
    (method, path, operation)
    for method, path, operation in api_operations()
    if not path.startswith((*OPEN_API, SIGNED)) and (method, path) != ("POST", "/api/v1/keys")
]
# Enough for any form to be valid, so that only permission stands in the way.
FORM = {
    **dict.fromkeys(
        ("statement", "content", "reason", "rationale", "channel", "name", "goal"), "x"
    ),
    "evidence_type": "neutral",
    "confidence": "20",
    "role": "admin",
    "insight_type": "bias",
}


@pytest.fixture
def sample(api, team):
    return SampleRecord(api, team)


def test_the_walk_reaches_the_rules(sample, admin_api):
    """Otherwise the refusals below could be down to the walk's own bad requests."""
    for method, path, operation in GUARDED:
        with transaction.atomic():
            status = sample.request(admin_api, method, path, operation).status_code
            transaction.set_rollback(True)
        is_anothers = "/keys/" in path or AUTHORS_OWN.search(path)
        assert status < 300 or status == 409 or is_anothers, (method, path, status)


@pytest.mark.once
def test_no_key_or_a_revoked_one_opens_nothing(sample, team):
    revoked = make_key(team)
    Agent(revoked.secret).delete(f"/keys/{revoked.key.id}")
    before = everything_stored()
    for agent in (Agent(None), Agent("he_unknown"), Agent(revoked.secret)):
        for method, path, operation in GUARDED:
            assert sample.request(agent, method, path, operation).status_code == 401, path
    assert everything_stored() == before


def test_a_read_key_reads_everything_and_writes_nothing(sample, team):
    reader = Agent(make_key(team, scope="read").secret)
    before = everything_stored()
    for method, path, operation in GUARDED:
        response = sample.request(reader, method, path, operation)
        may = method == "GET" and not any(each in path for each in ("/webhooks", "/access-log"))
        assert response.status_code == (200 if may else 403), (method, path)
        assert str(team.tenant_id) not in response.getvalue().decode(errors="replace")
    assert everything_stored() == before


def test_another_workspaces_key_finds_nothing(sample, team):
    elsewhere = make_workspace("elsewhere")
    make_member(elsewhere, "their-admin", "admin")
    outsider = Agent(make_key(elsewhere, owner="their-admin").secret)

    def ours():
        stored = everything_stored()
        return [
            row for rows in stored.values() for row in rows if row.get("workspace_id") == team.pk
        ]

    before = ours()
    for method, path, operation in GUARDED:
        response = sample.request(outsider, method, path, operation)
        assert SECRET.lower() not in response.getvalue().decode().lower(), (method, path)
        if "{id}" in path or path.startswith("/api/v1/channels/"):
            assert response.status_code == 404, (method, path)
    assert ours() == before


@pytest.mark.once
def test_pages_are_closed_to_outsiders(sample):
    outsider = signed_in(make_member(make_workspace("elsewhere"), "their-admin", "admin"))
    before = everything_stored()
    for route in workspace_routes():
        urls = [sample.fill(route)]
        if "<uuid:" in route:
            urls.append(urls[0].replace("/w/team/", "/w/elsewhere/"))
        for url in urls:
            assert outsider.get(url).status_code == 404, url
            assert outsider.post(url, FORM).status_code in (404, 405), url
    assert everything_stored() == before


@pytest.mark.once
def test_pages_are_closed_to_the_signed_out(sample):
    before = everything_stored()
    for route in page_routes():
        if route.startswith((*OPEN_PAGES, "/admin/")):
            continue
        url = sample.fill(route)
        assert Client().get(url)["Location"].startswith("/accounts/login/"), url
        assert Client().post(url, FORM).status_code == 401, url
    assert everything_stored() == before


@pytest.mark.once
def test_a_viewer_reads_and_comments_and_nothing_else(sample, viewer, team):
    client = signed_in(viewer)
    before = everything_stored()
    for route in workspace_routes():
        url = sample.fill(route)
        page = client.get(url, sample.page_query(route))
        assert page.status_code in (200, 403), url
        assert str(team.tenant_id) not in page.getvalue().decode()
        if not VIEWER_MAY_POST.search(route):
            is_page = page.status_code == 200 and not AUTHORS_OWN.search(route)
            assert client.post(url, FORM).status_code == (405 if is_page else 403), url
    assert everything_stored() == before


def test_settings_are_for_admins_and_the_server_admin_for_superusers(sample, member, admin):
    as_member, as_admin = signed_in(member), signed_in(admin)
    for route in workspace_routes():
        url, query = sample.fill(route), sample.page_query(route)
        assert as_admin.get(url, query).status_code == 200, url
        restricted = "/settings/" in route or route.endswith(("/void/", "/dismiss/"))
        assert as_member.get(url, query).status_code == (403 if restricted else 200), url
    admin.is_staff = True
    admin.save()
    assert as_admin.get("/admin/tracker/hypothesis/", follow=True).status_code == 403


@pytest.mark.once
def test_every_form_needs_its_csrf_token(sample, admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)
    for route in workspace_routes():
        assert client.post(sample.fill(route), FORM).status_code == 403, route


@pytest.mark.slow
def test_no_form_fails_on_hostile_or_missing_input(sample, admin):
    client = signed_in(admin)
    names = [
        *FORM,
        "seen",
        "deadline",
        "existing",
        "weight",
        "strength",
        "tags",
        "next",
        "prior",
        "page",
    ]
    for route in workspace_routes():
        for value in ("", "\x00", "nan", "9" * 5000, "[1]", "0001-01-01"):
            with transaction.atomic():
                sent = dict.fromkeys(names, value)
                assert client.post(sample.fill(route), sent).status_code < 500, (route, value)
                assert client.get(sample.fill(route), sent).status_code < 500, (route, value)
                transaction.set_rollback(True)
