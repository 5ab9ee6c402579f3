"""Legal use that must not cost in proportion to its size."""

from itertools import combinations

from tests.conftest import make_key, page_of, signed_in
from tests.support.agent import Agent, id_of
from tests.support.board import Board
from tracker.actions import people
from tracker.queries.events import ChartPoint
from tracker.web.drawings import confidence_chart
from tracker.web.drawings.confidence_chart import MOST_MARKS, thinned
from tracker.web.drawings.layout import lay_out
from tracker.web.drawings.network import _gathered
from tracker.web.markdown import prose


def test_an_unclaimed_workspace_has_a_quota_until_it_is_claimed(db, settings, superuser):
    settings.UNCLAIMED_QUOTA_MB = 1
    agent = Agent(Agent(None).post("/keys")["key"])
    body = {"statement": "x", "created_by": "a", "metadata": {"x": "x" * 60_000}}
    statuses = [agent.send("POST", "/hypotheses", body).status_code for _ in range(10)]
    assert statuses == [201] * 8 + [413] * 2
    assert agent.get("/hypotheses")["total"] == 8
    people.claim_workspace(superuser, agent.key)
    agent.post("/hypotheses", **body)


def test_a_key_and_those_it_issued_share_one_limit(api, team, settings):
    settings.REQUESTS_PER_MINUTE = 3
    child = Agent(api.post("/keys", tenant_id=str(team.tenant_id))["key"])
    grandchild = Agent(child.post("/keys", tenant_id=str(team.tenant_id))["key"])
    grandchild.get("/hypotheses")
    for each in (api, child, grandchild):
        each.get("/hypotheses", 429)
    Agent(make_key(team).secret).get("/hypotheses")


def test_many_rivals_and_an_outsider_take_few_lines():
    [(members, label)], rest = _gathered([*combinations(range(70), 2), (3, 70)])
    assert (len(members), label, rest) == (70, "70 rivals of one another", [(3, 70)])
    nearly_all = [pair for pair in combinations(range(70), 2) if sum(pair) % 5]
    assert _gathered(nearly_all) == ([(list(range(70)), "70 rivals, many of one another")], [])


def test_a_tangle_is_drawn_without_its_bends():
    assert max(map(len, lay_out(70, list(combinations(range(70), 2))).paths.values())) < 100


def test_a_wide_table_with_short_rows_and_a_deep_list_stay_small_and_whole():
    wide = "|a" * 1_000 + "\n" + "|-" * 1_000 + "\n" + "x\n" * 2_900
    assert len(prose(wide)) < 4 * len(wide)
    assert "<td>" in prose("| a | b | c |\n|---|---|---|\n| 1 |\n")
    for depth in (12, 60):
        nested = "".join(f"{'  ' * level}- level {level}\n" for level in range(depth))
        assert all(
            each in prose(f"{nested}\nThe end") for each in (f"level {depth - 1}", "The end")
        )


def test_a_long_history_is_thinned_to_its_turning_points():
    steps = [ChartPoint(n, 0.99 if n == 3_333 else n % 7 / 10, "stated") for n in range(5_000)]
    kept = thinned(steps, lambda step: step.confidence)
    assert len(kept) <= MOST_MARKS + 2
    assert {0, 3_333, 4_999} <= {each.at for each in kept}


def test_a_forecasters_line_is_thinned_too(api, member, monkeypatch):
    monkeypatch.setattr(confidence_chart, "MOST_MARKS", 4)
    path = api.claim(confidence=0.5)
    for number in range(1, 21):
        api.named("other").forecast(path, number / 25)
    *_, line = signed_in(member).get(page_of(path)).context["chart"].lines
    assert [step.probability for step in line.steps] == [0.04, 0.4, 0.44, 0.8]


def test_a_page_is_redrawn_only_for_what_it_shows(api, member):
    client, own, rival, other = (
        signed_in(member),
        api.claim(),
        api.claim("Rival"),
        api.claim("Other"),
    )
    api.link(own, "competes_with", rival)
    board = Board(api)
    [explanation] = board.propose("One")

    def redrawn(path, change):
        seen = {"X-Seen": client.get(page_of(path)).context["request"].change_marker}
        change()
        return client.get(page_of(path), headers=seen).status_code == 200

    def insight():
        api.post(
            "/insights", channel="x", insight_type="bias", content="x", hypothesis_ids=[id_of(own)]
        )

    for path in (own, board.path):
        assert not redrawn(path, lambda: api.add_evidence(other))
        assert redrawn(path, lambda: api.post(f"{other}/comments", content="@researcher"))
        assert redrawn(path, lambda path=path: api.post(f"{path}/comments", content="Hm"))
    assert redrawn(own, lambda: api.patch(rival, statement="Reworded"))
    assert redrawn(own, insight)
    assert redrawn(
        board.path, lambda: api.patch(f"/hypotheses/{explanation}", statement="Reworded")
    )
    assert redrawn(f"/hypotheses/{explanation}", lambda: board.check({explanation: "yes"}, "no"))
