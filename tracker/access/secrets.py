"""Keys and invitation tokens are shown once and stored only as hashes."""

import hashlib
import secrets

KEY_PREFIX = "he_"
SHOWN_CHARS = len(KEY_PREFIX) + 8


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hash_secret(secret: str) -> str:
    # 256 random bits can't be guessed, so a slow password hash would buy nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
