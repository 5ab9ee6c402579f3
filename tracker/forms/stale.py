"""A form that was open while the record changed.

Every form carries, hidden, what it was drawn from. When it comes back, a field that the user left
alone takes the value that is stored now. If both changed a field, or something that the form rests
on has changed, it is refused with the difference and their text. Sent again, it goes through.
"""

from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict
from pydantic import BaseModel

from tracker.method.erasing import carry_over

# A field's value as a browser sends it: no text, one, or one for each tick.
Sent = list[str]


class Seen(BaseModel):
    labels: dict[str, str] = {}
    stored: dict[str, Sent] = {}
    basis: dict[str, str] = {}


class Difference(NamedTuple):
    label: str
    old: str
    new: str


def _as_sent(field: forms.Field, value: Any) -> Sent:
    values = value if isinstance(value, list | tuple) else [value]
    texts = ["on" if v is True else str(v) for v in values if v is not None and v is not False]
    # A browser sends line breaks as CRLF, and drops them from a one-line field.
    line_break = "" if isinstance(field.widget, forms.TextInput) else "\n"
    texts = [text.replace("\r\n", "\n").replace("\n", line_break).strip() for text in texts]
    return sorted(filter(None, texts))


def _is_same(field: forms.Field, one: Sent, other: Sent) -> bool:
    if one == other or max(len(one), len(other)) > 1:
        return one == other
    if getattr(field.widget, "allow_multiple_selected", False):
        return False
    try:
        return field.to_python("".join(one)) == field.to_python("".join(other))
    except forms.ValidationError:
        return False


def _in_words(field: forms.Field, value: Sent) -> str:
    if isinstance(field, forms.BooleanField):
        return "Yes" if value else "No"
    labels = {str(key): str(label) for key, label in getattr(field, "choices", ())}
    return ", ".join(labels.get(each, each) for each in value)


def _is_tick(field: forms.Field) -> bool:
    return isinstance(field.widget, forms.CheckboxInput | forms.CheckboxSelectMultiple)


class StaleAwareForm(forms.Form):
    """`self.initial` holds what is stored. A mere suggestion goes in its field's `initial`.

    A subclass calls `compare_with_record` once its fields and initial values are in place.
    """

    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.differences: list[Difference] = []
        # Fields whose stored value this submit would change.
        self.edited: list[str] = []
        # What was typed into fields that the form no longer has, by label.
        self.stranded: dict[str, str] = {}

    def rests_on(self) -> dict[str, str]:
        """What the user reads and answers to without editing it, by label."""
        return {}

    def matters(self, label: str) -> bool:
        """Whether a change to this part of `rests_on` bears on what was sent."""
        return True

    def resend_with(self, **values: Any) -> None:
        """Change values in the form that is checked, and that may go back to the reader."""
        data = QueryDict(mutable=True)
        data.update(self.data)
        for name, value in values.items():
            data.setlist(name, value if isinstance(value, list) else [value])
        self.data = data

    def compare_with_record(self) -> None:
        now = self._record_now()
        if not (now.stored or now.basis or self.data.get("seen")):
            del self.fields["seen"]
        elif not self.is_bound:
            self.initial["seen"] = now.model_dump_json()
        else:
            seen = self._record_as_seen(now)
            merged = self._merge(seen, now)
            self._compare_basis(seen, now)
            self._find_stranded(seen)
            self.resend_with(**merged, seen=now.model_dump_json())

    def _record_now(self) -> Seen:
        shown = {
            name: field
            for name, field in self.fields.items()
            if not (field.widget.is_hidden or field.disabled)
        }
        return Seen(
            labels={
                name: str(self[name].label) for name, field in shown.items() if not _is_tick(field)
            },
            stored={
                name: _as_sent(field, field.prepare_value(self[name].initial))
                for name, field in shown.items()
                if name in self.initial
            },
            basis=self.rests_on(),
        )

    def _record_as_seen(self, now: Seen) -> Seen:
        try:
            return Seen.model_validate_json(self.data["seen"]) if self.data.get("seen") else now
        except ValueError:
            # Nothing is known of what they saw, so every stored value is shown to them.
            return Seen()

    def _merge(self, seen: Seen, now: Seen) -> dict[str, Sent]:
        replaced = {}
        for name, stored in now.stored.items():
            field, was = self.fields[name], seen.stored.get(name, [])
            typed = _as_sent(field, self[name].data)
            is_omitted = field.widget.value_omitted_from_data(self.data, self.files, name)
            if is_omitted or _is_same(field, typed, was):
                replaced[name] = stored
            elif not _is_same(field, typed, stored):
                self.edited.append(name)
                if cleaned := carry_over(*("".join(each) for each in (was, stored, typed))):
                    replaced[name] = [cleaned]
                elif not _is_same(field, was, stored):
                    old, new = _in_words(field, was), _in_words(field, stored)
                    self.differences.append(Difference(str(self[name].label), old, new))
        return replaced

    def _compare_basis(self, seen: Seen, now: Seen) -> None:
        told = {difference.label for difference in self.differences}
        for label in {**seen.basis, **now.basis}:
            old, new = seen.basis.get(label, ""), now.basis.get(label, "")
            if old != new and label not in told and self.matters(label):
                self.differences.append(Difference(label, old, new))

    def _find_stranded(self, seen: Seen) -> None:
        for name, label in seen.labels.items():
            typed = _as_sent(forms.Field(), self.data.get(name))
            if name not in self.fields and typed and typed != seen.stored.get(name):
                self.stranded[label] = typed[0]

    @property
    def is_stale(self) -> bool:
        return bool(self.differences or self.stranded)

    def stale_message(self) -> str:
        lost = [
            f" “{label}” can no longer be filled in. You had put “{typed}”."
            for label, typed in self.stranded.items()
        ]
        return (
            "This changed while your form was open, so nothing was saved. What you typed is "
            f"kept: send it again if it still holds.{''.join(lost)}"
        )

    def clean(self) -> Any:
        if self.is_stale:
            raise forms.ValidationError(self.stale_message())
        return super().clean()
