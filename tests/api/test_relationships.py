from itertools import pairwise

import pytest

from tests.support.agent import id_of
from tracker.method import limits


def signals(api, path):
    return [e["event_type"] for e in api.events(path) if "source_hypothesis_id" in e["data"]]


@pytest.mark.parametrize(
    ("kind", "prefix", "target_hears"),
    [
        ("decomposes_into", "child", False),
        ("depends_on", "dependency", False),
        ("competes_with", "competing", True),
    ],
)
def test_who_hears_and_only_one_hop_away(api, kind, prefix, target_hears):
    far, source, target = api.claim(), api.claim(), api.claim()
    api.link(far, kind, source)
    api.link(source, kind, target)
    found = api.add_evidence(target)
    api.patch(target, status="active")
    assert signals(api, source) == [f"{prefix}_evidence_added", f"{prefix}_status_changed"]
    assert api.events(source, f"{prefix}_evidence_added")[0]["data"] == {
        "source_hypothesis_id": id_of(target),
        "evidence_id": found["id"],
        "evidence_type": "supporting",
        "relationship_type": kind,
    }
    assert (signals(api, far), api.get(source)["version"]) == ([], 1)
    api.add_evidence(source)
    assert bool(signals(api, target)) == target_hears


def test_self_links_duplicates_and_cycles_are_refused(api, stranger):
    a, b, c = api.claim(), api.claim(), api.claim()
    api.link(a, "depends_on", a, expect=400)
    api.link(a, "depends_on", stranger.claim(), expect=404)
    api.link(a, "competes_with", b)
    api.link(b, "competes_with", a, expect=409)
    api.link(a, "decomposes_into", b)
    api.link(b, "decomposes_into", c)
    assert "cycle" in api.link(c, "decomposes_into", a, expect=409)["detail"]
    api.link(a, "depends_on", c)
    api.link(c, "depends_on", a)
    network = api.get(f"{c}/network")
    assert (len(network["nodes"]), len(network["edges"]), network["truncated"]) == (3, 5, False)


def test_removal_is_logged_on_both_ends(api):
    a, b = api.claim(), api.claim()
    link = api.link(a, "depends_on", b)
    api.delete(f"{api.claim()}/relationships/{link['id']}", 404)
    api.delete(f"{b}/relationships/{link['id']}")
    for end, other in ((a, b), (b, a)):
        assert api.events(end, "relationship_removed")[0]["data"]["related_hypothesis_id"] == id_of(
            other
        )
        assert api.get(f"{end}/relationships")["total"] == 0


def test_a_revision_takes_over_the_links(api):
    parent, old, rival = api.claim(confidence=0.9), api.claim(confidence=0.1), api.claim()
    api.link(parent, "decomposes_into", old, metadata={"critical": True})
    api.link(rival, "competes_with", old)
    new = api.revise(old, confidence=0.6)
    assert api.events(parent, "child_status_changed")[0]["data"]["new_status"] == "revised"
    assert [link["metadata"] for link in api.get(f"{new}/relationships")["items"]] == [
        {"critical": True},
        None,
    ]
    api.add_evidence(rival)
    assert (signals(api, old), signals(api, new)) == ([], ["competing_evidence_added"])
    assert api.post(f"{parent}/apply-ceiling", 200)["confidence"] == 0.6
    api.post(f"{parent}/apply-ceiling", 409)
    api.link(api.claim(), "depends_on", old, expect=409)
    assert id_of(old) not in {node["id"] for node in api.get(f"{rival}/network")["nodes"]}


def test_the_number_of_links_is_limited(api, monkeypatch):
    monkeypatch.setattr(limits, "RELATIONSHIPS", 2)
    hub = api.claim()
    for _ in range(2):
        api.link(api.claim(), "depends_on", hub)
    assert "at most 2" in api.link(api.claim(), "depends_on", hub, expect=409)["detail"]


def test_a_truncated_network_has_no_dangling_edge(api, monkeypatch):
    monkeypatch.setattr(limits, "NETWORK_NODES", 4)
    chain = [api.claim() for _ in range(6)]
    for source, target in pairwise(chain):
        api.link(source, "depends_on", target)
    network = api.get(f"{chain[0]}/network")
    assert [node["id"] for node in network["nodes"]] == [id_of(path) for path in chain[:4]]
    assert (len(network["edges"]), network["truncated"]) == (3, True)
