"""There is one way to save, and what follows from the rows is checked against them."""

import re

import pytest

from tests.support.agent import id_of
from tests.support.routes import SampleRecord
from tests.support.server import ROOT
from tracker.access.actor import Actor
from tracker.actions.writing import writing
from tracker.method.summary import SUMMARY_COLUMNS
from tracker.models import AuditRow, Hypothesis, ScoreRow
from tracker.queries.verification import discrepancies

# They keep what is outside the record, such as keys.
SAVE_FOR_THEMSELVES = {
    *("keys", "people", "workspaces", "sources", "participants"),
    *("accounts", "mail", "outbox", "webhooks", "members", "single_sign_on", "erasing", "runs"),
    *("idempotency", "rows", "log"),
}


def modules_matching(pattern):
    files = (ROOT / "tracker").rglob("*.py")
    return {
        file.stem
        for file in files
        if "migrations" not in file.parts and re.search(pattern, file.read_text())
    }


def test_only_the_journals_rows_save_the_record():
    saving = r"(?<!rows)(?<!self)(?<!image)\.save\((?!commit=False)|objects\.\w*create\("
    assert modules_matching(saving) <= SAVE_FOR_THEMSELVES


def test_plain_sql_gets_no_new_users():
    assert modules_matching(r"models\.direct import|models import .*\bdirect\b") == {
        *("rows", "log", "signals", "names", "keys", "hypotheses", "changes", "followers"),
    }


def test_a_query_sees_what_the_action_has_done_so_far(api, team):
    with writing(Actor.of_command(team)) as journal:
        journal.lock(id_of(api.claim())).statement = "Changed, and not saved by hand"
        assert Hypothesis.objects.get(search_text__contains="by hand").version == 2


@pytest.mark.parametrize("column", SUMMARY_COLUMNS)
def test_verify_notices_any_wrong_summary(api, team, column):
    api.add_evidence(api.testing(confidence=0.5), auto_update=True)
    assert list(discrepancies(team)) == []
    value = getattr(Hypothesis.objects.get(), column)
    if isinstance(value, dict):
        wrong = {**value, "more": []}
    else:
        wrong = not value if isinstance(value, bool) else (value or 0) * 2 or 1
    Hypothesis.objects.update(**{column: wrong})
    assert f"{column} is" in next(discrepancies(team))


@pytest.mark.parametrize("model", [ScoreRow, AuditRow])
def test_verify_notices_a_wrong_row_of_the_scores(api, team, model):
    api.concluded("refuted", confidence=0.4)
    model.objects.update(channel="elsewhere")
    [found] = discrepancies(team)
    assert "don't follow from it" in found


def test_verify_notices_a_lost_comment_or_participant(api, team):
    SampleRecord(api, team)
    team.comment_set.first().delete()
    team.participants.filter(name="agent").delete()
    assert len(list(discrepancies(team))) == 2
