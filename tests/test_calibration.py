import csv
import random
import re
from collections import Counter
from html import unescape
from io import StringIO

import pytest
from sklearn import metrics

from tests.conftest import signed_in
from tests.support.forms import text_of
from tests.support.mcp_client import over_http
from tests.transfer.conftest import run_import
from tracker.method.scoring import Score, bin_of, wilson


def load(tmp_path, rows, heading="statement,confidence,outcome"):
    path = tmp_path / "rows.csv"
    path.write_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]))
    run_import(path)


def test_the_nfl_forecasts_give_their_known_scores(api, member, reference_data):
    mapping = ["--map=statement=team1", "--map=confidence=prob1", "--map=outcome=prob1_outcome"]
    assert "1,889 hypotheses" in run_import(
        reference_data / "forecasts/538_nfl_games.csv", *mapping
    )
    found = api.get("/calibration")
    assert (found["n"], found["left_out"]["inconclusive"]) == (1882, 7)
    assert [round(found[name], 6) for name in ("brier", "log_loss", "hit_rate")] == [
        0.220826,
        0.631516,
        0.54729,
    ]
    known = {
        "n": [1, 32, 110, 194, 271, 369, 409, 292, 181, 23],
        "mean_forecast": [
            0.0702,
            0.1656,
            0.2566,
            0.3514,
            0.451,
            0.5517,
            0.6511,
            0.7478,
            0.8414,
            0.9184,
        ],
        "observed": [0, 0.2188, 0.2273, 0.3299, 0.4317, 0.5447, 0.5941, 0.6849, 0.8343, 0.9565],
    }
    assert {name: [round(each[name], 4) for each in found["bins"]] for name in known} == known
    page = text_of(signed_in(member).get("/w/team/calibration/"))
    assert "Brier score 0.22 " in page
    assert "Log loss 0.63 " in page


@pytest.mark.once
@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_scikit_learn(seed):
    chance, score = random.Random(seed), Score()
    forecasts = [chance.choice([0, 1, chance.random(), chance.random()]) for _ in range(300)]
    outcomes = [chance.random() < 0.1 + 0.8 * each for each in forecasts]
    for pair in zip(forecasts, outcomes, strict=True):
        score.add(*pair)
    clipped = [min(0.99, max(0.01, each)) for each in forecasts]
    assert score.brier == pytest.approx(metrics.brier_score_loss(outcomes, forecasts))
    assert score.log_loss == pytest.approx(metrics.log_loss(outcomes, clipped))
    assert score.skill == pytest.approx(metrics.r2_score(outcomes, forecasts))
    binned = [score.bins[bin_of(each)].mean_forecast for each in forecasts]
    parts = score.reliability - score.resolution + score.uncertainty
    assert parts == pytest.approx(metrics.brier_score_loss(outcomes, binned))


def test_edges_and_intervals():
    assert [bin_of(each) for each in (0, 0.1 + 0.2, 0.7, 0.1 * 7, 0.2999, 1)] == [0, 3, 7, 7, 2, 9]
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_every_whole_percent_is_in_one_bin_and_chart_table_and_rows_agree(api, member, tmp_path):
    load(tmp_path, [(f"Claim {n}", f"{n}%", n % 2) for n in range(101)])
    counts, person = [10] * 9 + [11], signed_in(member)
    assert [each["n"] for each in api.get("/calibration")["bins"]] == counts
    page = person.get("/w/team/calibration/").text
    dots = re.findall(r'<a href="([^"]+)"><title>\s*(\d+) forecasts', page)
    assert [int(n) for _, n in dots] == counts
    assert [int(n) for n in re.findall(r'%</a></th>\s*<td class="number">(\d+)', page)] == counts
    behind = [
        {row.hypothesis.statement for row in person.get(unescape(url)).context["page"].items}
        for url, _ in dots
    ]
    assert behind == [
        {f"Claim {n}" for n in range(10 * b, 10 * b + size)} for b, size in enumerate(counts)
    ]


