import time

GIVE_UP_SECONDS = 90


def eventually(ask, *arguments):
    """The first true answer. The limit only ends a test that would otherwise hang."""
    give_up_at = time.monotonic() + GIVE_UP_SECONDS
    while not (answer := ask(*arguments)):
        assert time.monotonic() < give_up_at, "It never happened."
        time.sleep(0.05)
    return answer
