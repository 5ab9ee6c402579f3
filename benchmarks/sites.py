"""Generated installations of each size, and a running server for one."""

import os
import re
import shutil
import sys
from pathlib import Path

from benchmarks.client import Client
from tests.support.agent import Agent
from tests.support.person import sign_in
from tests.support.server import ROOT, Installation

SIZES = (1_000, 10_000, 100_000)
WITH_BASELINE = [sys.executable, "-P", "-m", "benchmarks.site"]


def installed(folder, postgres, code=ROOT, copy_of=None):
    """An installation that runs `code`: an empty one, or a copy of another."""
    if copy_of and not folder.exists():
        shutil.copytree(copy_of.folder, folder)
    settings = {"REQUESTS_PER_MINUTE": "0", "PYTHONPATH": str(code)}
    if postgres:
        settings["DATABASE_URL"] = postgres.new_database(copy_of and copy_of.env["DATABASE_URL"])
    return Installation(folder, WITH_BASELINE, **settings)


def generate(folder, postgres, code=ROOT):
    """Each size starts as a copy of the one before. One that is there already is kept."""
    made = []
    for size in SIZES:
        data = folder / str(size)
        is_new = not data.exists()
        made.append(installed(data, postgres, code, made[-1] if made else None))
        if is_new or postgres:
            print(f"Generating {size:,} hypotheses …", file=sys.stderr)
            assert made[-1].start("generate", size).wait() == 0
    return made


class Site:
    def __init__(self, server):
        self.server, installation = server, server.installation
        settings = {
            n: v for n, v in installation.env.items() if n in ("DATABASE_URL", "PYTHONPATH")
        }
        self.product = Installation(installation.folder, **settings)
        key = installation.key("large")
        self.api = Agent(key, url=server.url)
        cookies = sign_in(server, "lead")[0].cookies.items()
        self.key_header = {"X-API-Key": key}
        self.headers = {"Cookie": "; ".join(map("=".join, cookies))}

    def time(self, path, body=None):
        headers = self.key_header if path.startswith("/api/") else self.headers
        client = Client(self.server.port, headers)
        seconds, went_well = client.time(path, body)
        client.connection.close()
        assert went_well, path
        return seconds

    def ids(self, **filters):
        return [each["id"] for each in self.api.get("/hypotheses", limit=200, **filters)["items"]]

    def pages(self):
        """As the busiest author sees them. Every size holds the rows of the smallest."""
        steps = {step["id"]: step["items"] for step in self.api.get("/agents/lead/status")["steps"]}
        rival, whole = (steps[name][0]["hypothesis_id"] for name in ("rivals", "parents"))
        board = self.api.get("/investigations", status="concluded")["items"][0]["id"]
        return {
            "home": "/w/large/",
            "list": "/w/large/hypotheses/",
            "hypothesis": f"/w/large/hypotheses/{rival}/",
            "lineage": f"/w/large/hypotheses/{whole}/lineage/",
            "board": f"/w/large/hypotheses/{rival}/rivals/",
            "heartbeat": "/w/large/heartbeat/",
            "team heartbeat": "/w/large/heartbeat/?whose=team",
            "inbox": "/api/v1/inbox?agent=lead",
            "investigation": f"/w/large/investigations/{board}/",
            "recall": "/w/large/similar/?question=Why+does+checkout+have+timeouts",
            "the Inbox page": "/w/large/inbox/",
            "the review queue": "/w/large/reviews/",
            "a review": f"/w/large/hypotheses/{rival}/review/",
            "a study's report": f"/w/large/hypotheses/{rival}/report/",
            "the week's report": "/w/large/report/",
            "the search page": "/w/large/search/?q=checkout",
            "the access log": "/w/large/settings/log/",
        }

    def worker_cpu_seconds(self):
        """Of all the server's workers together. Linux only."""
        stats = (Path(f"/proc/{pid}/stat").read_text().split() for pid in self.server.workers)
        return sum(int(each[13]) + int(each[14]) for each in stats) / os.sysconf("SC_CLK_TCK")

    def worker_megabytes(self):
        """The largest resident size among the server's workers. Linux only."""
        sizes = (
            re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
            for pid in self.server.workers
        )
        return max(int(size[1]) for size in sizes if size) / 1024
