import shutil
from functools import partial

import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.conftest import signed_in
from tests.support import chromium
from tests.support.person import PASSWORD

expect.set_options(timeout=15_000)
# The console notes every refused request, which some journeys cause on purpose, and a poll that
# leaving the page cuts short.
_HARMLESS = (
    "htmx:afterRequest",
    "htmx:sendAbort",
    "Failed to load resource: the server responded with a status of 4",
    "Response Status Error Code 4",
)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, browser_name):
    if browser_name == "firefox":
        # This channel drives an ordinary Firefox, in place of Playwright's own build.
        path = shutil.which("firefox")
        return {**browser_type_launch_args, "channel": "moz-firefox", "executable_path": path}
    if not chromium.chromium_path():
        pytest.skip("Chromium is not installed, and CHROMIUM doesn't name it")
    return {**browser_type_launch_args, **chromium.launch_options()}


@pytest.fixture
def visit(browser, live_server):
    """Opens a page as someone, in a browser of their own. Any script or policy error fails."""
    contexts, errors = [], []

    def answer(page, dialog):
        """Leaving typed text behind is asked about. No other dialog may appear."""
        (page.questions if dialog.type == "beforeunload" else errors).append(dialog.message)
        dialog.accept()

    def open_page(user, path, expect_errors=False, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        context.set_default_timeout(15_000)
        contexts.append(context)
        if user:
            session = signed_in(user).cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies(
                [{"name": session.key, "value": session.value, "url": live_server.url}]
            )
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.questions = []
        page.on("dialog", partial(answer, page))
        if not expect_errors:
            page.on(
                "console",
                lambda line: (
                    line.type == "error"
                    and not line.text.startswith(_HARMLESS)
                    and errors.append(line.text)
                ),
            )
        page.goto(path)
        return page

    yield open_page
    seen = list(errors)
    for context in contexts:
        for page in context.pages:
            page.goto("about:blank")
        context.close()
    assert seen == []


def press(scope, name):
    """A link or a button, by its exact name."""
    options = {"name": name, "exact": True}
    scope.get_by_role("link", **options).or_(scope.get_by_role("button", **options)).first.click()


def fill_in(scope, title, submit, ticks=(), **fields):
    """Fills the form called `title`, sends it, and waits until it has been taken."""
    form = scope.get_by_role("form", name=title, exact=True).last
    form.wait_for()
    for name, value in fields.items():
        form.locator(f"[name={name}]").fill(value)
    for label in ticks:
        form.get_by_label(label).check()
    form.get_by_role("button", name=submit, exact=True).click()
    expect(form.and_(scope.locator("[data-typed], .htmx-request"))).to_have_count(0)


def choose_credentials(page, username):
    page.get_by_label("Username").fill(username)
    for label in ("Password", "Password again"):
        page.get_by_label(label, exact=True).fill(PASSWORD)
