"""An agent with only MCP asks for review, hears back and answers."""

from tests.conftest import configure
from tests.reviews.conftest import settled_board
from tests.support.agent import id_of
from tests.support.reviewer import Reviewer


def test_a_held_agent_is_told_how_to_ask_and_finds_the_answer(mcp, api, team, member):
    configure(team, require_review="agents")
    path, person = api.named("the-key").earned(), Reviewer(member)
    about = {"hypothesis_id": id_of(path)}
    refusal = mcp.refusal("hypothesis_resolve", **about, resolution="confirmed", final_evidence="")
    assert "review_request" in refusal
    mcp.call(
        "review_request", id=id_of(path), stage="conclusion", proposed={"verdict": "supported"}
    )

    person.review(path, "object", "Which host?")
    [asked] = mcp.call("heartbeat_review")["asked"]["items"]
    assert (asked["kind"], asked["text"].endswith("Which host?")) == ("objection", True)
    mcp.call("comment_add", id=asked["hypothesis_id"], content="Both", reply_to=asked["reply_to"])
    mcp.call("heartbeat_acknowledge", event_ids=asked["event_ids"])
    assert "asked" not in mcp.call("heartbeat_review")
    assert "Both" in person.read("/w/team/inbox/")

    person.review(path, "approve")
    found = mcp.call("hypothesis_get", **about)
    assert (found["status"], found["review_status"]) == ("confirmed", "approved")
    assert [each["content"] for each in found["comments"]] == ["Both"]


def test_an_agents_objection_shows_in_every_tool_until_it_is_withdrawn(mcp, api):
    board = settled_board(api)
    board.verdict(board.cause)
    mcp.call("comment_add", id=board.id, content="Only one host", about=board.decisive)
    objection = mcp.call("review_give", id=board.id, decision="object", note="Only one host")
    assert mcp.call("investigation_get", investigation_id=board.id)["distrust"] == "disputed"
    assert (
        mcp.call("hypothesis_list", status="confirmed")["hypotheses"][0]["distrust"] == "disputed"
    )
    assert mcp.call("recall_lessons", query="pool")["leads"][0]["is_warning"]
    mcp.call("review_give", id=board.id, withdraw=objection["id"])
    assert "distrust" not in mcp.call("hypothesis_list", status="confirmed")["hypotheses"][0]
