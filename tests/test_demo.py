from tests.conftest import signed_in
from tests.investigator.conftest import carry_out
from tests.support.forms import text_of
from tests.support.snapshot import everything_stored
from tracker.access.actor import Actor
from tracker.actions.investigations.runs import NewRun
from tracker.actions.investigations.surveys import NewSurvey
from tracker.demo import build_demo
from tracker.investigator.looking import survey_now
from tracker.investigator.queue import start_run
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


def test_the_demo_has_reviews_and_one_waits_for_whoever_first_signs_in(superuser):
    workspace = build_demo()
    studies = workspace.hypothesis_set.exclude(channel__in=("releases", "operations"))
    reviewed = studies.exclude(review_status=None)
    assert sorted(reviewed.values_list("review_status", "passed_gate")) == [
        ("approved", None),
        ("confirmed", True),
        ("disputed", True),
        ("requested", None),
    ]
    home = text_of(signed_in(superuser).get("/w/demo/"))
    assert "Invitations sent on a Friday" in home.partition("Concluded lately")[0]
    scores = text_of(signed_in(superuser).get("/w/demo/calibration/"))
    assert "release-agent is overconfident." in scores
    assert "earned trust" in scores


def test_a_newcomer_can_survey_the_demo_and_run_its_probes(transactional_db):
    workspace = build_demo()
    actor, board = (
        Actor.of_command(workspace),
        workspace.investigation_set.get(question__contains="sign-ups"),
    )
    first = [finding.text for _, finding in survey_now(actor, board.id, NewSurvey()).findings[:4]]
    assert all(
        clue in str(first) for clue in ("too many connections", "a ceiling", "export is blocked")
    )
    carry_out(str(start_run(actor, board.id, NewRun()).value.id))
    assert board.runs.get().draft["summary"].startswith("“A stuck job")
