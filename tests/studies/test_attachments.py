"""Files: what goes in comes out, to members only, and never as a page."""

import hashlib
import json
import random
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from tests.conftest import make_key, make_member, make_workspace, page_of, signed_in
from tests.support.agent import Agent, codes, id_of
from tests.support.board import Board
from tests.support.files import huge_canvas, image, upload
from tests.support.reviewer import Reviewer
from tracker.method import limits
from tracker.method.files import PIECE_BYTES
from tracker.models import Attachment, Evidence, FilePiece, Workspace
from tracker.queries.verification import discrepancies
from tracker.transfer.previews import preview_of

NOISE = random.Random(1).randbytes(2 * PIECE_BYTES + 5)


def content(agent, file):
    return agent.send("GET", f"/attachments/{file['id']}/content")


@pytest.mark.parametrize("data", [b"x", NOISE[:PIECE_BYTES], NOISE], ids=len)
def test_a_file_comes_back_byte_for_byte(api, data):
    for path in (api.claim(), Board(api).path):
        file = api.attach(path, "résultats 1.bin", data)
        assert (file["name"], file["size"]) == ("résultats 1.bin", len(data))
        assert file["sha256"] == hashlib.sha256(data).hexdigest()
        assert file["url"].endswith(f"/api/v1/attachments/{file['id']}/content")
        assert content(api, file).getvalue() == data
        assert [each["id"] for each in api.get(f"{path}/attachments")["items"]] == [file["id"]]


def test_one_content_is_stored_and_counted_once(api, settings):
    settings.ATTACHMENT_QUOTA_MB = 1
    one, other = api.claim(), api.claim()
    first, again = api.attach(one, "a.bin", NOISE), api.attach(one, "a.bin", NOISE)
    second = api.attach(other, "b.bin", NOISE)
    assert (first["id"], FilePiece.objects.count()) == (again["id"], 3)
    assert "no room for 512 KB" in api.attach(one, "c.bin", NOISE[::-1], 413)["detail"]

    api.delete(f"/attachments/{first['id']}")
    assert (content(api, first).status_code, content(api, second).getvalue()) == (404, NOISE)
    api.delete(f"/attachments/{second['id']}")
    assert not FilePiece.objects.exists()
    api.attach(one, "c.bin", NOISE[::-1])


def test_only_members_can_read_it(api, stranger, viewer, team):
    file = api.attach(api.claim(), "plot.png", image())
    address = f"/api/v1/attachments/{file['id']}/content"
    outsider = signed_in(make_member(make_workspace("third"), "outsider", "admin"))
    assert [each.get(address).status_code for each in (Client(), outsider)] == [401, 404]
    assert content(stranger, file).status_code == 404
    reader = signed_in(viewer)
    seen = {"If-None-Match": reader.get(address)["ETag"]}
    assert reader.get(address, headers=seen).status_code == 304
    team.memberships.filter(user=viewer).delete()
    assert reader.get(address, headers=seen).status_code == 404


SVG = b'<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'


