"""Opens a file's layers before USD composes them, so that USD opens nothing by itself.

Each sublayer, reference and payload is pointed at the layer that was found for it within bounds.
One that was not points nowhere, and is a fault only if the composition comes to need it.
"""

import os
import re
from typing import Any

from pxr import Sdf, Tf

from ..files import Files, join, split
from ..interface import FileError

NOWHERE = "/dev/null/layer{}.usd"
MATERIALX_ATTRIBUTE = "irradia:materialx"  # Holds the document's location and the material's name.


def cause_of(error: Exception) -> tuple[str, int]:
    """What went wrong in one of USD's errors, which are long, and the line if it names one."""
    said = re.search(r" : '(.*?)'\s*(?:\n\s*Error in|$)", str(error), re.S)
    text = " ".join((said[1] if said else str(error)).split())
    line = re.search(r":(\d+):\d+: (.*)", text)
    return (line[2][:300], int(line[1])) if line else (text[:300], 0)


class Layers:
    def __init__(self, files: Files, path: str) -> None:
        self.files = files
        self.documents: dict[str, Any] = {}  # Of MaterialX, by location.
        self._locations: dict[str, str] = {}  # By identifier.
        self._open: dict[str, Any] = {}
        self._faults: list[tuple[str, str, FileError | None]] = []
        self._variables: dict[str, Any] = {}
        self._unread: list[Any] = []
        self.root = self._open_layer(path)
        while self._unread:
            self._redirect(self._unread.pop())

    def location_of(self, layer: Any) -> str:
        """As the user spelled its folder, which is what the boundary goes by."""
        return self._locations.get(layer.identifier, str(layer.identifier))

    def check(self, stage: Any) -> None:
        """Reports what the composition lacks."""
        out = self.files.out
        for error in map(str, stage.GetCompositionErrors()):
            if not (number := re.search(NOWHERE.format(r"(\d+)"), error)):
                out.warn(f"a part is left out: {' '.join(error.split())[:400]}")
                continue
            name, beside, fault = self._faults[int(number[1])]
            if fault:
                raise fault
            self.files.require(name, beside)
            out.warn(f"cannot find '{name}', so it is left out; put it beside this file")
        root = self.location_of(self.root)
        for location in sorted(map(self.location_of, stage.GetUsedLayers(False))):
            if not location.startswith("anon:") and split(location)[0] != split(root)[0]:
                self.files.note(location)

    def check_clips(self, prim: Any) -> None:
        """Value clips are layers that USD opens only as it needs their values."""
        for spec in prim.GetPrimStack():
            beside = self.location_of(spec.layer)
            for clips in spec.GetInfo("clips").values() if spec.HasInfo("clips") else ():
                assets = [*clips.get("assetPaths", ()), clips.get("manifestAssetPath")]
                names = [asset.path for asset in assets if asset]
                for name in filter(None, [*names, clips.get("templateAssetPath")]):
                    self._check_clip(name, beside, is_template=name not in names)

    def _check_clip(self, name: str, beside: str, is_template: bool) -> None:
        self.files.require(name, beside)
        found = self.files.find(name, beside)
        if found and len(split(found)) > 1:
            return
        as_written = os.path.join(os.path.dirname(split(beside)[0]), name)
        if "`" in name or (found and os.path.abspath(found) != os.path.abspath(as_written)):
            raise FileError(f"the value clip '{name}' is not where its name says; mend the name")
        if not found and not is_template:
            raise FileError(f"cannot find the value clip '{name}'; put it beside this file")

    def _open_layer(self, location: str) -> Any:
        disk, *members = split(location)
        identifier = join([os.path.abspath(disk), *members])
        if identifier in self._open:
            return self._open[identifier]
        last = split(location)[-1].lower()
        is_package = last.endswith(".usdz")
        own = self.files.first_member(location) if is_package else location
        layer = (
            self._stand_in_for(location) if last.endswith(".mtlx") else _read(identifier, location)
        )
        self._open[identifier] = layer
        self._locations[layer.identifier] = own
        self._variables = dict(layer.expressionVariables) | self._variables
        self._unread.append(layer)
        return layer

    def _redirect(self, layer: Any) -> None:
        beside = self.location_of(layer)
        for written in layer.GetCompositionAssetDependencies():
            if not written:
                continue
            name, target, fault = Sdf.Layer.SplitIdentifier(written)[0], None, None
            if Sdf.VariableExpression.IsExpression(name):
                name = str(Sdf.VariableExpression(name).Evaluate(self._variables).value or "")
            if found := self.files.find(name, beside):
                try:
                    target = self._open_layer(found).identifier
                except FileError as error:
                    fault = error
            if not target:
                target = NOWHERE.format(len(self._faults))
                self._faults.append((name, beside, fault))
            layer.UpdateCompositionAssetDependency(written, target)

    def _stand_in_for(self, location: str) -> Any:
        """usd-core lacks the plugin that reads MaterialX, so this has the prims that it makes."""
        try:
            from ..materialx import Document
        except ImportError:
            raise FileError("reading MaterialX takes: pip install materialx", location) from None
        self.files.note(location)
        document = self.documents[location] = Document(self.files, location)
        layer = Sdf.Layer.CreateAnonymous()
        layer.defaultPrim = "MaterialX"
        top = Sdf.PrimSpec(layer, "MaterialX", Sdf.SpecifierDef)
        materials = Sdf.PrimSpec(top, "Materials", Sdf.SpecifierDef)
        for name in document.materials:
            prim = Sdf.PrimSpec(
                materials, Tf.MakeValidIdentifier(name), Sdf.SpecifierDef, "Material"
            )
            mark = Sdf.AttributeSpec(prim, MATERIALX_ATTRIBUTE, Sdf.ValueTypeNames.StringArray)
            mark.default = [location, name]
        return layer


def _read(identifier: str, location: str) -> Any:
    if not split(location)[-1].lower().endswith((".usd", ".usda", ".usdc", ".usdz")):
        raise FileError("only USD and MaterialX files can be layers; convert it", location)
    try:
        layer = Sdf.Layer.FindOrOpen(identifier) or _read_untidy(identifier)
    except Tf.ErrorException as error:
        layer = _read_untidy(identifier)
        if not layer:
            cause, line = cause_of(error)
            raise FileError(f"USD cannot read the file: {cause}", location, line) from None
    if not layer:
        raise FileError("the file is not USD; check its contents and its extension", location)
    return layer


def _read_untidy(path: str) -> Any:
    """Text that USD refuses for a byte-order mark or padding, or for being named as binary."""
    if len(split(path)) > 1:
        return None
    with open(path, "rb") as file:
        if b"#usda" not in file.read(64):
            return None
        file.seek(0)
        text = file.read().rstrip(b"\0\x1a").decode("utf-8-sig", errors="replace")
    layer = Sdf.Layer.CreateAnonymous(".usda")
    try:
        return layer if layer.ImportFromString(text.lstrip() + "\n") else None
    except Tf.ErrorException:
        return None
