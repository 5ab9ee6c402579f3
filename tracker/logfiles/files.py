"""The files under one folder, and their lines, a block at a time. No link is followed."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from tracker.logfiles.blocks import Block
from tracker.logfiles.clock import TimeSettings
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck, unreachable

MOST_FILES = 10_000
LINE_CHARS = 2**20
BLOCK_CHARS = 2**18
_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open} | {
    b"BZh%d" % level: bz2.open for level in range(1, 10)
}
# Read as text, these would match nothing, and a false zero could rule out the true cause.
_UNREADABLE = {
    b"\x28\xb5\x2f\xfd": "is compressed with zstd",
    b"\x04\x22\x4d\x18": "is compressed with lz4",
    b"PK\x03\x04": "is a zip archive",
    b"LPKSHHRH": "is a binary journal, which `journalctl -o json` can export",
    b"ElfFile\x00": "is a binary Windows event log",
}
_ROTATION = re.compile(r"[._-]?\d{4}-?\d\d-?\d\d(?:[T_.-]\d+)*|(?:\.\d+)?(?:\.(?:gz|bz2|xz))?$")
_LAST_REPEATED = re.compile(r"last message (repeated \d+ times)$")


@dataclass(frozen=True)
class Folder:
    root: Path
    times: TimeSettings = field(default_factory=TimeSettings)
    # A folder inside it that is never read.
    private: Path | None = None


class LogFile(NamedTuple):
    name: str
    path: Path
    size: int
    modified_at: float

    @property
    def family(self) -> str:
        """The name that it shares with its rotated copies."""
        return _ROTATION.sub("", self.name)


class Listing(NamedTuple):
    chosen: list[LogFile]
    others: list[LogFile]
    # Links among the chosen that lead to something that isn't read.
    links_out: list[str]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.chosen)


def _fail(error: OSError) -> None:
    raise unreachable(error)


def _walk(folder: Folder, deadline: Deadline) -> tuple[dict[str, LogFile], dict[str, Path]]:
    """The regular files, and the links."""
    files, links = {}, {}
    for parent, subfolders, names in os.walk(folder.root, onerror=_fail):
        deadline.check()
        subfolders[:] = [
            name for name in subfolders if name[0] != "." and Path(parent, name) != folder.private
        ]
        for path in (Path(parent, name) for name in (*subfolders, *names) if name[0] != "."):
            name = path.relative_to(folder.root).as_posix()
            if path.is_symlink():
                links[name] = path
            elif path.is_file():
                status = path.stat()
                files[name] = LogFile(name, path, status.st_size, status.st_mtime)
        if len(files) + len(links) > MOST_FILES:
            raise CouldNotCheck(f"it holds more than {MOST_FILES:,} files.")
    return files, links


def list_files(folder: Folder, pattern: str | None, deadline: Deadline) -> Listing:
    """A link that stays inside the folder is another name for what it points at."""
    files, links = _walk(folder, deadline)
    pattern, root = pattern or "*", folder.root.resolve()
    chosen, links_out = {name for name in files if fnmatchcase(name, pattern)}, []
    for link, path in links.items():
        target = Path(os.path.realpath(path))
        inside = target.relative_to(root).as_posix() if target.is_relative_to(root) else None
        behind = [name for name in files if inside and f"{name}/".startswith(f"{inside}/")]
        chosen |= {n for n in behind if fnmatchcase(link + n.removeprefix(inside or ""), pattern)}
        could_hold = target.is_dir() and (
            pattern[0] == "*" or fnmatchcase(link, _top(pattern, link))
        )
        if not behind and inside != "." and (could_hold or fnmatchcase(link, pattern)):
            links_out.append(link)
    return Listing(
        [files[name] for name in sorted(chosen)],
        [files[name] for name in sorted(files.keys() - chosen)],
        sorted(links_out),
    )


def _top(pattern: str, path: str) -> str:
    """As many of the pattern's first parts as `path` has."""
    return "/".join(pattern.split("/")[: path.count("/") + 1])


def _open_no_link(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))


def _as_text(file: LogFile, raw: Any, stack: ExitStack) -> io.TextIOWrapper:
    for mark, unpack in _PACKED.items():
        if raw.peek(8).startswith(mark):
            raw = stack.enter_context(unpack(raw))
    head = raw.peek(8)
    for mark, what in _UNREADABLE.items():
        if head.startswith(mark):
            raise CouldNotCheck(f"{file.name} {what}. Narrow `files`.")
    is_utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    return io.TextIOWrapper(raw, "utf-16" if is_utf16 else "utf-8-sig", "replace")


def _with_repeats_named(lines: list[str], previous: str) -> list[str]:
    """Rewrites the older syslog's "last message repeated" as the newer one says it."""
    named = []
    for line in lines:
        if found := _LAST_REPEATED.search(line):
            message = previous.partition(": ")[2] or previous
            line = f"{line[: found.start()]}message {found[1]}: [ {message}]"
        else:
            previous = line
        named.append(line)
    return named


def blocks_of(file: LogFile, deadline: Deadline) -> Iterator[Block]:
    """Whole lines, with no line break after the last."""
    number, previous = 1, ""
    try:
        with open(file.path, "rb", opener=_open_no_link) as raw, ExitStack() as stack:
            reader = _as_text(file, raw, stack)
            while text := reader.read(BLOCK_CHARS):
                deadline.check()
                if len(rest := reader.readline(LINE_CHARS)) == LINE_CHARS:
                    raise CouldNotCheck(f"{file.name} has a line of over 1 MB. Narrow `files`.")
                # A file that was emptied while open starts with NULs.
                text = (text + rest).removesuffix("\n").lstrip("\x00")
                if "last message repeated" in text:
                    text = "\n".join(_with_repeats_named(text.split("\n"), previous))
                yield (block := Block(number, text))
                number, previous = number + block.line_count, block.last_line
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise CouldNotCheck(f"{file.name} is unreadable or cut short.", error) from None
