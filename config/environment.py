"""Reading settings. A bad value is noted for the system check, which explains it."""

import ipaddress
import os
import secrets
import sys
import tempfile
from collections.abc import Callable
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import environ
import platformdirs
from dotenv.parser import Binding, parse_stream
from filelock import FileLock

from tracker.method.encodings import encoding_of

Value = TypeVar("Value")

problems: list[str] = []


def _read_dotenv(file: Path) -> None:
    """A line that can't be read stops the start, since it may be one that closes a door."""
    content = file.read_bytes()
    text = content.decode(encoding_of(content) or "utf-8", "replace")
    values = {}
    for line in parse_stream(StringIO(text, newline=None)):
        if line.error or (line.key and (line.value is None or "\0" in line.original.string)):
            sys.exit(f"Line {_number_of(line)} of {file} can't be read. Write it as NAME=value.")
        if line.key:
            values[line.key] = line.value or ""
    os.environ.update({**values, **os.environ})


def _number_of(line: Binding) -> int:
    """The parser counts from the blank lines before it."""
    text = line.original.string
    return line.original.line + text[: len(text) - len(text.lstrip())].count("\n")


def open_data_dir() -> Path:
    """Make the data folder, private to this user, and read the `.env` in it."""
    default = platformdirs.user_data_path("hypothesis-tracker", appauthor=False)
    folder = Path(os.environ.get("DATA_DIR") or default).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        sys.exit(f"DATA_DIR must be a folder this user can write to. {folder}: {error.strerror}.")
    if (dotenv := folder / ".env").is_file():
        _read_dotenv(dotenv)
    return folder


def read(name: str, parse: Callable[[str], Value], default: Value, expected: str) -> Value:
    text = os.environ.get(name, "").strip()
    try:
        return parse(text) if text else default
    except (ValueError, KeyError):
        # The value itself stays out of the message: it may hold a password.
        problems.append(f"{name} must be {expected}.")
        return default


def stored_secret(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        with FileLock(folder / "setup.lock"):
            if not path.exists():
                handle, draft = tempfile.mkstemp(dir=folder)
                with os.fdopen(handle, "w") as file:
                    file.write(secrets.token_urlsafe(64))
                    file.flush()
                    os.fsync(handle)
                Path(draft).replace(path)
    return path.read_text().strip()


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def model_name(text: str) -> str:
    provider, _, name = text.partition(":")
    if provider not in ("anthropic", "openai") or not name:
        raise ValueError
    return text


def web_address(text: str) -> str:
    if urlsplit(text).scheme not in ("http", "https") or not urlsplit(text).hostname:
        raise ValueError
    return text


def flag(text: str) -> bool:
    words = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
    return words[text.lower()]


def long_secret(text: str) -> str:
    if len(text) < 50:
        raise ValueError
    return text


def _listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def host_names(text: str) -> list[str]:
    names = _listed(text)
    if any("/" in name or (":" in name and not name.endswith("]")) for name in names):
        raise ValueError
    return names


def hosts_and_ports(text: str) -> list[str]:
    for entry in (entries := _listed(text)):
        url = urlsplit(f"//{entry}")
        if not url.hostname or url.netloc != entry or url.port == 0 or set("@* ") & set(entry):
            raise ValueError
    return entries


def networks(text: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    return [ipaddress.ip_network(entry, strict=False) for entry in _listed(text)]


def origin(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/") or url.query:
        raise ValueError
    netloc = url.netloc.lower()
    if url.port == {"http": 80, "https": 443}[url.scheme]:
        netloc = netloc.rpartition(":")[0]
    return f"{url.scheme}://{netloc}"


def database(text: str) -> dict[str, Any]:
    if urlsplit(text).scheme not in ("postgres", "postgresql", "sqlite"):
        raise ValueError
    config = environ.Env.db_url_config(text)
    if config.get("NAME") in ("", ":memory:"):
        raise ValueError
    return config


def mail_server(text: str) -> dict[str, Any]:
    if urlsplit(text).scheme not in environ.Env.EMAIL_SCHEMES:
        raise ValueError
    return environ.Env.email_url_config(text)


def second_factor_rule(text: str) -> str:
    return "passwords" if text.lower() == "passwords" else "everyone" if flag(text) else "nobody"


def long_token(text: str) -> str:
    if len(text) < 20:
        raise ValueError
    return text


def issuer(text: str) -> str:
    """Tokens are trusted for coming over TLS, so only this machine may do without."""
    url = urlsplit(web_address(text))
    if url.scheme != "https" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ValueError
    return text.rstrip("/")
