"""What a monitor's report says, whoever sent it, and whether it belongs to an earlier one."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from urllib.parse import quote

from tracker.method import limits
from tracker.method.markdown import block, inline
from tracker.method.wording import cut, one_line

# An alert that comes back within this time is the same trouble.
FLAPPING = timedelta(hours=1)
# A repeat that says nothing new is counted, and logged only this often.
QUIET_REPEATS = timedelta(hours=1)
MOST_LOGGED = 100
_MOST_LISTED = 20


class OnAlert(StrEnum):
    """What starts by itself when an alert opens an investigation."""

    NOTHING = "nothing"
    SURVEY = "survey"
    MODEL = "model"


@dataclass(frozen=True)
class Report:
    sender: str
    # The same in every report on one group of alerts.
    group: str
    title: str
    is_firing: bool
    # In a line, what is firing now.
    state: str
    # Differs from the last report's when there is news.
    signature: str
    # When the first and the latest of its alerts began, by the sender's clock.
    first_start: datetime | None = None
    last_start: datetime | None = None
    # False for a report that only follows up, such as an acknowledgement.
    may_open: bool = True
    # Where the sender numbers its messages, a retry has the same id.
    message_id: str | None = None
    description: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    # What tells each alert of the group from the others.
    members: list[str] = field(default_factory=list)

    @property
    def question(self) -> str:
        return f"{one_line(self.title, 300).rstrip('.')}. What caused it?"

    @property
    def context(self) -> str:
        """Markdown in which the sender's words stay words. What doesn't fit is left out whole."""
        links = [
            f"[{inline(one_line(name, 40))}]({quote(address, safe='/:?&=#%+@,;~')})"
            for name, address in self.links.items()
            if address.startswith(("https://", "http://"))
        ]
        labels = [one_line(f"{name}={value}", 200) for name, value in self.labels.items()]
        paragraphs = [
            block(cut(self.description, 1_500)),
            _listing("Labels", labels),
            _listing("Firing at first", [one_line(each, 200) for each in self.members]),
            " · ".join(link for link in links if len(link) <= limits.STATEMENT_CHARS),
        ]
        kept: list[str] = []
        for paragraph in filter(None, paragraphs):
            if len("\n\n".join([*kept, paragraph])) <= limits.TEXT_CHARS:
                kept.append(paragraph)
        return "\n\n".join(kept)


def _listing(heading: str, items: list[str]) -> str:
    more = f", and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return f"**{heading}:** {'; '.join(map(inline, items[:_MOST_LISTED]))}{more}" if items else ""


def is_new_trouble(
    began: datetime, last_seen_at: datetime, *, is_resolved: bool, has_verdict: bool
) -> bool:
    """For alerts that began after all those on record: whether they need a board of their own."""
    return (is_resolved and has_verdict) or began > last_seen_at + FLAPPING
