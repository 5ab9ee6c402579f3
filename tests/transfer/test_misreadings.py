"""Files that have two likely readings, or that a careless reader takes for something else."""

import io
from datetime import UTC, datetime
from typing import get_args

import openpyxl
import pytest
from django.core.management import CommandError

from tests.support.board import Board
from tests.transfer.conftest import sample
from tracker.models import Hypothesis
from tracker.queries.hypotheses import ShownStatus
from tracker.queries.verification import discrepancies

YES, NO, UNCLEAR = "supported", "refuted", "inconclusive"


def column(name, slug="team"):
    rows = Hypothesis.objects.filter(workspace__slug=slug).order_by("id")
    return list(rows.values_list(name, flat=True))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_resolved_is_not_taken_for_came_true(load, api):
    load(sample("resolved-and-correct.csv"))
    assert column("verdict") == [YES, NO, None]
    assert api.get("/calibration")["brier"] == pytest.approx(0.365)


@pytest.mark.parametrize(
    ("content", "verdicts", "odds"),
    [
        (
            "claim,p,done,Resolved,Correct\nA,.6,x,FALSE,FALSE\nB,.7,x,TRUE,FALSE",
            [None, NO],
            [0.6, 0.7],
        ),
        ("claim,p,Resolved,Right\nA,.6,2024-03-04,no", [NO], [0.6]),
        ("claim,p,Outcome,Correct\nA,.6,It rained all day,yes", [YES], [0.6]),
        ("claim,p,Outcome,Result\nA,.6,,no", [NO], [0.6]),
        ("claim,p,Resolved\nA,.6,YES\nB,.6,NO\nC,.6,", [YES, NO, None], [0.6] * 3),
        ("claim,p,Status\nA,.6,In review", [None], [0.6]),
        ("Question,Prediction,Outcome\nRain?,70%,yes", [YES], [0.7]),
        (
            "Question,Prediction,Confidence,Correct\nRain?,No,80%,yes\nSun?,Yes,60%,no",
            [NO, NO],
            [0.2, 0.6],
        ),
        ("Question,Prediction,Probability,Outcome\nRain?,No,20%,no", [NO], [0.2]),
        ("claim,Confidence (0-100),outcome\nA,5,✔️", [YES], [0.05]),
        ("claim,Probability (0-1)\nA,1\nB,0", [None, None], [1, 0]),
        ("claim,p\nA,70%\nB,5", [None, None], [0.7, 0.05]),
    ],
)
def test_a_column_is_known_by_what_it_holds(load, content, verdicts, odds):
    load(content)
    assert (column("verdict"), column("opening_forecast")) == (verdicts, odds)


@pytest.mark.parametrize(
    ("content", "asks", "flag", "name", "values"),
    [
        (
            sample("percent-heading.xlsx"),
            "run from",
            "--confidence-scale=fraction",
            "confidence",
            [0.7, 0.25],
        ),
        (
            sample("one-to-ten.csv"),
            "run from",
            "--confidence-scale=out-of-ten",
            "confidence",
            [0.9, 0.7, 0.3],
        ),
        (
            "claim,p\nA,9\nB,7.5",
            "run from",
            "--confidence-scale=percent",
            "confidence",
            [0.09, 0.075],
        ),
        ("claim,Resolved\nA,TRUE\nB,FALSE", "came true", "--map=outcome=", "verdict", [None, None]),
        (
            "claim,Outcome,Correct\nA,no,yes",
            "They differ",
            "--map=outcome=Outcome",
            "verdict",
            [NO],
        ),
        ("claim,outcome\nA,1\nB,-1", "-1 means", "--outcome=-1=no", "verdict", [YES, NO]),
        ("claim,outcome\nA,Shipped", "--outcome", "--outcome=shipped=yes", "verdict", [YES]),
    ],
)
def test_two_likely_readings_are_asked_about(load, content, asks, flag, name, values):
    with pytest.raises(CommandError, match=asks):
        load(content)
    load(content, flag)
    assert column(name) == values


