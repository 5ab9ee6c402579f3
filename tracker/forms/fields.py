"""Fields that read what people type into what the actions take."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from django import forms
from django.utils import timezone

from tracker.method import confidence, limits
from tracker.method.errors import Refusal
from tracker.method.files import Upload, examine
from tracker.method.names import ParticipantKind
from tracker.method.times import as_deadline, as_instant, parse_moment

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+%?")
# With both marks, as in 1,234.5 or 1.234,5, it is clear which is which.
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?P<mark>[,. ])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")
_LIST_MARKER = re.compile(r"^\s*(?:[-*•–]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")


def lines_of(text: str | None) -> list[str]:
    """One item for each line, without the dash or number of a pasted list."""
    lines = (_LIST_MARKER.sub("", line).strip() for line in (text or "").split("\n"))
    return list(filter(None, lines))


class Line(forms.CharField):
    def __init__(
        self, label: str, *, required: bool = False, hint: str = "", **kwargs: Any
    ) -> None:
        super().__init__(label=label, required=required, **kwargs)
        self.widget.attrs.update(dir="auto", autocomplete="off")
        if hint:
            self.widget.attrs["placeholder"] = hint

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").replace("\r\n", "\n") or None


class Text(Line):
    def __init__(self, label: str, *, rows: int = 2, **kwargs: Any) -> None:
        super().__init__(label, widget=forms.Textarea({"rows": rows}), **kwargs)


class Prose(Text):
    """Markdown, which its form can preview."""

    def __init__(self, label: str, **kwargs: Any) -> None:
        super().__init__(label, **kwargs)
        self.widget.attrs["data-markdown"] = True


class _FilePicker(forms.FileInput):
    allow_multiple_selected = True


class Uploads(forms.FileField):
    def __init__(self, label: str = "Attach files", *, required: bool = False) -> None:
        widget = _FilePicker({"data-files": limits.FILE_BYTES})
        super().__init__(
            label=label,
            required=required,
            widget=widget,
            error_messages={"required": "Pick a file, or paste or drop one here."},
        )
        self.template_name = "forms/files_field.html"

    def clean(self, data: Any, initial: Any = None) -> list[Upload]:
        if self.required and not data:
            raise forms.ValidationError(self.error_messages["required"])
        try:
            return [examine(file, file.name) for file in data or ()]
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from None


class Confidence(Line):
    """Its template asks the server how the value was read, as it is typed."""

    def __init__(self, label: str = "Confidence", *, explains: bool = True, **kwargs: Any) -> None:
        template = "forms/confidence_field.html" if explains else None
        super().__init__(label, template_name=template, **{"hint": "e.g. 70%", **kwargs})
        self.widget.attrs.update({"inputmode": "decimal", "class": "narrow"})

    def prepare_value(self, value: Any) -> Any:
        return f"{round(value * 100, 7):g}%" if isinstance(value, int | float) else value

    def to_python(self, value: Any) -> Any:
        try:
            return confidence.parse_typed(text) if (text := super().to_python(value)) else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class Number(Line):
    def __init__(self, label: str, **kwargs: Any) -> None:
        super().__init__(label, **kwargs)
        self.widget.attrs.update({"inputmode": "decimal", "class": "narrow"})

    def to_python(self, value: Any) -> Any:
        text = super().to_python(value)
        if text and _THOUSANDS.fullmatch(text):
            raise forms.ValidationError(
                f"A comma can mark thousands or decimals. Type {text.replace(',', '')}, "
                "or use a point for decimals."
            )
        if text and (grouped := _GROUPED.fullmatch(text)):
            text = text.replace(grouped["mark"], "")
        try:
            number = float(text.replace(",", ".").removesuffix("%")) if text else None
            return number / 100 if number and text.endswith("%") else number
        except ValueError:
            raise forms.ValidationError("Type a number, like 0.05.") from None


class Quantity(Number):
    """A number in some unit, where "2%" must not become 0.02."""

    def to_python(self, value: Any) -> Any:
        if unit := re.search("[%$€£¥]", value or ""):
            raise forms.ValidationError(f"Type the number alone, and put {unit[0]} under Unit.")
        return super().to_python(re.sub("[−–]", "-", value or ""))


class PValue(Number):
    """Many tools give only a bound, like <0.001."""

    def to_python(self, value: Any) -> Any:
        if ">" in (value or ""):
            raise forms.ValidationError("Type the p-value itself, or leave it out.")
        return super().to_python(re.sub(r"^\s*[pP]?\s*[<≤=]*", "", value or ""))


class Count(Number):
    def to_python(self, value: Any) -> Any:
        text = (value or "").strip()
        if text and not re.fullmatch(r"[0-9]{1,15}|[0-9]{1,3}([, '][0-9]{3}){1,4}", text):
            raise forms.ValidationError("Type a whole number, with no sign or decimals.")
        return int(re.sub(r"\D", "", text)) if text else None


class Tags(Line):
    """Separated by commas. A tag that holds one stands in double quotes."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return ", ".join(
            '"{}"'.format(tag.replace('"', '""')) if re.search(r'^"|[,\n]', tag) else tag
            for tag in value
        )

    def to_python(self, value: Any) -> Any:
        try:
            lines = csv.reader((super().to_python(value) or "").split("\n"), skipinitialspace=True)
            return [tag.strip() for line in lines for tag in line if tag.strip()]
        except csv.Error:
            raise forms.ValidationError("Type tags with commas between them.") from None


