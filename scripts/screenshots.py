"""Photographs the demo.

.venv/bin/python -m scripts.screenshots                the pictures in docs/images
.venv/bin/python -m scripts.screenshots FOLDER [NAME…]  every page: wide, narrow, light and dark
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.agent import Agent
from tests.support.chromium import launch_options
from tests.support.person import PASSWORD
from tests.support.receivers import mail_server, receiving
from tests.support.server import ROOT, Installation
from tests.support.waiting import eventually

IN_DOCS = (
    "hypothesis",
    "review",
    "forecasts",
    "study",
    "lineage",
    "board",
    "heartbeat",
    "investigation",
    "investigator",
    "calibration",
)
WIDTHS = {"wide": 1360, "narrow": 375}


def sign_up(page, server):
    page.goto(server.setup_link)
    page.get_by_label("Username").fill("admin")
    for label in ("Password", "Password again"):
        page.get_by_label(label, exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url("**/w/demo/")


def work_the_outage(page, base):
    """Surveys the demo's sources, takes a look and runs the probes, as a newcomer would."""
    page.goto(f"{base}/w/demo/investigations/")
    page.get_by_role("link", name="sign-ups failing").click()
    page.get_by_role("button", name="Survey the sources").click()
    page.locator("#finding-1").wait_for()
    page.get_by_role("button", name="Run the probes").click()
    page.locator("#draft").wait_for()
    page.get_by_role("link", name="Look at a source").click()
    page.get_by_label("Source", exact=True).select_option("demo-logs")
    page.get_by_label("Query", exact=True).fill("export")
    page.get_by_role("button", name="Look", exact=True).click()
    page.get_by_role("group", name="The source’s answer").wait_for()


def connect_the_outside(page, server, slack):
    """A webhook with some deliveries, an alert, and an address for mail."""
    page.goto(f"{server.url}/w/demo/settings/webhooks/new/")
    page.get_by_label("Address").fill(slack.url)
    page.get_by_label("Label").fill("#incidents")
    page.get_by_role("button", name="Add webhook").click()
    page.get_by_role("button", name="Send a test").click()
    page.goto(f"{server.url}/account/email/")
    page.get_by_label("Address", exact=True).fill("admin@example.org")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Send me a digest now").first.click()
    api = Agent(server.installation.key("demo", "--label", "monitoring"), url=server.url)
    about = {"summary": "More than 5% of sign-ins fail", "runbook_url": "https://example.org/run"}
    about["description"] = "The share of failed sign-ins has been above 5% for five minutes."
    labels = {"alertname": "SignInErrors", "service": "accounts", "severity": "page"}
    alerts = [{"labels": {**labels, "instance": f"web-{n}"}, "annotations": about} for n in (1, 2)]
    for _ in range(3):
        api.post("/alerts", 200, status="firing", commonLabels=labels, alerts=alerts)
    agent = api.named("analysis-agent")
    study = agent.testing("Fewer fields in the sign-up form bring more trials")
    agent.ask_for_review(study, "plan", reviewer="admin", note="Is two weeks long enough?")
    eventually(lambda: len(slack.got) > 2)


def mail_pages(mailbox, folder):
    eventually(lambda: len(mailbox) > 1)
    for mail in mailbox:
        file = folder / ("mail-digest.html" if "week of" in mail["Subject"] else "mail-asked.html")
        file.write_text(mail.get_body().get_content())
        yield file.stem, file.as_uri()


