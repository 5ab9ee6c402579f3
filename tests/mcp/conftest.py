import pytest

from tests.support.mcp_client import over_http


@pytest.fixture
def mcp(live_server, api):
    """Over HTTP, with the same key as `api`. Its label is `the-key`."""
    with over_http(live_server.url, api.key) as session:
        yield session
