"""Where a text occurs in a workspace. Tables and columns are found by themselves."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.apps import apps
from django.db.models import CharField, Field, JSONField, Model, Q, QuerySet, TextField, UUIDField
from django.db.models.functions import Cast

from tracker.method.erasing import Eraser
from tracker.method.erasing_json import erased_in
from tracker.models import Attachment, SearchEntry, StoredAnswer, Subject, Tally, Workspace
from tracker.queries.attachments import content_of
from tracker.queries.lookup import in_chunks

MOST_LISTED = 100
_MOST_EXCERPTS = 5
# These hold nobody's words, or follow from other columns and are worked out again.
_NOT_WORDS = re.compile(
    r".*_hash|sealed_.*|sha256|prefix|slug|time_zone|group|signature|message_ids|occasion"
    r"|match_key|search_text"
)


class Hit(NamedTuple):
    row: Any
    # By column, with the marker in place.
    erased: dict[str, Any]


def tables_of(workspace: Workspace) -> list[QuerySet[Any]]:
    own = [
        model._default_manager.filter(workspace=workspace)
        for model in apps.get_app_config("tracker").get_models()
        if hasattr(model, "workspace") and model not in (SearchEntry, Tally)
    ]
    answers = StoredAnswer.objects.filter(key__in=workspace.keys.all())
    return [Workspace.objects.filter(pk=workspace.pk), *own, answers]


def _text_columns(model: type[Model]) -> list[Field[Any, Any]]:
    return [
        field
        for field in model._meta.concrete_fields
        if isinstance(field, CharField | TextField | JSONField)
        and not (field.choices or _NOT_WORDS.fullmatch(field.name))
    ]


def _erased(eraser: Eraser, row: Model, field: Field[Any, Any]) -> Any:
    value = getattr(row, field.name)
    if isinstance(row, StoredAnswer):
        erased = erased_in(eraser, answer := json.loads(value or "null"), "")
        return value if erased == answer else json.dumps(erased, ensure_ascii=False)
    if isinstance(field, TextField):
        return value and eraser.erase(value)
    erased = erased_in(eraser, value, field.name)
    return erased[: field.max_length] if isinstance(erased, str) else erased


def hit_in(eraser: Eraser, row: Model) -> Hit | None:
    erased = {field.name: _erased(eraser, row, field) for field in _text_columns(type(row))}
    changed = {name: value for name, value in erased.items() if value != getattr(row, name)}
    return Hit(row, changed) if changed else None


def hits_among(eraser: Eraser, rows: QuerySet[Any]) -> Iterator[Hit]:
    texts = {
        f"{each.name}_as_text": Cast(each.name, TextField()) for each in _text_columns(rows.model)
    }
    if not texts:
        return
    likely = Q(*((f"{name}__icontains", eraser.anchor) for name in texts), _connector=Q.OR)
    for chunk in in_chunks(rows.alias(**texts).filter(likely).order_by("pk"), 500):
        yield from filter(None, (hit_in(eraser, row) for row in chunk))


def is_an_id(workspace: Workspace, text: str) -> bool:
    """Of one of its rows, or of a file's content."""
    if workspace.attachment_set.filter(sha256=text.lower()).exists():
        return True
    try:
        wanted = UUID(text)
    except ValueError:
        return False
    return any(
        rows.filter(id=wanted).exists()
        for rows in tables_of(workspace)
        if isinstance(rows.model._meta.get_field("id"), UUIDField)
    )


def _holds(attachment: Attachment, spellings: list[bytes]) -> bool:
    overlap, tail = max(map(len, spellings)), b""
    for piece in content_of(attachment):
        window = tail + piece.lower()
        if any(each in window for each in spellings):
            return True
        tail = window[-overlap:]
    return False


def files_holding(workspace: Workspace, text: str) -> list[Attachment]:
    """As plain bytes: what is compressed or drawn can't be seen."""
    written = {text, json.dumps(text)[1:-1], text.replace('"', '""'), text.replace("\n", "\r\n")}
    encodings = ("utf-8", "utf-16-le", "utf-16-be")
    spellings = [each.encode(encoding).lower() for each in written for encoding in encodings]
    standing = list(workspace.attachment_set.filter(removed_at=None))
    contents = {each.sha256: each for each in standing}
    holding = {digest for digest, each in contents.items() if _holds(each, spellings)}
    return [each for each in standing if each.sha256 in holding]


@dataclass
class Place:
    """A hypothesis or an investigation, or else the rest of the workspace."""

    title: str
    page_path: str | None
    # How many rows hold it, by table.
    rows: Counter[str]
    excerpts: list[str]

    def counts(self) -> list[tuple[str, int]]:
        return [each for each in self.rows.most_common() if not each[0].endswith(" rows")]


def subject_id_of(row: Any) -> Any:
    if isinstance(row, Subject):
        return row.id
    return getattr(row, "hypothesis_id", None) or getattr(row, "investigation_id", None)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(each)


def _excerpts(hits: list[Hit], marker: str) -> list[str]:
    """Each passage once, though events and answers hold copies of it."""
    stem, found = marker.rstrip("]"), []
    for hit in sorted(hits, key=lambda each: "content" not in each.erased):
        for text in _strings(list(hit.erased.values())):
            if (at := text.find(stem)) >= 0:
                start, end = max(0, at - 60), at + len(marker) + 60
                found.append("…" * bool(start) + text[start:end] + "…" * (end < len(text)))
    distinct = list(dict.fromkeys(found))
    more = len(distinct) - _MOST_EXCERPTS
    return distinct[:_MOST_EXCERPTS] + [f"… and {more:,} more."] * (more > 0)


def places_of(workspace: Workspace, eraser: Eraser, hits: list[Hit]) -> list[Place]:
    """Nothing in them shows the text itself."""
    groups: dict[Any, list[Hit]] = {}
    for hit in hits:
        groups.setdefault(subject_id_of(hit.row), []).append(hit)
    listed = list(groups)[:MOST_LISTED]
    ids = list(filter(None, listed))
    subjects: dict[Any, Subject] = {
        **workspace.hypothesis_set.in_bulk(ids),
        **workspace.investigation_set.in_bulk(ids),
    }
    return [
        Place(
            eraser.erase(subject.title) if subject else "Elsewhere in the workspace",
            subject.page_path if subject else None,
            Counter(str(hit.row._meta.verbose_name_plural) for hit in groups[key]),
            _excerpts(groups[key], eraser.marker),
        )
        for key in listed
        for subject in [subjects.get(key)]
    ]
