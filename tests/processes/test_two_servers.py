"""Two app servers on one database act as one. test_races.py covers idempotency."""

import pytest

from tests.support.agent import Agent
from tests.support.person import add_superuser, sign_in, submit


@pytest.fixture(scope="module", autouse=True)
def accounts(two_servers):
    for username in ("operator", "guessed"):
        add_superuser(two_servers[0].installation, username)


def test_signing_in_or_out_at_one_holds_at_the_other(two_servers):
    one, two = two_servers
    session, _ = sign_in(one)
    cookies = session.cookies.copy()
    assert session.get(f"{two.url}/workspaces/", allow_redirects=False).status_code == 200
    submit(session, f"{one.url}/accounts/logout/", {}, at=f"{two.url}/accounts/logout/")
    stale = session.get(f"{one.url}/workspaces/", cookies=cookies, allow_redirects=False)
    assert stale.status_code == 302


def test_a_key_revoked_at_one_is_dead_at_the_other(two_servers):
    here = Agent(two_servers[0].installation.key("revoking"), url=two_servers[0].url)
    there = here.at(two_servers[1])
    [key] = there.get("/keys")["items"]
    here.delete(f"/keys/{key['id']}")
    there.get("/keys", 401)


def test_failed_sign_ins_are_counted_together(two_servers):
    for attempt in range(5):
        sign_in(two_servers[attempt % 2], "guessed", "a guess")
    for server in two_servers:
        assert "Too many failed" in sign_in(server, "guessed")[1].text


def test_new_keys_are_counted_together_whatever_a_header_claims(install):
    def ask(number, server):
        stranger = Agent(None, url=server.url)
        return stranger.send("POST", "/keys", headers={"X-Forwarded-For": f"192.0.2.{number}"})

    installation = install(ANONYMOUS_KEYS_PER_HOUR="2")
    with installation.serve("--workers", 1) as one, installation.serve("--workers", 1) as two:
        statuses = [ask(*each).status_code for each in enumerate([one, two, one, two])]
    assert statuses == [201, 201, 429, 429]
