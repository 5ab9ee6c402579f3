import pytest
from markdown_it import MarkdownIt

from tests.support.agent import codes, id_of
from tests.support.board import Board
from tests.support.mcp_client import over_http


def test_roblox_two_causes_and_neither_on_the_first_list(api):
    """From Roblox's account of its outage in October 2021."""
    board = Board(api, "Why are Consul writes slow?", exclusive=False)
    first = board.propose(
        "Slow hardware", "Outgrown servers", "Bad state", "Too many reconnections"
    )
    for suspect in first:
        board.result(board.check({suspect: "recovers"}, "still slow"), "still slow")
    assert "all_ruled_out" in codes(board.get()["flags"])
    [streaming] = board.propose("Streaming blocks writes")
    off = board.check({streaming: "recovers"}, "still slow", question="Turn streaming off")
    board.result(off, "recovers")
    graph = {
        "nodes": [{"id": "on", "label": "Streaming on"}, {"id": "slow", "label": "Slow writes"}],
        "links": [{"from": "on", "to": "slow", "check_ids": [off]}],
    }
    found = board.verdict(streaming, causal_graph=graph)
    assert (found["status"], found["verdict"]["causal_graph"]) == ("concluded", graph)

    [free_list] = board.propose("BoltDB's free-page list slows some leaders")
    board.observe({free_list: "C"})
    pending = board.verdict(free_list)
    assert (pending["verdict"]["cause_ids"], pending["pending_verdict"]["provisional"]) == (
        [streaming],
        True,
    )
    board.result(
        board.check({free_list: "in the list"}, "elsewhere", question="Flame graphs"), "in the list"
    )
    both = board.verdict(free_list)
    assert (both["verdict"]["cause_ids"], both["pending_verdict"]) == ([streaming, free_list], None)
    assert board.column("status") == ["refuted"] * 4 + ["supported"] * 2


def test_app_engine_over_mcp(live_server, api):
    """From Site Reliability Engineering, chapter 12."""
    with over_http(live_server.url, api.key) as mcp:
        board = mcp.call("investigation_open", question="Why is the app ten times slower?")["id"]

        def call(tool, **arguments):
            return mcp.call(f"investigation_{tool}", investigation_id=board, **arguments)

        push, index, memcache = (
            call("add_explanation", title=title)["id"]
            for title in ("A push", "A missing index", "Slow memcache")
        )
        call("rule_out", explanation_id=push, reason="The last push was days earlier")
        static = call(
            "predict",
            question="Static files",
            outcomes=["fast", "slow"],
            predictions={index: ["fast"]},
        )["id"]
        call("record_result", check_id=static, outcome="fast")
        call("retract", check_id=static, reason="That was another app")
        call("record_result", check_id=static, outcome="slow")
        scan = call("add_explanation", title="It scans a grown list")["id"]
        traces = call(
            "predict",
            question="Where the time goes",
            outcomes=["in calls", "before any"],
            predictions={memcache: "in calls"},
        )["id"]
        call("predict", check_id=traces, predictions={scan: ["before any"]})
        assert call("get")["next_check_id"] == traces
        call("record_result", check_id=traces, outcome="before any", detail="About 250 ms")
        seen = call("record_result", observation="Writes rose just before", ratings={scan: "C"})
        assert [each["state"] for each in seen["explanations"]] == ["standing", *["ruled out"] * 3]
        assert [each["id"] for each in mcp.call("investigation_get")["investigations"]] == [board]
        done = call(
            "verdict",
            result="found",
            summary="A scanner grew the list",
            cause_ids=[scan],
            chain=["Scanner", "Long list", "Slow"],
            lesson={"fix": "Faster instances"},
        )
        assert (done["status"], done["verdict"]["provisional"]) == ("concluded", False)
        call("verdict", lesson={"fix_worked": False})
        assert "Scanner → Long list" in call("get", report=True)["report"]
        assert mcp.call("recall_lessons", query="slower app")["leads"][0]["is_warning"]


def test_when_all_is_ruled_out_something_else_leads_and_not_found_is_final(api):
    board = Board(api)
    a, b = board.propose("A", "B")
    board.result(
        board.check({a: "yes"}, "no", question="The vendor's log"),
        "could not check",
        detail="Expired",
    )
    assert board.result(board.check({a: "x", b: "y"}), "other")["something_else"] == 0.99
    board.verdict(a, expect=409)
    verdict = board.verdict(unreachable="The old cluster")["verdict"]
    assert (verdict["result"], verdict["provisional"]) == ("not_found", False)
    assert verdict["checked"] == ["What do the traces show? → None of these"]
    assert verdict["unreachable"] == ["The old cluster", "The vendor's log: Expired"]
    assert board.column("status") == ["refuted"] * 2
    api.post(f"{board.path}/explanations", 409, statement="Too late")


