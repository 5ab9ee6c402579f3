"""Text that looks like a key or a password. A short list, since entropy would flag most ids."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import re2

from tracker.method.fields import UNSTORABLE
from tracker.method.hints import Notice

HIDDEN = "[hidden]"

_PASSWORD = r"(?:password|passwd|passphrase|[_.-]pass|[_.-]pwd)"
_TOKEN = r"(?:secret|token|api[_ -]?key|access[_-]?key|secret[_-]?key|account[_-]?key)"
_GIVEN = r"""\\?["']?[ \t]*(?:=>?|:)[ \t]*"""
# The one group of each is the secret. Those with a prefix also match when they are cut short.
_PATTERNS = [
    (
        "a private key",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|$))",
    ),
    ("a key of this server’s", r"\b(he_[\w-]{43})"),
    ("an AWS key", r"\b((?:AKIA|ASIA)[A-Z0-9]{12,})"),
    ("a GitHub or GitLab token", r"\b((?:gh[pousr]_|github_pat_|glpat-)[\w-]{12,})"),
    ("a Slack token", r"\b(xox[abeprs]-[\w-]{10,})"),
    ("a Slack webhook’s address", r"hooks\.slack\.com/services/([\w/]{12,})"),
    (
        "an API key",
        r"\b((?:sk-(?:ant-|proj-)[\w-]|sk-[A-Za-z0-9]{16}|[sr]k_(?:live|test)_|AIza|whsec_|npm_[A-Za-z0-9]{20})[\w+/=-]{12,})",
    ),
    ("a signed token", r"\b(eyJ[\w-]{8,}\.eyJ[\w.-]{8,})"),
    ("a password in an address", r"""://[^\s:/@"]*:([^\s/"]{3,})@"""),
    ("a bearer token", r"(?i:\bbearer|authorization\W{1,6}basic)[ \t]+([\w.~+/=-]{16,})"),
    ("a password", rf"""(?i:{_PASSWORD}){_GIVEN}\\?["']([^"'\\\n]{{4,}})"""),
    ("a password", rf"""(?i:{_PASSWORD})=([^\s"'&;,\\]{{4,}})"""),
    (
        "a password",
        rf"(?i:{_PASSWORD})(?:{_GIVEN}|[ \t]+(?:is|was)[ \t]+)"
        + r"""([^\s"'&;,\\]*\d[^\s"'&;,\\]*)""",
    ),
    ("a key or a token", rf"""(?i:{_TOKEN}){_GIVEN}\\?["']?([\w.~+/=-]{{12,}})"""),
]
_ANY = re2.compile("|".join(pattern for _, pattern in _PATTERNS))
# What people and programs write in a secret's place.
_STAND_IN = re2.compile(
    r"(?i)[$<{%\[*•].*|x+|null|none|true|false|redacted|(?:your|my)_\w+|.{0,3}|\d{1,5}\W*"
)
_ONLY_WORDS = re2.compile(r"[a-z_.-]+|[A-Z_]+")
_NAME = re.compile(rf"(?i).*(?:{_PASSWORD}|{_TOKEN})(?:_hash|_digest)?|pass|pwd")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def secrets_in(text: str) -> Iterator[Secret]:
    for found in _ANY.finditer(text):
        kind, value = _PATTERNS[found.lastindex - 1][0], found[found.lastindex]
        is_a_word = kind.endswith("token") and _ONLY_WORDS.fullmatch(value)
        if not (is_a_word or _STAND_IN.fullmatch(value)):
            yield Secret(kind, *found.span(found.lastindex))


def masked(text: str) -> str:
    # RE2 takes only what UTF-8 can hold.
    text = UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
    for secret in reversed(list(secrets_in(text))):
        text = text[: secret.start] + HIDDEN + text[secret.end :]
    return text


def names_a_secret(name: str) -> bool:
    """Of a column, or a field in a log."""
    return bool(_NAME.fullmatch(name[-100:]))


def _texts(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield f'{name}="{value}"' if names_a_secret(name) else value
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _texts(each, str(key))
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each, name)


def kind_of_secret_in(value: Any) -> str | None:
    """In text, or anywhere in JSON."""
    text = UNSTORABLE.sub("", "\n".join(_texts(value)))
    return next((each.kind for each in secrets_in(text)), None)


def secret_warnings(sent: Any) -> list[Notice]:
    if not (kind := kind_of_secret_in(sent)):
        return []
    message = (
        f"This holds what looks like {kind}, and everyone in the workspace can now read it. "
        "If it is one, have it changed, and ask an admin to redact it."
    )
    return [Notice(code="looks_like_a_secret", message=message)]
