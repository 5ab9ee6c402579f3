"""Showing attached files, in a text or below it. The page gives its `Files` as `files`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django import template
from django.template import Context
from django.utils.html import format_html
from django.utils.safestring import SafeString

from tracker.actions.attachments import why_not_remove
from tracker.method.files import Shown, size_in_words
from tracker.models import Attachment
from tracker.queries.attachments import Files
from tracker.transfer.previews import Preview, preview_of
from tracker.web.markdown import Setting, image_of, structured

register = template.Library()
register.filter("size", size_in_words)


@dataclass
class Listed:
    file: Attachment
    picture: SafeString | None
    preview: Preview | None
    may_remove: bool


def _listed(context: Context, file: Attachment) -> Listed:
    files: Files = context["files"]
    is_in_text = file in _shown_in_texts(context)
    start = files.starts.get(file.sha256) if file.shown_as in (Shown.TABLE, Shown.TEXT) else None
    is_frozen = (
        context.get("unfolded") or files.as_of or getattr(files.subject, "is_archived", False)
    )
    return Listed(
        file,
        image_of(file) if file.is_image and not is_in_text else None,
        preview_of(start, file.size, is_table=file.shown_as == Shown.TABLE) if start else None,
        may_remove=file.subject_id == files.subject.id
        and not (is_frozen or why_not_remove(context["request"].actor, files.subject, file)),
    )


def _shown_in_texts(context: Context) -> set[Attachment]:
    """So far on this page."""
    return vars(context["request"]).setdefault("shown_files", set())


@register.simple_tag(takes_context=True)
def file_list(context: Context, attachments: Sequence[Attachment]) -> str:
    if not attachments:
        return ""
    assert context.template
    with context.push(listed=[_listed(context, each) for each in attachments]):
        return context.template.engine.get_template("files/list.html").render(context)


@register.simple_tag(takes_context=True)
def written(
    context: Context, text: Any, own: Sequence[Attachment] = (), top_heading: int = 3
) -> SafeString:
    """Markdown that may show the page's files. Of several with one name it means its `own`."""
    setting = Setting(top_heading=top_heading)
    if files := context.get("files"):
        setting.find_file = partial(files.meant_by, own=own)
        setting.shown = _shown_in_texts(context)
    return structured(text, setting)


@register.simple_tag(takes_context=True)
def with_files(context: Context, text: str | None, row: Any) -> SafeString:
    """The text of evidence, a check or a comment, and then the files that belong to it."""
    setting, own = Setting(getattr(row, "mentions", ())), []
    if files := context.get("files"):
        own = files.on(row.id, getattr(row, "board_check_id", None))
        setting.find_file = partial(files.meant_by, own=own, written_at=row.created_at)
        setting.shown = _shown_in_texts(context)
    html = structured(text, setting) if text else ""
    return format_html("{}{}", html, file_list(context, own))
