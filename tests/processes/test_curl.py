"""Two agents with nothing but curl work out why an app slowed down."""

import json
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")


def test_from_an_anonymous_key_to_an_earned_conclusion(two_servers):
    def curl(method, path, key=None, *flags, **body):
        command = [
            "curl",
            "-sSL",
            "--fail-with-body",
            "-X",
            method,
            f"{two_servers[0].url}/api/v1{path}",
            *flags,
        ]
        command += ["-H", f"X-API-Key: {key}"] if key else []
        command += ["-d", json.dumps(body)] if body else []
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        return json.loads(done.stdout)

    opened = curl("POST", "/keys")
    first = opened["key"]
    second = curl("POST", "/keys", label="second", tenant_id=opened["tenant_id"])["key"]

    def start(key, author, statement, criteria):
        made = curl(
            "POST",
            "/hypotheses",
            key,
            statement=statement,
            created_by=author,
            status="active",
            confidence=0.4,
            falsification_criteria=criteria,
        )
        path = f"/hypotheses/{made['id']}"
        curl("PATCH", path, key, status="testing", created_by=author)
        return path, made["id"]

    def add_evidence(path, key, author, kind, content, **more):
        chunked = ("-H", "Transfer-Encoding: chunked")
        return curl(
            "POST",
            f"{path}/evidence",
            key,
            *chunked,
            created_by=author,
            evidence_type=kind,
            content=content,
            **more,
        )

    index, index_id = start(
        first, "first", "A datastore index is missing", "Static files are slow too"
    )
    scan, _ = start(
        second, "second", "Each request scans a grown list", "Time goes in remote calls"
    )
    curl(
        "POST",
        f"{scan}/relationships",
        second,
        target_hypothesis_id=index_id,
        relationship_type="competes_with",
        created_by="second",
    )
    add_evidence(
        index, first, "first", "contradicting", "Static files are slow too", confidence=0.05
    )
    curl("PATCH", index, first, status="refuted", created_by="first")

    inbox = curl("GET", "/inbox?agent=second", second)["items"]
    assert [(item["event_type"], item["priority"], item["triggered_by"]) for item in inbox] == [
        ("competing_status_changed", "immediate", "first"),
        ("competing_evidence_added", "high", "first"),
    ]
    assert "raising" in inbox[0]["suggested_action"]

    add_evidence(
        scan,
        second,
        "second",
        "contradicting",
        "No code was pushed",
        confidence=0.3,
        source="deploys",
    )
    assert not curl("GET", f"{scan}/gate", second)["can_support"]
    add_evidence(
        scan,
        second,
        "second",
        "supporting",
        "250 ms pass before any call",
        likelihood_ratio=12,
        tests_criteria=True,
        source="traces",
    )
    concluded = curl(
        "PATCH", scan, second, status="supported", outcome="Deleting the list restored speed"
    )
    assert (concluded["verdict"], concluded["warnings"]) == ("supported", [])
    assert curl("GET", "/inbox?agent=second", second)["total"] == 0
    assert curl("GET", "/inbox?agent=first", first)["items"][0]["data"]["new_status"] == "supported"
