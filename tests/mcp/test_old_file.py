"""Importing the database of hypothesis-tracker-mcp."""

import json
import shutil
import sqlite3

import pytest
from django.core.management import CommandError

from tests.conftest import signed_in
from tests.support.old_server import OldDatabase, at
from tests.support.snapshot import everything_stored
from tests.transfer.conftest import run_import
from tracker.method.fields import normalise_tags
from tracker.models import Hypothesis, Import
from tracker.queries.verification import discrepancies
from tracker.transfer.importing import import_upload


@pytest.fixture
def old(tmp_path):
    database = OldDatabase(tmp_path / "data.db")
    yield database
    database.close()


def test_the_published_sample_reads_back_exactly(mcp, reference_data, tmp_path):
    path = shutil.copy(reference_data / "mcp-tracker/data.db", tmp_path)
    expected = json.loads((reference_data / "mcp-tracker/expected.json").read_text())["hypotheses"]
    assert "12 hypotheses, 22 pieces of evidence, 42 confidence steps" in run_import(path)
    listed = {h["id"]: h for h in mcp.call("hypothesis_list", status="all")["hypotheses"]}
    for hypothesis in expected:
        history = mcp.call("hypothesis_history", hypothesis_id=hypothesis["id"])
        assert history["timeline"] == hypothesis.pop("timeline")
        assert listed[hypothesis["id"]] == {
            **hypothesis,
            "tags": normalise_tags(hypothesis["tags"]),
        }
    before = everything_stored()
    assert "nothing new. 12 already here" in run_import(path)
    assert everything_stored() == before


def test_the_log_is_found_through_a_link_and_taken_with_an_upload(old, admin, tmp_path):
    old.create("hyp_a")
    (link := tmp_path / "link.db").symlink_to(old.path)
    assert "Would add 1 hypothesis" in run_import(link, "--dry-run")
    with old.path.open("rb") as file, old.path.with_name("data.db-wal").open("rb") as log:
        sent = {"file": file, "log": log, "confirm": 1}
        signed_in(admin).post("/w/team/settings/transfer/import/", sent)
    for waiting in Import.objects.filter(status="waiting"):
        import_upload.call(str(waiting.id))
    assert Hypothesis.objects.count() == 1


def test_rows_only_in_the_log_come_in_and_a_second_run_adds_only_what_is_new(mcp, old):
    old.create("hyp_a")
    old.add_evidence("hyp_a", 0.5, 0.65, 1)
    files = {part: part.read_bytes() for part in (old.path, old.path.with_name("data.db-wal"))}
    before = everything_stored()
    assert "Would add 1 hypothesis" in run_import(old.path, "--dry-run", workspace="unmade")
    assert everything_stored() == before
    run_import(old.path)
    assert {part: part.read_bytes() for part in files} == files
    old.add_evidence("hyp_a", 0.4, 0.7, 2)
    old.confirm("hyp_a", 3)
    old.create("hyp_b", second=4)
    assert "1 hypothesis, 1 piece of evidence, 3 confidence steps" in run_import(old.path)
    history = mcp.call("hypothesis_history", hypothesis_id="hyp_a")
    assert [row["id"] for row in history["timeline"]] == [
        "ch_hyp_a_0",
        "ev_hyp_a_1",
        "ch_hyp_a_1",
        "ev_hyp_a_2",
        "ch_hyp_a_2",
        "ch_hyp_a_3",
    ]
    assert history["timeline"][3]["confidence_before"] == 0.4
    assert (history["hypothesis"]["resolved_at"], history["hypothesis"]["updated_at"]) == (
        at(3),
        at(3),
    )
    stored = Hypothesis.objects.get(verdict="supported")
    assert (stored.opening_forecast, stored.last_forecast, stored.frozen_gate) == (0.5, 0.7, None)
    assert (stored.confidence, list(discrepancies(stored.workspace))) == (0.99, [])
    assert mcp.add_evidence("hyp_b")["evidence"]["hypothesis_id"] == "hyp_b"


def test_later_work_here_is_not_undone(mcp, old):
    for name in ("hyp_open", "hyp_closed"):
        old.create(name)
    run_import(old.path)
    mcp.call("hypothesis_update", hypothesis_id="hyp_open", confidence=0.2, tags=["ours"])
    mcp.call(
        "hypothesis_resolve", hypothesis_id="hyp_closed", resolution="rejected", final_evidence="No"
    )
    for name in ("hyp_open", "hyp_closed"):
        old.add_evidence(name, 0.5, 0.65, 1)
    assert "hyp_closed is closed here" in run_import(old.path)
    listed = mcp.call("hypothesis_list", status="all")["hypotheses"]
    assert [(h["confidence"], h["tags"], h["evidence_count"]) for h in listed] == [
        (0.2, ["ours"], 1),
        (0.01, [], 0),
    ]


def test_damaged_text_is_kept_and_reported(api, old):
    old.create("hyp_empty", title="", tags="not json")
    old.create("hyp_half", tags='["\\ud83d"]')
    old.connection.execute(
        "UPDATE hypotheses SET title = CAST(x'41eda0bd420043' AS TEXT) WHERE id = 'hyp_half'"
    )
    told = run_import(old.path)
    assert all(
        part in told for part in ("hyp_empty had no title", "hyp_half: title held", "not a list")
    )
    assert {h["statement"] for h in api.get("/hypotheses")["items"]} == {
        "(untitled)",
        "A\ufffdB\ufffdC",
    }


@pytest.mark.parametrize(
    ("fault", "says"),
    [("cut", "cut short"), ("foreign", "no table"), ("row", "hyp_299.*confidence")],
)
def test_a_bad_file_gets_a_clear_error_and_imports_nothing(db, old, fault, says):
    for number in range(300):
        old.create(f"hyp_{number}")
    if fault == "row":
        old.step("hyp_299", 7, "Out of range", 1)
    old.close()
    if fault == "cut":
        old.path.write_bytes(old.path.read_bytes()[:20_000])
    elif fault == "foreign":
        old.path.unlink()
        sqlite3.connect(old.path).execute("CREATE TABLE notes (text)").connection.close()
    before = everything_stored()
    with pytest.raises(CommandError, match=says):
        run_import(old.path)
    assert everything_stored() == before


def test_from_settings_it_is_previewed_and_then_imported(api, admin, old):
    old.create("hyp_a")
    old.close()

    def send(**fields):
        with old.path.open("rb") as file:
            return signed_in(admin).post(
                "/w/team/settings/transfer/import/", {"file": file, **fields}
            )

    assert "would add 1 hypothesis" in send().text
    assert api.get("/hypotheses")["total"] == 0
    send(confirm="1", author="old-agent")
    assert api.get("/hypotheses")["items"][0]["created_by"] == "old-agent"
