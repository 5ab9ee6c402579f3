"""Small files of each kind, and sending them."""

import struct
import zlib
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image


def image(kind="PNG", colour="teal", size=(40, 30)):
    Image.new("RGB", size, colour).save(saved := BytesIO(), kind)
    return saved.getvalue()


def huge_canvas(side=30_000):
    """A sound PNG of some 100 KB, which would take gigabytes to draw."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    packer, line = zlib.compressobj(), bytes(1 + side // 8)
    pixels = b"".join(packer.compress(line) for _ in range(side)) + packer.flush()
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def upload(name, content):
    return SimpleUploadedFile(name, content)
