"""An agent with a key, speaking REST to the test client or to a live server."""

import json

import requests
from django.test import Client

from tests.support.files import upload


class Agent:
    def __init__(self, key, name="agent", url=None):
        self.key, self.name, self.url = key, name, url
        self.http = requests.Session() if url else Client()

    def at(self, server):
        return Agent(self.key, self.name, server.url)

    def named(self, name):
        return Agent(self.key, name, self.url)

    def send(self, method, path, body=None, headers=None, params=None):
        headers = {**({"X-API-Key": self.key} if self.key else {}), **(headers or {})}
        data = body if isinstance(body, str | bytes | None) else json.dumps(body)
        path = f"/api/v1{path}"
        if self.url:
            return self.http.request(
                method, self.url + path, params=params, data=data, headers=headers, timeout=60
            )
        return self.http.generic(
            method, path, data or "", "application/json", headers=headers, query_params=params
        )

    def _expect(self, status, response):
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, path, expect=200, **params):
        return self._expect(expect, self.send("GET", path, params=params))

    def post(self, path, expect=201, **body):
        return self._expect(expect, self.send("POST", path, {"created_by": self.name, **body}))

    def patch(self, path, expect=200, **body):
        return self._expect(expect, self.send("PATCH", path, {"created_by": self.name, **body}))

    def delete(self, path, expect=204):
        return self._expect(expect, self.send("DELETE", path, params={"created_by": self.name}))

    def attach(self, path, name, content, expect=201, **fields):
        address, headers = f"/api/v1{path}/attachments", {"X-API-Key": self.key}
        fields = {"created_by": self.name, **fields}
        if self.url:
            files = {"file": (name, content)}
            sent = self.http.post(self.url + address, fields, files=files, headers=headers)
        else:
            sent = self.http.post(
                address, {**fields, "file": upload(name, content)}, headers=headers
            )
        return self._expect(expect, sent)

    # Each of these takes and gives a hypothesis as its path.

    def claim(self, statement="It is the cache", **fields):
        return f"/hypotheses/{self.post('/hypotheses', statement=statement, **fields)['id']}"

    def testing(self, statement="It is the cache", **fields):
        path = self.claim(statement, status="active", **fields)
        self.patch(path, status="testing")
        return path

    def concluded(self, verdict, statement="It is the cache", **fields):
        path = self.testing(statement, **fields)
        self.patch(path, status=verdict)
        return path

    def earned(self, statement="It is the cache", **fields):
        """In testing, with all five checks met."""
        path = self.testing(statement, falsification_criteria="Misses are fast", **fields)
        self.add_evidence(path, "contradicting", confidence=0.3, tests_criteria=True, source="one")
        self.add_evidence(path, confidence=0.85, source="two")
        self.link(path, "competes_with", self.claim("It is the network"))
        return path

    def add_evidence(self, path, evidence_type="supporting", content="Seen in the logs", **fields):
        return self.post(f"{path}/evidence", evidence_type=evidence_type, content=content, **fields)

    def link(self, source, kind, target, **fields):
        return self.post(
            f"{source}/relationships",
            relationship_type=kind,
            target_hypothesis_id=id_of(target),
            **fields,
        )

    def revise(self, path, statement="It is the cold cache", rationale="Too broad", **fields):
        new = self.post(f"{path}/revise", statement=statement, rationale=rationale, **fields)
        return f"/hypotheses/{new['id']}"

    def forecast(self, path, probability, **fields):
        return self.post(f"{path}/forecasts", probability=probability, **fields)

    def forecasts(self, path):
        found = self.get(f"{path}/forecasts")["items"]
        return {each["created_by"]: each["probability"] for each in found}

    def scores(self, group_by="author", **params):
        groups = self.get("/calibration", group_by=group_by, **params)["groups"]
        return {each["key"]: each for each in groups}

    def events(self, path, event_type=None):
        params = {"event_type": event_type} if event_type else {}
        return self.get(f"{path}/timeline", limit=500, **params)["items"]

    def inbox(self, **params):
        return self.get("/inbox", agent=self.name, **params)["items"]

    def notifications(self, **params):
        return self.get("/notifications", agent=self.name, **params)["items"]

    def ask_for_review(self, path, stage="conclusion", **fields):
        return self.post(f"{path}/review-requests", stage=stage, **fields)

    def review(self, path, decision, note=None, stage="conclusion", **fields):
        return self.post(f"{path}/reviews", stage=stage, decision=decision, note=note, **fields)

    def step(self, step_id, **params):
        steps = self.get(f"/agents/{self.name}/status", **params)["steps"]
        return next(step for step in steps if step["id"] == step_id)["items"]


def id_of(path):
    return path.rpartition("/")[2]


def codes(notices):
    return {notice["code"] for notice in notices}