def demo_pages(page, base):
    def find(listing, text):
        page.goto(f"{base}/w/demo/{listing}")
        return page.get_by_role("link", name=text).first.get_attribute("href")

    study = find("hypotheses/?search=solo", "for solo users")
    flaky = find("hypotheses/?search=fixture", "share a database")
    roblox = find("investigations/", "Roblox")
    outage = find("investigations/", "sign-ups failing")
    waiting = find("hypotheses/?search=Friday", "sent on a Friday")
    in_demo = {
        "home": "",
        "inbox": "inbox/",
        "reviews": "reviews/",
        "list": "hypotheses/",
        "new": "hypotheses/new/",
        "calibration": "calibration/",
        "statistics": "calibration/?group_by=channel",
        "period": "report/",
        "scored": "calibration/rows/?bin=7",
        "clusters": "rivals/",
        "heartbeat": "heartbeat/",
        "insights": "insights/",
        "agents": "agents/",
        "agent": "agents/profile/?name=analysis-agent",
        "connect": "connect/",
        "transfer": "settings/transfer/",
        "settings": "settings/",
        "members": "settings/members/",
        "keys": "settings/keys/",
        "webhooks": "settings/webhooks/",
        "new-webhook": "settings/webhooks/new/",
        "alerts": "settings/alerts/",
        "log": "settings/log/",
        "redact": "settings/redact/",
        "new-key": "settings/keys/new/",
        "missing": "nothing-here/",
    }
    return {
        **{name: f"/w/demo/{path}" for name, path in in_demo.items()},
        "hypothesis": flaky,
        "study": find("hypotheses/?search=one-page", "A one-page checkout"),
        "study-report": find("hypotheses/?search=one-page", "A one-page checkout") + "report/",
        "search": "/w/demo/search/?q=databas",
        "waiting": waiting,
        "blind": find("hypotheses/?search=yearly", "A yearly plan"),
        "compare": "/workspaces/calibration/",
        "review": f"{waiting}review/",
        "forecasts": find("hypotheses/?search=reminder", "brings stalled teams back"),
        "disputed": find("hypotheses/?search=image", "made the build slower"),
        "board-review": f"{roblox}review/",
        "investigations": "/w/demo/investigations/",
        "investigation": find("investigations/", "exports timing out"),
        "investigator": outage,
        "looks": f"{outage}looks/",
        "look": f"{outage}look/",
        "found": roblox,
        "report": f"{roblox}report/",
        "not-found": find("investigations/", "email twice"),
        "concluded": find("hypotheses/?search=synonym", "synonym list"),
        "lineage": f"{study}lineage/",
        "board": f"{flaky}rivals/",
        "empty": "/w/default/",
        "workspaces": "/workspaces/",
        "webhook": find("settings/webhooks/", "#incidents"),
        "alerted": find("investigations/", "SignInErrors"),
        "account": "/account/",
        "password": "/accounts/password/",
        "second-factor": "/accounts/second-factor/",
        "key": find("settings/keys/", "Activity"),
        "api": "/api/v1/docs",
        "admin": "/admin/tracker/hypothesis/",
    }


def main(folder=None, *names):
    with (
        tempfile.TemporaryDirectory() as scratch,
        mail_server(Path(scratch)) as (mailbox, mail_settings),
        receiving((200, {}), (500, {})) as slack,
        Installation(
            Path(scratch) / "data",
            WEBHOOK_HOSTS="127.0.0.1",
            EMAIL_DELAY_SECONDS="0",
            **mail_settings,
        ).serve("--demo", command=("serve",)) as server,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(**launch_options()).new_page()
        sign_up(page, server)
        work_the_outage(page, server.url)
        connect_the_outside(page, server, slack)
        pages = {name: server.url + path for name, path in demo_pages(page, server.url).items()}
        pages |= mail_pages(mailbox, Path(scratch))
        target = Path(folder) if folder else ROOT / "docs" / "images"
        target.mkdir(exist_ok=True)
        looks = product(WIDTHS, ("light", "dark")) if folder else [("wide", "light")]
        for (width, scheme), name in product(looks, names or (pages if folder else IN_DOCS)):
            page.set_viewport_size({"width": WIDTHS[width], "height": 900})
            page.emulate_media(color_scheme=scheme)
            page.goto(pages[name])
            page.wait_for_function("() => !document.querySelector('.htmx-request')")
            file = f"{name}-{width}-{scheme}.png" if folder else f"{name}.png"
            page.screenshot(path=target / file, full_page=bool(folder), caret="initial")


if __name__ == "__main__":
    main(*sys.argv[1:])
