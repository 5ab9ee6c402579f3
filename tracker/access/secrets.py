"""A secret that we only check is stored as a hash. One that we must use again is encrypted."""

import base64
import hashlib
import secrets

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

KEY_PREFIX = "he_"
SHOWN_CHARS = len(KEY_PREFIX) + 8


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hash_secret(secret: str) -> str:
    # 256 random bits can't be guessed, so a slow password hash would buy nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _cipher() -> Fernet:
    key = salted_hmac("sealed secrets", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(secret: str) -> str:
    """With `SECRET_KEY`, so that a copy of the database alone doesn't give it away."""
    return _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str | None:
    """None if it was sealed under another `SECRET_KEY`."""
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return None
