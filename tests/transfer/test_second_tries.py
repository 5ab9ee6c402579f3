"""Importing a file again, undoing an import, and one that runs in the worker."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.conftest import signed_in
from tests.support.files import upload
from tests.support.forms import send_form, text_of
from tests.support.routes import SampleRecord
from tests.support.snapshot import everything_stored
from tests.transfer.conftest import sample
from tests.transfer.test_misreadings import column
from tracker.actions.imports import exports
from tracker.models import Hypothesis, Import, UploadPiece, Workspace
from tracker.queries.verification import discrepancies
from tracker.transfer import workspace_file
from tracker.transfer.importing import import_upload

OPEN = "claim,p,outcome,error\nA,.7,,\nA,.7,,\nB,.2,,\n"
RESOLVED = "claim,p,outcome,error\nA,.7,yes,.09\nA,.7,,\nB,.2,no,.04\nC,.5,,\n"


def undo(slug="team"):
    call_command("undoimport", "--workspace", slug, stdout=(output := StringIO()))
    return output.getvalue()


def record():
    return {
        name: rows
        for name, rows in everything_stored().items()
        if name not in ("AccessEvent", "Tally")
    }


def test_a_corrected_mapping_mends_the_rows(load, team):
    content = sample("predictionbook-layout.csv")
    load(content, "--map=confidence=", "--map=created_by=", "--map=id=")
    assert "nothing new. 2 read anew" in load(content)
    assert "2 already here" in load(content)
    assert (column("opening_forecast"), list(discrepancies(team))) == ([0.7, 0.2], [])


def test_rows_that_have_resolved_are_concluded_and_that_can_be_undone(load, team, api):
    before = record()
    load(OPEN)
    assert "Would add 1 hypothesis. 2 concluded. 1 already here" in load(RESOLVED, "--dry-run")
    load(RESOLVED)
    assert "nothing new. 4 already here" in load(RESOLVED)
    assert column("verdict") == ["supported", None, "refuted", None]
    assert api.get("/calibration")["brier"] == pytest.approx(0.065)
    assert "1 removed, 2 open again" in undo()
    assert (column("verdict"), list(discrepancies(team))) == ([None] * 3, [])
    undo()
    assert (record(), list(discrepancies(team))) == (before, [])
    with pytest.raises(CommandError, match="no import to undo"):
        undo()


def test_what_was_worked_on_is_neither_replaced_nor_concluded_nor_removed(load, team, api, admin):
    load(OPEN)
    api.add_evidence(f"/hypotheses/{Hypothesis.objects.get(statement='B').id}")
    assert "worked on: 1 row (“B”)" in load(OPEN, "--author=me", "--dry-run")
    assert "1 concluded" in load(RESOLVED, "--dry-run")
    address = f"/w/team/settings/transfer/imports/{Import.objects.get().id}/undo/"
    assert "2 removed, 1 kept" in send_form(signed_in(admin), address).text
    assert (column("statement"), list(discrepancies(team))) == (["B"], [])


def test_a_large_upload_goes_to_the_worker(admin, team):
    client, page = signed_in(admin), "/w/team/settings/transfer/"
    rows = "claim,p\n" + "".join(f"{'Long ' * 100}{n},.7\n" for n in range(200))
    client.post(f"{page}import/", {"file": upload("big.csv", rows.encode()), "confirm": 1})
    assert ("Waiting for the worker" in text_of(client.get(page)), column("id")) == (True, [])
    import_upload.call(str(Import.objects.get().id))
    assert "Added 200 hypotheses" in text_of(client.get(page))
    assert not UploadPiece.objects.exists()


@pytest.fixture
def export(stranger):
    SampleRecord(stranger, Workspace.objects.get(slug="elsewhere"))
    return stranger.send("GET", "/export").getvalue()


def test_an_export_is_unseen_until_it_is_whole(load, export, api, team, superuser, monkeypatch):
    def die_at_the_events(staging, model, rows):
        if model.__name__ == "Event":
            raise KeyboardInterrupt
        exports.stage_rows(staging, model, rows)

    with monkeypatch.context() as patched:
        patched.setattr(workspace_file, "stage_rows", die_at_the_events)
        patched.setattr(workspace_file, "discard", id)
        with pytest.raises(KeyboardInterrupt):
            load(export)
    assert Workspace.with_hidden.get(is_hidden=True).hypothesis_set.exists()
    assert (api.get("/hypotheses")["total"], api.get("/search", q="classified")["total"]) == (0, 0)
    assert "hidden-" not in signed_in(superuser).get("/workspaces/").text
    api.add_evidence(api.claim("Written meanwhile"))
    load(export)
    assert len(column("id")) == len(column("id", "elsewhere")) + 1
    assert api.get("/search", q="classified")["total"]
    assert (list(discrepancies(team)), Workspace.with_hidden.count()) == ([], 2)


def test_an_export_says_what_it_does_to_the_settings_and_can_be_undone(load, export, team, api):
    Workspace.objects.filter(slug="team").update(name="Ours")
    told = load(export.replace(b'"time_zone": "UTC"', b'"time_zone": "Asia/Tokyo"'))
    assert ("name stays Ours" in told, "time zone becomes Asia/Tokyo" in told) == (True, True)
    undo()
    assert (column("id"), team.event_set.count(), list(discrepancies(team))) == ([], 0, [])
    load(export)
    api.claim()
    with pytest.raises(CommandError, match="worked in since"):
        undo()


def test_a_confidence_changed_in_the_sheet_is_never_taken_or_dropped_in_silence(load, team):
    load("id,claim,p,outcome\n5,Ships,7%,\n")
    told = load("id,claim,p,outcome\n5,Ships,70%,yes\n")
    assert "is the one scored, in 1 row (“Ships”)" in told
    assert (column("opening_forecast"), column("verdict")) == ([0.07], ["supported"])
    assert "so both count: 1 row (“ships”)" in load("claim,p\nships,90%\nNew,10%\n", "--dry-run")
