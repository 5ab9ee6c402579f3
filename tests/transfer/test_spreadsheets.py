import zipfile
from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError

from tests.conftest import make_workspace
from tests.support.snapshot import everything_stored
from tests.transfer.conftest import run_import
from tracker.method import limits
from tracker.models import Hypothesis
from tracker.queries.verification import discrepancies
from tracker.transfer import spreadsheet

HEADING = "statement,confidence,outcome,created_by,created_at,tags\n"
CLEAN = HEADING + (
    '"Café, two\nlines",0.7,yes,bot,2024-03-25,a\nOpen'
    " one,0.25,,bot,2024-04-03,\nTie,0.5,0.5,bot,2024-04-04,\n"
)


def swap(*pairs):
    text = CLEAN
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        text = text.replace(old, new)
    return text


def dated(*spellings):
    return swap(
        *(
            part
            for pair in zip(("2024-03-25", "2024-04-03", "2024-04-04"), spellings, strict=True)
            for part in pair
        )
    )


SAVED_AS = {
    "semicolons": swap(",", ";", "Café;", "Café,", "0.", "0,"),
    "tabs": swap(",", "\t", "Café\t", "Café,"),
    "declared separator": "sep=|\r\n" + swap(",", "|", "Café|", "Café,"),
    "bom and crlf": "\ufeff" + swap("\n", "\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "percent signs": swap("0.7,", "70%,", "0.25", "25 %", "0.5,0.5", "50%,ambiguous"),
    "bare percents": swap("0.7,", "70,", "0.25", "25", "0.5,0.5", "50,Inconclusive"),
    "no leading zero": swap("0.7", ".7", "yes", "TRUE"),
    "other headings": swap(
        HEADING, " Question ,PROBABILITY,Result,Author,Created At,Labels\n", "yes", "Right"
    ),
    "title and gaps": (
        "My forecasts, 2024\n\n" + swap("Open one", ",,,,,\n\nOpen one", "0.25,,", "0.25,N/A,")
    ),
    "pasted": "```csv\n" + swap("Open one", "Open\xa0one", "0.7,", "７０％,") + "```\n",
    "day first": dated("25/03/2024", "3/4/2024", "4/4/24"),
    "month first": dated("03/25/2024", "4/3/2024", "4/4/2024"),
    "dotted": dated("25.03.2024", "03.04.2024", "04.04.2024"),
    "spelled": dated("25 Mar 2024", '"April 3, 2024"', "2024/04/04"),
    "serial": dated("45376", "45385", "45386"),
}


def stored(slug="team"):
    rows = Hypothesis.objects.filter(workspace__slug=slug).order_by("created_at")
    return [
        (h.statement, h.opening_forecast, h.verdict, h.created_by, h.created_at.date(), h.tags)
        for h in rows
    ]


EXPECTED = [
    ("Café, two\nlines", 0.7, "supported", "bot", date(2024, 3, 25), ["a"]),
    ("Open one", 0.25, None, "bot", date(2024, 4, 3), []),
    ("Tie", 0.5, "inconclusive", "bot", date(2024, 4, 4), []),
]


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_same_rows(load, way):
    load(SAVED_AS[way])
    assert stored() == EXPECTED
    assert "nothing new. 3 already here" in load(CLEAN)


def test_a_workbook_with_real_dates_and_percent_cells(load, tmp_path, monkeypatch):
    workbook = openpyxl.Workbook()
    for row in (["A title"], [], HEADING.strip().split(",")):
        workbook.active.append(row)
    for (statement, confidence, _, author, day, tags), outcome in zip(
        EXPECTED, (True, None, 0.5), strict=True
    ):
        workbook.active.append([statement, confidence, outcome, author, day, "".join(tags)])
    workbook.active["B4"].number_format = "0%"
    workbook.create_sheet().append(["Scratch"])
    workbook.save(tmp_path / "book.xlsx")
    assert "Only the sheet" in run_import(tmp_path / "book.xlsx")
    assert stored() == EXPECTED
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "book.xlsx", "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("padding", b"0" * 2**21)
    with pytest.raises(CommandError, match="unpacks to more than 1 MB"):
        run_import(tmp_path / "book.xlsx")


@pytest.mark.parametrize(
    ("content", "says", "flag", "read"),
    [
        (
            "statement,date\nA,03/04/2024",
            "column date put the day",
            "--date-order=month-first",
            (None, date(2024, 3, 4)),
        ),
        (
            "statement,p,date\nA,1,2024-03-04\nB,0,2024-03-05",
            "column p run",
            "--confidence-scale=percent",
            (0.01, date(2024, 3, 4)),
        ),
        (
            "statement,p,date\nA,.7,2024-03-04\nB,70,2024-03-05",
            "column p run",
            "--confidence-scale=mixed",
            (0.7, date(2024, 3, 4)),
        ),
        (
            "team,p,date\nA,.7,2024-03-04",
            "columns are: team, p, date",
            "--map=statement=TEAM",
            (0.7, date(2024, 3, 4)),
        ),
    ],
)
def test_an_ambiguous_column_is_named_and_an_option_settles_it(load, content, says, flag, read):
    with pytest.raises(CommandError, match=f"(?s){says}.*{flag.split('=')[0]}"):
        load(content)
    load(content, flag, "--author=me")
    assert stored()[0] == ("A", read[0], None, "me", read[1], [])


def test_bad_rows_are_named_by_line_and_stop_everything_unless_skipped(load):
    content = (
        CLEAN
        + 'Sure,170%,yes\n,0.5\nOdd,0.5,maybe\nLate,0.5,,,March\n"N\x00L"\nWide,0.5,,,,,extra\n'
    )
    before = everything_stored()
    with pytest.raises(CommandError) as refused:
        load(content)
    assert everything_stored() == before
    causes = [
        "6: confidence is '170%'",
        "7: statement",
        "8: outcome is 'maybe'",
        "9: created_at",
        "10: statement",
        "11: it has more",
    ]
    assert all(f"Line {cause}" in str(refused.value) for cause in causes)
    load(content, "--skip-bad-rows")
    assert stored() == EXPECTED


def test_a_quote_left_open_swallows_nothing_in_silence(load):
    with pytest.raises(CommandError, match=r"Line 2.*quote"):
        load('statement,p\n"Open,0.5\nNext,0.5\n')


def test_true_repeats_stay_and_a_second_run_resumes(load, monkeypatch):
    content = "statement,season\n" + "Same,2020\n" * 5
    store = spreadsheet.store_rows

    def fail_after_one(*arguments):
        monkeypatch.setattr(spreadsheet, "store_rows", store)
        store(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(spreadsheet, "_BATCH", 2)
    monkeypatch.setattr(spreadsheet, "store_rows", fail_after_one)
    with pytest.raises(KeyboardInterrupt):
        load(content)
    assert "not used: season.\nRead a spreadsheet. Added 3 hypotheses. 2 already here" in load(
        content
    )
    assert "Added 1 hypothesis" in load("statement,season\nSame,2021\n")
    assert {
        (h.created_by, h.passed_gate, bool(h.imported_at)) for h in Hypothesis.objects.all()
    } == {("imported", None, True)}
    load("id,statement\n7,First wording\n")
    assert "under another statement" in load("id,statement\n7,Second wording\n")


FATEBOOK = (
    "Question title,Multiple choice option,Forecast created by,Forecast (scale = 0-1),Forecast"
    " created at,Question created by,Question created at,Question resolve by,Resolution,Resolved"
    " at,Your Brier score for this question,Question notes,Question"
    ' tags\n"Ship?",,"asker",0.9,2024-03-06 09:07:4,"asker",2024-03-05 09:07:4,2024-04-01'
    ' 00:00:0,"NO",2024-04-02 10:00:0,1.2,"Two\nlines","work; q2"\n"Ship?",,"asker",0.6,2024-03-05'
    ' 09:07:4,"asker",2024-03-05 09:07:4,2024-04-01 00:00:0,"NO",2024-04-02'
    ' 10:00:0,1.2,"Two\nlines","work; q2"\n"Ship?",,"other",1,2024-03-07'
    ' 09:07:40,"asker",2024-03-05 09:07:4,2024-04-01 00:00:0,"NO",2024-04-02'
    ' 10:00:0,1.2,"",""\n"Which?","Blue","asker",0.3,2024-03-08 09:07:4,"asker",2024-03-08'
    ' 09:07:4,2030-01-01 00:00:0,,,,"",""'
)


@pytest.mark.parametrize(
    "content",
    [
        FATEBOOK,
        FATEBOOK.replace(",Resolution,Resolved at", ",Question resolution,Question resolved at"),
    ],
    ids=["current", "2023"],
)
def test_fatebook_gives_one_hypothesis_for_each_question(api, load, content):
    assert "Fatebook" in load(content)
    assert stored() == [
        ("Ship?", 0.6, "refuted", "asker", date(2024, 3, 5), ["work", "q2"]),
        ("Which? — Blue", 0.3, None, "asker", date(2024, 3, 8), []),
    ]
    first = Hypothesis.objects.earliest("created_at")
    assert (first.last_forecast, first.context, first.created_at.second) == (0.9, "Two\nlines", 4)
    for basis, own in (("opening", 0.36), ("last", 0.81)):
        scores = {name: each["brier"] for name, each in api.scores(basis=basis).items()}
        assert scores == pytest.approx({"asker": own, "other": 1})
    assert "nothing new" in load(content)


def test_a_later_fatebook_file_brings_only_its_new_forecasters(api, load, team):
    load(FATEBOOK)
    later = FATEBOOK.replace('"other",1,', '"third",0.2,')
    assert "1 forecast. 2 already here" in load(later)
    assert {name: each["n"] for name, each in api.scores().items()} == dict.fromkeys(
        ("asker", "other", "third"), 1
    )
    assert list(discrepancies(team)) == []


def test_a_fatebook_file_that_the_first_release_imported_adds_nothing(api, load):
    load(FATEBOOK)
    # The id that release 1.0.0 gave to the asker's hypothesis on this question.
    Hypothesis.objects.filter(statement="Ship?").update(
        import_id="fatebook:0c2c49d48011c1ee0438a9cf4d0b20db"
    )
    assert "nothing new" in load(FATEBOOK)


def test_a_filtered_list_is_safe_in_a_spreadsheet_and_reads_back(api, load):
    api.patch(
        api.testing("=HYPERLINK(1)", confidence=0.3, tags=["a, b", "c"]),
        status="supported",
        confidence=1,
    )
    api.claim("Left out")
    exported = api.send("GET", "/export/hypotheses", params={"status": "supported"}).getvalue()
    assert (b",'=HYPERLINK(1)," in exported, b"Left out" in exported) == (True, False)
    load(exported, workspace=make_workspace("copy").slug)
    assert stored("copy") == stored()[:1]
