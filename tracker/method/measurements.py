"""A measured result, and how it stands to a significance level. Nothing here computes a test."""

import re
from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tracker.method import fields
from tracker.method.confidence import EvidenceType
from tracker.method.hints import Notice

_LARGEST = 1e100
_RATIO = re.compile(r"(?i:(?:odds|hazard|risk|rate)[ _-]ratio|relative[ _]risk)|^(?:OR|HR|RR)\b")
Quantity = Annotated[fields.Number, Field(ge=-_LARGEST, le=_LARGEST)]
Count = Annotated[int, Field(ge=1, le=10**15), BeforeValidator(fields.not_a_boolean)]


def figure(value: float) -> str:
    """As it was given, with no digit added or lost."""
    return f"{value + 0:.15g}".replace("-", "−", int(value < 0))


class Measurement(BaseModel):
    # A misspelt `p_value` must not vanish.
    model_config = ConfigDict(extra="forbid", defer_build=True)

    metric: fields.Name
    estimate: Quantity | None = None
    low: Quantity | None = None
    high: Quantity | None = None
    unit: fields.OptionalName = None
    p_value: fields.Probability | None = None
    p_is_bound: bool = Field(
        False, description="For p < p_value.", exclude_if=lambda is_bound: not is_bound
    )
    n: Count | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        given = self.numbers
        if not given and self.p_value is None:
            raise ValueError("Give an estimate, an interval or a p-value")
        if self.p_is_bound and not self.p_value:
            raise ValueError("A bound on the p-value must be above 0")
        if given != sorted(given):
            raise ValueError("The interval must run from low to high, and hold the estimate")
        return self

    @property
    def numbers(self) -> list[float]:
        return [each for each in (self.low, self.estimate, self.high) if each is not None]

    @property
    def interval(self) -> str:
        if self.low is None:
            return "" if self.high is None else f"up to {figure(self.high)}"
        return (
            f"at least {figure(self.low)}"
            if self.high is None
            else f"{figure(self.low)} to {figure(self.high)}"
        )

    @property
    def amount(self) -> str:
        """Like "2.1 pp (0.4 to 3.8)"."""
        unit = f"{'' if self.unit == '%' else ' '}{self.unit}" if self.unit else ""
        if self.estimate is None:
            return self.interval and self.interval + unit
        return figure(self.estimate) + unit + (self.interval and f" ({self.interval})")

    @property
    def test(self) -> str:
        sign = "<" if self.p_is_bound else "="
        p_value = None if self.p_value is None else f"p {sign} {figure(self.p_value)}"
        return ", ".join(filter(None, (p_value, f"n = {self.n:,}" if self.n else None)))

    @property
    def no_effect(self) -> float:
        """Going by its name, since nothing else says that it is a ratio."""
        is_ratio = _RATIO.search(self.metric) or self.unit in ("×", "x")
        return 1 if is_ratio and min(self.numbers, default=0) > 0 else 0

    def in_words(self) -> str:
        return f"{self.metric}: {', '.join(filter(None, (self.amount, self.test)))}"


class Side(StrEnum):
    BELOW = "below"
    AT = "at"
    ABOVE = "above"
    UNKNOWN = "not known to be below"


def side_of(measured: Measurement, level: float | None) -> Side | None:
    if (p_value := measured.p_value) is None or level is None:
        return None
    if measured.p_is_bound:
        return Side.BELOW if p_value <= level else Side.UNKNOWN
    return Side.AT if p_value == level else Side.BELOW if p_value < level else Side.ABOVE


def against_level(measured: Measurement, level: float | None, planned: float | None) -> str:
    """`planned` is the level when testing began, which an amendment may since have replaced."""
    if measured.p_value is None:
        return "No p-value"
    now, then = side_of(measured, level), side_of(measured, planned)
    said = f"{now} the level of {figure(level)}" if level is not None else "no level on record"
    if planned is not None and then != now:
        said += f", but {then} the {figure(planned)} that was planned"
    elif planned is None and level is not None:
        said += ", which was set after testing began"
    return said[0].upper() + said[1:]


def overstated(evidence_type: str, measured: Measurement, *levels: float | None) -> list[Notice]:
    """A warning where support is claimed from a p-value above one of `levels`."""
    p_value = measured.p_value
    missed = [each for each in levels if each is not None and side_of(measured, each) == Side.ABOVE]
    if evidence_type != EvidenceType.SUPPORTING or p_value is None or not missed:
        return []
    message = (
        f"This is recorded as supporting, but its p-value of {figure(p_value)} is above the "
        f"significance level of {figure(min(missed))}. By the plan it is not a positive result."
    )
    return [Notice(code="p_value_above_level", message=message)]
