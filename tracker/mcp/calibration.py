from typing import Any

from pydantic import Field

from tracker.access.actor import Actor
from tracker.mcp.tool import Json, Toolbox
from tracker.queries.calibration.overview import Overview
from tracker.queries.calibration.rows import CalibrationFilter
from tracker.queries.calibration.totals import Grouping, grouped
from tracker.queries.period import PeriodFilter, PeriodReport
from tracker.queries.period_text import as_markdown
from tracker.queries.shapes import without_blanks

tools = Toolbox()

_FIGURES = (
    *("key", "n", "too_few", "brier", "skill", "mean_confidence", "hit_rate", "tilt"),
    *("certainty", "favoured_won", "leaning", "peer_score", "independent_share"),
)
MOST_GROUPS = 50


class Asked(CalibrationFilter):
    group_by: Grouping | None = None
    report: bool = Field(False, description="In place of scores, a report on since to until")


def _figures(source: Any, names: tuple[str, ...] = _FIGURES) -> Json:
    values = {name: getattr(source, name) for name in names}
    return without_blanks(
        {n: round(v, 4) if isinstance(v, float) else v for n, v in values.items()}
    )


@tools.add("reads")
def calibration_get(actor: Actor, arguments: Asked) -> Json:
    """How well past confidences matched outcomes. Brier 0 is perfect, 0.25 a coin toss.

    A peer_score above 0 beats others on the same questions.
    """
    workspace, grouping = actor.workspace, arguments.group_by
    if arguments.report:
        period = PeriodFilter.model_validate(dict(arguments))
        return {"report": as_markdown(PeriodReport.of(workspace, period))}
    overview = Overview(workspace, arguments)
    found = overview.calibration
    groups = grouped(workspace, arguments, grouping) if grouping else []
    return without_blanks(
        {
            **(overview.answers if found.overall.n else {}),
            **_figures(found.overall),
            "bins": [
                _figures(b, ("n", "mean_forecast", "observed")) for b in found.overall.bins if b.n
            ],
            "left_out": dict(found.left_out),
            "groups": [
                _figures(score) for score in sorted(groups, key=lambda s: -s.n)[:MOST_GROUPS]
            ],
            "smaller_groups_not_shown": len(groups[MOST_GROUPS:]) or None,
        }
    )
