"""A damaged export is refused with nothing written, or else it makes a sound workspace."""

import copy
import json
import random

import pytest
from django.core.management import CommandError
from django.db import transaction

from tests.conftest import make_key, signed_in
from tests.support.agent import Agent
from tests.support.cases import share_of
from tests.support.routes import SampleRecord
from tests.support.snapshot import everything_stored
from tracker.models import Workspace
from tracker.queries.verification import discrepancies
from tracker.transfer.export_format import TABLES

# A longer run: CASE_SHARE=50 scripts/test tests/transfer/test_damaged_exports.py
ROUNDS = share_of(40)
ODD = [
    None,
    "",
    "x",
    7,
    -1,
    0.5,
    1e308,
    True,
    [],
    {},
    ["x"],
    {"x": 1},
    "2024-01-01T00:00:00Z",
    "9999-12-31T23:59:59Z",
]
OF_HYPOTHESIS = ("", "lineage/", "rivals/", "report/", "review/", "edit/")
OF_INVESTIGATION = ("", "report/", "review/", "looks/", "matrix.csv", "verdict/", "?at=2999-01-01")
OF_WORKSPACE = (
    *(
        "",
        "hypotheses/",
        "investigations/",
        "inbox/",
        "reviews/",
        "rivals/",
        "insights/",
        "agents/",
    ),
    *("heartbeat/?whose=team", "calibration/", "report/", "search/?q=classified", "hypotheses.csv"),
    "agents/profile/?name=agent",
)


@pytest.fixture
def export(api, team):
    sample = SampleRecord(api, team)
    sample.board.verdict(sample.by_collection["explanations"])
    return json.loads(api.send("GET", "/export").getvalue())


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damage(export, chance):
    """Changes it in place, and says how."""
    name = chance.choice(
        [each for each in TABLES if export[each]] + ["events", "hypotheses", "checks"] * 3
    )
    rows, way = export[name], chance.randrange(8)
    row = chance.choice(rows)
    if way == 0:
        rows.remove(row)
    elif way == 1:
        rows.insert(chance.randrange(len(rows)), copy.deepcopy(row))
    else:
        holder, key = chance.choice(list(places(row)))
        if way == 2:
            del holder[key]
            return f"{name}: no {key} in {row}"
        others = [each[key] for each in rows if holder is row]
        holder[key] = copy.deepcopy(chance.choice(others if way < 5 and others else ODD))
        return f"{name}: {key} = {holder[key]!r} in {row}"
    return f"{name}: {('without', 'twice')[way]} {row}"


def pages_of(workspace):
    yield from (workspace.page_path + each for each in OF_WORKSPACE)
    for rows, pages in (
        (workspace.hypothesis_set, OF_HYPOTHESIS),
        (workspace.investigation_set, OF_INVESTIGATION),
    ):
        yield from (row.page_path + page for row in rows.all() for page in pages)


def faults_of(workspace, superuser):
    client, api = signed_in(superuser), Agent(make_key(workspace).secret)
    client.raise_request_exception = api.http.raise_request_exception = False
    yield from discrepancies(workspace)
    answers = {page: client.get(page) for page in pages_of(workspace)}
    for folder, rows in (
        ("hypotheses", workspace.hypothesis_set),
        ("investigations", workspace.investigation_set),
    ):
        paths = [
            f"/{folder}/{row.id}{end}"
            for row in rows.all()
            for end in ("", "/timeline", "/reviews")
        ]
        answers |= {path: api.send("GET", path) for path in paths}
    for path, answer in answers.items():
        if answer.status_code >= 500:
            yield f"{path}: {answer.exc_info[1]!r}"


@pytest.mark.slow
@pytest.mark.parametrize("half", [0, 1])
def test_random_damage(export, load, superuser, half):
    before, faults, imported = everything_stored(), [], 0
    for seed in range(half, ROUNDS, 2):
        damaged = copy.deepcopy(export)
        how = damage(damaged, random.Random(seed))
        with transaction.atomic():
            try:
                load(json.dumps(damaged), workspace="copy")
            except CommandError:
                Workspace.objects.filter(slug="copy", event=None, hypothesis=None).delete()
                assert everything_stored() == before, how
            else:
                imported += 1
                found = next(faults_of(Workspace.objects.get(slug="copy"), superuser), None)
                faults += [f"{seed} {found} after {how[:300]}"] * bool(found)
            transaction.set_rollback(True)
    assert "\n".join(faults) == ""
    assert 0 < imported < ROUNDS / 2


def first(export, table, **having):
    return next(row for row in export[table] if having.items() <= row.items())


def link_to_itself(export):
    link = export["relationships"][0]
    link["target_id"] = link["source_id"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda export: export["evidence"][0].update(strength=7),
        lambda export: export["comments"].append(export["comments"][0]),
        lambda export: export["inbox_items"].append(export["inbox_items"][0]),
        link_to_itself,
        lambda export: export["evidence"].pop(),
        lambda export: export["explanations"].pop(),
        lambda export: first(export, "events", event_type="investigation_opened").update(data={}),
        lambda export: first(export, "events", event_type="created").update(data={}),
    ],
)
def test_these_fail_a_dry_run_and_write_nothing(export, load, edit, stranger):
    edit(export)
    before = everything_stored()
    for flags in (["--dry-run"], []):
        with pytest.raises(CommandError):
            load(json.dumps(export), *flags, workspace="elsewhere")
        assert everything_stored() == before
