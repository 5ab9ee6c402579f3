"""Who a comment or a review's note names."""

from tracker.actions.journal import Journal
from tracker.method.hints import Notice
from tracker.queries.participants import mentioned_in


def who_is_mentioned(journal: Journal, text: str | None) -> list[str]:
    """Warns of a name that nobody here has."""
    known, unknown = mentioned_in(journal.workspace, text or "")
    if unknown:
        listed = ", ".join(f"@{name}" for name in unknown)
        message = f"Nobody here goes by {listed}, so that reached no one."
        journal.warnings.append(Notice(code="unknown_mention", message=message))
    return known
