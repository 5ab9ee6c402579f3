"""The cast: a team with an admin, a member, a viewer and an agent, and an outsider's workspace."""

import gc
import os
import shutil
from functools import partial
from pathlib import Path

import hypothesis
import pytest
from django.conf import settings as django_settings
from django.db import connections
from django.test import Client

from tests.support import postgres as postgres_support
from tests.support.agent import Agent
from tests.support.person import PASSWORD
from tests.support.server import Installation
from tracker.access.actor import Actor
from tracker.actions import keys, people, sources, workspaces
from tracker.models import User

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


LEFT_OUT_BY_DEFAULT = {"browser", "process", "slow"}
STARTS_PROCESSES = {"install", "install_empty", "postgres"}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also the browser, process and slow tests")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker("browser")
        elif item.path.parent.name == "processes" or STARTS_PROCESSES & set(item.fixturenames):
            item.add_marker("process")
    is_chosen = config.args_source == pytest.Config.ArgsSource.ARGS or config.option.markexpr
    if not (config.option.all or is_chosen):
        left_out = [item for item in items if LEFT_OUT_BY_DEFAULT & marks_of(item)]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


def pytest_collection_finish():
    # Going through every loaded module again and again took a seventh of the tests' time.
    gc.freeze()
    gc.set_threshold(50_000)


def marks_of(item):
    return {mark.name for mark in item.iter_markers()}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # The reference data is not in the repository, so a plain clone can't be expected to have it.
    lacks_data = "reference_data" in item.fixturenames and not os.environ.get("REFERENCE_DATA")
    if report.skipped and os.environ.get("NO_SKIPS") and not lacks_data:
        report.outcome, report.longrepr = "failed", f"NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def postgres():
    if not postgres_support.programs():
        pytest.skip("PostgreSQL's server programs are not installed")
    # No test cuts the power, and waiting for the disk only slows them.
    with postgres_support.Postgres(durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if django_settings.ON_POSTGRES:
        connections.settings["default"]["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture(scope="session")
def install_empty(request, tmp_path_factory):
    """Makes an empty installation for separate processes, on the database under test."""

    def make(copy_of=None, **settings):
        folder = tmp_path_factory.mktemp("installation") / "data"
        if django_settings.ON_POSTGRES and "DATABASE_URL" not in settings:
            original = copy_of and copy_of.env["DATABASE_URL"]
            settings["DATABASE_URL"] = request.getfixturevalue("postgres").new_database(original)
        if copy_of:
            shutil.copytree(copy_of.folder, folder)
        return Installation(folder, **settings)

    return make


@pytest.fixture(scope="session")
def install(install_empty):
    """The same with the first run behind it, which would take each test some seconds."""
    original = install_empty()
    original.serve("--workers", 1).stop()
    return partial(install_empty, original)


@pytest.fixture(scope="session")
def reference_data():
    if not os.environ.get("REFERENCE_DATA"):
        pytest.skip("REFERENCE_DATA doesn't name the folder of public reference data")
    return Path(os.environ["REFERENCE_DATA"]).resolve()


def make_workspace(slug):
    return workspaces.ensure_workspace(workspaces.NewWorkspace(slug=slug))


def make_key(workspace, **fields):
    return keys.create_key(Actor.of_command(workspace), keys.NewKey(**fields))


def make_member(workspace, username, role):
    user = User.objects.create_user(username, password=PASSWORD)
    people.admit(Actor.of_command(workspace), user, people.Role(role))
    return user


def add_source(workspace, name, kind, location, **more):
    definition = sources.SourceDefinition(name=name, kind=kind, location=str(location), **more)
    return sources.define_source(definition, {workspace})


def configure(workspace, **changes):
    workspaces.update_workspace(Actor.of_command(workspace), workspaces.WorkspaceChanges(**changes))


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def page_of(path):
    """The page of a hypothesis in the team's workspace, from its REST path."""
    return f"/w/team{path}/"


@pytest.fixture
def team(db):
    return make_workspace("team")


@pytest.fixture
def api(team):
    return Agent(make_key(team, label="the-key").secret)


@pytest.fixture
def stranger(db):
    return Agent(make_key(make_workspace("elsewhere")).secret, "stranger")


@pytest.fixture
def admin(team):
    return make_member(team, "lead", "admin")


@pytest.fixture
def member(team):
    return make_member(team, "researcher", "member")


@pytest.fixture
def viewer(team):
    return make_member(team, "manager", "viewer")


@pytest.fixture
def superuser(db):
    return User.objects.create_superuser("operator", password=PASSWORD)


@pytest.fixture
def admin_api(team, admin):
    return Agent(make_key(team, owner=admin.username, can_probe=True).secret, admin.username)
