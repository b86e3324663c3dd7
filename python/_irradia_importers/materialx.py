"""MaterialX documents. Opened by itself, one shows each of its materials on a ball."""

import math
import re
from collections.abc import Hashable
from typing import Any

import MaterialX as mx
import numpy as np

from .files import Files
from .interface import FileError, Request, Writer
from .shading.graph import Filename, Port, to_working_space
from .shading.patterns import Shading
from .shading.shaders import material_of

DEEPEST_INCLUDE = 64
BRIGHTEST_IN_STUDIO = 4  # A lamp's own radiance would be white on white.
BALL_SPACING = 2.4  # Radii.


class DocumentNode:
    def __init__(self, element: Any, location: str) -> None:
        self._element, self._location = element, location
        self.key: Hashable = (location, element.getNamePath())
        self.category: str = element.getCategory()
        self.type: str = element.getType()

    def input(self, name: str) -> Any:
        port = self._element.getInput(name)
        return self._value_of(port) if port else None

    def _value_of(self, port: Any) -> Any:
        if port.hasInterfaceName() and port.getInterfaceInput():
            return self._value_of(port.getInterfaceInput())
        output = port.getConnectedOutput() if port.hasAttribute("nodegraph") else None
        if output:
            return self._value_of(output)
        if node := port.getConnectedNode():
            return Port(DocumentNode(node, self._location), port.getAttribute("output") or "out")
        text, type = port.getValueString(), port.getType()
        if type == "filename":
            beside = port.getActiveSourceUri() or self._location
            name = port.getResolvedValueString() if text else ""
            return Filename(name, beside, port.getActiveColorSpace())
        if type == "string" or not text:
            return text or None
        try:
            words = text.replace(",", " ").split()
            numbers = np.array([{"true": 1, "false": 0}.get(word, word) for word in words], float)
        except ValueError:
            cause = f"'{port.getNamePath()}' is '{text[:60]}', which is not a {type}"
            raise FileError(cause, self._location) from None
        if not type.startswith("color"):
            return numbers
        return to_working_space(
            np.resize(numbers, max(len(numbers), 3)), port.getActiveColorSpace()
        )


def _parse(document: Any, files: Files, location: str, including: list[str]) -> None:
    if location in including or len(including) > DEEPEST_INCLUDE:
        raise FileError("the document includes itself; remove one of the includes", location)

    def include(target: Any, name: Any, *_: object) -> None:
        name = name.asString()
        files.require(name, location)
        found = files.find(name, location)
        if not found:
            files.out.warn(f"cannot find '{name}', so it is left out; put it beside this file")
            return
        _parse(target, files, found, [*including, location])
        target.setSourceUri(found)

    options = mx.XmlReadOptions()
    options.readXIncludeFunction = include
    text = files.read(location).rstrip(b"\0\x1a").decode("utf-8-sig", errors="replace")
    if "<materialx" not in text:
        raise FileError("the file is not MaterialX; check its contents and its extension", location)
    try:
        mx.readFromXmlString(document, text, mx.FileSearchPath(), options)
    except (mx.ExceptionParseError, mx.Exception) as error:
        place = re.search(r"\((.*) at character (\d+)\)", str(error))
        line = text.encode()[: int(place[2])].count(b"\n") + 1 if place else 0
        cause = f"the XML is not valid: {place[1] if place else error}"
        raise FileError(cause, location, line) from None


class Document:
    def __init__(self, files: Files, location: str) -> None:
        self._document = mx.createDocument()  # Its elements only last as long as it does.
        _parse(self._document, files, location, [])
        for graph in (self._document, *self._document.getNodeGraphs()):
            graph.flattenSubgraphs()  # The document's own definitions of nodes.
        nodes = [DocumentNode(node, location) for node in self._document.getNodes()]
        names = [node.getName() for node in self._document.getNodes()]
        named = dict(zip(names, nodes, strict=True))

        # Each material's surface and displacement shaders. With no material, each shader is one.
        self.materials: dict[str, tuple[Any, Any]] = {
            name: (_shader(node, "surfaceshader"), _shader(node, "displacementshader"))
            for name, node in named.items()
            if node.category == "surfacematerial"
        } or {name: (node, None) for name, node in named.items() if node.type == "surfaceshader"}


def _shader(material: DocumentNode, name: str) -> Any:
    port = material.input(name)
    return port.node if isinstance(port, Port) else None


def read(request: Request, out: Writer) -> None:
    files = Files(out)
    document = Document(files, request.path)
    if not document.materials:
        raise FileError("the document has no material or surface shader")
    if request.scene:
        if request.scene not in document.materials:
            known = ", ".join(f"'{name}'" for name in document.materials)[:600]
            raise FileError(f"there is no material '{request.scene}'; the file has {known}")
        document.materials = {request.scene: document.materials[request.scene]}
    out.describe(z_is_up=False)
    columns = math.ceil(math.sqrt(len(document.materials)))
    for i, (name, (surface, displacement)) in enumerate(document.materials.items()):
        shading = Shading(name, files)
        parameters = material_of(shading, surface, 1)
        material = out.add("materials", name, parameters, name)
        luminance = parameters.get("emission_luminance")
        if isinstance(luminance, np.ndarray) and luminance[0] > BRIGHTEST_IN_STUDIO:
            out.set("image", {"exposure": "auto", "background": "env"})
        if displacement:
            shading.warn("displacement is left out where a document is not part of a USD scene")
        center = BALL_SPACING * np.array([i % columns, 0, -(i // columns)])
        out.add("objects", name, {"type": "sphere", "center": center, "material": material}, name)
