"""Walks every form that edits something, so that a new one is covered without a new test."""

from contextlib import contextmanager

import pytest
from django import forms
from django.db import transaction
from django.urls import reverse
from django.utils.choices import flatten_choices

from tests.conftest import make_member, page_of, signed_in
from tests.support.board import Board
from tests.support.forms import OpenForm
from tests.support.routes import SampleRecord, workspace_routes
from tracker.admin.base import site
from tracker.forms import fields
from tracker.forms.stale import Seen
from tracker.models import Membership

# Two valid values for each field that takes more than free text.
BY_NAME = {
    "thresholds": ("> 1: no\n> 0: Classified", "> 2: no\n> 0: Classified"),
    "outcomes": ("Classified\nno\ntheirs", "Classified\nno\nmine"),
    "time_zone": ("Asia/Tokyo", "Europe/Paris"),
    "email": ("theirs@example.org", "mine@example.org"),
}
BY_TYPE = {
    fields.Day: ("2999-01-01", "2999-02-02"),
    fields.Instant: ("2020-01-01T10:00:00", "2020-01-01T11:00:00"),
    fields.Confidence: ("31%", "32%"),
    fields.Number: ("0.31", "0.32"),
    forms.DateTimeField: ("2999-01-01 10:00:00", "2999-02-02 10:00:00"),
    forms.FloatField: ("0.31", "0.32"),
    forms.JSONField: ('{"by": "them"}', '{"by": "me"}'),
    forms.CharField: ("theirs", "mine"),
}


def two_edits(form, name):
    field = django_form(form).fields[name]
    now = form.values.get(name, [])
    if name in BY_NAME:
        return [[each] for each in BY_NAME[name]]
    if isinstance(field, forms.BooleanField):
        return [[] if now else ["on"]] * 2
    if isinstance(field, forms.ChoiceField):
        keys = [key for key, _ in flatten_choices(field.choices)]
        others = [[str(key)] for key in keys if key and [str(key)] != now]
        return [others[0], others[-1]] if others else None
    pairs = [pair for kind, pair in BY_TYPE.items() if isinstance(field, kind)]
    assert pairs, f"Add two values for {name}, a {type(field).__name__}, to BY_TYPE"
    return [[each] for each in pairs[0]]


def django_form(form):
    context = form.response.context
    return context["adminform"].form if "adminform" in context else context["form"]


def stored_fields(form):
    seen = form.values.get("seen", [""])[0]
    return list(Seen.model_validate_json(seen).stored) if seen else []


def send_edit(form, name, value):
    """With whatever else the form insists on."""
    asked = django_form(form).fields
    needed = {
        each: two_edits(form, each)[0]
        for each, field in asked.items()
        if (field.required or each == "reason") and not any(form.values.get(each, []))
    }
    return form.send(**{**needed, name: value})


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def holds(values, expected):
    """A field may have grown, as a check's outcomes do with each new prediction."""
    return values == expected or (len(expected) == 1 and expected[0] in "".join(values))


def race(me, colleague, url, my_field, their_field):
    """Whether the colleague's edit could be made, so that there was a race at all."""
    mine, theirs = OpenForm(me, url), OpenForm(colleague, url)
    my_edits, their_edits = two_edits(mine, my_field), two_edits(theirs, their_field)
    if not (my_edits and their_edits):
        return False
    my_value, their_value = my_edits[1], their_edits[0]
    if not send_edit(theirs, their_field, their_value).was_saved:
        return False
    saved_by_them = OpenForm(colleague, url).values.get(their_field)
    send_edit(mine, my_field, my_value)
    now = OpenForm(me, url).values
    where = (url, my_field, their_field, mine.text)
    if my_field != their_field or my_value != their_value:
        assert holds(now.get(their_field), saved_by_them), where
    if mine.was_saved:
        assert now.get(my_field) == my_value, where
    else:
        assert mine.values.get(my_field) == my_value or my_value[0] in mine.text, where
    return True


