"""The scores in a sentence or two."""

from collections import defaultdict
from collections.abc import Sequence

from tracker.method.scoring import ENOUGH_ROWS, Score
from tracker.method.trend import Direction, Trend
from tracker.method.trust import Cell, Record, Trust
from tracker.method.wording import counted, listed, two_places

NO_SCORES = "Nobody has a scored forecast yet."
_CELLS_NAMED = 5
# What is said of one forecaster, and of several.
_SAID = {
    Trust.RELIABLE: ("has earned trust", "have earned trust"),
    Trust.OVERCONFIDENT: ("is overconfident", "are overconfident"),
    Trust.UNDERCONFIDENT: ("is underconfident", "are underconfident"),
    Trust.BEHIND_PEERS: ("is less accurate than colleagues", "are less accurate than colleagues"),
    Trust.UNCHECKED: (
        "has too few verdicts that another person judged",
        "have too few verdicts that another person judged",
    ),
    Trust.UNPROVEN: ("has yet to show skill", "have yet to show skill"),
}


def whom_to_trust(forecasters: Sequence[Record]) -> str:
    if not forecasters:
        return NO_SCORES
    names = defaultdict(list)
    for each in forecasters:
        names[each.trust].append(str(each.key))
    if names.keys() == {Trust.TOO_FEW}:
        return f"It is too early to say: nobody has {ENOUGH_ROWS} scored forecasts yet."
    opening = (
        [] if Trust.RELIABLE in names or len(forecasters) == 1 else ["Nobody has earned trust yet."]
    )
    said = [
        f"{listed(names[trust])} {words[len(names[trust]) > 1]}."
        for trust, words in _SAID.items()
        if trust in names
    ]
    return " ".join(opening + said)


def on_what(cells: Sequence[Cell]) -> str:
    if not cells:
        return NO_SCORES
    if all(cell.record.too_few for cell in cells):
        return f"It is too early to say: nobody has {ENOUGH_ROWS} scored forecasts in one channel."
    places = defaultdict(list)
    for cell in cells:
        if cell.finding:
            where = f"#{cell.channel}" if cell.channel else "work with no channel"
            places[cell.forecaster, cell.finding].append(where)
    said = [
        f"{name} {_SAID[finding][0]} in {listed(channels)}."
        for (name, finding), channels in places.items()
    ]
    more = ["The grid marks more."] if len(said) > _CELLS_NAMED else []
    chance = "Nobody stands out in any one channel by more than chance would give."
    return " ".join(said[:_CELLS_NAMED] + more) or chance


def getting_better(trend: Trend) -> str:
    if trend.start is None or trend.end is None or trend.interval is None:
        return "It is too early to say: there are too few dated verdicts, or all came at once."
    lead = {Direction.IMPROVING: "It is getting better", Direction.WORSENING: "It is getting worse"}
    low, high = trend.interval
    chance = "" if trend.direction in lead else " Chance alone could do that."
    return (
        f"{lead.get(trend.direction, 'No clear change')}: the error, or Brier score, moved by "
        f"{signed(trend.end - trend.start)} (95% interval {signed(low)} to {signed(high)}).{chance}"
    )


def against_period_before(score: Score, change: Trend) -> str:
    brier = two_places(score.brier or 0)
    own = f"{counted(score.n, 'forecast')} scored, with a Brier score of {brier}."
    if change.direction == Direction.TOO_FEW:
        return (
            f"{own} Lower is better. It takes {ENOUGH_ROWS} in each period "
            "to tell a change from chance."
        )
    return f"{own} {getting_better(change)}"


def signed(change: float) -> str:
    """To two places, or to three where two would show a change as none."""
    places = 3 if 0.0005 <= abs(change) < 0.005 else 2
    shown = f"{change:+.{places}f}".replace("-", "−")
    return shown if round(change, places) else "0.00"
