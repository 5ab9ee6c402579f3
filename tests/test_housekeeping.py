import logging
from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from tests.conftest import signed_in
from tracker.access.throttle import Throttle
from tracker.actions.housekeeping import sweep
from tracker.method.errors import TooManyRequests
from tracker.models import StoredAnswer
from tracker.server.logs import JsonFormatter


def test_a_sweep_takes_only_what_has_expired(api, member, viewer):
    for hours in (49, 25):
        body = {"statement": "x", "created_by": "agent"}
        api.send("POST", "/hypotheses", body, {"Idempotency-Key": str(hours)})
        newest = StoredAnswer.objects.filter(id=StoredAnswer.objects.latest("id").id)
        newest.update(created_at=timezone.now() - timedelta(hours=hours))
    signed_in(member)
    Session.objects.update(expire_date=timezone.now())
    current = signed_in(viewer)
    sweep()
    assert list(StoredAnswer.objects.all()) == list(newest)
    assert [row.pk for row in Session.objects.all()] == [current.session.session_key]


def test_a_logged_error_hides_keys_and_workspace_ids(api, team):
    error = ValueError(f"{api.key} in {team.tenant_id}")
    record = logging.makeLogRecord({"msg": str(error), "exc_info": (ValueError, error, None)})
    assert JsonFormatter().format(record).count("[hidden] in [hidden]") == 2


def test_a_key_with_slow_reads_leaves_threads_for_the_others(monkeypatch):
    throttle, slow, quick = Throttle(), uuid4(), uuid4()
    throttle.admit(slow)
    throttle.finish(seconds_reading=5)

    def admit(key, thread):
        monkeypatch.setattr("tracker.access.throttle.get_ident", lambda: thread)
        throttle.admit(key)

    for thread, key in enumerate([quick, quick, quick, slow, slow]):
        admit(key, thread)
    with pytest.raises(TooManyRequests, match="2 requests under way"):
        admit(slow, 9)
