"""Checking that an export's files are whole, and are what its attachments say."""

import hashlib

from tracker.method import limits
from tracker.method.files import PIECE_BYTES, plain_name
from tracker.models import Attachment, FilePiece


class ExportedFiles:
    """Takes the pieces in their order, and then the attachments."""

    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        self.attached: set[str] = set()
        self._digest, self._size = hashlib.sha256(), 0

    def take_piece(self, piece: FilePiece) -> None:
        if piece.number == 0:
            self._digest, self._size = hashlib.sha256(), 0
        if self._size != piece.number * PIECE_BYTES or len(piece.data) > PIECE_BYTES:
            raise ValueError("a piece of a file is missing or out of place")
        self._digest.update(piece.data)
        self._size += len(piece.data)
        if self._digest.hexdigest() == piece.sha256 and self._size <= limits.FILE_BYTES:
            self.sizes[piece.sha256] = self._size

    def take_attachment(self, attachment: Attachment) -> None:
        if attachment.name != plain_name(attachment.name):
            raise ValueError("a file's name holds control characters")
        if (attachment.width or 1) * (attachment.height or 1) > limits.IMAGE_PIXELS:
            raise ValueError(f"{attachment.name} is too large an image to show")
        if not attachment.removed_at:
            if self.sizes.get(attachment.sha256) != attachment.size:
                raise ValueError(f"the content of {attachment.name} is missing or damaged")
            self.attached.add(attachment.sha256)

    def bytes_besides(self, held: set[str]) -> int:
        return sum(self.sizes[sha256] for sha256 in self.attached - held)
