from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support.agent import Agent


@pytest.fixture(scope="session")
def two_servers(install):
    """Two separate server processes on one database, so that a race is between processes."""
    installation = install(REQUESTS_PER_MINUTE="0")
    with installation.serve("--workers", 1) as one, installation.serve("--workers", 1) as two:
        yield one, two


@pytest.fixture(scope="session")
def pair(two_servers):
    """An agent at each server, sharing a key."""
    key = two_servers[0].installation.key("races")
    return [Agent(key, url=server.url) for server in two_servers]


def at_once(*tasks):
    start = Barrier(len(tasks))

    def run(task):
        start.wait()
        return task()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))