class Channel(Line):
    """Pages show a channel as #name, so people type it that way too."""

    def __init__(self, label: str = "Channel", **kwargs: Any) -> None:
        super().__init__(label, **kwargs)

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").lstrip("# ") or None


class TextOrJson(Prose):
    """Plain words for people, without flattening an object that an agent wrote."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if list(value) == ["text"] and isinstance(value["text"], str):
            return value["text"]
        return json.dumps(value, indent=2, ensure_ascii=False)

    def to_python(self, value: Any) -> Any:
        text = super().to_python(value)
        try:
            return json.loads(text) if text and text.startswith("{") else text
        except (ValueError, RecursionError):
            return text


def _read_moment(text: str) -> Any:
    try:
        return parse_moment(text)
    except ValueError:
        return None


class Day(Line):
    """A date, which ends at midnight where the reader is."""

    def __init__(self, label: str, **kwargs: Any) -> None:
        super().__init__(label, widget=forms.TextInput({"type": "date"}), **kwargs)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, str) and "T" in value:
            value = _read_moment(value) or value
        if isinstance(value, datetime) and timezone.is_aware(value):
            value = timezone.localdate(value)
        return value.isoformat() if isinstance(value, date) else value

    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        if not (day := _read_moment(text)):
            raise forms.ValidationError("Pick a date, or type one like 2027-03-01.")
        return as_deadline(day, timezone.get_current_timezone())


class Instant(Line):
    """A date and time, where the reader is."""

    def __init__(self, label: str, **kwargs: Any) -> None:
        widget = forms.TextInput({"type": "datetime-local", "step": 1})
        super().__init__(label, widget=widget, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        moment = _read_moment(value) if isinstance(value, str) else None
        is_stored = isinstance(moment, datetime) and timezone.is_aware(moment)
        return f"{timezone.localtime(moment):%Y-%m-%dT%H:%M:%S}" if is_stored else value

    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        if not (moment := _read_moment(text)):
            raise forms.ValidationError("Pick a time, or type one like 2027-03-01 09:30.")
        return as_instant(moment, timezone.get_current_timezone())


class Choice(forms.ChoiceField):
    """A handful of options, all in view."""

    def __init__(self, label: str, options: Iterable[tuple[Any, str]], **kwargs: Any) -> None:
        super().__init__(label=label, choices=list(options), widget=forms.RadioSelect, **kwargs)


def Tick(label: str, **kwargs: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, **kwargs)


class Participant(forms.ChoiceField):
    """A person or an agent, from a list. The action judges the name, in any letter case."""

    def __init__(self, label: str, nobody: str, *, required: bool = False) -> None:
        super().__init__(label=label, required=required)
        self.nobody = nobody

    def offer(self, participants: Iterable[Any]) -> None:
        groups = defaultdict(list)
        for each in participants:
            groups["People" if each.kind == ParticipantKind.PERSON else "Agents"].append(
                (each.name, each.name)
            )
        self.choices = [("", self.nobody), *groups.items()]

    def keep(self, name: str | None) -> None:
        """Adds a name that is on record, though nobody here goes by it."""
        if name and not super().valid_value(name):
            self.choices = [*self.choices, (name, name)]  # type: ignore[misc]

    def valid_value(self, value: Any) -> bool:
        return True

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").strip() or None
