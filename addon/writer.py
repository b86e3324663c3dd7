"""The importers' Writer over a live scene, which gets only what has changed."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

import irradia
from _irradia_importers.interface import Link, Parameters, Section, Slot

Edit = Callable[[irradia.Scene], object]


def _is_same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_is_same(a[name], b[name]) for name in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_is_same, a, b))
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    return bool(a == b)


class LiveWriter:
    """It only lists the edits, so that Blender's thread never waits for a render to stop."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # Blender's, by those that the members have in the scene.
        self._members: dict[Link, str] = {}
        self._written: dict[Link | str, Parameters] = {}
        self._seen: set[Link] = set()
        self._edits: list[Edit] = []
        self._warnings: dict[str, bool] = {}  # Whether each has been given.

    def take_edits(self) -> list[Edit]:
        edits, self._edits = self._edits, []
        return edits

    def take_warnings(self) -> list[str]:
        fresh = [message for message, is_given in self._warnings.items() if not is_given]
        self._warnings = dict.fromkeys(self._warnings, True)
        return fresh

    def sweep(self) -> None:
        """Removes the members that have not been written since the last sweep."""
        for link in [link for link in self._members if link not in self._seen]:
            self._assign(f"{link.section}.{self._members.pop(link)}", None)
            del self._written[link]
        self._seen.clear()

    def add(
        self, section: Section, key: str, parameters: Parameters, name: str | None = None
    ) -> Link:
        link = Link(section, key)
        self._seen.add(link)
        if link in self._members:
            self._update(link, f"{section}.{self._members[link]}", parameters)
            return link
        member = self._members[link] = f"n{len(self.names)}"  # Blender's names have dots.
        self.names[member], self._written[link] = name or "", parameters
        self._assign(f"{section}.+", {**parameters, "name": member})
        return link

    def set(self, slot: Slot | str, parameters: Parameters) -> None:
        if slot in self._written:
            self._update(slot, slot, parameters)
        else:
            self._written[slot] = parameters
            self._assign(slot, parameters)

    def _update(self, key: Link | str, path: str, new: Parameters) -> None:
        old, self._written[key] = self._written[key], new
        if old.get("type") != new.get("type"):
            return self._assign(path, new)
        for name in old.keys() | new.keys():
            if not _is_same(old.get(name), new.get(name)):
                self._assign(f"{path}.{name}", new.get(name))

    def _assign(self, path: str, value: Any) -> None:
        value = self._with_names(value)
        self._edits.append(lambda scene: scene.__setitem__(path, value))

    def _with_names(self, value: Any) -> Any:
        if isinstance(value, Link):
            return self._members[value]
        if isinstance(value, Mapping):
            return {name: self._with_names(one) for name, one in value.items()}
        if isinstance(value, list):
            return [self._with_names(one) for one in value]
        return value

    def describe(self, *, z_is_up: bool, seconds: float = 0, variants: Sequence[str] = ()) -> None:
        pass

    def warn(self, message: str) -> None:
        self._warnings.setdefault(message, False)

    # These are the user's own paths, so they may lead anywhere.

    def find_file(self, name: str, beside: str | None = None) -> str | None:
        return name if os.path.isfile(name) else None

    require_file = find_file

    def find_texture(self, name: str, beside: str | None = None) -> str | None:
        if not os.path.isfile(name):
            self.warn(f"the image {name} is missing; try File > External Data > Find Missing Files")
        return self.find_file(name)
