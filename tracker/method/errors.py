"""Refusals. Each message says what to do next, and each door shows it in its own form."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails


class Refusal(Exception):
    status = 400
    retry_after: int | None = None

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class Unauthenticated(Refusal):
    status = 401


class NotAllowed(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    """The request is well formed but against the rules, given the record as it stands."""

    status = 409


class CouldNotCheck(Conflict):
    """A source gave no answer to rely on. `for_operator` may name addresses, so no board has it."""

    def __init__(self, reason: str, for_operator: object = "") -> None:
        super().__init__(reason)
        self.reason, self.for_operator = reason, str(for_operator)


def unreachable(cause: object) -> CouldNotCheck:
    return CouldNotCheck("it could not be reached.", cause)


class TooLarge(Refusal):
    status = 413


class InvalidField(Refusal):
    status = 422

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class TooManyRequests(Refusal):
    status = 429
    retry_after: int

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(Refusal):
    status = 503
    retry_after: int

    def __init__(self, message: str, retry_after: int = 2) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def plain_message(problem: ErrorDetails) -> str:
    return problem["msg"].removeprefix("Value error, ")


def describe(error: ValidationError) -> str:
    """Bad input as one line, each problem led by its field."""
    return " ".join(
        f"{'.'.join(map(str, problem['loc']))}: {plain_message(problem)}.".removeprefix(": ")
        for problem in error.errors()
    )
