"""What each kind of mail says, going by the record as it is when the mail is sent."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.core.mail import EmailMultiAlternatives
from django.template.defaultfilters import date
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from tracker.access.unsubscribing import unsubscribe_path
from tracker.method.deliveries import MailKind
from tracker.method.lifecycle import OPEN
from tracker.method.notifications import Asked
from tracker.method.times import END_OF_DAY
from tracker.method.wording import cut, one_line, quoted
from tracker.models import Delivery, Hypothesis, Membership
from tracker.queries.lookup import Paging
from tracker.queries.notifications import Notification, page_of_notifications, unread_by
from tracker.queries.period import WEEK, PeriodReport
from tracker.queries.period_text import as_markdown

MOST_ITEMS = 20
_NOTE_CHARS = 600
_SUBJECT_CHARS = 200


class Item(NamedTuple):
    what: str
    title: str
    path: str
    note: str | None = None


class Letter(NamedTuple):
    subject: str
    # The page that has all of it, and what to call that.
    path: str
    button: str
    items: list[Item] = []
    more: int = 0
    markdown: str = ""


def _addressed(told: Notification, reader: str) -> str:
    if told.kind == Asked.MENTION:
        return f"{told.story.event.created_by} mentioned you"
    return told.story.sentence.replace(f" asked {reader} ", " asked you ", 1)


def _asked(member: Membership, deliveries: list[Delivery], base_url: str) -> Letter | None:
    workspace = member.workspace
    unread = unread_by(workspace, member.user.username)
    asks = unread.filter(event__in=[each.event_id for each in deliveries])
    page = page_of_notifications(workspace, asks, Paging(limit=MOST_ITEMS))
    if not page.items:
        return None
    items = [
        Item(
            _addressed(each, member.user.username),
            each.subject.title,
            each.page_path,
            each.story.note,
        )
        for each in page.items
    ]
    others = f", and {page.total - 1} more" if page.total > 1 else ""
    subject = f"{one_line(items[0].what, 70)}: {quoted(one_line(items[0].title, 70))}{others}"
    inbox = f"{workspace.page_path}inbox/"
    return Letter(subject, inbox, "Open your inbox", items, page.total - len(items))


def _due(hypothesis: Hypothesis) -> str:
    assert hypothesis.deadline
    local = timezone.localtime(hypothesis.deadline, hypothesis.workspace.zone)
    when = date(local, "l j F") + ("" if local.time() == END_OF_DAY else date(local, ", H:i T"))
    return f"Was due {when}" if hypothesis.deadline < timezone.now() else f"Due {when}"


def _deadlines(member: Membership, deliveries: list[Delivery], base_url: str) -> Letter | None:
    deadlines = {(each.hypothesis_id, each.about_time) for each in deliveries}
    own = member.workspace.hypothesis_set.filter(
        id__in=[each.hypothesis_id for each in deliveries],
        owner=member.user.username,
        status__in=OPEN,
        is_archived=False,
    )
    due = [each for each in own.order_by("deadline", "id") if (each.id, each.deadline) in deadlines]
    if not due:
        return None
    items = [Item(_due(each), each.statement, each.page_path) for each in due[:MOST_ITEMS]]
    others = f", and {len(due) - 1} more" if len(due) > 1 else ""
    subject = f"{items[0].what}: {quoted(one_line(items[0].title, 70))}{others}"
    return Letter(subject, member.workspace.page_path, "Open Home", items, len(due) - len(items))


def _digest(member: Membership, deliveries: list[Delivery], base_url: str) -> Letter | None:
    workspace, end = member.workspace, deliveries[-1].about_time
    assert end
    # By the workspace's clock, since a week can be an hour longer or shorter.
    since = end.astimezone(workspace.zone) - WEEK
    report = PeriodReport(workspace, since, end - timedelta(microseconds=1), None)
    first, last = report.first_day, report.last_day
    return Letter(
        f"The week of {date(first, 'j F')} to {date(last, 'j F')}",
        f"{workspace.page_path}report/?since={first}&until={last}",
        "Open the report",
        markdown=as_markdown(report, base_url, with_empty_sections=False),
    )


_WRITERS: dict[str, Callable[[Membership, list[Delivery], str], Letter | None]] = {
    MailKind.ASKED: _asked,
    MailKind.DEADLINES: _deadlines,
    MailKind.DIGEST: _digest,
}


def write_mail(
    member: Membership, deliveries: list[Delivery], base_url: str
) -> EmailMultiAlternatives | None:
    """For deliveries of one kind. None if nothing is left to say."""
    kind = MailKind(deliveries[0].mail_kind or "")
    if not (letter := _WRITERS[kind](member, deliveries, base_url)):
        return None
    unsubscribe = base_url + unsubscribe_path(member, kind)
    report = MarkdownIt("commonmark", {"html": False}).enable("table").render(letter.markdown)
    context: dict[str, Any] = {
        "letter": letter,
        "items": [each._replace(note=cut(each.note or "", _NOTE_CHARS)) for each in letter.items],
        "report": mark_safe(report),
        "workspace": member.workspace,
        "kind": kind,
        "base_url": base_url,
        "unsubscribe": unsubscribe,
    }
    mail = EmailMultiAlternatives(
        one_line(f"[{cut(member.workspace.name, 40)}] {letter.subject}", _SUBJECT_CHARS),
        render_to_string("mail/letter.txt", context),
        to=[member.user.email],
        headers={
            "Message-ID": f"<{deliveries[0].mail_id}@{urlsplit(base_url).hostname}>",
            "List-Unsubscribe": f"<{unsubscribe}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            "Auto-Submitted": "auto-generated",
        },
    )
    mail.attach_alternative(render_to_string("mail/letter.html", context), "text/html")
    return mail