def test_one_sheet_is_read_and_another_can_be_chosen(load):
    assert "Only the sheet Sheet was read, and not Scores" in load(sample("second-sheet.xlsx"))
    load(sample("second-sheet.xlsx"), "--sheet=Scores")
    load(workbook(Empty=[], About=[["Fill in the next sheet"]], Ours=[["claim"], ["c"]]))
    assert column("statement") == ["a", "b", "example row", "c"]
    with pytest.raises(CommandError, match="The sheets are: Sheet, Scores"):
        load(sample("second-sheet.xlsx"), "--sheet=Third")


def test_a_formula_with_no_value_matters_only_in_a_column_that_is_read(load):
    with pytest.raises(CommandError, match="formula with no value"):
        load(sample("uncached-formulas.xlsx"))
    load(workbook(Sheet=[["claim", "p", "error"], ["a", 0.7, "=B2^2"]]))
    assert column("confidence") == [0.7]


@pytest.mark.parametrize(
    "zone", ["GMT+0200", "GMT+0200 (Eastern European Time)", "UTC+2", "+02:00"]
)
def test_an_offset_keeps_its_sign(load, zone):
    load(sample("gmt-offset.csv").replace(b"GMT+0200", zone.encode()))
    assert column("created_at") == [datetime(2025, 3, 3, 8, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (each, "cp1252")
            for each in (
                "Müller wins",
                "Costs €5",
                "It’s “fine”",
                "The fare rises to £5 by May",
                "São Paulo",
            )
        ),
        ("Le café ouvre à Noël", "mac-roman"),
        ("フェリーは冬も運航する", "shift_jis"),
        ("Prom kursuje całą zimę", "cp1250"),
    ],
)
def test_the_encoding_is_worked_out_and_said(load, text, encoding):
    assert "The text was read as" in load(f"statement,p\r\n{text},0.7\r\n".encode(encoding))
    assert column("statement") == [text]


def test_an_encoding_can_be_named(load):
    load(sample("cyrillic-windows.csv"))
    load("statement\nДождь\n".encode("koi8-r"), "--encoding=koi8-r")
    assert column("statement") == ["Паром ходит всю зиму", "Дождь"]
    with pytest.raises(CommandError, match="Name an encoding"):
        load("statement\nA", "--encoding=zip")


def test_ticks_crosses_and_a_markets_words(load):
    assert "like <1% were read without their sign" in load(sample("outcome-words.csv"))
    assert column("verdict") == [YES, NO, UNCLEAR, UNCLEAR, UNCLEAR, YES, NO]


def test_predictionbooks_layout(load):
    load(sample("predictionbook-layout.csv"))
    assert (column("confidence"), column("verdict")) == ([0.7, 0.2], [YES, NO])
    assert (column("created_by")[0], column("concluded_at")[0].month) == ("forecaster-1", 6)


@pytest.mark.parametrize("dates", ["2024-03-04,2062-03-05", "2024-03-04,2024-03-03", "2062-01-01,"])
def test_a_date_that_cannot_be_is_refused(load, dates):
    with pytest.raises(CommandError, match=r"still to come|before it was made"):
        load(f"claim,outcome,created,resolved at\nA,yes,{dates}")


def test_our_own_csv_keeps_what_it_knows(load, api, admin_api, team):
    load(sample("own-export-voided.csv"))
    assert (column("verdict"), api.get("/calibration")["n"]) == ([YES], 0)
    texts = {"description": "Why", "experimental_design": "How", "outcome": "What we saw"}
    api.concluded("refuted", confidence=0.3, **texts)
    api.add_evidence(api.claim("Still open"), confidence=0.8)
    api.delete(api.claim("Put away"), 204)
    table = api.send(
        "GET", "/export/hypotheses", params={"status": ",".join(get_args(ShownStatus))}
    ).getvalue()
    assert "Added nothing new" in load(table)
    load(table, workspace="copy")
    for name in (
        "confidence",
        "verdict",
        "description",
        "experimental_design",
        "outcome",
        "is_archived",
    ):
        assert sorted(map(str, column(name, "copy"))) == sorted(map(str, column(name))), name
    assert list(discrepancies(Hypothesis.objects.latest("id").workspace)) == []


