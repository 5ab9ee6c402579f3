"""Single sign-on in Chromium, with the real server and a real provider."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.accounts.conftest import totp
from tests.browser.conftest import fill_in, press
from tests.support.agent import Agent
from tests.support.provider import providing

pytestmark = pytest.mark.once


def test_from_a_first_sign_in_to_a_lost_group(browser, install):
    def is_elsewhere(url):
        return urlsplit(url).hostname not in ("localhost", "127.0.0.1")

    def open_page(url):
        page = browser.new_context().new_page()
        # The provider's pages name a style sheet on the web.
        page.route(is_elsewhere, lambda route: route.abort())
        page.goto(url)
        return page

    def sign_in(subject):
        page = open_page(server.url)
        press(page, "Sign in with Company SSO")
        page.locator("input[name=sub]").fill(subject)
        press(page, "Authorize")
        return page

    with providing() as provider:
        installation = install(
            OIDC_ISSUER=provider.url,
            OIDC_CLIENT_ID="tracker",
            OIDC_CLIENT_SECRET="shared",
            OIDC_NAME="Company SSO",
            OIDC_GROUPS="sre=ops:admin,staff=ops:viewer",
            PASSWORD_SIGN_IN="false",
            REQUIRE_SECOND_FACTOR="passwords",
        )
        installation.key("ops")
        command = ("createsuperuser", "--noinput", "--username", "operator")
        installation.run(*command, "--email", "operator@example.org")
        with installation.serve("--workers", 1) as server:
            provider.knows("oncall", ["sre"])
            page = sign_in("oncall")
            expect(page).to_have_url(f"{server.url}/w/ops/")
            page.goto(f"{server.url}/w/ops/settings/keys/")
            press(page, "New key")
            fill_in(page, "New key", "Create key", label="laptop")
            key = Agent(page.locator("#issued pre").inner_text(), url=server.url)
            key.claim()

            provider.knows("impostor", ["staff"], email="operator@example.org")
            impostor = sign_in("impostor")
            expect(impostor).to_have_url(f"{server.url}/w/ops/")
            for path in ("/admin/", "/w/ops/settings/"):
                assert impostor.goto(server.url + path).status == 403

            provider.knows("oncall", [])
            expect(sign_in("oncall")).to_have_url(f"{server.url}/workspaces/")
            assert page.goto(f"{server.url}/w/ops/").status == 404
            key.get("/hypotheses", 401)

            operator = open_page(installation.run("signin", "operator").stdout.strip())
            press(operator, "Sign in")
            expect(operator.get_by_role("img", name=re.compile("QR code"))).to_be_visible()
            operator.get_by_label("Code", exact=True).fill(
                totp(operator.locator("pre").text_content())
            )
            press(operator, "Turn on")
            press(operator, "Carry on")
            operator.goto(f"{server.url}/admin/")
            expect(operator).to_have_url(f"{server.url}/admin/")