def test_no_data_is_no_score(api):
    found = api.get("/calibration")
    assert ({found[name] for name in ("brier", "log_loss", "skill")}, len(found["bins"])) == (
        {None},
        10,
    )


def test_the_forecast_is_scored_and_never_the_concluding_number(api):
    path = api.claim(confidence=0.6, status="active")
    api.patch(path, confidence=0.01)
    api.add_evidence(path, confidence=0.2)
    api.patch(path, status="testing")
    api.patch(path, status="refuted", confidence=0)
    assert api.get("/calibration")["brier"] == pytest.approx(0.0001)
    assert api.get("/calibration", basis="last")["brier"] == pytest.approx(0.04)
    assert [api.get("/calibration")[name] for name in ("too_few", "self_judged")] == [True, 1]


def test_a_miss_outlasts_archiving_and_revising_but_not_voiding(api, admin_api):
    archived, revised = (api.concluded("refuted", confidence=0.9, channel="a") for _ in range(2))
    api.delete(archived)
    api.revise(revised)
    assert api.get("/calibration")["brier"] == pytest.approx(0.81)
    api.patch(archived, is_archived=False)
    for path in (archived, revised):
        admin_api.post(f"{path}/void", 200, reason="In error")
    voided = api.get("/calibration", group_by="channel")
    assert (voided["n"], voided["groups"], voided["brier_range"], voided["left_out"]["voided"]) == (
        0,
        [],
        None,
        2,
    )
    assert api.get("/calibration/audit")["items"][0]["findings"]["skipped_gate"] == 0


def test_what_is_left_out_is_counted_opens_its_rows_and_widens_the_range(api, member):
    api.concluded("supported", confidence=0.5)
    api.concluded("supported")
    api.concluded("inconclusive", confidence=0.9)
    api.delete(api.testing(confidence=0.9))
    api.testing(confidence=0.9, deadline="2001-01-01")
    early = api.testing(confidence=0.9, deadline="2999-01-01")
    api.patch(early, deadline="2001-01-01", status="supported")
    api.testing(confidence=0.9)
    found = api.get("/calibration")
    assert +Counter(found["left_out"]) == dict.fromkeys(
        ["not_stated", "inconclusive", "dropped", "overdue", "early"], 1
    )
    assert found["brier_range"] == pytest.approx([(0.25 + 4 * 0.01) / 5, (0.25 + 4 * 0.81) / 5])
    for reason, count in found["left_out"].items():
        assert (
            signed_in(member)
            .get("/w/team/calibration/rows/", {"left_out": reason})
            .context["page"]
            .total
            == count
        )


def test_periods_go_by_the_verdicts_date_and_undated_rows_are_in_none(api, member, tmp_path):
    rows = [
        ("A", 0.8, 1, "=bot", "2020-01-05", "2020-03-31", "x;y"),
        ("B", 0.8, 0, "=bot", "2020-01-05", "", "x"),
    ]
    load(tmp_path, rows, "statement,confidence,outcome,author,created,resolved at,tags")

    def groups(by):
        return {
            group["key"]: group["n"] for group in api.get("/calibration", group_by=by)["groups"]
        }

    assert [groups(by) for by in ("month", "tag", "author", "gate")] == [
        {"2020-03": 1},
        {"x": 2, "y": 1},
        {"=bot": 2},
        {},
    ]
    assert api.get("/calibration", since="2020-01-01", until="2020-03-31")["n"] == 1
    file = signed_in(member).get("/w/team/calibration/scores.csv").getvalue().decode("utf-8-sig")
    assert [(row["author"], row["n"]) for row in csv.DictReader(StringIO(file))] == [
        ("(all)", "2"),
        ("'=bot", "2"),
    ]


