"""Comments, mentions, following, handing over, and the inbox that they fill."""

import pytest

from tests.conftest import make_member, page_of, signed_in
from tests.reviews.conftest import kinds, settled_board
from tests.support.agent import codes, id_of
from tests.support.board import Board
from tests.support.forms import text_of
from tracker.method.mentions import mentions_in


@pytest.fixture(params=["hypothesis", "investigation"])
def path(request, api):
    return (
        api.earned(channel="ops")
        if request.param == "hypothesis"
        else Board(api, channel="ops").path
    )


def enrolled(api, name):
    other = api.named(name)
    other.claim("Something of its own")
    return other


@pytest.mark.parametrize(
    ("text", "shortest"),
    [
        ("@ada, look", ["ada"]),
        ("(@ada) and @bob.", ["ada", "bob"]),
        ("@ada.lee @ada-2", ["ada.lee", "ada-2"]),
        ("ada@example.org, `@code` and /@path", []),
    ],
)
def test_a_mention_ends_where_a_reader_would_end_it(text, shortest):
    assert [readings[-1] for readings in mentions_in(text)] == shortest


def test_a_mention_and_a_reply_reach_their_reader_with_the_text(api, path):
    ada, bob = enrolled(api, "Ada Bot"), api.named("bob")
    comment = bob.post(f"{path}/comments", content="@ada bot and @nobody: which host?")
    assert (comment["mentions"], codes(comment["warnings"])) == (["Ada Bot"], {"unknown_mention"})
    [mention] = ada.notifications()
    assert (mention["kind"], mention["triggered_by"]) == ("mention", "bob")
    assert mention["text"].endswith("which host?")
    assert mention["url"].endswith(f"{page_of(path)}#comment-{comment['id']}")
    assert id_of(path) in (mention["hypothesis_id"], mention["investigation_id"])
    assert len(ada.inbox()) == path.startswith("/hypotheses")

    ada.post(f"{path}/comments", content="The second", **mention["related_ids"])
    assert (kinds(bob), kinds(api)) == (["reply"], ["comment", "comment"])
    assert "The second" in bob.send("GET", "/agents/bob/status?format=markdown").text


def test_a_mention_in_a_reviews_note_is_heard_too(api, path):
    ada, bob = enrolled(api, "ada"), enrolled(api, "bob")
    api.ask_for_review(path, reviewer="bob", note="@bob, and @ada for the logs")
    assert (kinds(ada), kinds(bob)) == (["mention"], ["review_requested"])
    review = bob.review(path, "object", "@ada and @nobody saw otherwise")
    assert (kinds(ada), codes(review["warnings"])) == (["mention"] * 2, {"unknown_mention"})


def test_a_deleted_comment_asks_nothing(api, path):
    ada, bob = enrolled(api, "ada"), api.named("bob")
    comment = bob.post(f"{path}/comments", content="@ada, which host?")
    bob.delete(f"{path}/comments/{comment['id']}")
    assert kinds(ada) == []


def test_previews_show_a_comments_words_without_its_markdown(api, path, manager):
    api.post(f"{path}/comments", content="@manager see **the quokka** in [this](https://a.example)")
    for page in ("/w/team/inbox/", "/w/team/search/?q=quokka"):
        assert "see the quokka in this" in manager.read(page)


def test_only_its_author_edits_or_deletes_a_comment_and_that_shows(api, path, manager):
    bob = api.named("bob")
    one = f"{path}/comments/{bob.post(f'{path}/comments', content='Frist')['id']}"
    api.patch(one, 403, content="Mine now")
    api.delete(one, 403)
    assert bob.patch(one, content="Corrected, @manager")["edited_at"]
    assert "Corrected" in manager.read("/w/team/inbox/")
    assert ("edited" in (text := manager.read(page_of(path))), "Frist" in text) == (True, False)
    bob.delete(one)
    [left] = api.get(f"{path}/comments")["items"]
    assert (left["content"], bool(left["deleted_at"])) == ("", True)
    for page in (page_of(path), f"{page_of(path)}review/", "/w/team/inbox/", "/w/team/"):
        assert "Corrected" not in manager.read(page)
    assert api.notifications() == []


def test_a_comment_is_about_something_of_its_own_subject(api):
    path, board = api.claim(), settled_board(api)
    evidence, elsewhere = api.add_evidence(path)["id"], api.add_evidence(api.claim())["id"]
    board.verdict(board.cause)
    on_check = api.post(f"{board.path}/comments", content="x", check_id=board.decisive)
    reply = api.post(f"{board.path}/comments", content="x", reply_to=on_check["id"])
    assert reply["check_id"] == board.decisive
    assert (
        api.post(f"{path}/comments", content="x", evidence_id=evidence)["evidence_id"] == evidence
    )
    for wrong in (
        {"evidence_id": elsewhere},
        {"check_id": board.decisive},
        {"reply_to": reply["id"]},
    ):
        api.post(f"{path}/comments", 422, content="x", **wrong)


def test_a_request_waits_for_whoever_may_answer_it(api, path, researcher, manager):
    api.ask_for_review(path, reviewer="RESEARCHER", note="Look")
    assert codes(api.ask_for_review(path, reviewer="researcher", note="Look")["warnings"]) == {
        "already_asked"
    }
    assert "researcher" in str(api.ask_for_review(path, reviewer="resercher", expect=422))
    waiting = [
        api.get("/review-requests", reviewer=name)["total"] for name in ("Researcher", "manager")
    ]
    assert (waiting, api.get(path)["review_status"]) == ([1, 0], "requested")
    assert (kinds(api.named("researcher")), kinds(api.named("manager"))) == (
        ["review_requested"],
        [],
    )

    api.ask_for_review(path)
    manager.review(path, "approve")
    assert kinds(api.named("manager")) == []
    assert [each["reviewer"] for each in api.get("/review-requests")["items"]] == ["researcher"]