def test_fatebooks_ambiguous_hidden_and_long(load):
    load(sample("fatebook-ambiguous.csv"))
    other = sample("fatebook-ambiguous.csv").replace(b"09:00:3,,", b"09:00:3,0.4,")
    load(other.replace(b"wins", b"loses"))
    assert column("verdict") == [UNCLEAR, UNCLEAR, NO, NO]
    told = load(
        sample("fatebook-hidden.csv").replace(b'false,""', b'false,"' + b"x" * 20_000 + b'"')
    )
    assert ("passed over: 2" in told, "were cut" in told, column("confidence")[4:]) == (
        True,
        True,
        [0.7],
    )


def matrix(api, content):
    board = Board(api)
    answer = api.send("POST", f"{board.path}/matrix", content, params={"created_by": "analyst"})
    assert answer.status_code == 201, answer.content
    rows = answer.json()["explanations"]
    told = " ".join(each["message"] for each in answer.json()["warnings"])
    return {each["statement"]: round(each["inconsistency"], 3) for each in rows}, told


@pytest.mark.parametrize(
    ("content", "scores", "says"),
    [
        (sample("empty-notes-column.csv"), {"Cache": 1, "DNS": 2.828}, "no ratings: Notes"),
        (sample("type-column-and-score-row.csv"), {"Cache": 1, "DNS": 2.828}, "Evidence Type"),
        (sample("plus-minus.csv"), {"Cache": 1, "DNS": 2}, "-- as II"),
        (
            "#,Evidence,A,B\n1,Slow,Very inconsistent,-\n2,Late,c,N/A\n,Total,2,0",
            {"A": 2, "B": 0},
            "#",
        ),
        ("Evidence,A,B,Seen by\nSlow,−1,+2,the night shift", {"A": 1, "B": 0}, "Seen by"),
        ("Evidence,A,Unrated\nSlow,I,", {"A": 1, "Unrated": 0}, "Rate Unrated"),
    ],
)
def test_a_matrix_as_templates_lay_it_out(api, content, scores, says):
    found, told = matrix(api, content)
    assert (found, says in told) == (scores, True)


def test_a_merged_cell_holds_for_its_rows_and_an_average_is_no_forecast(load):
    book = openpyxl.Workbook()
    rows = [["ann", "A", 0.8], [None, "B", 0.6], ["bob", "C", 0.3], [], [None, "D", 0.5]]
    for row in [["author", "claim", "p"], *rows, [None, "Average:", 0.55]]:
        book.active.append(row)
    for cells in ("A2:A3", "A4:A5", "B4:B5", "C4:C5"):
        book.active.merge_cells(cells)
    book.save(content := io.BytesIO())
    assert "Passed over as totals or averages: line 7." in load(content.getvalue())
    assert column("statement") == ["A", "B", "C", "D"]
    assert column("created_by") == ["ann", "ann", "bob", "imported"]


@pytest.mark.parametrize(
    "footer", ["Total,8,", ",Team average:,0.2", ",Total (2 predictions),0.4", ",Grand Total,0.4"]
)
def test_a_row_that_sums_up_is_no_forecast_but_a_claim_about_a_total_is(load, footer):
    told = load(f"project,claim,p\nTotal,It ships,0.7\nweb,Total sales double,0.2\n{footer}")
    assert "totals or averages: line 4." in told
    assert column("statement") == ["It ships", "Total sales double"]


def test_a_name_in_another_case_or_spacing_is_the_same_author(load):
    sheet = "author,claim,p\nJon Smith,A,.1\njon smith ,B,.2\nJon  Smith,C,.3\nJohn Smith,D,.4"
    assert "taken for one, as in Jon Smith." in load(sheet)
    load(sheet + "\njon smith,E,.5\njon smith,F,.6")
    assert column("created_by") == ["Jon Smith"] * 3 + ["John Smith"] + ["Jon Smith"] * 2


def test_enough_rows_for_a_bulk_copy_keep_their_text_and_their_order(load, team):
    texts = [f"Row {number:02}\tC:\\new \\N 100%s\n\\.\né" for number in range(60)]
    load("claim,p,outcome\n" + "".join(f'"{text}",0.7,yes\n' for text in texts))
    assert column("statement") == texts
    assert list(discrepancies(team)) == []
