import base64
import hmac
import time

from django.test import Client

from tests.conftest import PASSWORD
from tracker.models import AccessEvent


def sign_in(username, password=PASSWORD, client=None):
    client = client or Client()
    sent = {"login": username, "password": password}
    return client, client.post("/accounts/login/", sent, follow=True)


def gets_in(client, path="/w/team/"):
    return client.get(path).status_code == 200


def logged(event_type):
    return list(AccessEvent.objects.filter(event_type=event_type).order_by("sequence"))


def totp(secret, steps_ahead=0):
    """RFC 6238, written out, so that it doesn't share a mistake with the library."""
    counter = (int(time.time()) // 30 + steps_ahead).to_bytes(8)
    digest = hmac.digest(base64.b32decode(secret), counter, "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"
