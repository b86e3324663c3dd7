"""USD, which Pixar's library composes. docs/importers.md lists what is read and what is not."""

from ..files import Files
from ..interface import Request, Writer
from .stage import open_stage
from .walk import Walk


def read(request: Request, out: Writer) -> None:
    files = Files(out)
    stage = open_stage(request.path, request.variant, files)
    out.describe(z_is_up=stage.z_is_up, seconds=stage.seconds, variants=stage.variants)
    Walk(stage.at(request.time, files), request.is_whole_scene).write()
