"""A marker is planted everywhere, then redacted."""

import html
import json
import re
from pathlib import Path
from urllib.parse import quote

import pytest
from django.apps import apps
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from tests.accounts.conftest import logged
from tests.conftest import make_key, make_member, make_workspace, page_of, signed_in
from tests.support.agent import Agent, id_of
from tests.support.board import Board
from tests.support.files import image, upload
from tests.support.forms import OpenForm, send_form
from tests.support.mcp_client import over_http
from tests.support.routes import SampleRecord, api_operations, workspace_routes
from tests.support.server import Installation
from tests.support.snapshot import everything_stored
from tracker.access.actor import Actor
from tracker.actions import erasing, members, people
from tracker.actions.imports.runs import open_import
from tracker.actions.investigations import runs
from tracker.method.erasing import TextEraser
from tracker.method.markdown import inline
from tracker.method.wording import quoted
from tracker.models import FilePiece, Run, Source, User
from tracker.models.locking import write_transaction
from tracker.queries.verification import discrepancies
from tracker.server.backups import back_up

SECRET = 'Zq7xvkWplm_r4"tüv9Kd*hjw3bnsyFc'
PIECES = ("zq7xvkwplm", "hjw3bnsyfc")
# The server's own, what is encrypted or only a date, and what is worked out from other columns.
NOT_REDACTED = re.compile(
    r"(User|Source|SearchEntry|Tally)\..*|.*\.sealed_.*|Delivery\.occasion|Alert\.message_ids"
)


def redact(api, expect=201, **body):
    response = api.send("POST", "/redactions", {"reason": "Pasted by mistake", **body})
    assert response.status_code == expect, response.content
    return response.json()


def holds(content, pieces=PIECES):
    text = content.decode(errors="replace") if isinstance(content, bytes) else str(content)
    return any(piece in text.lower() for piece in pieces)


