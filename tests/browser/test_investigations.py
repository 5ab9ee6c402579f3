import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.support.board import Board

pytestmark = pytest.mark.once

RIVALS = {
    "The release is faulty": "Only the new version",
    "The database has no free connections": "Every version queues",
    "A partner service is down": "Only partner calls",
}


def test_checkout_one_result_rules_out_two_and_the_verdict_is_final(visit, member, api):
    api.concluded("refuted", "The release is faulty", context="Checkout failed in March")
    page = visit(member, "/w/team/investigations/")
    page.get_by_label("Question").fill("Why is checkout failing?")
    expect(page.get_by_text("Similar past work")).to_be_visible()
    press(page, "Investigate")
    press(page.locator("#leads"), "Test this")
    fill_in(page, "Add an explanation", "Add explanation")
    expect(page.get_by_text("There is only one explanation")).to_be_visible()
    for statement in list(RIVALS)[1:]:
        press(page, "Explanation")
        fill_in(page, "Add an explanation", "Add explanation", statement=statement)
    expect(page.locator("#matrix tbody th")).to_contain_text(["30%"] * 3)

    press(page, "Check")
    for statement, outcome in RIVALS.items():
        page.get_by_role("form", name="Add a check").get_by_label(statement).fill(outcome)
    fill_in(page, "Add a check", "Add check", question="Failures by version and service")
    press(page.locator("#matrix"), "Result")
    fill_in(
        page,
        "Record the result",
        "Record result",
        ["Every version queues"],
        detail="The limit was reached at 13:40",
    )
    expect(page.locator("#matrix tbody th").first).to_contain_text("High · 92%")
    expect(page.locator("#ruled-out li")).to_contain_text(["→ Every version queues"] * 2)

    press(page, "Give the verdict")
    chain = "The limit was reached -> Requests queued (check 1) -> Checkout failed"
    fill_in(
        page,
        "Give the verdict",
        "Give the verdict",
        ["read these cautions"],
        summary="The pool ran out",
        chain=chain,
    )
    expect(page.locator("#status")).to_have_text("Found")
    expect(page.locator("#verdict .graph text")).to_contain_text(
        ["check 1", "The limit was reached"]
    )
    assert [h["status"] for h in api.get("/hypotheses", created_by="researcher")["items"]] == [
        "refuted",
        "supported",
        "refuted",
    ]
    press(page, "Add the lesson")
    fill_in(page, "Lesson", "Save", ["Yes"], fix="Raise the limit")
    press(page, "Report")
    expect(page.locator("#verdict")).to_contain_text("it worked")


def test_my_result_saves_while_a_colleague_adds_an_explanation(visit, member, api):
    board = Board(api)
    a, b = board.propose("First", "Second")
    board.check({a: "yes", b: "no"})
    page = visit(member, board.page)
    press(page, "Record result")
    page.get_by_label("yes", exact=True).check()
    [late] = board.propose("Latecomer")
    expect(page.locator("#matrix")).to_contain_text("Latecomer")
    fill_in(page, "Record the result", "Record result")
    assert board.get()["checks"][0]["ratings"] == {a: "C", b: "II"}
    expect(page.locator(f"#row-{late} .cell")).to_have_text("·")
    press(page, "Retract")
    fill_in(page, "Retract this result", "Retract", reason="Wrong host")
    expect(page.locator("#ruled-out")).to_have_count(0)


def test_a_large_matrix_is_worked_by_keyboard(visit, member, api):
    board = Board(api)
    lines = ["evidence," + ",".join(f"Explanation {n}" for n in range(20))]
    lines += [
        f"Finding {row}," + ",".join("CNI"[(row * n) % 3] for n in range(20)) for row in range(199)
    ]
    assert (
        api.send(
            "POST", f"{board.path}/matrix", "\n".join(lines), params={"created_by": "a"}
        ).status_code
        == 201
    )
    second = board.get()["explanations"][1]["id"]
    board.check({}, "yes", "no", question="The open one")
    page = visit(member, board.page)
    expect(page.locator("#matrix .cell")).to_have_count(20 * 50)
    page.locator("#matrix").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(f"[name='{second}']")).to_be_focused()
    page.keyboard.type("yes")
    page.keyboard.press("Enter")
    expect(page.locator(f"#row-{second} .cell").first).to_have_text("yes")
    expect(page.locator(f"#row-{second} .cell").first).to_be_focused()
    for _ in range(30):
        page.keyboard.press("ArrowRight")
    expect(page.locator(f"#row-{second} th")).to_be_in_viewport()
    press(page, "Flip")
    expect(page.locator("#matrix thead th")).to_have_count(21)


def test_rivals_become_an_investigation_in_one_click(visit, member, api):
    path = api.testing("It is the cache", confidence=0.6)
    api.link(path, "competes_with", api.claim("It is DNS", confidence=0.3))
    page = visit(member, f"/w/team{path}/rivals/")
    press(page, "Make it an investigation")
    press(page, "Observation")
    page.get_by_role("form", name="Add an observation").get_by_label("It is DNS").select_option(
        "II"
    )
    fill_in(page, "Add an observation", "Add observation", observation="Lookups are fast")
    press(page.locator("#matrix tr", has_text="It is DNS"), "Rule out")
    fill_in(page, "Rule it out", "Rule out", reason="They are fast everywhere")
    expect(page.locator("#ruled-out")).to_contain_text("They are fast everywhere")
