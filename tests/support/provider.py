"""A real OpenID Connect provider on loopback."""

import os
from contextlib import contextmanager
from unittest.mock import patch

import requests
from oidc_provider_mock import run_server_in_thread


class Provider:
    def __init__(self, url):
        self.url = url

    def knows(self, subject, groups=(), **claims):
        claims = {"preferred_username": subject, "groups": list(groups), **claims}
        requests.put(f"{self.url}/users/{subject}", json=claims, timeout=30).raise_for_status()

    def vouch(self, client, subject, **sent):
        """Takes Django's test client there and back."""
        there = client.post("/accounts/sso/", sent)["Location"]
        back = requests.post(there, {"sub": subject}, allow_redirects=False, timeout=30)
        self.callback = back.headers["Location"].removeprefix("http://testserver")
        return client.get(self.callback, follow=True)


@contextmanager
def providing():
    with patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"), run_server_in_thread() as server:
        yield Provider(f"http://localhost:{server.server_port}")
