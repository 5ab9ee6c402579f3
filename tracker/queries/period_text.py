"""A period's report as Markdown."""

from collections.abc import Callable
from typing import Any

from tracker.method.confidence import percent, points
from tracker.method.markdown import inline, section
from tracker.method.scoring import Score
from tracker.method.wording import listed, two_places
from tracker.models import Subject
from tracker.queries.period import Concluded, Listing, PeriodReport


def _figures(score: Score) -> str:
    return "–" if score.brier is None else f"{two_places(score.brier)} ({score.n} scored)"


class _Writer:
    def __init__(self, report: PeriodReport, base_url: str) -> None:
        self.report, self.base_url = report, base_url

    def link(self, subject: Subject) -> str:
        title = inline(subject.title)
        return f"[{title}]({self.base_url}{subject.page_path})" if self.base_url else title

    def day(self, moment: Any) -> str:
        return f"{moment.astimezone(self.report.workspace.zone):%Y-%m-%d}"

    def verdict(self, each: Concluded) -> str:
        subject = each.subject
        said = [
            f"**{each.verdict.replace('_', ' ').capitalize()}"
            f"{'' if subject.is_concluded else ' (provisional)'}:** {self.link(subject)}.",
            subject.finding and inline(subject.finding).rstrip(".") + ".",
            subject.verdict_giver and f"By {inline(subject.verdict_giver)}.",
            f"Confirmed by {inline(listed(each.confirmed_by))}."
            if each.confirmed_by
            else "Nobody has confirmed it.",
            subject.distrust_in_words and f"**{subject.distrust_in_words}**",
        ]
        return " ".join(filter(None, said))

    def voided(self, each: Any) -> str:
        return f"**Voided:** {self.link(each)}. The reason: {inline(each.void_reason or '')}"

    def moved(self, each: Any) -> str:
        claim = each.hypothesis
        return f"**{points(each.change)}:** {self.link(claim)}, now at {percent(claim.confidence)}."

    def disagreement(self, each: Any) -> str:
        low, high = (f"{inline(name)} says {percent(p)}" for name, p in (each.lowest, each.highest))
        return f"{self.link(each.hypothesis)}: {low}, and {high}."

    def overdue(self, each: Any) -> str:
        due = f"Overdue since {self.day(each.deadline)}"
        return f"**{due}:** {self.link(each)}, with {inline(each.owner)}."

    def disputed(self, each: Subject) -> str:
        return f"**Disputed:** {self.link(each)}, with {inline(each.owner)}."

    def waiting(self, each: Any) -> str:
        subject, whom = self.link(each.subject), inline(each.reviewer or "any member")
        return f"**Awaits review since {self.day(each.created_at)}:** {subject}. Asked of {whom}."

    def scores(self) -> list[str]:
        table = [
            f"| {inline(name) or '**Everyone**'} | {_figures(before)} | {_figures(now)} "
            f"| {percent(now.independent_share or 0)} |"
            for name, before, now in self.report.scores
        ]
        heading = ["", "| | Brier before | Brier now | Judged by others |", "|---|--:|--:|--:|"]
        return [self.report.scores_in_words, *(heading + table if table else [])]


def _lines(listing: Listing[Any], word: Callable[[Any], str]) -> list[str]:
    more = [f"- And {listing.more:,} more."] if listing.more else []
    return [*(f"- {word(each)}" for each in listing.items), *more]


def as_markdown(
    report: PeriodReport, base_url: str = "", *, with_empty_sections: bool = True
) -> str:
    say = _Writer(report, base_url)
    sections = {
        "Concluded": _lines(report.concluded, say.verdict),
        "Refuted or voided": _lines(report.refuted, say.verdict)
        + _lines(report.voided, say.voided),
        "Where beliefs moved most": [f"- {say.moved(each)}" for each in report.moved],
        "Where the team disagrees now": _lines(report.disagreements, say.disagreement),
        "Overdue, disputed or awaiting review now": _lines(report.overdue, say.overdue)
        + _lines(report.disputed, say.disputed)
        + _lines(report.awaiting_review, say.waiting),
        "How the scores moved": say.scores(),
    }
    where = inline(report.workspace.name + (f" #{report.channel}" if report.channel else ""))
    lines = [f"# {where}: {report.first_day} to {report.last_day}"]
    for title, found in sections.items():
        lines += section(title, found or ["Nothing."] * with_empty_sections)
    return "\n".join(lines) + "\n"
