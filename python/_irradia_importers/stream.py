"""The Writer whose messages src/formats/importer/stream.c reads.

    message   m SECTION aspect object | s SLOT (object | values) | d z_is_up seconds VARIANT* 0
              | w MESSAGE PATH line | e MESSAGE PATH line | q (t | f | r) NAME BESIDE | .
    object    KEY TYPE NAME values
    values    (PARAMETER value)* 0
    value     t TEXT | n format count data | N format | b count data | B count | o count link*
    link      l count | n object

Words in capitals are texts. A link's count is the position of an earlier `m` in the same reply.
The data of each `N` is a message of its own, after the one that it is in.
`b` is a file's contents, and `B` those of an earlier `b` again, so a picture is held only once.
"""

import importlib
import math
import os
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .interface import FileError, Instances, Link, Parameters, Request, Section, Slot
from .messages import Channel, complaint, count, number, text

# ir_format's numbers.
FORMATS = {"uint8": 1, "uint16": 2, "uint32": 3, "int32": 4, "int64": 5, "float32": 6, "float64": 7}
FORMAT_OF = {np.dtype(name): bytes([format]) for name, format in FORMATS.items()}
LARGE_ARRAY = 1 << 16
MOST_PLAIN_NUMBERS = 16  # So many may be a matrix rather than an array, and go as doubles.


class StreamWriter:
    def __init__(self, channel: Channel, is_whole_scene: bool = True) -> None:
        self._channel, self._is_whole_scene = channel, is_whole_scene
        self._large_arrays: list[Any] = []
        self._positions: dict[Link, bytes] = {}
        self._count = 0
        self._files: dict[bytes, int] = {}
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
        self._post(parts)
        link = Link(section, key)
        self._positions[link] = b"l" + count(self._count)
        self._count += 1
        return link

    def set(self, slot: Slot, parameters: Parameters) -> None:
        if not self._is_whole_scene:
            return
        parts = [b"s", text(slot)]
        if slot == "environment":
            self._object(slot, parameters, None, parts)
        else:
            self._values(slot, parameters, parts)
        self._post(parts)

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

    def _post(self, parts: list[Any]) -> None:
        self._channel.post(parts)
        while self._large_arrays:
            self._channel.post([self._large_arrays.pop(0)])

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
            elif isinstance(value, bytes):
                parts += text(name), *self._file(value)
            elif isinstance(value, Instances):
                parts += text(name), b"o", count(len(value.transforms)), self._instances(key, value)
            elif isinstance(value, list | tuple) and not value:
                continue
            elif isinstance(value, list | tuple) and isinstance(value[0], Link | Mapping):
                parts += text(name), b"o", count(len(value))
                self._links(f"{key}\n{name}", value, parts)
            else:
                parts += text(name), *self._numbers(value)
        parts.append(b"\0")

    def _numbers(self, value: Any) -> tuple[Any, ...]:
        array = np.asarray(value)
        is_plain = array.size <= MOST_PLAIN_NUMBERS or array.dtype not in FORMAT_OF
        array = np.ascontiguousarray(array, np.float64 if is_plain else None).reshape(-1)
        if array.size < LARGE_ARRAY:
            return b"n", FORMAT_OF[array.dtype], count(array.size), array.view(np.uint8).data
        self._large_arrays.append(array.view(np.uint8).data)
        return b"N", FORMAT_OF[array.dtype]

    def _file(self, contents: bytes) -> tuple[bytes, ...]:
        if contents in self._files:
            return b"B", count(self._files[contents])
        self._files[contents] = len(self._files)
        return b"b", count(len(contents)), contents

    def _instances(self, key: str, instances: Instances) -> Any:
        """What `_links` would write, made for all at once."""
        total, digits = len(instances.transforms), 10
        head = b"n" + text(f"{key}\n")[:-1]
        of = text("of") + b"o" + count(1) + self._positions[instances.of]
        transform = text("transform") + b"n" + FORMAT_OF[np.dtype(np.float64)] + count(12)
        middle = b"\0" + text("instance") + text(None) + of + transform
        rows = np.empty((total, len(head) + digits + len(middle) + 12 * 8 + 1), np.uint8)
        rows[:] = np.frombuffer(
            (head + b"0" * digits + middle).ljust(rows.shape[1], b"\0"), np.uint8
        )
        for place in range(len(str(total))):
            rows[:, len(head) + place] = np.arange(total) // 10**place % 10 + ord("0")
        matrices = np.ascontiguousarray(instances.transforms[:, :3], np.float64)
        rows[:, -12 * 8 - 1 : -1] = matrices.reshape(total, 12).view(np.uint8)
        return rows.reshape(-1).data

    def _links(self, key: str, links: Sequence[Link | Parameters], parts: list[Any]) -> None:
        for i, link in enumerate(links):
            if isinstance(link, Link):
                parts.append(self._positions[link])
            else:
                parts.append(b"n")
                self._object(f"{key} {i}", link, None, parts)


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
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:600]
    where = f"{os.path.basename(place.filename)}:{place.lineno}"
    return complaint(b"e", f"the file cannot be read ({cause}, at {where}); export it again")


def serve_requests(importer: str) -> None:
    channel, is_confined = Channel(), False
    while texts := channel.receive():
        if (folder := texts.pop()) and not is_confined:
            importlib.import_module(f"{__package__}.sandbox").read_only_from(folder)
            is_confined = True
        try:
            module = importlib.import_module(f"{__package__}.{importer}")
            with np.errstate(all="ignore"):
                request = _request(texts)
                module.read(request, StreamWriter(channel, request.is_whole_scene))
            channel.send([b"."])
        except Exception as error:
            channel.send(_failure(error))
