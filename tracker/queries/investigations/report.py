"""An investigation as Markdown, fit to paste into a post-mortem."""

from tracker.method.board_data import NO_LESSON, CausalGraph, StoredProbe
from tracker.method.confidence import percent
from tracker.method.distrust import Distrust
from tracker.method.markdown import block, inline, quotation, section, utc_time
from tracker.method.probes import Probe, Query
from tracker.models import Investigation
from tracker.queries.alerts import was_alerted
from tracker.queries.investigations.board import Board
from tracker.queries.investigations.cautions import recorded_cautions
from tracker.queries.investigations.in_words import state_in_words, views_in_words
from tracker.queries.review_text import review_line
from tracker.queries.reviews import reviews_standing_at

FIX_WORKED = {True: "it worked", False: "it did not work", None: "not yet known to work"}


def causal_steps(board: Board, graph: CausalGraph) -> list[tuple[str, str, list[int]]]:
    """Each link as (from, to, numbers of the checks it cites)."""
    labels = {node["id"]: node["label"] for node in graph["nodes"]}
    numbers = {str(check.id): check.number for check in board.checks}
    return [
        (labels[link["from"]], labels[link["to"]], [numbers[each] for each in link["check_ids"]])
        for link in graph["links"]
    ]


def _context(investigation: Investigation) -> list[str]:
    if not (text := investigation.context):
        return []
    return ["", quotation(text, lambda _: None) if was_alerted(investigation) else block(text)]


def _distrust(investigation: Investigation) -> list[str]:
    if investigation.distrust == investigation.own_distrust == Distrust.RETRACTED_EVIDENCE:
        return []
    why = f" The reason: {inline(investigation.void_reason)}" if investigation.void_reason else ""
    return [f"- {investigation.distrust_in_words}{why}"] if investigation.distrust else []


def _reviews(board: Board) -> list[str]:
    reviews = reviews_standing_at(board.investigation, board.as_of)
    return section("Reviews", [review_line(each) for each in reviews])


def _verdict(board: Board) -> list[str]:
    verdict = board.investigation.verdict
    if verdict is None:
        lapsed = [inline(flag.message) for flag in board.flags if flag.code == "verdict_lapsed"]
        return section("Verdict", lapsed or ["None yet."])
    answer = "Found" if verdict["result"] == "found" else "Not found"
    summary = block(verdict["summary"])
    is_one_line = summary == inline(verdict["summary"])
    doubt = board.investigation.distrust
    qualifiers = ["provisional"] * verdict["provisional"] + (
        [doubt.replace("_", " ")] if doubt else []
    )
    lead = f"**{answer}{''.join(f' ({each})' for each in qualifiers)}.**"
    lines = [f"{lead} {summary}", ""] if is_one_line else [lead, "", summary, "", "On record:", ""]
    lines += [f"- Cause: {inline(cause)}" for cause in verdict["causes"]]
    lines += [f"- Still missing: {inline(gap['message'])}" for gap in verdict["missing"]]
    lines += [f"- Caution: {inline(each['message'])}" for each in recorded_cautions(board)]
    lines += [f"- {inline(each)}" for each in verdict["amendments"]]
    lines += ["- It leaned on a result that was later retracted."] * verdict["leans_on_retracted"]
    lines += _distrust(board.investigation)
    lines += [f"- Given by {inline(verdict['created_by'])}, {utc_time(verdict['created_at'])}."]
    steps = causal_steps(board, verdict["causal_graph"]) if verdict["causal_graph"] else []
    return [
        *section("Verdict", lines),
        *section(
            "How it happened",
            [
                f"- {inline(start)} → {inline(end)}" + "".join(f" (check {n})" for n in cited)
                for start, end, cited in steps
            ],
        ),
        *section("Could not be reached", [f"- {inline(each)}" for each in verdict["unreachable"]]),
    ]


def _explanations(board: Board) -> list[str]:
    lines = [
        f"| {row.explanation.label} | {inline(row.hypothesis.statement)} | {state_in_words(row)} "
        f"| {percent(row.hypothesis.confidence)} | {row.inconsistency:.3g} |"
        for row in board.rows
    ]
    if (rest := board.investigation.something_else) is not None and lines:
        lines.append(f"| | Something else | | {percent(rest)} | |")
    heading = ["| | Explanation | State | Confidence | Inconsistency |", "|---|---|---|--:|--:|"]
    return section("Explanations", heading + lines if lines else [])


def _query(query: Query) -> str:
    scope = [
        f"on {inline(query.source)}",
        query.files and f"in {inline(query.files)}",
        query.exclude and f"excluding {inline(query.exclude)}",
        query.since and f"from {utc_time(query.since)}",
        query.until and f"until {utc_time(query.until)}",
    ]
    return f"{inline(query.query)} ({', '.join(each for each in scope if isinstance(each, str))})"


def _probe(stored: StoredProbe) -> list[str]:
    probe = Probe.model_validate(stored)
    own, *controls = map(_query, probe.queries())
    compare = probe.baseline and probe.baseline.compare
    return [f"Query: {own}", *(f"Baseline, for the {compare}: {each}" for each in controls)]


def _checks(board: Board) -> list[str]:
    lines = []
    for check in board.checks:
        lines.append(f"{check.number}. {inline(check.finding)}")
        notes = [
            f"An earlier result was retracted: {inline(old['reason'])}" for old in check.retractions
        ]
        indent = len(str(check.number)) + 2
        notes += [
            inline(f"{row.explanation.label}: {said}") for row, said in views_in_words(board, check)
        ]
        if check.probe:
            notes += _probe(check.probe)
        if result := check.result:
            source = f" ({inline(result['source'])})" if result["source"] else ""
            notes += [block(result["detail"], indent + 2)] if result["detail"] else []
            notes += [
                f"By {inline(result['created_by'])}, {utc_time(result['created_at'])}{source}"
            ]
        elif check.outcomes:
            notes += [f"Could not check: {inline(check.note)}" if check.note else "Not checked"]
        lines += [f"{' ' * indent}- {note}" for note in notes]
    return section("Checks", lines)


def as_markdown(board: Board, url: str | None) -> str:
    investigation, lesson = board.investigation, board.investigation.lesson or NO_LESSON
    ruled_out = [
        f"- **{inline(row.hypothesis.statement)}**: {inline(ground['reason'])}"
        f" ({utc_time(ground['created_at'])})"
        for row in board.ruled_out
        for ground in row.ruled_out_by[:1]
    ]
    learned = [f"- {block(lesson['text'], 2)}"] if lesson["text"] else []
    if lesson["fix"]:
        learned.append(f"- Fix ({FIX_WORKED[lesson['fix_worked']]}): {block(lesson['fix'], 2)}")
    lines = [
        f"# {inline(investigation.question)}",
        "",
        f"Started {utc_time(investigation.started_at)}."
        + (f" As it stood at {utc_time(board.as_of)}." if board.as_of else "")
        + (f" The full record: <{url}>" if url else ""),
        *_context(investigation),
        *_verdict(board),
        *_reviews(board),
        *section("Lesson", learned),
        *_explanations(board),
        *section("Ruled out", ruled_out),
        *_checks(board),
    ]
    return "\n".join(lines) + "\n"
