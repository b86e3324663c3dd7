"""The files that a document names, on disk or inside a USDZ package.

A location is a path, or USD's `package.usdz[member]`, in which the member may be such a one too.
"""

import io
import posixpath
from typing import Any

from .interface import FileError, Writer


def split(location: str) -> list[str]:
    """The path on disk, and then the member of each package."""
    outer, bracket, inner = location.partition("z[" if "z[" in location else "Z[")
    if not (outer.lower().endswith(".usd") and inner.endswith("]")):
        return [location]
    return [outer + bracket[0], *split(inner[:-1])]


def join(parts: list[str]) -> str:
    return "[".join(parts) + "]" * (len(parts) - 1)


class Files:
    def __init__(self, out: Writer) -> None:
        self.out = out
        self._packages: dict[str, Any] = {}
        self._pictures: dict[str, bytes] = {}

    def find(self, name: str, beside: str) -> str | None:
        """None for one that is missing or out of bounds."""
        first, *members = split(name)
        disk, *packages = split(beside)
        found = packages and self._find_member(first, [disk, *packages[:-1]], packages[-1])
        location = found or self.out.find_file(first, disk)
        for member in members:
            location = location and self._find_member(member, split(location), "")
        return location

    def require(self, name: str, beside: str) -> None:
        """Ends the import if it is out of bounds, and else counts it in the scene's identity."""
        self.out.require_file(split(name)[0], split(beside)[0])

    def note(self, location: str) -> None:
        """Counts a file that has been found in the scene's identity."""
        self.require(location, "no folder")

    def read(self, location: str) -> bytes:
        *outer, member = split(location)
        if outer:
            return bytes(self._package(join(outer)).read(member))
        with open(location, "rb") as file:
            return file.read()

    def first_member(self, package: str) -> str:
        """The location of a package's root layer."""
        return join([*split(package), *self._package(package).namelist()[:1]])

    def picture(self, name: str, beside: str) -> dict[str, Any] | None:
        """The `path` or `data` of an image. None after a warning."""
        location = self.find(name, beside)
        if location and len(split(location)) > 1:
            if location not in self._pictures:
                self._pictures[location] = self.read(location)
            return {"data": self._pictures[location]}
        path = self.out.find_texture(name, split(beside)[0])
        return {"path": path} if path else None

    def _package(self, location: str) -> Any:
        import zipfile  # It is slow to load.

        if location not in self._packages:
            is_nested = len(split(location)) > 1
            try:
                package = zipfile.ZipFile(
                    io.BytesIO(self.read(location)) if is_nested else location
                )
            except zipfile.BadZipFile:
                cause = "the package is damaged or cut short; copy or export it again"
                raise FileError(cause, location) from None
            self._packages[location] = package
        return self._packages[location]

    def _find_member(self, name: str, package: list[str], beside: str) -> str | None:
        """As a file on disk is found: in any letter case, and else by its last part alone."""
        members = self._package(join(package)).NameToInfo
        name = name.replace("\\", "/")
        paths = [
            posixpath.normpath(posixpath.join(at, name)) for at in (posixpath.dirname(beside), "")
        ]
        found = next((path for path in paths if path in members), None)
        if not found:
            by_last = {posixpath.basename(member).lower(): member for member in members}
            by_case = {member.lower(): member for member in members}
            found = by_case.get(paths[0].lower()) or by_last.get(posixpath.basename(name).lower())
        return join([*package, found]) if found else None
