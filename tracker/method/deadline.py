"""The time that is left for asking a source."""

import time

from tracker.method.errors import CouldNotCheck


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._at = seconds, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0, self._at - time.monotonic())

    def missed(self) -> CouldNotCheck:
        return CouldNotCheck(f"no answer within {self.seconds:g} seconds.")

    def check(self) -> None:
        if not self.left:
            raise self.missed()
