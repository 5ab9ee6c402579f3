"""The JSON that a board's rows hold. Ids and times are strings, as they are stored."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict


class Signed(TypedDict):
    created_by: str
    created_at: str


class Cell(TypedDict):
    rating: str
    after_the_fact: bool
    # It predicted the outcome, and had excluded another.
    survived: bool
    moves_confidence: bool
    evidence_id: str | None


class Ruling(Signed):
    evidence_id: str
    reason: str


class StoredThreshold(TypedDict):
    outcome: str
    op: str
    value: float


class StoredQuery(TypedDict):
    source: str
    query: str
    files: str | None
    since: str | None
    until: str | None
    exclude: NotRequired[str | None]


class StoredBaseline(TypedDict):
    compare: str
    query: str | None
    exclude: str | None
    files: str | None
    since: str | None
    until: str | None


class StoredProbe(StoredQuery):
    baseline: NotRequired[StoredBaseline]
    thresholds: list[StoredThreshold]
    otherwise: str | None


class StoredReading(StoredQuery):
    value: float
    excerpt: str
    read_at: str
    measured: NotRequired[float | None]
    baseline_value: NotRequired[float | None]


class Result(Signed):
    outcome: str | None
    detail: str | None
    source: str | None
    credibility: str
    relevance: str
    update_confidence: bool
    reading: StoredReading | None


class RetractedResult(Result):
    reason: str
    retracted_by: str
    retracted_at: str
    # The probe that gave it, which runs pass over while it is unchanged.
    probe: NotRequired[StoredProbe | None]


class Remark(TypedDict):
    """Something that the gate lacks, or a caution, about one explanation."""

    explanation_id: str
    code: str
    message: str


class CausalNode(TypedDict):
    id: str
    label: str


CausalLink = TypedDict("CausalLink", {"from": str, "to": str, "check_ids": list[str]})


class CausalGraph(TypedDict):
    nodes: list[CausalNode]
    links: list[CausalLink]


class Verdict(Signed):
    result: Literal["found", "not_found"]
    provisional: bool
    summary: str
    cause_ids: list[str]
    causes: list[str]
    causal_graph: CausalGraph | None
    check_ids: list[str]
    checked: list[str]
    unreachable: list[str]
    missing: list[Remark]
    # Release 1.0.0 kept none.
    cautions: NotRequired[list[Remark]]
    # A signed-in person gave it. Release 1.0.0 didn't say.
    by_person: NotRequired[bool]
    amendments: list[str]
    leans_on_retracted: bool


class LapsedVerdict(Verdict):
    reason: str


class Lesson(TypedDict):
    text: str | None
    fix: str | None
    fix_worked: bool | None


class StoredLead(TypedDict):
    kind: str
    text: str
    statement: str | None
    is_warning: bool
    page: str
    created_at: str


NO_LESSON: Lesson = {"text": None, "fix": None, "fix_worked": None}
