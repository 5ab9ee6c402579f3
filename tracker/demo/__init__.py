"""A sample workspace, built through the real actions."""

import heapq
from datetime import timedelta

from django.utils import timezone

from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.demo import forecasts, incidents, outage, research, reviews, study
from tracker.demo.stage import Stage
from tracker.models import Workspace
from tracker.models.locking import lock_workspace, write_transaction

SCENES = (
    *research.SCENES,
    *forecasts.SCENES,
    *incidents.SCENES,
    *outage.SCENES,
    *reviews.SCENES,
    study.checkout_test,
)


def build_demo() -> Workspace:
    """Does nothing where the demo is already there, so it keeps what people tried in it."""
    with write_transaction(is_one_action=False):
        workspace = lock_workspace(
            ensure_workspace(NewWorkspace(slug=Workspace.DEMO_SLUG, name="Demo"))
        )
        if not workspace.hypothesis_set.exists():
            _play(Stage(workspace))
        return workspace


def _play(stage: Stage) -> None:
    """A scene yields how many days ago its next step happened. All run in that one order."""
    today = timezone.now()
    scenes = [scene(stage) for scene in SCENES]
    waiting = [(-next(scene), index) for index, scene in enumerate(scenes)]
    heapq.heapify(waiting)
    while waiting:
        days, index = heapq.heappop(waiting)
        stage.now = max(stage.now, today + timedelta(days=days))
        if (days_ago := next(scenes[index], None)) is not None:
            heapq.heappush(waiting, (-days_ago, index))
