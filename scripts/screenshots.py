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
from tests.support.board import Board, probe
from tests.support.chromium import launch_options
from tests.support.server import ROOT, Installation

IN_DOCS = (
    "hypothesis",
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
        page.get_by_label(label, exact=True).fill("a demo passphrase")
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url("**/w/demo/")


def add_probed_board(server):
    """The demo has no source, so this gives it one, and a board that a run has worked on."""
    installation, logs = server.installation, server.installation.folder.parent / "logs"
    logs.mkdir()
    lines = [
        f"14:02:{second:02} v{second % 2 + 1} ERROR too many connections" for second in range(40)
    ]
    (logs / "sign-up.log").write_text("\n".join(lines))
    where = ("--kind", "logs", "--location", logs, "--workspace", "demo")
    installation.run("source", "add", "app-logs", *where)
    api = Agent(installation.key("demo", "--can-probe"), "triage-agent", server.url)
    board = Board(api, "Why are sign-ups failing?", context="An invented case.")
    release, pool, mail = board.propose(
        "The release is faulty", "The database has no free connections", "The mail service is down"
    )
    for question, query, expects in [
        ("Does the old version fail too?", "v1 ERROR", {release: "no", pool: "yes", mail: "yes"}),
        ("Are there errors from mail?", "ERROR smtp", {pool: "no", mail: "yes"}),
    ]:
        board.check(expects, question=question, probe=probe("app-logs", query))
    board.start_run()
    board.wait_for_run()


def demo_pages(page, base):
    def find(listing, text):
        page.goto(f"{base}/w/demo/{listing}")
        return page.get_by_role("link", name=text).first.get_attribute("href")

    study = find("hypotheses/?search=solo", "for solo users")
    flaky = find("hypotheses/?search=fixture", "share a database")
    roblox = find("investigations/", "Roblox")
    in_demo = {
        "home": "",
        "list": "hypotheses/",
        "new": "hypotheses/new/",
        "calibration": "calibration/",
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
        "log": "settings/log/",
        "missing": "nothing-here/",
    }
    return {
        **{name: f"/w/demo/{path}" for name, path in in_demo.items()},
        "hypothesis": flaky,
        "study": study,
        "investigations": "/w/demo/investigations/",
        "investigation": find("investigations/", "exports timing out"),
        "investigator": find("investigations/", "sign-ups failing"),
        "found": roblox,
        "report": f"{roblox}report/",
        "not-found": find("investigations/", "email twice"),
        "concluded": find("hypotheses/?search=synonym", "synonym list"),
        "lineage": f"{study}lineage/",
        "board": f"{flaky}rivals/",
        "empty": "/w/default/",
        "workspaces": "/workspaces/",
        "password": "/accounts/password/",
        "api": "/api/v1/docs",
        "admin": "/admin/tracker/hypothesis/",
    }


def main(folder=None, *names):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Installation(Path(scratch) / "data").serve("--demo", command=("serve",)) as server,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(**launch_options()).new_page()
        sign_up(page, server)
        add_probed_board(server)
        pages = demo_pages(page, server.url)
        target = Path(folder) if folder else ROOT / "docs" / "images"
        target.mkdir(exist_ok=True)
        looks = product(WIDTHS, ("light", "dark")) if folder else [("wide", "light")]
        for (width, scheme), name in product(looks, names or (pages if folder else IN_DOCS)):
            page.set_viewport_size({"width": WIDTHS[width], "height": 900})
            page.emulate_media(color_scheme=scheme)
            page.goto(server.url + pages[name])
            page.wait_for_function("() => !document.querySelector('.htmx-request')")
            file = f"{name}-{width}-{scheme}.png" if folder else f"{name}.png"
            page.screenshot(path=target / file, full_page=bool(folder), caret="initial")


if __name__ == "__main__":
    main(*sys.argv[1:])
