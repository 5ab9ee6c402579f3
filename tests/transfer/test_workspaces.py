"""A whole workspace, out and in again."""

import json

import pytest
from django.core.management import CommandError

from tests.conftest import make_key
from tests.support.agent import Agent
from tests.support.routes import SampleRecord
from tests.support.server import Installation
from tests.support.snapshot import everything_stored
from tests.transfer.conftest import run_import
from tracker import models
from tracker.transfer.export_format import NOT_EXPORTED, TABLES


@pytest.fixture
def exported(api, team, tmp_path):
    sample = SampleRecord(api, team)
    api.post(
        "/heartbeat/ack", 200, hypothesis_id=sample.by_collection["hypotheses"], step="parents"
    )
    api.patch(sample.path, metadata={"big": 2**70, "small": 1e-7})
    path = tmp_path / "workspace.json"
    path.write_bytes(api.send("GET", "/export").getvalue())
    return path


def test_every_table_of_the_record_is_exported_and_nothing_of_access(exported, api, team):
    text = exported.read_text()
    assert all(json.loads(text)[name] for name in TABLES)
    left_out = {getattr(models, name) for name in models.__all__} - {
        table.model for table in TABLES.values()
    }
    assert {model.__name__ for model in left_out if hasattr(model, "_meta")} == {
        *("Workspace", "User", "Membership", "Invitation", "ApiKey", "AccessEvent", "StoredAnswer"),
        *("Tag", "Tally", "SearchEntry", "Run", "Source", "Participant", "Subject"),
        *("ScoreRow", "AuditRow", "Webhook", "Delivery", "PagerDutyConnection"),
        *("Import", "ImportedItem", "UploadPiece"),
    }
    passwords = models.User.objects.values_list("password", flat=True)
    assert not any(secret in text for secret in (str(team.tenant_id), api.key, *passwords))


@pytest.mark.parametrize("name", TABLES)
def test_each_column_is_exported_or_left_out_on_purpose(name):
    own = {field.attname for field in TABLES[name].model._meta.concrete_fields}
    unnamed = own - {*TABLES[name].columns.split(), *NOT_EXPORTED}
    assert unnamed <= {getattr(TABLES[name].model._meta.auto_field, "attname", None)}


def test_beside_its_source_a_copy_gets_new_ids_and_reads_the_same(exported, api):
    exported.write_text(exported.read_text(), "utf-16")
    run_import(exported, workspace="copy")
    before = everything_stored()
    for workspace in ("copy", "team"):
        assert "nothing new" in run_import(exported, workspace=workspace)
    assert everything_stored() == before
    copy = Agent(make_key(models.Workspace.objects.get(slug="copy")).secret)

    def reading(agent):
        board = agent.get(f"/investigations/{agent.get('/investigations')['items'][0]['id']}")
        return (
            {**agent.get("/hypotheses/stats"), "avg_confidence": None},
            sorted(each["confidence"] for each in agent.get("/hypotheses")["items"]),
            agent.get("/hypotheses", search="classified!", tags="classified")["total"],
            agent.get("/recall", q="classified")["total"],
            [item["event_type"] for item in agent.inbox()],
            [(each["rank"], each["ruled_out"]) for each in board["explanations"]],
        )

    assert reading(copy) == reading(api)


def test_a_later_export_is_not_merged_into_an_earlier_copy(exported, api):
    run_import(exported, workspace="copy")
    api.add_evidence(f"/hypotheses/{api.get('/hypotheses', status='draft')['items'][0]['id']}")
    exported.write_bytes(api.send("GET", "/export").getvalue())
    with pytest.raises(CommandError, match="can't be merged"):
        run_import(exported, workspace="copy")


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text[:-200], "cut short"),
        (lambda text: text.replace('"version": 2,', '"version": 3,', 1), "newer release"),
        (lambda text: '{"hello": 1}', "not a Hypothesis Tracker export"),
        (
            lambda text: text.replace('"evidence_type": "supporting"', '"evidence_type": "x"'),
            "row of evidence",
        ),
        (lambda text: text.replace('"new_status": "testing"', '"new": 1'), "row of events"),
        (lambda text: text.replace('"hypotheses": [', '"lost": ['), "no release has written"),
    ],
)
def test_a_damaged_export_imports_nothing(exported, damage, says):
    exported.write_text(damage(exported.read_text()))
    before = everything_stored()
    with pytest.raises(CommandError, match=says):
        run_import(exported, workspace="copy")
    assert everything_stored() == before


@pytest.mark.once
def test_the_demo_goes_from_sqlite_to_postgresql_and_back_unchanged(postgres, tmp_path):
    first = Installation(tmp_path / "first")
    with first.serve("--demo", "--workers", 1) as server:
        original = Agent(first.key("demo"), url=server.url).send("GET", "/export").content.decode()
    text = original
    for name, settings in (("second", {"DATABASE_URL": postgres.new_database()}), ("third", {})):
        (tmp_path / "export.json").write_text(text)
        empty = Installation(tmp_path / name, **settings)
        empty.run("import", tmp_path / "export.json")
        text = empty.run("export").stdout
        assert json.loads(text) == json.loads(original)
