"""The socket to Irradia. A message is its size in 64 bits, and then that many bytes."""

from __future__ import annotations

import os
import struct
from typing import Any

SOCKET = 3
count = struct.Struct("=Q").pack
number = struct.Struct("=d").pack


def text(value: str | None) -> bytes:
    """It ends in a NUL, and an empty one stands for none."""
    return os.fsencode(value or "").replace(b"\0", b"?") + b"\0"


def complaint(kind: bytes, message: str, path: str | None = None, line: int = 0) -> list[Any]:
    return [kind, text(message), text(path), count(line)]


class Channel:
    def __init__(self) -> None:
        self._in = os.fdopen(SOCKET, "rb", closefd=False)
        self._out = os.fdopen(SOCKET, "wb", 1 << 16, closefd=False)

    def post(self, parts: list[Any]) -> None:
        """Sends bytes, and flat views of bytes, as one message, perhaps later."""
        self._out.write(count(sum(map(len, parts))))
        self._out.writelines(parts)

    def send(self, parts: list[Any]) -> None:
        self.post(parts)
        self._out.flush()

    def receive(self) -> list[str]:
        """The texts of Irradia's next message, or none if it has gone."""
        size = self._in.read(8)
        if len(size) < 8:
            return []
        texts = self._in.read(struct.unpack("=Q", size)[0])
        return [os.fsdecode(one) for one in texts.split(b"\0")[:-1]]