@pytest.mark.parametrize(
    ("name", "data", "served_as", "warning"),
    [
        ("plot.png", image(), "image/png", None),
        ("photo.png", image("JPEG"), "image/jpeg", None),
        ("plot", image("WEBP"), "image/webp", None),
        ("loop.gif", image("GIF"), "image/gif", None),
        ("plot.svg", SVG, None, None),
        ("page.html", b"<script>alert(1)</script>", None, None),
        ("plot.png", SVG, None, "mislabelled_file"),
        ("cut.png", image()[:-30], None, "mislabelled_file"),
        ("book.csv", b"PK\x03\x04\x00\x00", None, "mislabelled_file"),
        ("vast.png", huge_canvas(8000), None, "image_too_large"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_its_bytes_decide_how_it_is_served(api, member, name, data, served_as, warning):
    path = api.claim()
    file = api.attach(path, name, data)
    assert codes(file["warnings"]) == {warning} - {None}
    served = content(api, file)
    assert served["Content-Type"] == (served_as or "application/octet-stream")
    assert served["Content-Disposition"].startswith("inline" if served_as else "attachment")
    assert "sandbox" in served["Content-Security-Policy"]
    shown = f'<img src="/api/v1/attachments/{file["id"]}'
    assert (shown in signed_in(member).get(page_of(path)).text) == bool(served_as)


def test_bad_uploads_are_refused_by_name(api):
    path = api.claim()
    assert "is empty" in str(api.attach(path, "none.csv", b"", 422))
    assert "25 MB" in api.attach(path, "big", bytes(limits.FILE_BYTES + 1), 413)["detail"]
    assert "curl -F" in str(api.post(f"{path}/attachments", 422, file="plot.png"))
    [problem] = api.attach(path, "a", b"a", 422, created_by="")["detail"]
    assert problem["loc"] == ["body", "created_by"]
    elsewhere = api.add_evidence(api.claim())["id"]
    assert "no such evidence" in str(api.attach(path, "a", b"a", 422, evidence_id=elsewhere))
    assert (Attachment.objects.count(), FilePiece.objects.count()) == (0, 0)
    assert api.attach(path, "a\u202egnp.exe", b"a")["name"] == "agnp.exe"


def test_a_file_attached_before_testing_is_part_of_the_plan(api, member):
    path = api.claim(status="active", falsification_criteria="No gain")
    Reviewer(member).review(path, "approve", stage="plan")
    design = api.attach(path, "design.txt", b"Two arms")
    assert (design["in_plan"], codes(design["warnings"])) == (True, {"approval_stale"})
    api.patch(path, status="testing")

    assert not api.attach(path, "notes.txt", b"Day one")["in_plan"]
    removal = api.send("DELETE", f"/attachments/{design['id']}?created_by={api.name}")
    assert (removal.status_code, "plan that was tested" in removal.text) == (409, True)
    api.attach(path, "design.txt", b"Three arms", 422, in_plan="true")
    later = api.attach(path, "design.txt", b"Three arms", in_plan="true", reason="A third variant")
    before, after = api.send("GET", f"{path}/report").text.split("## Amendments since")
    assert design["sha256"] in before
    assert later["sha256"] not in before
    assert later["sha256"] in after
    assert "A third variant" in after
    revised = api.get(f"{api.revise(path)}/attachments")["items"]
    assert [each["sha256"] for each in revised] == [design["sha256"], later["sha256"]]


def test_files_behind_a_verdict_stay_and_others_files_are_theirs(api):
    path = api.testing()
    file = api.attach(path, "data.csv", b"a,b")
    address = f"/attachments/{file['id']}?created_by="
    assert "who attached it" in api.send("DELETE", f"{address}colleague").text
    api.patch(path, status="inconclusive")
    assert "on record at the verdict" in api.send("DELETE", address + api.name).text


def test_a_form_saves_its_files_with_its_evidence_or_neither(api, member, settings):
    path, person = api.testing(), signed_in(member)

    def send():
        files = [upload("plot.png", image()), upload("data.csv", b"arm;rate\nA;0,4\n")]
        typed = {"content": "See ![the gain](plot.png)", "evidence_type": "neutral"}
        return person.post(f"{page_of(path)}evidence/", {**typed, "attachments": files})

    settings.ATTACHMENT_QUOTA_MB = 0
    assert "ATTACHMENT_QUOTA_MB" in send().text
    assert not Evidence.objects.exists()
    settings.ATTACHMENT_QUOTA_MB = 1
    assert send().status_code == 302
    assert {each.evidence_id for each in Attachment.objects.all()} == {Evidence.objects.get().id}
    page = person.get(page_of(path)).text
    assert (page.count('<img src="/api'), page.count('alt="the gain"')) == (1, 1)
    assert ">0,4</td>" in page


def test_a_later_file_of_the_same_name_leaves_an_earlier_finding_alone(api, member):
    path = api.testing()
    first = api.attach(path, "plot.png", image(colour="red"))
    api.add_evidence(path, content="![first](figures/plot.png)")
    second = api.attach(path, "plot.png", image(colour="blue"))
    api.add_evidence(path, content="![second](plot.png)")
    api.add_evidence(path, content=f"![by address]({first['url']})")
    page = signed_in(member).get(page_of(path)).text
    for file, alt in ((first, "first"), (second, "second"), (first, "by address")):
        assert f'{file["id"]}/content" alt="{alt}"' in page


def test_a_viewer_attaches_to_a_comment_and_deleting_it_takes_the_file(api, viewer):
    path, person = api.claim(), signed_in(viewer)
    sent = {"content": "Like this?", "attachments": upload("sketch.png", image())}
    assert person.post(f"{page_of(path)}comment/", sent).status_code == 302
    comment_id = Attachment.objects.get().comment_id
    assert "Only its author" in str(api.attach(path, "a", b"a", 403, comment_id=comment_id))
    person.post(f"{page_of(path)}comments/{comment_id}/delete/")
    assert not FilePiece.objects.exists()


def test_a_result_and_an_observation_take_files(api, member):
    board, person = Board(api), signed_in(member)
    one, other = board.propose("The cache", "The deploy")
    check = board.check({one: "yes", other: "no"})
    result = {"outcome": "yes", "attachments": upload("result.png", image())}
    person.post(f"{board.page}checks/{check}/result/", result)
    seen = {"observation": "Spikes", one: "C", "attachments": upload("spikes.png", image())}
    person.post(f"{board.page}checks/observe/", seen)
    on_checks = {
        each["name"]: each["check_id"] for each in api.get(f"{board.path}/attachments")["items"]
    }
    checks = [each["id"] for each in api.get(board.path)["checks"]]
    assert on_checks == {"result.png": checks[0], "spikes.png": checks[1]}
    for page in (board.page, f"{board.page}report/", page_of(f"/hypotheses/{one}")):
        assert 'alt="spikes.png"' in person.get(page).text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_table_is_previewed_however_it_was_saved(encoding, delimiter):
    text = "".join(f'"The café opens at {n}"{delimiter}12345\r\n' for n in range(99))
    saved = text.encode(encoding)
    for cut in range(200, 240):
        shown = preview_of(saved[:cut], len(saved), is_table=True)
        assert not shown.is_whole
        assert shown.rows == [
            [f"The café opens at {n}", "12345"] for n in range(max(len(shown.rows), 2))
        ]


def exported(api, folder, damage=lambda whole: None):
    whole = json.loads(api.send("GET", "/export").getvalue())
    damage(whole)
    (file := Path(folder, "export.json")).write_text(json.dumps(whole))
    return file


def test_a_file_comes_back_after_export_and_import(api, tmp_path):
    path = api.claim()
    plot = api.attach(path, "plot.png", image())
    api.attach(path, "noise.bin", NOISE)
    api.patch(path, context=f"![kept]({plot['url']})")
    for _ in range(2):
        call_command("import", exported(api, tmp_path), workspace="copy")
    copy = Workspace.objects.get(slug="copy")
    there = Agent(make_key(copy).secret)
    [moved] = there.get("/hypotheses")["items"]
    files = there.get(f"/hypotheses/{moved['id']}/attachments")["items"]
    assert moved["id"] != id_of(path)
    assert [content(there, each).getvalue() for each in files] == [image(), NOISE]
    assert files[0]["id"] in moved["context"]
    assert list(discrepancies(copy)) == []
    FilePiece.objects.filter(workspace=copy, number=1).update(data=b"rot")
    assert ["is missing or damaged" in each for each in discrepancies(copy)] == [True]


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole["file_pieces"].pop(1),
        lambda whole: whole["file_pieces"].pop(),
        lambda whole: whole["file_pieces"][2].update(data="AAAAAAA="),
        lambda whole: whole["file_pieces"][2].update(data="A"),
        lambda whole: whole["attachments"][0].update(name="two\nlines"),
    ],
)
def test_an_export_with_a_damaged_file_is_refused_whole(api, tmp_path, damage):
    api.attach(api.claim(), "noise.bin", NOISE)
    with pytest.raises(CommandError, match="can't be read"):
        call_command("import", exported(api, tmp_path, damage), workspace="copy")
    assert Attachment.objects.count() == 1