def test_a_verdict_is_provisional_until_the_gate_is_passed_even_when_advisory(api):
    board = Board(api)
    a, b = board.propose("A", "B")
    board.rule_out(b)
    assert "elimination alone" in board.verdict(a, expect=409)["detail"]
    seen = board.observe({a: "CC"})
    early = board.verdict(a)
    assert (early["status"], board.column("status")) == ("provisional", ["testing"] * 2)
    assert "gate_searched" in codes(early["verdict"]["missing"]) == codes(early["warnings"])
    assert board.retract(seen)["verdict"] is None
    board.result(board.check({a: "yes"}, "no"), "yes")
    assert (board.verdict(a)["status"], board.column("status")) == (
        "concluded",
        ["supported", "refuted"],
    )
    assert api.get(f"/hypotheses/{a}/gate")["passed"]


def test_exclusive_explanations_give_one_cause(api):
    board = Board(api)
    a, b = board.propose("A", "B")
    board.result(board.check({a: "yes", b: "yes"}, "no"), "yes")
    assert "name one cause" in board.verdict(a, b, expect=409)["detail"]


def test_a_retraction_after_the_final_verdict_flags_it_and_changes_nothing(api):
    board = Board(api)
    a, b = board.propose("A", "B")
    check = board.check({a: "yes", b: "no"})
    board.result(check, "yes")
    board.verdict(a)
    before = [board.column(name) for name in ("status", "confidence", "ruled_out")]
    flagged = board.retract(check)
    assert (flagged["verdict"]["leans_on_retracted"], codes(flagged["flags"])) == (
        True,
        {"retracted_result"},
    )
    assert [board.column(name) for name in ("status", "confidence", "ruled_out")] == before
    assert {row["hypothesis_id"] for row in api.step("audit")} == {a, b}


def test_reinvestigating_carries_explanations_over_as_revisions(api):
    board = Board(api, channel="ops")
    a, b = board.propose("A", "B")
    api.post(f"{board.path}/reinvestigate", 409)
    board.rule_out(a)
    board.verdict()
    again = api.post(f"{board.path}/reinvestigate", reason="It came back", explanation_ids=[a, b])
    assert (again["parent_id"], again["channel"], again["leads"][0]["kind"]) == (
        board.id,
        "ops",
        "lesson",
    )
    carried = [api.get(f"/hypotheses/{each['id']}") for each in again["explanations"]]
    assert [(h["parent_id"], h["status"], h["confidence"]) for h in carried] == [
        (a, "active", 0.45),
        (b, "active", 0.45),
    ]
    assert (board.column("status"), board.column("ruled_out")) == (["revised"] * 2, [True, False])


def test_the_report_keeps_users_text_as_text(api):
    nasty = "# [x](https://example.org) | <b>\n\n## Injected"
    board = Board(api, nasty, context=nasty)
    a, b = board.propose(nasty, "B")
    board.result(
        board.check({a: "yes", b: "no"}, question=nasty), "yes", detail=nasty, source=nasty
    )
    board.verdict(a, summary=nasty, lesson={"text": nasty, "fix": nasty})
    html = (
        MarkdownIt("commonmark")
        .enable("table")
        .render(api.send("GET", f"{board.path}/report").text)
    )
    assert not any(
        markup in html for markup in ('href="https://example.org', "<b>", "<h2>Injected")
    )
    assert (html.count("<td"), html.count("<h1>")) == (15, 1)
    assert all(
        f"<h2>{title}</h2>" in html for title in ("Verdict", "Lesson", "Ruled out", "Checks")
    )


@pytest.mark.slow
def test_recall_puts_an_old_relevant_lesson_ahead_of_a_thousand_newer_ones(api, stranger):
    old = Board(api, "Why did the checkout connections time out?")
    old.verdict(summary="Unclear", lesson={"fix": "Restart the pool", "fix_worked": False})
    Board(stranger, "Why are checkout connections timing out? Classified").verdict()
    for number in range(1000):
        api.post(
            "/insights",
            channel="noise",
            insight_type="pattern",
            content=f"Why the checkout banner {number} is blue",
        )
    question = (
        'Why is "checkout" (connection) timing-out: NOT a* OR b & c | !d \' NEAR(x) scope:\\?'
    )
    leads = Board(api, question).opened["leads"]
    assert (leads[0]["kind"], leads[0]["is_warning"], old.id in leads[0]["url"]) == (
        "lesson",
        True,
        True,
    )
    assert "999" in leads[1]["text"]
    assert "Classified" not in str(api.get("/recall", q=question, limit=200))
    assert (
        api.get("/recall", q="why is it ???")["total"]
        == api.get("/recall", q="pool", channel="noise")["total"]
        == 0
    )


