"""What workers and challengers send back, and putting it on the board."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from tracker.actions.investigations import runs
from tracker.actions.investigations.results import put_unrated_observation
from tracker.method import fields, limits
from tracker.method.errors import Refusal
from tracker.method.probes import Measurement
from tracker.models import Look, Run

MOST_SURPRISES = 4


class Surprise(BaseModel):
    text: fields.Statement
    look: int = Field(description="The number that heads the answer to your look.")


class CheckProbe(BaseModel):
    check: int
    probe: Measurement | None = None
    cannot: fields.OptionalStatement = Field(
        None, description="With no probe: what data is lacking."
    )


class Report(BaseModel):
    probes: list[CheckProbe] = Field([], max_length=2 * limits.PROBES_AT_ONCE)
    surprises: list[Surprise] = Field([], max_length=MOST_SURPRISES)


class Challenge(BaseModel):
    surprises: list[Surprise] = Field([], max_length=MOST_SURPRISES)
    explains_findings: list[int] = Field(description="The leading findings that it accounts for.")
    fits_when: bool
    fits_whom: bool
    is_shown_to_be_the_origin: bool
    objection: fields.OptionalStatement = None
    missing_data: list[fields.Statement] = Field([], max_length=5)

    @property
    def veto(self) -> str | None:
        failings = {
            "It doesn't account for when the trouble began.": self.fits_when,
            "It doesn't account for whom the trouble hit.": self.fits_whom,
            "The data doesn't show that it is where the trouble started.": (
                self.is_shown_to_be_the_origin
            ),
        }
        said = [failing for failing, passes in failings.items() if not passes]
        return " ".join(filter(None, [*said, self.objection])) or None


def check_surprises(surprises: list[Surprise], looks: Mapping[int, Look]) -> None:
    for surprise in surprises:
        if surprise.look not in looks:
            own = ", ".join(map(str, looks)) or "none"
            raise Refusal(f"A surprise must cite one of your own looks. They are: {own}.")


def record_surprises(run: Run, surprises: list[Surprise], looks: Mapping[int, Look]) -> None:
    """They are left unrated, so they inform the next round and decide nothing."""
    for surprise in surprises:
        with runs.within_run(run) as board:
            if not any(fields.is_same_text(c.question, surprise.text) for c in board.checks):
                where = f"look {surprise.look}, at {looks[surprise.look].query.source}"
                put_unrated_observation(board, surprise.text, where)
