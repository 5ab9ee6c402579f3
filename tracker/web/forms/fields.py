"""Fields that read what people type into what the actions take."""

import json
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from django import forms
from django.utils import timezone
from pydantic import TypeAdapter

from tracker.method import confidence
from tracker.method.fields import split_commas
from tracker.method.times import as_deadline, as_instant, parse_moment

_OBJECT = TypeAdapter(dict[str, Any])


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

    def has_changed(self, initial: Any, data: Any) -> bool:
        # Both sides as this field reads them: an agent's trailing newline is not my edit.
        try:
            return self.to_python(self.prepare_value(initial)) != self.to_python(data)
        except forms.ValidationError:
            return True


class Text(Line):
    def __init__(self, label: str, *, rows: int = 2, **kwargs: Any) -> None:
        super().__init__(label, widget=forms.Textarea({"rows": rows}), **kwargs)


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
        try:
            number = float(text.replace(",", ".").removesuffix("%")) if text else None
            return number / 100 if number and text.endswith("%") else number
        except ValueError:
            raise forms.ValidationError("Type a number, like 0.05.") from None


class Tags(Line):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return split_commas(super().to_python(value) or "")


class TextOrJson(Text):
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


class HiddenObject(forms.Field):
    """What a form remembers about the record it was drawn from."""

    def __init__(self) -> None:
        super().__init__(widget=forms.HiddenInput, required=False)

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> dict[str, Any]:
        try:
            return _OBJECT.validate_json(value or "{}")
        except ValueError:
            raise forms.ValidationError("This form is damaged. Reload the page.") from None


class Choice(forms.ChoiceField):
    """A handful of options, all in view."""

    def __init__(self, label: str, options: Iterable[tuple[Any, str]], **kwargs: Any) -> None:
        super().__init__(label=label, choices=list(options), widget=forms.RadioSelect, **kwargs)


def Tick(label: str, **kwargs: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, **kwargs)
