"""UsdLux, whose intensities are radiances, or with `normalize` radiances times an area."""

import re
from typing import Any

import numpy as np
from pxr import UsdLux

from ..files import split
from .shapes import AXES, Y_TO_Z
from .stage import Matrix, Moment

AREA_LIGHTS = ("RectLight", "DiskLight", "CylinderLight")
HALF_TURN = np.diag([-1.0, 1, -1, 1])  # About y.

# Takes a shape that faces +y to one that faces -z.
FACE_DOWN_Z = Y_TO_Z.T


class Light:
    def __init__(self, moment: Moment, prim: Any, matrix: Matrix) -> None:
        """`matrix` leads to metres, or within a prototype to the stage's units."""
        self._moment, self._prim, self._matrix = moment, prim, matrix
        self.kind = prim.GetTypeName()
        self._scales = np.linalg.norm(matrix[:3, :3], axis=0)
        self._radiance = max(self._get("intensity"), 0) * 2 ** self._get("exposure")
        self._color = np.maximum(self._get("color"), 0)
        has_temperature = self._get("enableColorTemperature")
        self._temperature = self._get("colorTemperature") if has_temperature else None
        self._cone = (
            self._get("shaping:cone:angle", 180) if self._is_set("shaping:cone:angle") else 180
        )
        self.is_shape = self.kind in AREA_LIGHTS and self._cone >= 90

    def _attribute(self, name: str) -> Any:
        """Files from before 2021 have no "inputs:"."""
        new, old = self._prim.GetAttribute(f"inputs:{name}"), self._prim.GetAttribute(name)
        return (
            old if old and old.HasAuthoredValue() and not (new and new.HasAuthoredValue()) else new
        )

    def _is_set(self, name: str) -> bool:
        attribute = self._attribute(name)
        return bool(attribute and attribute.HasAuthoredValue())

    def _get(self, name: str, default: Any = 0) -> Any:
        attribute = self._attribute(name)
        value = attribute.Get(self._moment.time) if attribute else None
        return default if value is None else value

    def _picture(self) -> dict[str, Any] | None:
        file = self._moment.filename(self._attribute("texture:file"))
        return self._moment.files.picture(file.name, file.beside) if file else None

    def _areas(self) -> tuple[float, float]:
        """Its surface, and what is seen of that from its axis."""
        x, y, z = self._scales
        radius = abs(self._get("radius"))
        if self.kind == "SphereLight":
            disk = np.pi * (radius * self._scales.mean()) ** 2
            return 4 * disk, disk
        if self.kind == "CylinderLight":
            outline = radius * (y + z) * abs(self._get("length")) * x
            return np.pi * outline, outline
        flat = (
            np.pi * radius**2
            if self.kind == "DiskLight"
            else abs(self._get("width") * self._get("height"))
        )
        return flat * x * y, flat * x * y

    def _power(self) -> float:
        """Its radiance times its surface."""
        area = self._areas()[0]
        return float(self._radiance * (self._moment.metres**2 if self._get("normalize") else area))

    def lamp(self) -> dict[str, Any]:
        position = self._matrix[:3, 3]
        forward = -self._matrix[:3, 2] / (self._scales[2] or 1)
        common = {"color": self._color, "temperature": self._temperature, "from": position}
        aimed = common | {"at": position + forward}
        if self.kind == "DistantLight":
            angle = min(max(self._get("angle"), 0), 180)
            is_irradiance = self._get("normalize") or angle == 0
            spread = 1 if is_irradiance else np.pi * np.sin(np.radians(angle / 2)) ** 2
            sun = {"type": "sun", "size": angle} if angle > 0 else {"type": "directional"}
            return aimed | sun | {"irradiance": self._radiance * spread}
        area, seen = self._areas()
        lamp = {
            "intensity": self._power() * (seen / area if area else 1 / 4),
            "radius": 0 if self._get("treatAsPoint") else np.sqrt(seen / np.pi),
        }
        if file := self._moment.filename(self._attribute("shaping:ies:file")):
            path = self._moment.files.find(file.name, file.beside)
            if path and len(split(path)) == 1:
                lamp |= {"ies": path, "at": position + forward, "up": self._matrix[:3, 1]}
            else:
                self._moment.warn(self._prim, f"'{file.name}' is left out; put it beside this file")
        if self._cone >= 180:
            return common | lamp | {"type": "point"}
        inner = self._cone * (1 - np.clip(self._get("shaping:cone:softness"), 0, 1))
        return aimed | lamp | {"type": "spot", "angle": self._cone, "inner_angle": inner}

    def shape(self) -> dict[str, Any] | None:
        """A glowing one, which the camera does not see, and which blocks no light."""
        area = self._areas()[0]
        if not area > 0:
            return None
        color: Any = self._color
        if self.kind == "RectLight" and (picture := self._picture()):
            color = {
                "type": "image",
                "wrap": "clamp",
                "factor": color,
                "scale": (-1, 1),
                "offset": (1, 0),
            } | picture
        material = {
            "type": "glass",
            "thin": True,
            "ior": 1,
            "nested": False,
            "emission": color,
            "emission_strength": self._power() / area,
            "temperature": self._temperature,
            "sides": "front",
            "hide": True,
        }
        shape: dict[str, Any] = {"type": "disk", "radius": abs(self._get("radius"))}
        if self.kind == "RectLight":
            shape = {"type": "quad", "size": np.abs([self._get("width"), self._get("height")])}
        elif self.kind == "CylinderLight":
            shape |= {"type": "cylinder", "height": abs(self._get("length")), "caps": False}
        turn = AXES["X"] if self.kind == "CylinderLight" else FACE_DOWN_Z
        return shape | {"material": material, "transform": self._matrix @ turn}

    def is_blenders_plain_world(self) -> bool:
        """Which it exports with every model."""
        file = self._moment.filename(self._attribute("texture:file"))
        return bool(file and re.search(r"(^|/)color_[0-9A-F]{6}\.(exr|hdr)$", file.name))

    def environment(self) -> dict[str, Any]:
        tint = UsdLux.BlackbodyTemperatureAsRgb(self._temperature) if self._temperature else 1
        strength = self._radiance * self._color * np.array(tint)
        picture = self._picture()
        if not picture:
            return {"type": "constant", "strength": strength}
        if self._get("texture:format") not in ("automatic", "latlong"):
            self._moment.warn(self._prim, "its picture is taken as latitude and longitude")
        pole = self._moment.get(self._prim, "poleAxis", "Y")
        has_z_pole = pole == "Z" or (pole == "scene" and self._moment.z_is_up)
        turn = np.eye(4)
        turn[:3, :3] = self._matrix[:3, :3] / np.where(self._scales > 0, self._scales, 1)
        # USD has +z in the middle of the picture. Irradia has -z, and then stands it upright.
        turn = turn @ (Y_TO_Z if has_z_pole else np.eye(4)) @ HALF_TURN
        upright = Y_TO_Z if self._moment.z_is_up else np.eye(4)
        return {"type": "image", "strength": strength, "transform": upright.T @ turn} | picture
