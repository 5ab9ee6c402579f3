"""How many random cases the long property tests try."""

import os


def share_of(cases):
    """All of them, unless CASE_SHARE asks for more, or for fewer as CI's second pass does."""
    return round(cases * float(os.environ.get("CASE_SHARE", 1)))
