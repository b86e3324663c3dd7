"""What an importer is given. It is a module with `read(request: Request, out: Writer) -> None`.

To show another time or variant, `read` is called again, in the same process or a new one, and
writes everything again. What keeps its key keeps its identity, and the user's edits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Section = Literal["objects", "shapes", "materials", "textures", "media", "lights", "cameras"]
Slot = Literal["environment", "image", "render", "stage"]

# A `type` and its parameters, in the words of docs/scene-reference.md. A value is a number, flag or
# text; a sequence or NumPy array of numbers; `bytes`; a Link; a nested mapping, for an object that
# nothing else uses; or a list of the last two. A transform is 4x4, and multiplies column vectors.
# None leaves a parameter unset. Numbers are clamped to the parameter's range.
Parameters = Mapping[str, Any]


class FileError(Exception):
    """Refuses the file. The message says what is wrong and what to do, and follows its path."""

    def __init__(self, message: str, path: str | None = None, line: int = 0) -> None:
        super().__init__(message)
        self.path, self.line = path, line


@dataclass(frozen=True)
class Link:
    """An object that has been written."""

    section: Section
    key: str


@dataclass(frozen=True)
class Instances:
    """Stands for a list of `instance` shapes, of which there may be millions."""

    of: Link
    transforms: Any  # (N, 4, 4)


@dataclass(frozen=True)
class Request:
    path: str
    time: float | None  # Seconds from the start of the animation. None is the file's own default.
    variant: str | None
    scene: str | None
    animation: str | None
    is_whole_scene: bool  # If not, it is placed in another: cameras and slots are ignored.
    pixels: int  # The picture's longer side, as far as it is known yet.


class Writer(Protocol):
    def add(
        self, section: Section, key: str, parameters: Parameters, name: str | None = None
    ) -> Link:
        """Writes an object, after all that it links to.

        `key` is unique in the section, and the same at every time. `name` is what users see, and
        may repeat. "objects" and "lights" stand in the world; "shapes" only where a group or
        instance places them. The first camera is the default, and its `aspect`, the width of its
        picture over the height, shapes the image.
        """

    def set(self, slot: Slot, parameters: Parameters) -> None:
        """Replaces the environment, or sets the settings that the user has not."""

    def describe(self, *, z_is_up: bool, seconds: float = 0, variants: Sequence[str] = ()) -> None:
        """Due once. `seconds` is the animation's length, and 0 for a file that holds still."""

    def warn(self, message: str) -> None:
        """Repeats are dropped."""

    # A file may lead only to the files that these give. `name` is as the file writes it, and is
    # looked for as other readers do, from the folder of `beside`, or else of the request's path.

    def find_texture(self, name: str, beside: str | None = None) -> str | None:
        """None, after a warning, for a picture that is missing, out of bounds or unsupported."""

    def find_file(self, name: str, beside: str | None = None) -> str | None:
        """None, with no warning, for a file that is missing or out of bounds."""

    def require_file(self, name: str, beside: str | None = None) -> str | None:
        """None for one that is missing. One that is out of bounds ends the import with an error."""