def test_recall_follows_edits_voids_and_deletions(api, admin_api):
    def recalled(words):
        return [lead["url"] for lead in api.get("/recall", q=words)["items"]]

    path = api.concluded("refuted", "The caches were leaking")
    made = api.post("/insights", channel="a", insight_type="bias", content="Blaming resolvers")
    note = f"/insights/{made['id']}"
    api.patch(path, outcome="Found by profiling")
    api.patch(note, content="Blaming printers")
    assert id_of(path) in recalled("leaks profile")[0]
    assert (recalled("resolver"), len(recalled("printer"))) == ([], 1)
    admin_api.post(f"{path}/void", 200, reason="Wrong row")
    api.delete(note)
    [warning] = api.get("/recall", q="cache printer")["items"]
    assert (warning["is_warning"], warning["distrust"]) == (True, "voided")


def test_a_provisional_verdict_follows_the_board_and_its_failed_fix_outlives_it(api):
    board = Board(api)
    a, _ = board.propose("A", "B")
    board.observe({a: "C"})
    board.verdict(a, lesson={"fix": "Restart the resolver", "fix_worked": False})
    assert board.result(board.check({a: "yes"}, "no"), "yes")["verdict"]["missing"] == []
    board.rule_out(a)
    assert (board.get()["status"], api.get("/recall", q="resolver")["items"][0]["is_warning"]) == (
        "open",
        True,
    )
    chain = {"nodes": [{"id": "a", "label": "Abandoned"}]}
    assert board.verdict(causal_graph=chain)["verdict"]["causal_graph"] is None


def test_a_verdict_cannot_contradict_a_conclusion(api):
    board = Board(api)
    a, b = board.propose("A", "B")
    board.result(board.check({a: "yes", b: "yes"}, "no"), "yes")
    api.patch(f"/hypotheses/{a}", status="supported")
    board.verdict(b, expect=409)
    board.verdict(expect=409)
    assert "rival_still_stands" in codes(board.verdict(a)["warnings"])


@pytest.mark.parametrize("archived_first", [True, False])
def test_archiving_a_miss_neither_blocks_the_verdict_nor_leaves_the_score(api, archived_first):
    board = Board(api)
    [right], [wrong] = board.propose("A", confidence=0.1), board.propose("B", confidence=0.8)
    check = board.check({right: "x", wrong: "y"})
    steps = [lambda: api.delete(f"/hypotheses/{wrong}"), lambda: board.result(check, "x")]
    for step in steps if archived_first else steps[::-1]:
        step()
    assert board.verdict(right)["status"] == "concluded"
    missed = api.get(f"/hypotheses/{wrong}")
    assert (missed["status"], missed["verdict"], missed["confidence"]) == (
        "archived",
        "refuted",
        0.01,
    )
    assert api.get("/calibration")["brier"] == pytest.approx((0.9**2 + 0.8**2) / 2)


def test_the_verdict_shows_that_its_cause_was_reworded_after_the_test(api):
    board = Board(api)
    cause, rival = board.propose("It is the pool", "It is DNS")
    board.result(board.check({cause: "x", rival: "y"}), "x")
    api.patch(f"/hypotheses/{cause}", statement="It is anything")
    [amendment] = board.verdict(cause)["verdict"]["amendments"]
    assert "“It is the pool”" in amendment
    assert "amended while testing" in api.send("GET", f"{board.path}/report").text


def test_a_cell_rated_later_keeps_its_own_source(api):
    board = Board(api)
    first, late = board.propose("A", "B")
    check = board.observe({first: "C"}, source="first look")
    rated = board.result(check, ratings={late: "I"}, source="second look", credibility="high")
    assert [each["code"] for each in rated["warnings"]] == ["weight_kept"]
    assert api.get(f"/hypotheses/{late}/evidence")["items"][0]["source"] == "second look"


def test_a_verdict_says_which_rival_was_never_tested(api):
    board = Board(api)
    a, b, _ = board.propose("A", "B", "C")
    board.result(board.check({a: "yes", b: "no"}), "yes")
    board.verdict(a)
    assert "E3: It still stands" in " ".join(board.get(brief="true")["cautions"])


def test_a_boards_own_floors_are_not_flagged_as_a_sum_above_one(api):
    board = Board(api)
    a, b, c = board.propose("A", "B", "C")
    for _ in range(5):
        board.result(board.check({a: "yes", b: "no", c: "no"}), "yes")
    assert (sum(board.column("confidence")) > 1, api.step("rivals")) == (True, [])
