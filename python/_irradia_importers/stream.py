"""The Writer whose messages src/formats/importer/stream.c reads.

    message   m SECTION aspect object | s SLOT (object | values) | d z_is_up seconds VARIANT* 0
              | w MESSAGE PATH line | e MESSAGE PATH line | q (t | f | r) NAME BESIDE | .
    object    KEY TYPE NAME values
    values    (PARAMETER (t TEXT | n format count data | o count link*))* 0
    link      l count | n object

Capitals are texts. A link's count is the position of an earlier `m` since the last request.
"""

import importlib
import math
import os
import struct
import traceback
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .interface import FileError, Link, Parameters, Request, Section, Slot
from .messages import Channel, complaint, count, number, text

# ir_format's numbers.
FORMATS = {"uint8": 1, "uint16": 2, "uint32": 3, "int32": 4, "int64": 5, "float32": 6, "float64": 7}
FORMAT_OF = {np.dtype(name): bytes([format]) for name, format in FORMATS.items()}
MOST_PLAIN_NUMBERS = 16  # So many may be a matrix rather than an array, and go as doubles.


class StreamWriter:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._positions: dict[Link, bytes] = {}
        self._count = 0
        self._warned: set[str] = set()
        self._answers: dict[tuple[bytes, str, str | None], str | None] = {}

    def add(
        self, section: Section, key: str, parameters: Parameters, name: str | None = None
    ) -> Link:
        aspect = 0.0
        if section == "cameras":
            parameters = dict(parameters)
            aspect = parameters.pop("aspect", None) or 0.0
        parts = [b"m", text(section), number(aspect)]
        self._object(f"{section} {key}", parameters, name, parts)
        self._channel.post(parts)
        link = Link(section, key)
        self._positions[link] = b"l" + count(self._count)
        self._count += 1
        return link

    def set(self, slot: Slot, parameters: Parameters) -> None:
        parts = [b"s", text(slot)]
        if slot == "environment":
            self._object(slot, parameters, None, parts)
        else:
            self._values(slot, parameters, parts)
        self._channel.post(parts)

    def describe(self, *, z_is_up: bool, seconds: float = 0, variants: Sequence[str] = ()) -> None:
        names = map(text, filter(None, variants))
        self._channel.send([b"d", bytes([z_is_up]), number(seconds), *names, b"\0"])

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._channel.post(complaint(b"w", message))

    def find_texture(self, name: str, beside: str | None = None) -> str | None:
        return self._ask(b"t", name, beside)

    def find_file(self, name: str, beside: str | None = None) -> str | None:
        return self._ask(b"f", name, beside)

    def require_file(self, name: str, beside: str | None = None) -> str | None:
        return self._ask(b"r", name, beside)

    def _ask(self, question: bytes, name: str, beside: str | None) -> str | None:
        key = (question, name, beside)
        if key not in self._answers:
            self._channel.send([b"q", question, text(name), text(beside)])
            self._answers[key] = self._channel.receive()[0] or None
        return self._answers[key]

    def _object(self, key: str, parameters: Parameters, name: str | None, parts: list[Any]) -> None:
        parts += text(key), text(parameters["type"]), text(name or parameters.get("name"))
        self._values(key, parameters, parts)

    def _values(self, key: str, parameters: Parameters, parts: list[Any]) -> None:
        for name, value in parameters.items():
            if value is None or name in ("type", "name"):
                continue
            if isinstance(value, Link | Mapping):
                value = [value]
            if isinstance(value, str | os.PathLike):
                parts += text(name), b"t", text(os.fspath(value))
            elif isinstance(value, list | tuple) and not value:
                continue
            elif isinstance(value, list | tuple) and isinstance(value[0], Link | Mapping):
                parts += text(name), b"o", count(len(value))
                self._links(f"{key}\n{name}", value, parts)
            else:
                parts += text(name), b"n", *_numbers(value)
        parts.append(b"\0")

    def _links(self, key: str, links: Sequence[Link | Parameters], parts: list[Any]) -> None:
        for i, link in enumerate(links):
            if isinstance(link, Link):
                parts.append(self._positions[link])
            else:
                parts.append(b"n")
                self._object(f"{key} {i}", link, None, parts)


def _numbers(value: Any) -> tuple[Any, ...]:
    if isinstance(value, bytes):
        return FORMAT_OF[np.dtype(np.uint8)], count(len(value)), value
    array = np.asarray(value)
    is_plain = array.size <= MOST_PLAIN_NUMBERS or array.dtype not in FORMAT_OF
    array = np.ascontiguousarray(array, np.float64 if is_plain else None).reshape(-1)
    return FORMAT_OF[array.dtype], count(array.size), array.view(np.uint8).data


def _request(texts: list[str]) -> Request:
    path, bits, variant, scene, animation, whole, pixels = texts
    (time,) = struct.unpack("=d", count(int(bits)))
    choices = (variant or None, scene or None, animation or None)
    return Request(path, None if math.isnan(time) else time, *choices, bool(whole), int(pixels))


def _failure(error: Exception) -> list[Any]:
    if isinstance(error, FileError):
        return complaint(b"e", str(error), error.path, error.line)
    if isinstance(error, MemoryError):
        return complaint(b"e", "reading the file takes more memory than the limit; simplify it")
    if isinstance(error, RecursionError):
        return complaint(b"e", "the file nests its parts too deeply; flatten it")
    if isinstance(error, ImportError):
        return complaint(b"e", f"the library cannot be loaded ({error}); install it again")
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:600]
    where = f"{os.path.basename(place.filename)}:{place.lineno}"
    return complaint(b"e", f"the file cannot be read ({cause}, at {where}); export it again")


def serve_requests(importer: str) -> None:
    channel = Channel()
    while texts := channel.receive():
        try:
            module = importlib.import_module(f"{__package__}.{importer}")
            with np.errstate(all="ignore"):
                module.read(_request(texts), StreamWriter(channel))
            channel.send([b"."])
        except Exception as error:
            channel.send(_failure(error))
