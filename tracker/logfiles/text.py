"""A log's text as a person sees it, and the fields of a line."""

import json
import re
from typing import Any

from tracker.method.secrets import masked

Entry = dict[str, Any]

# As a terminal gets them, and as rsyslog writes them down.
_COLOUR = re.compile(r"(?:\x1b|#033)\[[0-?]*[ -/]*[@-~]")
_CODED = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[2-7][0-9a-fA-F]")
_SPELLED = {'\\"': '"', "\\/": "/", "\\n": " ", "\\r": " ", "\\t": "\t"}
_PAIR = re.compile(r'\b([A-Za-z_][\w.-]*)=(?:"((?:[^"\\]|\\.)*)"|([^\s,;"]+))')
_SYSLOG = re.compile(r"^\S.{13,34}?\d(?:Z)? (?P<host>[\w.-]+) (?P<program>[\w./-]+)(?:\[\d+\])?: ")
_REQUEST = re.compile(
    r'\b(?P<method>GET|POST|PUT|PATCH|DELETE|HEAD) (?P<route>/[^\s?"]*)\S*(?: HTTP/[\d.]+)?"?'
    r" (?P<status>[1-5]\d\d)\b"
)
MESSAGE_FIELDS = (
    *("message", "msg", "MESSAGE", "log", "body", "Body", "event", "text", "textPayload"),
    *("@m", "@mt", "@message", "Message", "short_message", "fields.message", "record.message"),
)


def without_colour(text: str) -> str:
    # One character is found many times faster than several.
    has_colour = "\x1b" in text or ("#" in text and "#033" in text)
    return _COLOUR.sub("", text) if has_colour else text


def _decoded(found: re.Match[str]) -> str:
    text = json.loads('"' + found[0].replace("\\x", "\\u00") + '"')
    return text.encode(errors="replace").decode().replace("\n", " ")


def unescaped(text: str) -> str:
    """With JSON's escapes undone, and still as many lines."""
    if "\\" not in text:
        return text
    # Set aside, so that the backslash it stands for doesn't start another escape.
    text = text.replace("\\\\", "\ufdd0")
    for escape, meant in _SPELLED.items():
        text = text.replace(escape, meant)
    return _CODED.sub(_decoded, text).replace("\ufdd0", "\\")


def entry_of(line: str) -> Entry | None:
    """The line's JSON object, if that is what it is."""
    if not line.startswith("{"):
        return None
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def value_in(entry: Entry, name: str) -> Any:
    """A name with dots may also be a path."""
    if name in entry or "." not in name:
        return entry.get(name)
    first, _, rest = name.partition(".")
    inner = entry.get(first)
    return value_in(inner, rest) if isinstance(inner, dict) else None


def message_in(entry: Entry) -> str | None:
    for name in MESSAGE_FIELDS:
        value = value_in(entry, name)
        # The journal gives a message with colour in it as a list of bytes.
        if name == "MESSAGE" and isinstance(value, list):
            value = bytes(n % 256 for n in value if isinstance(n, int)).decode(errors="replace")
        if isinstance(value, str):
            text = value.encode(errors="replace").decode()
            return without_colour(text).rstrip("\r\n").replace("\n", " ")
    return None


def as_seen(line: str) -> str:
    """One line, to show. It is masked here, since a cut could hide what marks a secret."""
    if '"MESSAGE"' in line and (entry := entry_of(line)):
        line = json.dumps({**entry, "MESSAGE": message_in(entry)}, ensure_ascii=False)
    return masked(without_colour(unescaped(line) if '{"' in line or '="' in line else line))


def _flattened(entry: Entry, prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in entry.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            flat |= _flattened(value, f"{prefix}{name}.")
        elif value is not None:
            flat[prefix + name] = str(value)
    return flat


def request_in(text: str) -> dict[str, str]:
    return found.groupdict() if (found := _REQUEST.search(text)) else {}


def fields_of(line: str) -> dict[str, str]:
    """From JSON, key=value pairs, a syslog header or a web server's request."""
    if entry := entry_of(line):
        return _flattened(entry)
    line = without_colour(line)
    header = found.groupdict() if (found := _SYSLOG.match(line)) else {}
    pairs = {name: quoted or bare for name, quoted, bare in _PAIR.findall(line)}
    return header | request_in(line) | pairs
