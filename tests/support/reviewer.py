"""A signed-in person who reviews, since no key's approval counts."""

from tests.conftest import page_of, signed_in
from tests.support.forms import OpenForm, send_form, text_of


class Reviewer:
    def __init__(self, user):
        self.client, self.name = signed_in(user), user.username

    def open(self, path):
        return OpenForm(self.client, f"{page_of(path)}review/give/")

    def review(self, path, decision, note="", stage="conclusion"):
        form = self.open(path).send(stage=stage, decision=decision, note=note)
        assert form.was_saved, form.text

    def send(self, path, address, **typed):
        return send_form(self.client, f"{page_of(path)}{address}", **typed)

    def read(self, url):
        return text_of(self.client.get(url))
