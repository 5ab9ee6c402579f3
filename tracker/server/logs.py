"""The log: one JSON object on each line, with nothing in it that would let its reader in."""

import json
import logging
import re
from datetime import UTC, datetime

# Keys and tokens, and workspace ids, which unlike other ids are version 4 UUIDs.
_SECRETS = re.compile(
    r"he_[\w-]{8,}|(?<![\w-])[\w-]{43}(?![\w-])"
    r"|[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}"
)


def route_of(request: object) -> str | None:
    """The pattern and not the address, which may hold a token or what someone searched for."""
    match = getattr(request, "resolver_match", None)
    return match and f"/{match.route}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        entry = {"time": time, "level": record.levelname, "logger": record.name}
        if fields := getattr(record, "fields", None):
            return json.dumps({**entry, **fields})
        # Django's own line about a request quotes its address.
        request = getattr(record, "request", None)
        message = f"A request to {route_of(request)} failed." if request else record.getMessage()
        entry["message"] = _SECRETS.sub("[hidden]", message)
        if record.exc_info:
            entry["error"] = _SECRETS.sub("[hidden]", self.formatException(record.exc_info))
        return json.dumps(entry)


def has_something_to_add(record: logging.LogRecord) -> bool:
    """Django also logs a deliberate 503, which the request log has already shown."""
    return record.name != "django.request" or bool(record.exc_info)
