from tests.support.snapshot import everything_stored
from tracker.demo import build_demo
from tracker.models import User
from tracker.queries.heartbeat import HeartbeatScope, heartbeat


def test_the_demo_fills_every_step_and_is_safe_to_build_twice(db):
    workspace = build_demo()
    first = everything_stored()
    build_demo()
    assert everything_stored() == first
    assert all(step.total for step in heartbeat(HeartbeatScope(workspace)).steps)
    assert not User.objects.exists()
    times = list(workspace.event_set.order_by("sequence").values_list("created_at", flat=True))
    assert times == sorted(times)
