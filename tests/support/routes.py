"""Every route, filled in with rows that exist. A new route needs no new test, only its ids."""

import re
from uuid import uuid4

from django.test import override_settings
from django.urls import URLResolver, get_resolver

from tests.conftest import add_source, make_key, make_member
from tests.support.agent import id_of
from tests.support.board import Board, probe
from tests.support.files import image, upload
from tests.support.server import ROOT
from tracker.access.actor import Actor
from tracker.access.people import actor_of_user
from tracker.actions import people, webhooks
from tracker.actions.imports.runs import finish_import, open_import
from tracker.actions.investigations import checks, inputs, runs, surveys
from tracker.api.urls import api as ninja
from tracker.investigator.queue import start_run
from tracker.method.findings import Finding, SourceSurvey
from tracker.method.probes import LookQuery

SECRET = "Classified"
# No worker runs beside a sample, so nothing is sent here.
UNUSED = "http://127.0.0.1:9/unused"
SUBJECTS = ("hypotheses", "investigations")
_PARAMETER = re.compile(r"[<{](?:\w+:)?(\w+)[>}]")


def page_routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from page_routes(pattern.url_patterns, route)
        elif "<subjects:noun>" in route:
            yield from (route.replace("<subjects:noun>", folder) for folder in SUBJECTS)
        elif not route.startswith("/api/"):
            yield route


def workspace_routes():
    return [route for route in page_routes() if route.startswith("/w/")]