def test_one_action_makes_one_item_and_only_its_recipient_clears_it(api):
    board, bob = settled_board(api), api.named("bob")
    board.api = bob
    board.verdict(board.cause)
    [item] = api.notifications()
    assert (item["kind"], item["investigation_id"], len(item["event_ids"]) > 1) == (
        "verdict",
        board.id,
        True,
    )
    assert bob.post("/notifications/ack", 200, agent="bob", ids=[item["id"]])["acknowledged"] == 0
    assert api.post("/notifications/ack", 200, agent="agent", ids=[item["id"]])["acknowledged"] == 1
    assert (api.notifications(), api.inbox(), len(api.notifications(include_read=True))) == (
        [],
        [],
        1,
    )


def test_an_assigned_check_is_asked_until_it_is_done(api):
    board, bob = settled_board(api), enrolled(api, "bob")
    check = board.check({board.cause: "yes"}, "no", question="Is it full now?", assignee="Bob")
    [asked] = bob.step("asked")
    assert (asked["kind"], asked["related_ids"]) == ("check_assigned", {"check_id": check})
    board.result(check, "yes")
    assert bob.step("asked") == []
    assert [each["id"] for each in api.step("asked")] == [board.id]


def test_anyone_can_follow_or_leave_and_still_be_asked(api, path):
    fan, reader, bob = api.named("fan"), api.named("reader"), api.named("bob")
    fan.post(f"{path}/follow", 200)
    reader.post("/follow-channel", 200, channel="ops")
    api.post(f"{path}/follow", 200, following=False)
    bob.post(f"{path}/comments", content="News")
    assert [kinds(each) for each in (fan, reader, api, bob)] == [["comment"], ["comment"], [], []]
    reader.post("/follow-channel", 200, channel="ops", following=False)
    bob.review(path, "object", "No")
    assert (kinds(api), kinds(reader)) == (["objection"], ["comment"])


def test_handing_over_moves_the_work_and_leaves_the_author(api, viewer):
    path, bob = api.testing(deadline="2001-01-01"), enrolled(api, "bob")
    api.post(f"{path}/hand-over", 422, owner="manager")
    assert api.post(f"{path}/hand-over", 200, owner="BOB")["owner"] == "bob"
    assert (api.get(path)["created_by"], kinds(bob)) == ("agent", ["handed_over"])
    assert (len(bob.step("deadlines")), api.step("deadlines")) == (1, [])
    assert api.get("/hypotheses", owner="bob")["total"] == 2
    bob.review(path, "approve", expect=403)


def test_no_signal_is_urgent_that_asks_nothing_of_a_closed_hypothesis(api):
    mine, rival = api.testing(), api.named("bob").testing("It is the network")
    api.link(mine, "competes_with", rival)
    api.patch(mine, status="refuted")
    api.named("bob").patch(rival, status="supported")
    assert [each["priority"] for each in api.inbox()] == ["low"]


def test_home_leads_with_what_is_asked_and_tells_each_action_once(api, researcher):
    api.concluded("refuted", "It was the disk")
    path = api.claim()
    researcher.send(path, "start/", falsification_criteria="Misses are fast", sureness="60%")
    api.post(f"{path}/comments", content="@researcher thanks")
    home = researcher.read("/w/team/")
    assert (
        home.index("Asked of you")
        < home.index("thanks")
        < home.index("Concluded lately")
        < home.index("It was the disk")
    )
    activity = home.partition("Recent activity")[2]
    assert (activity.count("It is the cache"), activity.count("researcher")) == (1, 1)
    assert researcher.read("/w/team/inbox/count/") == "1"


def test_clearing_all_news_keeps_what_is_asked_and_what_came_later(api, researcher):
    path = api.claim()
    researcher.send(path, "comment/", content="Following")
    api.post(f"{path}/comments", content="Old news")
    api.post(f"{path}/comments", content="@researcher a question")
    newest = researcher.client.get("/w/team/inbox/").context["newest"]
    api.post(f"{path}/comments", content="Later news")
    researcher.client.post(f"/w/team/inbox/clear/{newest}/")
    inbox = researcher.read("/w/team/inbox/")
    assert [each in inbox for each in ("Old news", "a question", "Later news")] == [
        False,
        True,
        True,
    ]


def test_a_request_to_any_member_waits_in_a_newcomers_inbox(api, team):
    api.post(f"{api.claim('Fridays are slow')}/review-requests", stage="plan")
    newcomer = signed_in(make_member(team, "newcomer", "member"))
    assert "Fridays are slow" in text_of(newcomer.get("/w/team/inbox/"))
    assert newcomer.get("/w/team/inbox/count/").text == "1"


def test_a_person_hears_no_signal_of_their_own_work_but_a_verdict(api, admin_api, lead):
    claim, rival = admin_api.claim(), admin_api.claim("It is the network")
    api.link(claim, "competes_with", rival)
    before = len(admin_api.notifications())
    lead.send(claim, "start/", falsification_criteria="Misses are fast")
    lead.send(claim, "evidence/", content="They are", evidence_type="contradicting")
    assert len(admin_api.notifications()) <= before
    assert "signal" not in kinds(admin_api)
    lead.send(claim, "conclude/inconclusive/", outcome="Unclear")
    assert "signal" in kinds(admin_api)


def test_only_a_mention_that_reached_someone_is_marked(api, researcher):
    path = api.claim()
    api.post(f"{path}/comments", content="cc @Researcher, @nobody and `@researcher`")
    page = researcher.client.get(page_of(path)).text
    assert (page.count("<mark>"), "<mark>@Researcher</mark>," in page) == (1, True)
