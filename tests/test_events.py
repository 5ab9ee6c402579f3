"""Every event has a model, wording and an action's id, and its keys stay as they were released."""

import json
import re
import sqlite3
from copy import deepcopy

import pytest

from tests.support import contracts
from tests.support.board import Board
from tests.support.routes import SampleRecord
from tests.support.server import ROOT
from tests.test_releases import RELEASES, read, unpack
from tracker.method.events import PAYLOADS, read_payload
from tracker.method.events.base import Payload
from tracker.models import Event
from tracker.queries import stories

ICONS = re.findall(r'id="([\w-]+)"', (ROOT / "static/icons.svg").read_text())


@pytest.mark.parametrize("payload", PAYLOADS.values())
def test_each_type_has_wording_and_an_icon(payload):
    assert payload.wording or payload.describe is not Payload.describe
    assert payload.icon in ICONS


def test_a_story_is_told_without_a_page(api, team):
    SampleRecord(api, team, "Slow")
    told = stories.tell(team, team.event_set.order_by("sequence"))
    assert {story.icon for story in told} <= set(ICONS)
    assert "agent linked the rival “Slow”" in {story.sentence for story in told}


def test_the_events_of_one_action_share_its_id(api):
    path = api.testing()
    api.link(path, "competes_with", api.claim("It is DNS"))
    api.add_evidence(path, auto_update=True)
    action_id = api.events(path)[-1]["action_id"]
    assert [
        each.event_type for each in Event.objects.filter(action_id=action_id).order_by("pk")
    ] == [
        "evidence_added",
        "confidence_changed",
        "competing_evidence_added",
    ]


def test_a_board_logs_each_event_once_and_nothing_for_no_change(api):
    board = Board(api)
    a, b = board.propose("A", "B")
    check = board.check({a: "yes", b: "no"})
    board.observe({a: "CC"})
    board.verdict(a)
    api.patch(board.path, question="Why is checkout failing?")
    api.patch(f"{board.path}/checks/{check}", assignee=None)
    for _ in range(2):
        board.result(check, "could not check")
    board.result(check, "no")
    assert [event["event_type"] for event in api.events(board.path)][-5:] == [
        "verdict_given",
        "check_unreachable",
        "check_unreachable",
        "result_recorded",
        "verdict_lapsed",
    ]


@pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def test_released_events_are_read_and_written_with_the_same_keys(release, tmp_path):
    database = sqlite3.connect(unpack(release / "database.sqlite3.gz", tmp_path / "database"))
    for table in ("tracker_event", "tracker_accessevent"):
        rows = database.execute(f"SELECT event_type, data FROM {table}").fetchall()
        assert rows
        for event_type, data in rows:
            assert read_payload(event_type, json.loads(data)).stored() == json.loads(data)
    # Release 1.0.0 had no models to freeze.
    if release.name != "1.0.0":
        today = contracts.event_schemas()
        assert list(contracts.broken_events(read(release, "events"), today)) == []


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda schemas: schemas["Voided"]["properties"].pop("reason"), "voided.reason: gone"),
        (lambda schemas: schemas["Created"]["required"].append("tags"), "newly required"),
        (lambda schemas: schemas["Voided"]["properties"].update(more={"type": "string"}), None),
    ],
)
def test_the_comparison_tells_a_broken_event_from_a_new_key(change, told):
    old = contracts.event_schemas()
    new = deepcopy(old)
    change(new["components"]["schemas"])
    found = " ".join(contracts.broken_events(old, new))
    assert told in found if told else not found
