"""What an uploaded file is, judged by its bytes, and so how a page may show it."""

import codecs
import hashlib
import re
import unicodedata
import warnings
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePosixPath
from typing import IO

from tracker.method import limits
from tracker.method.errors import InvalidField, TooLarge
from tracker.method.hints import Notice
from tracker.method.wording import quoted

PIECE_BYTES = 256 * 1024


class Shown(StrEnum):
    PNG = "png"
    JPEG = "jpeg"
    GIF = "gif"
    WEBP = "webp"
    TABLE = "table"
    TEXT = "text"
    DOWNLOAD = "download"


IMAGES = (Shown.PNG, Shown.JPEG, Shown.GIF, Shown.WEBP)
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_TABLE_ENDINGS = (".csv", ".tsv")
_TEXT_ENDINGS = (".txt", ".md", ".log", ".json", ".yaml", ".yml", ".sql", ".py", ".r", ".tex")
# Controls, and the marks that reverse text so that one ending reads as another.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def size_in_words(size: int) -> str:
    for unit, name in ((2**30, "GB"), (2**20, "MB"), (2**10, "KB")):
        if size >= unit:
            return f"{round(size / unit, 1):g} {name}"
    return f"{size} byte{'s' * (size != 1)}"


def media_type(shown_as: str) -> str:
    """Nothing but a checked image gets a type that a browser would open."""
    return f"image/{shown_as}" if shown_as in IMAGES else "application/octet-stream"


def plain_name(name: str) -> str:
    # macOS keeps accents apart from their letters in a file's name, and keyboards don't.
    return unicodedata.normalize("NFC", _UNSEEN.sub("", name)).strip()


@dataclass
class Upload:
    content: IO[bytes]
    name: str
    size: int
    sha256: str
    shown_as: Shown = Shown.DOWNLOAD
    width: int | None = None
    height: int | None = None
    warnings: list[Notice] = field(default_factory=list)

    def only_download(self, code: str, why: str) -> None:
        message = f"{quoted(self.name)} {why}, so it is kept as a download and not shown."
        self.warnings.append(Notice(code=code, message=message))


def _look_as_image(upload: Upload) -> None:
    """Reads its header, and never its pixels."""
    from PIL import Image  # Slow to load, and most processes never need it.

    # Pillow refuses at twice its limit, and only warns below that.
    Image.MAX_IMAGE_PIXELS = limits.IMAGE_PIXELS // 2
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    try:
        image = Image.open(upload.content, formats=[each.upper() for each in IMAGES])
        image.verify()
    except Image.DecompressionBombError:
        megapixels = limits.IMAGE_PIXELS // 10**6
        upload.only_download("image_too_large", f"has more than {megapixels} megapixels")
    except (OSError, SyntaxError, ValueError, EOFError, IndexError):
        if upload.name.lower().endswith(_IMAGE_ENDINGS):
            upload.only_download("mislabelled_file", "is damaged, or not the image its name says")
    else:
        # Phones save a JPEG with more pictures inside, which Pillow calls MPO.
        upload.shown_as = Shown.JPEG if image.format == "MPO" else Shown(str(image.format).lower())
        upload.width, upload.height = image.size


def _look_as_text(upload: Upload) -> None:
    ending = PurePosixPath(upload.name).suffix.lower()
    if ending not in (*_TABLE_ENDINGS, *_TEXT_ENDINGS):
        return
    upload.content.seek(0)
    start = upload.content.read(1024)
    if b"\x00" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        upload.only_download("mislabelled_file", "is not the text that its name says")
    else:
        upload.shown_as = Shown.TABLE if ending in _TABLE_ENDINGS else Shown.TEXT


def examine(content: IO[bytes], name: str | None) -> Upload:
    name, size = plain_name(name or "") or "file", content.seek(0, 2)
    if size > limits.FILE_BYTES:
        most = size_in_words(limits.FILE_BYTES)
        raise TooLarge(f"{quoted(name)} is larger than the {most} that a file may be.")
    if not size:
        raise InvalidField("file", f"{quoted(name)} is empty.")
    content.seek(0)
    digest = hashlib.sha256()
    while piece := content.read(PIECE_BYTES):
        digest.update(piece)
    upload = Upload(content, name, size, digest.hexdigest())
    content.seek(0)
    _look_as_image(upload)
    if upload.shown_as == Shown.DOWNLOAD and not upload.warnings:
        _look_as_text(upload)
    return upload