def api_operations():
    for path, methods in ninja.get_openapi_schema()["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path, operation


def _finished_import(operator, file_name):
    run = open_import(operator, file_name, {})
    finish_import(operator, run, "spreadsheet", file_name, [file_name])
    return run.id


class SampleRecord:
    """One of everything in a workspace, with `text` in every field that takes text."""

    def __init__(self, api, workspace, text=SECRET):
        self.api = api
        self.path = api.testing(
            text,
            confidence=0.6,
            deadline="2999-06-01",
            significance_level=0.05,
            tags=[text[:100]],
            channel=text[:100],
            metadata={text: text},
            **dict.fromkeys(
                (
                    "context",
                    "description",
                    "falsification_criteria",
                    "null_hypothesis",
                    "outcome",
                    "experimental_design",
                ),
                text,
            ),
        )
        self.other = api.revise(api.claim(text), text, text)
        evidence = api.add_evidence(self.path, content=text, source=text)
        retracted = api.add_evidence(self.path, "contradicting", text, confidence=0.5)
        api.post(f"{self.path}/evidence/{retracted['id']}/retract", 200, reason=text)
        api.patch(self.path, statement=f"{text}!", disconfirmation_search=text, reason=text)
        link = api.link(self.path, "competes_with", self.other)
        api.link(self.path, "decomposes_into", api.claim(text, confidence=0.1))
        api.named(text[:255]).post(f"{self.path}/comments", content=text)
        insight = api.post(
            "/insights",
            channel=text[:100],
            insight_type="bias",
            content=text,
            hypothesis_ids=[id_of(self.path)],
        )
        channel = api.post("/channels", name="ops", goal=text)
        host = make_member(workspace, f"host-{uuid4().hex[:6]}", "admin")
        invited = people.invite(
            actor_of_user(host, workspace.slug), people.NewInvitation(note=text[:255])
        )
        board = Board(api, text, context=text)
        kept, out = board.propose(text, f"{text}?")
        board.rule_out(out, text)
        board.result(
            board.check({kept: text[:255]}, "no", question=text),
            text[:255],
            detail=text,
            source=text,
        )
        check = board.check({kept: text[:255]}, "no", question=text, assignee=text[:255])
        self.board, self.text = board, text
        measurement = {"metric": text[:255], "estimate": 1, "unit": text[:255], "p_value": 0.5}
        api.add_evidence(self.path, "neutral", content=text, measurement=measurement)
        source = add_source(
            workspace, f"logs-{uuid4().hex[:6]}", "logs", ROOT / ".ci", description=text
        )
        operator = Actor.of_command(workspace)
        probed = inputs.CheckChanges(
            probe=probe(
                source.name, text, thresholds=[{"outcome": text[:255], "op": ">", "value": 0}]
            )
        )
        checks.update_check(operator, board.id, check, probed)
        run = start_run(operator, board.id, runs.NewRun()).value
        survey = surveys.open_survey(operator, board.id, surveys.NewSurvey())[0]
        finding = Finding(kind="new", text=text, sample=text, rank=1)
        surveyed = SourceSurvey(name=source.name, findings=[finding], read=text, left_out=text)
        surveys.finish_survey(survey, [surveyed, SourceSurvey(name="down", could_not_check=text)])
        looked = LookQuery(source=source.name, query=text, exclude=text, count_by=text[:255])
        surveys.keep_look(operator, board.id, looked, text)
        self.by_subject = {
            "hypotheses": self._discuss(self.path, text, evidence_id=evidence["id"]),
            "investigations": self._discuss(board.path, text, check_id=check),
        }
        api.named(text[:255]).post(f"{self.path}/forecasts", probability=0.1, rationale=text)
        api.post(f"{self.path}/forecast-requests", forecasters=[text[:255]], note=text)
        api.concluded("refuted", text, confidence=0.3, channel=text[:100])
        api.post("/follow-channel", 200, channel=text[:100])
        with override_settings(WEBHOOK_HOSTS=["127.0.0.1"]):
            new = webhooks.NewWebhook(url=UNUSED, label=text[:255], channel=text[:100])
            webhook = webhooks.add_webhook(operator, new).webhook
        delivery = webhooks.send_test(operator, webhook.id)
        noted = {"labels": {"alertname": text}, "annotations": {"description": text}}
        api.post("/alerts", 200, status="firing", alerts=[noted])
        self.by_collection = {
            "imports": _finished_import(operator, text),
            "webhooks": webhook.id,
            "deliveries": delivery.id,
            "turn": "off",
            "pagerduty": workspace.slug,
            "mail": host.memberships.get().id,
            "hosts": host.username,
            "news": "follow",
            "clear": 1,
            "surveys": survey.id,
            "findings": 1,
            "investigations": board.id,
            "explanations": kept,
            "checks": check,
            "runs": run.id,
            "sources": source.name,
            "hypotheses": id_of(self.path),
            "evidence": evidence["id"],
            "relationships": link["id"],
            "links": link["id"],
            "insights": insight["id"],
            "goals": channel["id"],
            "channels": "ops",
            "agents": api.name,
            "keys": make_key(workspace, label=text[:255]).key.id,
            "members": host.memberships.get().id,
            "invitations": invited.invitation.id,
            "w": workspace.slug,
            "conclude": "inconclusive",
            "acknowledge": "audit",
            "read": 1,
            "join-by-id": "on",
            "references": "HEARTBEAT.md",
        }

    def _discuss(self, path, text, **about):
        api, other = self.api, self.api.named(f"{text[:200]} reviewer")
        comment = api.post(f"{path}/comments", content=text, **about)
        other.post(f"{path}/comments", content=text, reply_to=comment["id"])
        asked = api.post(f"{path}/review-requests", stage="conclusion", note=text)
        objection = other.post(f"{path}/reviews", stage="plan", decision="object", note=text)
        other.post(f"{path}/reviews/{objection['id']}/withdraw", 200, note=text)
        api.post(f"{path}/follow", 200)
        api.attach(path, f"{text[:200]}.csv", f'"{text}",2\n3,4'.encode(), **about)
        api.attach(path, f"{text[:200]}.txt", text.encode(), in_plan="false")
        file = api.attach(path, f"{text[:200]}.png", image(), comment_id=comment["id"])
        advice = other.post(f"{path}/reviews", stage="conclusion", decision="approve", note=text)
        return {
            "comments": comment["id"],
            "review-requests": asked["id"],
            "reviews": advice["id"],
            "attachments": file["id"],
        }

    def ids_for(self, route):
        """Each parameter is known by the part of the route that comes before it."""
        parts = route.split("/")
        subject = "investigations" if "investigations" in parts else "hypotheses"
        known = {**self.by_collection, **self.by_subject[subject]}
        known |= {"channels": "follow"} if "inbox" in parts else {}
        return {
            found[1]: str(known[parts[index - 1]])
            for index, part in enumerate(parts)
            if (found := _PARAMETER.fullmatch(part))
        }

    def fill(self, route):
        ids = self.ids_for(route)
        return _PARAMETER.sub(lambda found: ids[found[1]], route)

    def page_query(self, route):
        queries = {"profile": {"name": self.api.name}, "search": {"q": self.text[:100]}}
        return queries.get(route.rstrip("/").rpartition("/")[2], {})

    def example(self, schema, name=""):
        """The least that satisfies a schema, so that a request gets as far as the rules."""
        if "$ref" in schema:
            components = ninja.get_openapi_schema()["components"]["schemas"]
            return self.example(components[schema["$ref"].rpartition("/")[2]], name)
        if options := schema.get("allOf") or schema.get("anyOf"):
            return self.example(options[0], name)
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("format") == "uuid":
            return id_of(self.other)
        if schema["type"] == "object":
            return {
                key: self.example(schema["properties"][key], key)
                for key in schema.get("required", [])
            }
        return {"array": [], "number": 0.5}.get(schema["type"], "walker")

    def request(self, agent, method, path, operation):
        if method == "POST" and path.endswith("/attachments"):
            sent = {"created_by": agent.name, "file": upload("walker.txt", b"x")}
            headers = {"X-API-Key": agent.key} if agent.key else {}
            return agent.http.post(self.fill(path), sent, headers=headers)
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        params = {
            p["name"]: "walker"
            for p in operation["parameters"]
            if p["in"] == "query" and p["required"]
        }
        url = self.fill(path).removeprefix("/api/v1")
        sent = body and self.example(body["schema"])
        for ending, more in self.needs_more().items():
            if url.endswith(ending) and method == "POST":
                sent = {**sent, **more} if sent else more
        with override_settings(WEBHOOK_HOSTS=["127.0.0.1"]):
            return agent.send(method, url, sent, params=params)

    def needs_more(self):
        """For the routes where one of several optional fields must be given."""
        return {
            "/explanations": {"statement": "walker"},
            "/result": {"outcome": "no"},
            "/verdict": {"result": "not_found"},
            "/hand-over": {"owner": self.by_collection["hosts"]},
            "/forecast-requests": {"forecasters": [self.by_collection["hosts"]]},
            "/redactions": {"text": "held by nothing", "dry_run": True},
            "/alerts": {"alerts": [{}]},
            "/webhooks": {"url": f"{UNUSED}/too"},
            "/matrix": "evidence,walker\nseen,C",
        }
