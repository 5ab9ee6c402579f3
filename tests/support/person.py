"""Someone at a live server's pages, without a browser."""

import re

import requests

PASSWORD = "correct horse battery"


def add_superuser(installation, username="operator"):
    command = ("createsuperuser", "--noinput", "--username", username, "--email", "")
    installation.run(*command, DJANGO_SUPERUSER_PASSWORD=PASSWORD)


def submit(session, url, fields, at=None):
    """Fills in the form at `url`, and sends it there or to `at`."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', session.get(url).text)[1]
    return session.post(at or url, {**fields, "csrfmiddlewaretoken": token})


def sign_in(server, username="operator", password=PASSWORD):
    """The session, and the page that answered."""
    session, fields = requests.Session(), {"login": username, "password": password}
    return session, submit(session, f"{server.url}/accounts/login/", fields)