def test_the_method_audit_names_each_kind_of_straying(api, member):
    strayed = api.testing(confidence=0.5, falsification_criteria="Strict", deadline="2999-01-01")
    api.patch(strayed, falsification_criteria="Lax")
    found = api.add_evidence(strayed, "contradicting", confidence=0.6)
    api.patch(strayed, status="supported")
    api.post(f"{strayed}/evidence/{found['id']}/retract", 200, reason="Faulty")
    api.patch(api.testing(confidence=0.5, deadline="2001-01-01"), confidence=0.4)
    api.patch(api.testing(confidence=0.5), confidence=0.7)
    api.named("hasty").concluded("supported", confidence=0.5)
    careful = api.named("careful")
    careful.patch(careful.earned(confidence=0.9), status="supported")
    audit = {row["author"]: row["findings"] for row in api.get("/calibration/audit")["items"]}
    assert (set(audit["agent"].values()), set(audit["careful"].values())) == ({1}, {0})
    for name in audit["agent"]:
        assert (
            signed_in(member)
            .get("/w/team/calibration/rows/", {"audit": name, "created_by": "agent"})
            .context["page"]
            .total
            == 1
        )
    by_gate = {
        group["key"]: group["brier"] for group in api.get("/calibration", group_by="gate")["groups"]
    }
    assert by_gate == pytest.approx({"passed": 0.01, "skipped": 0.25})


def test_the_record_comes_back_to_its_author(api, member, tmp_path, live_server):
    person, heading = signed_in(member), "statement,confidence,outcome,author,channel"
    load(tmp_path, [(n, 0.9, n % 2, "researcher", "ops") for n in range(19)], heading)
    assert "came true" not in person.get("/w/team/reading/?confidence=85").text
    load(tmp_path, [(n, 0.9, n % 2, "researcher", "ops") for n in range(20)], heading)
    assert ">50%</b> of 20 came true" in person.get("/w/team/reading/?confidence=85").text
    offers = re.findall(r'action="([^"]+suggested[^"]+)"', person.get("/w/team/heartbeat/").text)
    for offer in offers:
        person.post(unescape(offer))
    saved = {each["insight_type"]: each for each in api.get("/insights")["items"]}
    assert (
        saved["prior"]["metadata"]["prior"],
        "overconfident" in saved["calibration"]["content"],
    ) == (0.5, True)
    assert api.named("researcher").step("lessons") == []
    with over_http(live_server.url, api.key) as mcp:
        assert (
            mcp.call("calibration_get", group_by="author")["groups"][0]["leaning"]
            == "overconfident"
        )


def test_removing_a_missed_deadline_leaves_it_overdue(api):
    api.patch(api.testing(confidence=0.9, deadline="2001-01-01"), deadline=None)
    assert api.get("/calibration")["left_out"]["overdue"] == 1


@pytest.mark.parametrize(
    ("forecasts", "leaning", "tilt"),
    [
        ([(0.95, 60), (0.05, 40)], "overconfident", None),
        ([(0.02, 40)], "overconfident", "yes_too_seldom"),
        ([(0.4, 5)], "underconfident", "yes_too_often"),
    ],
)
def test_a_forecaster_gets_the_right_word_at_every_door(
    api, member, tmp_path, live_server, forecasts, leaning, tilt
):
    rows = [
        (f"{said} {n}", said, int(n < came_true), "bot", "ops")
        for said, came_true in forecasts
        for n in range(100)
    ]
    load(tmp_path, rows, "statement,confidence,outcome,author,channel")
    found = api.get("/calibration")
    assert (found["leaning"], found["tilt"]) == (leaning, tilt)
    with over_http(live_server.url, api.key) as mcp:
        assert mcp.call("calibration_get", group_by="author")["groups"][0]["leaning"] == leaning
    for page in ("calibration", "heartbeat"):
        text = signed_in(member).get(f"/w/team/{page}/").text.lower()
        assert leaning in text
    assert f"bot is {leaning}" in str(api.named("bot").step("lessons"))
