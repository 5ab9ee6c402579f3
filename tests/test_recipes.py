"""The recipes in docs/architecture.md. Leaving out a step fails here."""

import ast
import re

import pytest
from django.core.management import call_command
from django.urls import get_resolver

from tests.support.routes import api_operations
from tests.support.server import ROOT
from tracker.actions.inputs import HypothesisFields
from tracker.method.events import PAYLOADS
from tracker.method.events.hypotheses import Created, Updated
from tracker.models import Hypothesis
from tracker.queries import shapes
from tracker.queries.hypotheses import LISTED_COLUMNS
from tracker.transfer.export_format import NOT_EXPORTED, TABLES
from tracker.web.forms.base import ActionForm
from tracker.web.forms.hypotheses import EditForm
from tracker.web.template_tags import PLAN_TEXTS

REFERENCE = (ROOT / "templates/skill/REFERENCE.md").read_text()
TEMPLATES = "".join(file.read_text() for file in (ROOT / "templates").rglob("*.html"))
DOORS = ("api", "mcp", "web")
FOR_ADMINS = {"void", "dismiss", "alerts", "pagerduty", "retry"}
# For the server's own use.
INTERNAL = {"store_rows", "store_old_hypotheses", "restore_rows", "restore_summaries"} | {
    "open_run",
    "open_survey",
    "keep_look",
    "record_report",
    "note_start",
}
# The doors that an action is kept out of, on purpose.
NOT_OFFERED = {
    # A page's shortcuts, and the old MCP server's: REST does the same in other steps.
    "api": {
        *("acknowledge_hypothesis", "complete_contest", "link_new_hypotheses", "start_testing"),
        *("record_observation", "create_rival", "resolve_hypothesis", "adopt_finding"),
        "clear_news",
    },
    # Each tool costs every agent tokens, so MCP has only what daily work needs.
    "mcp": {
        *("acknowledge_hypothesis", "complete_contest", "link_new_hypotheses", "start_testing"),
        *("apply_ceiling", "create_hypothesis", "rival_from_null"),
        *("create_channel", "update_channel", "delete_channel", "update_insight", "delete_insight"),
        *("import_matrix", "remove_check", "update_investigation"),
        *("unlink_hypotheses", "void_conclusion", "adopt_finding"),
        *("attach_files", "remove_attachment"),
        *("edit_comment", "delete_comment", "withdraw_request", "dismiss_review", "void_verdict"),
        *("follow_subject", "follow_channel", "hand_over", "clear_notifications", "clear_news"),
    },
    "web": {"acknowledge_inbox", "create_rival", "resolve_hypothesis"},
}


def source_of(folder):
    return "\n".join(file.read_text() for file in (ROOT / "tracker" / folder).rglob("*.py"))


def actions():
    """The functions that take an actor and open `writing`."""
    return sorted(
        function.name
        for function in ast.walk(ast.parse(source_of("actions")))
        if isinstance(function, ast.FunctionDef)
        and [argument.arg for argument in function.args.args[:1]] == ["actor"]
        and "with writing(" in ast.unparse(function)
        and function.name not in INTERNAL
        and not function.name.startswith("_")
    )


@pytest.mark.parametrize("action", actions())
def test_each_action_is_offered_at_every_door(action):
    missing = {door for door in DOORS if not re.search(rf"(?<!def )\b{action}\b", source_of(door))}
    assert missing == {door for door, names in NOT_OFFERED.items() if action in names}


def every_form(base=ActionForm):
    for form in base.__subclasses__():
        yield from [form] if "route" in vars(form) else []
        yield from every_form(form)


def test_each_form_has_an_address_and_a_page_that_offers_it():
    addresses = {name for name in get_resolver().reverse_dict if isinstance(name, str)}
    pages = source_of("web/pages") + TEMPLATES
    forms = set(every_form())
    assert len(forms) > 50
    assert {form.__name__ for form in forms if form.route not in addresses} == set()
    offering = pages + source_of("web/drawings") + source_of("web/forms").replace("route = ", "\0")
    unoffered = {
        form.route
        for form in forms
        if form.__name__ not in pages and not re.search(rf"(?<!\0)[\"']{form.route}[\"']", offering)
    }
    assert unoffered == set()


def test_each_type_of_event_is_written_by_something():
    writers = "".join(map(source_of, ("actions", "transfer", "server")))
    writers += (ROOT / "tracker/method/signals.py").read_text()
    assert [each for each in PAYLOADS.values() if each.__name__ not in writers] == []


def test_the_skill_files_name_every_route_that_writes():
    skill = "".join(file.read_text() for file in (ROOT / "templates/skill").iterdir())
    endings = {
        re.sub(r"/{\w+}$", "", path).rpartition("/")[2]
        for method, path, _ in api_operations()
        if method != "GET"
    }
    assert {ending for ending in endings if f"/{ending}" not in skill} == FOR_ADMINS, (
        "Name the new route in templates/skill/. Only what is for admins is left out."
    )


@pytest.mark.parametrize("name", HypothesisFields.model_fields)
def test_each_field_of_a_hypothesis_reaches_every_place(name):
    places = {
        "the event for a new one": Created.model_fields,
        "the event for an edit": Updated.model_fields,
        "what programs see": shapes.Hypothesis.model_fields,
        "the list's columns": LISTED_COLUMNS,
        "the export": TABLES["hypotheses"].columns.split(),
        # Metadata is for programs alone.
        "the Edit form": [*EditForm.base_fields, "metadata"],
        "its page": [*re.findall(r"\w+", TEMPLATES + source_of("web/pages")), *PLAN_TEXTS],
        "the skill's reference": re.findall(r"\w+", REFERENCE),
    }
    assert [place for place, names in places.items() if name not in names] == []


def test_each_column_is_a_field_or_is_exported_as_the_servers_own():
    columns = {field.attname for field in Hypothesis._meta.concrete_fields}
    assert columns - {*TABLES["hypotheses"].columns.split(), *NOT_EXPORTED} == set()


def test_every_column_has_its_migration(db):
    call_command("makemigrations", "--check", "--dry-run")