def walk(me, colleague, urls):
    """The forms that edit stored values. Each field races against itself and its neighbour."""
    walked = []
    for url in urls:
        names = stored_fields(OpenForm(me, url))
        raced = []
        for name, neighbour in zip(names, names[1:] + names[:1], strict=True):
            for other in {name, neighbour}:
                with undone():
                    raced.append(race(me, colleague, url, name, other))
        assert any(raced) or not names, f"No edit of {url} was taken: add its values to BY_NAME"
        walked += [url] * bool(names)
    return walked


@pytest.fixture
def sample(api, team):
    sample = SampleRecord(api, team)
    # A provisional verdict opens the lesson's form, and closes none.
    [cause] = sample.board.propose("Seen after the fact")
    sample.observation = sample.board.observe({cause: "CC"})
    sample.board.verdict(cause)
    return sample


@pytest.mark.slow
@pytest.mark.once
def test_no_page_form_erases_a_colleagues_change(sample, admin, team):
    me, colleague = signed_in(admin), signed_in(make_member(team, "colleague", "admin"))
    Membership.objects.update(can_probe=True)
    urls = [sample.fill(route) for route in workspace_routes()]
    # Only its author can edit a comment, so no colleague races for it.
    urls = [url for url in urls if "/comments/" not in url]
    check = sample.by_collection["checks"]
    urls = [url.replace(f"{check}/rate/", f"{sample.observation}/rate/") for url in urls]
    with_forms = [url for url in urls if 'name="seen"' in me.get(url).getvalue().decode()]
    walked = walk(
        me, colleague, [url for url in with_forms if me.put(url).get("Allow") != "GET, HEAD"]
    )
    endings = {url.split("/")[-2] for url in walked}
    assert endings >= {"edit", "lesson", "probe", "predict", "rate", "change", "role", "extend"}


@pytest.mark.slow
@pytest.mark.once
def test_no_admin_form_erases_a_colleagues_change(sample, superuser):
    urls = [
        reverse(f"admin:tracker_{model._meta.model_name}_change", args=[model.objects.first().pk])
        for model, page in site._registry.items()
        if getattr(page, "change_form", None)
    ]
    walked = walk(signed_in(superuser), signed_in(superuser), urls)
    assert {url.split("/")[3] for url in walked} >= {"hypothesis", "insight", "workspace", "source"}


def test_a_null_rival_is_not_concluded_over_a_colleagues_new_evidence(api, member):
    path, person = api.earned(null_hypothesis="No effect"), signed_in(member)
    null = f"/hypotheses/{api.post(f'{path}/null-rival')['id']}"
    form = OpenForm(person, f"{page_of(path)}conclude/supported/")
    api.add_evidence(null, confidence=0.9)
    assert "Refuting while confidence is still 90%" in form.send().text
    assert (api.get(path)["status"], api.get(null)["confidence"]) == ("testing", 0.9)


def test_a_claim_that_was_concluded_meanwhile_is_not_revised_unseen(api, member):
    path = api.earned()
    form = OpenForm(signed_in(member), f"{page_of(path)}revise/")
    api.patch(path, status="supported")
    assert not form.send(statement="It is DNS", rationale="Going nowhere").was_saved
    assert api.get(path)["status"] == "supported"


def test_an_explanation_that_survived_a_test_meanwhile_is_not_ruled_out_unseen(api, member):
    board = Board(api)
    a, b = board.propose("A", "B")
    check = board.check({a: "yes", b: "no"})
    form = OpenForm(signed_in(member), f"{board.page}explanations/{a}/rule-out/")
    board.result(check, "yes")
    assert "Held" in form.send(reason="Unlikely").text
    assert board.column("ruled_out") == [False, True]


def test_only_the_ceiling_that_was_shown_is_applied(api, member):
    whole, part = api.testing(confidence=0.9), api.claim(confidence=0.7)
    api.link(whole, "decomposes_into", part)
    person, url = signed_in(member), f"{page_of(whole)}ceiling/?shown=70%25"
    assert url in person.get(page_of(whole)).text
    api.patch(part, confidence=0.1)
    assert "moved from 70% to 10%" in person.post(url).text
    assert api.get(whole)["confidence"] == 0.9
