"""The small pieces that look the same on every page. All templates have them."""

from collections.abc import Container, Iterable
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode

from django import template
from django.template import Context
from django.template.defaultfilters import date
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from tracker.access.people import workspaces_of
from tracker.method import confidence
from tracker.method.distrust import Distrust
from tracker.method.ranking import outcome_in_words
from tracker.method.review import ReviewStatus
from tracker.method.times import END_OF_DAY
from tracker.method.trust import Trust
from tracker.method.wording import cut, listed, two_places
from tracker.models import Evidence, Hypothesis, Relationship, Subject, User, Workspace
from tracker.queries.stories import Story
from tracker.queries.studies import Measured, Study
from tracker.web import markdown, text

register = template.Library()
register.filter("prose", markdown.prose)
register.filter("gist", markdown.gist)
register.filter("structured", markdown.structured)
register.filter("marked", text.marked)
register.filter("linked", text.linked)
register.filter("outcome", outcome_in_words)
register.filter("points", confidence.points)
register.filter("listed", listed)
register.filter("reading", confidence.reading)
register.simple_tag(text.word_diff, name="word_diff")
register.simple_tag(static, name="asset")

SWITCHER_ROWS = 8
# The answer is the whole page again, morphed into place so that focus and scroll stay put.
_UPDATES_PAGE = mark_safe('hx-target="#page" hx-select="#page" hx-swap="morph"')
_TRUST_BADGES: dict[str, tuple[str, str]] = {
    Distrust.VOIDED: ("warning", "Voided"),
    Distrust.DISPUTED: ("disputed", "Disputed"),
    Distrust.RETRACTED_EVIDENCE: ("warning", "Evidence retracted"),
    ReviewStatus.REQUESTED: ("review", "In review"),
    ReviewStatus.APPROVED: ("approved", "Approved"),
    ReviewStatus.CONFIRMED: ("approved", "Confirmed"),
}
PLAN_TEXTS = {
    "null_hypothesis": "Null hypothesis",
    "experimental_design": "Experimental design",
    "description": "Description",
    "context": "Context",
    "rationale": "Why it was revised",
    "disconfirmation_search": "Search for evidence against it",
}
_FORECASTER_BADGES = {
    Trust.RELIABLE: "approved",
    **dict.fromkeys((Trust.OVERCONFIDENT, Trust.UNDERCONFIDENT, Trust.BEHIND_PEERS), "warning"),
}


@register.filter
def percent(value: float | None) -> str:
    return "–" if value is None else confidence.percent(value)


@register.filter
def brief(text: str | None, length: int) -> str:
    """`truncatechars` without its Unicode normalising, which is slow on long lists."""
    return cut(text or "", length)


@register.filter
def short_note(story: Story, length: int) -> str:
    """Comments and reviews are Markdown. Any other note is plain text."""
    note = story.note or ""
    return brief(markdown.gist(note) if story.place_in_discussion else note, length)


@register.filter
def other_end(link: Relationship, hypothesis: Hypothesis) -> Hypothesis:
    return link.other_end(hypothesis.id)


@register.filter
def score(value: float) -> str:
    return f"{round(value, 3):g}"


@register.filter
def hundredths(value: float | None) -> str:
    return "–" if value is None else two_places(value)


@register.filter
def signed(value: float | None) -> str:
    """A peer score, to the whole point."""
    return "–" if value is None else f"{round(value):+}".replace("-", "−").replace("+0", "0")


@register.filter
def thousands(number: int) -> str:
    return f"{number:,}"


@register.filter
def figure(value: float) -> str:
    return f"{value:.15g}"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@cache
def _sprite() -> str:
    return static("icons.svg")


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon {0}" aria-hidden="true"><use href="{1}#{0}"/></svg>', name, _sprite()
    )


@register.simple_tag
def badge(name: str, label: str = "") -> SafeString:
    return format_html(
        '<span class="badge {}">{}{}</span>', name, icon(name), label or name.capitalize()
    )


@register.simple_tag
def status(hypothesis: Hypothesis) -> SafeString:
    shown = badge(hypothesis.shown_status)
    if hypothesis.voided_at and hypothesis.shown_status == hypothesis.verdict:
        return format_html('<span class="voided"><s>{}</s> void</span>', shown)
    return format_html("{} {}", shown, trust(hypothesis))


@register.simple_tag
def trust(subject: Subject) -> str:
    """Why to doubt its verdict, or else how far its review has come."""
    known = _TRUST_BADGES.get(subject.distrust or subject.review_status or "")
    return badge(*known) if known else ""


@register.simple_tag
def reads_as(finding: Trust) -> str:
    title = finding.replace("_", " ").capitalize()
    symbol = _FORECASTER_BADGES.get(finding)
    return badge(symbol, title) if symbol else format_html('<span class="chip">{}</span>', title)


@register.filter
def any_holds(groups: Iterable[Container[Any]], item: Any) -> bool:
    return any(item in each for each in groups)


