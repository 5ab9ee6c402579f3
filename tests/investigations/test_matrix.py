"""Matrices in and out as CSV."""

import re

import pytest

from tests.conftest import signed_in
from tests.support.board import Board
from tests.support.snapshot import everything_stored

OWN = (
    'evidence,credibility,relevance,Größe,=Cache\r\n"Slow,'
    ' twice",High,Low,II,C\r\nQuiet,Low,Low,NA,I\r\n'
)


def load(board, content):
    return board.api.send("POST", f"{board.path}/matrix", content, params={"created_by": "analyst"})


def scores_on_page(member, board):
    return re.findall(
        r"data-inconsistency\s*>\s*([\d.]+)\s*<", signed_in(member).get(board.page).text
    )


@pytest.mark.parametrize(
    ("name", "scores", "ranks", "idle_rows"),
    [
        ("primer_tokyo_1995", ["1", "1", "2", "3"], [1, 1, 3, 4], ["Blind leader"]),
        ("stirparo_template_v04", ["0.5", "0.707", "2.914"], [1, 2, 3], []),
    ],
)
def test_published_matrices_give_their_scores(
    api, member, reference_data, name, scores, ranks, idle_rows
):
    board, content = Board(api), (reference_data / "ach" / f"{name}.csv").read_bytes()
    loaded = load(board, content).json()
    assert (scores_on_page(member, board), [each["rank"] for each in loaded["explanations"]]) == (
        scores,
        ranks,
    )
    assert [
        check["question"] for check in loaded["checks"] if not check["tells_apart"]
    ] == idle_rows
    exported = api.send("GET", f"{board.path}/matrix").getvalue()
    assert exported.decode("utf-8-sig").splitlines() == content.decode().splitlines()


@pytest.mark.parametrize(
    "content",
    [
        OWN.encode(),
        OWN.encode("utf-16"),
        OWN.encode("cp1252"),
        (
            "My matrix\n\n"
            + OWN.replace(",", ";")
            .replace("Slow; ", "Slow, ")
            .replace("II", " ii ")
            .replace("NA", "n/a")
            + ";;;;\n"
        ).encode(),
    ],
    ids=["clean", "utf-16", "windows", "untidy"],
)
def test_a_matrix_loads_once_and_leaves_safe_for_a_spreadsheet(api, member, content):
    board = Board(api)
    load(board, content)
    assert scores_on_page(member, board) == ["0.5", "2"]
    exported = api.send("GET", f"{board.path}/matrix").getvalue()
    assert exported.decode("utf-8-sig") == OWN.replace("=Cache", "'=Cache")
    before = everything_stored()
    load(board, exported)
    assert everything_stored() == before


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (OWN + "Odd,Low,Low,C,X", "Line 4"),
        (OWN + "Slow, again,Low,Low,C,C", "no heading"),
        ("a,b\n1,2", "headed evidence"),
        ("", "headed evidence"),
    ],
)
def test_a_bad_matrix_names_its_fault_and_adds_nothing(api, content, says):
    board = Board(api)
    before = everything_stored()
    assert says in load(board, content).json()["detail"]
    assert everything_stored() == before


def test_a_column_finds_its_explanation_whatever_the_style_of_its_quotes(api):
    board = Board(api)
    board.propose("The worker’s disk is full", "DNS")
    loaded = load(board, "evidence,The worker's disk is full,DNS\nIt has room,II,N\n").json()
    assert sorted(each["inconsistency"] for each in loaded["explanations"]) == [0, 2]
