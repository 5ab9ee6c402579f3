"""A form as a browser without scripts holds it: read from the page, and sent back when asked."""

from collections import defaultdict
from html import unescape

from bs4 import BeautifulSoup


def text_of(response):
    """What a reader sees on a page, with the spacing evened out."""
    return " ".join(BeautifulSoup(response.text, "html.parser").get_text(" ").split())


def _values_in(form):
    values = defaultdict(list)
    for control in form.select("input[name], textarea[name], select[name]"):
        sent = values[control["name"]]
        if control.name == "textarea":
            sent.append(control.text.removeprefix("\n"))
        elif control.name == "select":
            chosen = control.select("option[selected]") or control.select("option")[:1]
            sent += [option["value"] for option in chosen]
        elif control.get("type") not in ("checkbox", "radio"):
            sent.append(control.get("value", ""))
        elif control.has_attr("checked"):
            sent.append(control.get("value", "on"))
    return dict(values)


class OpenForm:
    def __init__(self, client, url):
        self.client, self.url = client, url
        self._read(client.get(url))

    def _read(self, response):
        self.response = response
        forms = BeautifulSoup(response.text, "html.parser").select("form[method=post]")
        [form] = [
            each
            for each in forms
            if unescape(each.get("action", self.url)).endswith(self.url) or each.get("action") == ""
        ]
        self.values = _values_in(form)

    def send(self, **typed):
        """A refused form stays open as it came back. A tick is cleared by giving it []."""
        response = self.client.post(self.url, {**self.values, **typed}, follow=True)
        self.was_saved = bool(response.redirect_chain)
        self.response = response
        if not self.was_saved:
            self._read(response)
        return self

    @property
    def text(self):
        """Of the page that the last submit led to."""
        return text_of(self.response)


def send_form(client, url, /, **typed):
    return OpenForm(client, url).send(**typed)