@register.filter
def at(mapping: dict[Any, Any] | str, key: Any) -> Any:
    """A missing variable arrives as empty text."""
    return mapping.get(key) if isinstance(mapping, dict) else None


@register.simple_tag
def sparkline(hypothesis: Hypothesis) -> SafeString:
    values = hypothesis.recent_confidences
    values = values * 2 if len(values) == 1 else values
    points = " ".join(
        f"{2 + 56 * index / (len(values) - 1):.1f},{18 - 16 * value:.1f}"
        for index, value in enumerate(values)
    )
    return format_html(
        '<svg class="sparkline" width="60" height="20" role="img" aria-label="From {} to {}">'
        '<polyline points="{}"/><circle cx="58" cy="{}" r="2"/></svg>',
        percent(hypothesis.initial_confidence),
        percent(hypothesis.confidence),
        points,
        f"{18 - 16 * values[-1]:.1f}",
    )


def _time(moment: datetime, shown: str) -> SafeString:
    local = timezone.localtime(moment)
    return format_html(
        '<time datetime="{}" title="{}">{}</time>',
        moment.isoformat(timespec="seconds"),
        f"{local:%Y-%m-%d %H:%M:%S %Z}",
        shown,
    )


def _day(local: datetime) -> str:
    return date(local, "j M" if local.year == timezone.localdate().year else "j M Y")


@register.filter
def when(moment: datetime | str | None) -> str:
    """Not "today" or "5 minutes ago": a date stays true on a page left open, and on paper."""
    if moment is None:
        return "never"
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    local = timezone.localtime(moment)
    return _time(moment, f"{_day(local)} {local:%H:%M}")


@register.filter
def due(moment: datetime | str | None) -> str:
    if not moment:
        return "none"
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    local = timezone.localtime(moment)
    return _time(moment, _day(local) + ("" if local.time() == END_OF_DAY else f" {local:%H:%M}"))


@register.simple_tag(takes_context=True)
def here(context: Context, route: str, *ids: Any, **query: Any) -> str:
    """The address of `route` in the current workspace."""
    path = reverse(route, args=[context["request"].actor.workspace.slug, *ids])
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


@register.simple_tag(takes_context=True)
def section(context: Context, route: str, exact: bool = False, also: str = "") -> SafeString:
    """For a link in a navigation: its address, and whether the reader is in that part."""
    url, path = here(context, route), context["request"].path
    is_current = path == url if exact or route == "home" else path.startswith(url)
    is_current |= bool(also) and path == here(context, also)
    return format_html('href="{}"{}', url, mark_safe(' aria-current="page"' if is_current else ""))


@register.simple_tag
def quick_percentages() -> tuple[int, ...]:
    return 5, *range(10, 100, 10), 95


@register.simple_tag
def updates_page() -> SafeString:
    return _UPDATES_PAGE


@register.simple_tag
def filters_page() -> SafeString:
    """For a form that narrows a page as it is filled in, keeping its state in the address."""
    return format_html(
        'id="filters" method="get" hx-get="?" hx-trigger="input delay:200ms, submit" '
        'hx-replace-url="true" hx-sync="body:queue last" {}',
        _UPDATES_PAGE,
    )


@register.simple_tag
def posts_to(url: str) -> SafeString:
    return format_html(
        'method="post" action="{0}" hx-post="{0}" hx-sync="body:queue all" {1}', url, _UPDATES_PAGE
    )


@register.simple_tag(takes_context=True)
def opens(context: Context, route: str, *ids: Any, **query: Any) -> SafeString:
    """For a link to a form: it opens in the next <form-slot>, or without scripts as a page."""
    return format_html('href="{}" data-opens', here(context, route, *ids, **query))


@register.simple_tag(takes_context=True)
def post_button(
    context: Context, label: str, route: str, *ids: Any, look: str = "small", **query: Any
) -> SafeString:
    return format_html(
        '<form class="lone" {}><input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<button class="button {}">{}</button></form>',
        posts_to(here(context, route, *ids, **query)),
        context["csrf_token"],
        look,
        label,
    )


@register.simple_tag
def switchable_workspaces(user: User) -> list[Workspace]:
    return list(workspaces_of(user).order_by("claimable", "name")[:SWITCHER_ROWS])


@register.filter
def plan_texts(plan: Any) -> list[tuple[str, Any]]:
    """Of a hypothesis, or of its plan as it once was: the texts below its criteria."""
    values = plan if isinstance(plan, dict) else vars(plan)
    return [(title, values[name]) for name, title in PLAN_TEXTS.items() if values.get(name)]


@register.filter
def reading_of(study: Study, evidence: Evidence) -> Measured:
    return study.read(evidence)


@register.filter
def quoted_lines(words: str) -> str:
    """For plain-text mail, where someone's words must not pass for the product's."""
    return "\n".join(f"> {line}" for line in words.splitlines())