def columns_holding(pieces=PIECES):
    """Straight from the database, so that it knows nothing of how redaction finds its columns."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            names = [each[0] for each in cursor.description]
            for row in cursor.fetchall():
                values = (bytes(each) if isinstance(each, memoryview) else each for each in row)
                cells = zip(names, values, strict=True)
                found |= {f"{table}.{name}" for name, value in cells if holds(value, pieces)}
    return found


def content_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def numbers(api):
    listed = api.get("/hypotheses", limit=200)["items"]
    names = ("id", "status", "confidence", "version", "review_status")
    scores = sorted((each["n"], each["brier"]) for each in api.scores().values())
    return [[each[name] for name in names] for each in listed], scores


def test_it_waits_for_an_import_that_could_bring_the_text_back(team, api, admin_api):
    api.claim(SECRET)
    open_import(Actor.of_command(team), "more.csv", {})
    assert "import is under way" in redact(admin_api, 409, text=SECRET)["detail"]


def stop_runs(team):
    for run in Run.objects.all():
        runs.stop_run(Actor.of_command(team), run.investigation_id, run.id)


@pytest.mark.slow
def test_nothing_holds_it_afterwards(live_server, team, api, admin_api, admin, superuser, tmp_path):
    sample, client = SampleRecord(api, team, f"Use {SECRET} here"), signed_in(admin)
    for length in range(95, 112, 4):
        # Whatever quotes one of these cuts it at another place in the secret.
        cut = api.testing("w" * length + SECRET)
        api.link(cut, "competes_with", sample.path)
        api.patch(cut, status="refuted")
    board = Board(api, "Why?")
    one, _ = board.propose("One", "Two")
    board.result(board.check({one: "yes"}, "no", question="q" * 100 + SECRET), "yes")
    board.verdict(summary=SECRET)
    api.patch(f"{board.path}/lesson", text=SECRET, fix=SECRET)
    api.claim(json.dumps({"password": SECRET}), context=f"https://db/?p={quote(SECRET)}")
    retried = {
        "headers": {"Idempotency-Key": "1"},
        "body": {"statement": SECRET, "created_by": "a"},
    }
    api.send("POST", "/hypotheses", **retried)
    send_form(client, "/w/team/hypotheses/new/", statement=f"Typed {SECRET}")
    with over_http(live_server.url, api.key) as mcp:
        mcp.create(SECRET)
    rows = f'statement,confidence\n"{SECRET.replace(chr(34), chr(34) * 2)} imported",0.4\n'
    client.post(
        "/w/team/settings/transfer/import/", {"file": upload("a.csv", rows.encode()), "confirm": 1}
    )
    edit = f"/admin/tracker/hypothesis/{id_of(api.claim(SECRET))}/change/"
    assert send_form(signed_in(superuser), edit, statement=f"{SECRET}?").was_saved
    admin_api.patch("/workspace", name=SECRET)
    # The operator wrote it, and other workspaces may share the source.
    Source.objects.update(description="")
    assert "Stop the run" in redact(admin_api, 409, text=SECRET)["detail"]
    stop_runs(team)
    assert len(columns_holding()) > 70
    before, stored = numbers(api), everything_stored()

    preview = redact(admin_api, text=SECRET, dry_run=True)
    assert (preview["redacted"], holds(preview), everything_stored()) == (False, False, stored)
    done = redact(admin_api, text=SECRET, reason=f"{SECRET} is a password")
    assert (done["redacted"], done["occurrences"], done["warnings"]) == (
        True,
        preview["occurrences"],
        [],
    )

    assert columns_holding() == set()
    assert (list(discrepancies(team)), numbers(api)) == ([], before)
    assert logged("redacted")[0].data["reason"] == "[redacted-1] is a password"
    assert api.send("POST", "/hypotheses", **retried).json()["statement"] == "[redacted-1]"
    assert api.get("/search", q="Zq7xvkWplm")["total"] == 0
    for route in workspace_routes():
        response = client.get(sample.fill(route))
        assert (response.status_code < 500, holds(content_of(response))) == (True, False), route
    for method, path, operation in api_operations():
        if method == "GET":
            response = sample.request(admin_api, method, path, operation)
            assert (response.status_code < 500, holds(content_of(response))) == (True, False), path
    files, where = [tmp_path / "backup"], connection.settings_dict
    if connection.vendor == "sqlite":
        back_up(files[0])
        database = Path(where["NAME"])
        files += database.parent.glob(f"{database.name}*")
    else:
        # It opens a second database, which Django forbids within a test.
        url = "postgres://{USER}@{HOST}:{PORT}/{NAME}".format(**where)
        Installation(tmp_path / "data", DATABASE_URL=url).run("backup", files[0])
    assert [file for file in files if holds(file.read_bytes())] == []
    assert redact(admin_api, text=SECRET)["redacted"] is False


def test_every_text_column_is_redacted_without_being_listed(transactional_db, team, api, admin_api):
    """Including those that no sample reaches, and any that is added later."""
    SampleRecord(api, team)
    stop_runs(team)
    planted = set()
    for model in apps.get_app_config("tracker").get_models():
        for field in model._meta.concrete_fields:
            kind, name = field.get_internal_type(), f"{model.__name__}.{field.name}"
            is_text = kind in ("TextField", "JSONField") or (field.max_length or 0) >= 100
            if is_text and not NOT_REDACTED.fullmatch(name) and (row := model.objects.first()):
                value = json.dumps(SECRET) if name == "StoredAnswer.answer" else SECRET
                if isinstance(stored := getattr(row, field.name), dict):
                    value = {**stored, "planted": SECRET}
                elif kind == "JSONField":
                    value = [SECRET] if isinstance(stored, list) else None
                if value:
                    model.objects.filter(pk=row.pk).update(**{field.name: value})
                    planted.add(f"{model._meta.db_table}.{field.column}")
    assert len(planted) > 100
    assert planted <= columns_holding()
    eraser = TextEraser(SECRET, "[redacted-1]")
    with write_transaction():
        erasing.rewrite(team, eraser, erasing.find_hits(team, eraser))
    assert columns_holding() == set()


def test_only_this_workspace_and_only_this_text(transactional_db, api, admin_api, stranger):
    theirs = stranger.claim("LEAKED-TOKEN-0001")
    ours = api.claim("LEAKED-TOKEN-0001 and LEAKED-TOKEN-0002", tags=["LEAKED-TOKEN-0001"])
    redact(api, 403, text="LEAKED-TOKEN-0001")
    assert redact(admin_api, text=" LEAKED-TOKEN-0001\n")["places"][0]["url"].endswith(
        page_of(ours)
    )
    assert api.get(ours)["statement"] == "[redacted-1] and LEAKED-TOKEN-0002"
    assert api.get("/hypotheses", tags="[redacted-1b]")["total"] == 1
    assert stranger.get(theirs)["statement"] == "LEAKED-TOKEN-0001"


def test_what_the_record_is_built_from_is_refused_or_spared(
    transactional_db, team, api, admin_api, member
):
    path = api.testing("It began in 2025-03", deadline="2999-06-01", metadata={"pin": 483920})
    api.add_evidence(path)
    stored = everything_stored()
    for text in ("short", "supporting", "evidence_id", "redacted", "researcher", id_of(path)):
        redact(admin_api, 422, text=text)
    redact(admin_api, 422)
    for text in ("2999-06", id_of(path)[-12:]):
        assert redact(admin_api, text=text)["redacted"] is False
    assert everything_stored() == stored
    redact(admin_api, text="483920")
    assert (api.get(path)["metadata"], list(discrepancies(team))) == ({"pin": "[redacted-1]"}, [])


def test_files_go_even_from_behind_a_verdict(transactional_db, team, api, admin_api, admin):
    path = api.claim(status="active")
    picture = api.attach(path, "screen.png", image())
    api.attach(api.claim(), "copy.png", image())
    straddling = b"." * (256 * 1024 - 10) + SECRET.encode("utf-16-le")
    log, clean = api.attach(path, "a.log", straddling), api.attach(path, "b.log", b"clean")
    api.patch(path, status="testing")
    api.patch(path, status="supported")
    assert [each["id"] for each in redact(admin_api, text=SECRET)["files"]] == [log["id"]]
    address = f"/w/team/settings/redact/attachments/{picture['id']}/"
    assert send_form(signed_in(admin), address, reason="It shows a key").was_saved
    assert [each["id"] for each in api.get(f"{path}/attachments")["items"]] == [clean["id"]]
    assert [bytes(each) for each in FilePiece.objects.values_list("data", flat=True)] == [b"clean"]
    assert (api.get(path)["status"], list(discrepancies(team))) == ("supported", [])


def test_the_form_redacts_only_what_it_has_shown(transactional_db, api, admin):
    path = api.claim("Try hunter2hunter2 or swordfish99")
    form = OpenForm(signed_in(admin), "/w/team/settings/redact/text/")
    form.send(text="hunter2hunter2", reason="Leaked")
    assert "Try [redacted-1] or swordfish99" in form.text
    confirm = form.response.text.split('name="confirm"')[1].split('"')[1]
    assert not form.send(text="swordfish99", confirm=confirm).was_saved
    assert "Replaced by [redacted-1]" in form.send(text="hunter2hunter2", confirm=confirm).text
    assert api.get(path)["statement"] == "Try [redacted-1] or swordfish99"


@pytest.mark.parametrize("name", ["quillfeather", "neutral"])
def test_a_departed_persons_name_becomes_a_pseudonym(transactional_db, team, api, admin_api, name):
    user = make_member(team, name, "member")
    own = Agent(make_key(team, owner=name).secret, name)
    sample = SampleRecord(own, team)
    stop_runs(team)
    own.add_evidence(sample.path, "neutral")
    send_form(signed_in(user), f"{page_of(sample.path)}comment/", content="Mine")
    api.post(f"{sample.path}/comments", content=f"Ask @{name.title()}, not {name}s")
    scores = api.scores()[name]
    redact(admin_api, 422, name=name)
    members.remove_member(Actor.of_command(team), user.memberships.get().id)

    assert redact(admin_api, name=name.upper())["marker"] == "former-member-1"
    assert list(discrepancies(team)) == []
    assert api.scores()["former-member-1"]["brier"] == scores["brier"]
    comments = api.get(f"{sample.path}/comments")["items"]
    assert comments[-1]["content"] == f"Ask @former-member-1, not {name}s"
    assert not User.objects.filter(username=name)
    api.named("former-member-1").post("/hypotheses", 403, statement="x")
    if name == "quillfeather":
        redact(admin_api, text="quillfeathers")
        assert columns_holding([name]) == set()


def test_their_account_stays_while_another_workspace_knows_it(
    transactional_db, team, admin_api, member
):
    people.admit(Actor.of_command(make_workspace("other")), member, people.Role.MEMBER)
    members.remove_member(Actor.of_command(team), team.memberships.get(user=member).id)
    redact(admin_api, name="researcher")
    assert signed_in(member).get("/w/other/").status_code == 200
    assert admin_api.get("/access-log", who="researcher")["total"] == 0


COPIES = [
    str,
    json.dumps,
    inline,
    quote,
    html.escape,
    str.lower,
    lambda text: json.dumps(json.dumps(text)),
]


@given(
    st.text(st.sampled_from("aB3 -_*%&\"'\\/<éß日🙂\n"), min_size=1, max_size=20),
    st.sampled_from(COPIES),
    st.text(st.sampled_from("xy \\%"), max_size=5),
)
def test_any_escaped_copy_is_found(middle, copy, before):
    secret = f"Head99{middle}Tail99"
    erased = TextEraser(secret, "[redacted-1]").erase(f"{before}{copy(secret)} after")
    assert not holds(erased, ("head99", "tail99"))
    assert erased.startswith(before)
    assert erased.endswith(" after")


@given(st.integers(60, 130))
def test_any_shortened_copy_is_found(length):
    erased = TextEraser(SECRET, "[redacted-1]").erase(quoted("w" * length + SECRET))
    assert SECRET[:6] not in erased


def test_a_form_left_open_does_not_put_it_back(transactional_db, api, admin_api, member):
    path = api.claim("It breaks with Kp4-wombat-Lantern daily")
    form = OpenForm(signed_in(member), f"{page_of(path)}edit/")
    redact(admin_api, text="Kp4-wombat-Lantern")
    assert form.send(statement="It breaks with Kp4-wombat-Lantern hourly").was_saved
    assert api.get(path)["statement"] == "It breaks with [redacted-1] hourly"
    assert columns_holding(["wombat"]) == set()


def test_a_name_goes_from_labels_and_stays_within_a_colleagues(transactional_db, team, admin_api):
    leaver = make_member(team, "ann", "member")
    make_member(team, "ann.smith", "member")
    path = Agent(make_key(team, label="ann-laptop").secret, "ann-laptop").claim("Ask ann.smith")
    members.remove_member(Actor.of_command(team), leaver.memberships.get().id)
    redact(admin_api, name="ann")
    claim = admin_api.get(path)
    assert (claim["created_by"], claim["statement"]) == ("former-member-1-laptop", "Ask ann.smith")
