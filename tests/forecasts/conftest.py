from tests.reviews.conftest import lead, manager, researcher  # noqa: F401
