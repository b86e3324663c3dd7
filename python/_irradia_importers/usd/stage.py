"""The composed stage, with its variants chosen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom

from ..files import Files
from ..interface import FileError, Writer
from ..shading.graph import Filename
from .layers import Layers

Matrix = NDArray[np.float64]  # 4x4, for column vectors.
MOST_VARIANTS_NAMED = 30


def matrix_of(matrix: Any) -> Matrix:
    return np.array(matrix).T


@dataclass(frozen=True)
class Moment:
    """The stage at one time, and where it is written."""

    stage: Any
    time: Any
    metres: float  # In one of its units.
    z_is_up: bool
    layers: Layers
    files: Files
    out: Writer

    def get(self, prim: Any, name: str, default: Any = None) -> Any:
        attribute = prim.GetAttribute(name)
        value = attribute.Get(self.time) if attribute else None
        return default if value is None else value

    def array(self, prim: Any, name: str, dtype: Any = None) -> NDArray[Any]:
        return np.atleast_1d(np.asarray(self.get(prim, name, ()), dtype))

    def filename(self, attribute: Any) -> Filename | None:
        value = attribute.Get(self.time) if attribute else None
        if not isinstance(value, Sdf.AssetPath) or not value.path:
            return None
        specs = attribute.GetPropertyStack(self.time)
        given = (s for s in specs if s.HasDefaultValue() or s.HasInfo("timeSamples"))
        beside = self.layers.location_of(next(given, specs[0]).layer)
        return Filename(value.path, beside, attribute.GetColorSpace())

    def warn(self, prim: Any, message: str) -> None:
        self.out.warn(f"{prim.GetPath()}: {message}")


def refuse(prim: Any, cause: str) -> FileError:
    return FileError(f"{prim.GetPath()}: {cause}; export it again")


class Stage:
    def __init__(self, layers: Layers, variant: str | None) -> None:
        self.layers, self.variant = layers, variant
        self.usd = Usd.Stage.Open(layers.root)
        self.usd.SetEditTarget(self.usd.GetSessionLayer())
        self.variants = self._list_variants()
        for choice in self._split(variant) if variant else ():
            self._choose(choice)
        layers.check(self.usd)
        self.z_is_up = bool(UsdGeom.GetStageUpAxis(self.usd) == "Z")
        self._start, end = self._time_range()
        self._rate = self.usd.GetTimeCodesPerSecond() or 24
        self.seconds = float(end - self._start) / self._rate

    def at(self, seconds: float | None, files: Files) -> Moment:
        time = Usd.TimeCode(self._start + (seconds or 0) * self._rate)
        metres = UsdGeom.GetStageMetersPerUnit(self.usd)
        if not 0 < metres < np.inf:
            raise FileError(f"metersPerUnit is {metres}; make it a length above 0")
        return Moment(self.usd, time, metres, self.z_is_up, self.layers, files, files.out)

    def _time_range(self) -> tuple[float, float]:
        if self.usd.HasAuthoredTimeCodeRange():
            return self.usd.GetStartTimeCode(), self.usd.GetEndTimeCode()
        times = [t for layer in self.usd.GetUsedLayers(False) for t in layer.ListAllTimeSamples()]
        return min(times, default=0), max(times, default=0)

    def _offers(self) -> Iterator[tuple[Any, str, str]]:
        """Each prim, variant set and variant. Those inside instances cannot be chosen."""
        for prim in self.usd.TraverseAll():
            if prim.HasVariantSets():
                for name in prim.GetVariantSets().GetNames():
                    for variant in prim.GetVariantSet(name).GetVariantNames():
                        yield prim, name, variant

    def _list_variants(self) -> list[str]:
        pairs = list(dict.fromkeys((name, variant) for _, name, variant in self._offers()))
        names = [variant for _, variant in pairs]
        return [v if names.count(v) == 1 else f"{name}={v}" for name, v in pairs]

    def _split(self, text: str) -> list[str]:
        is_position = text.isdecimal() and text not in self.variants
        if is_position and int(text) < len(self.variants):
            return [self.variants[int(text)]]
        return [choice.strip() for choice in text.split(",")]

    def _choose(self, choice: str) -> None:
        """NAME, SET=NAME, or /PRIM{SET=NAME}."""
        one_prim = re.fullmatch(r"(/.*)\{(.*)\}", choice)
        path, rest = one_prim.groups() if one_prim else ("", choice)
        wanted_set, _, wanted = (part.strip() for part in rest.rpartition("="))
        found = [
            (prim.GetPath(), name)
            for prim, name, variant in self._offers()
            if variant == wanted
            and wanted_set in ("", name)
            and path in ("", prim.GetPath().pathString)
        ]
        if not found:
            known = ", ".join(f"'{name}'" for name in self._list_variants()[:MOST_VARIANTS_NAMED])
            raise FileError(f"there is no variant '{choice[:100]}'; the file has {known or 'none'}")
        with Sdf.ChangeBlock():
            for prim_path, name in found:
                spec = Sdf.CreatePrimInLayer(self.usd.GetSessionLayer(), prim_path)
                spec.variantSelections[name] = wanted


_last: list[Stage] = []  # A process reads one file, so it stays open for the next frame.


def open_stage(path: str, variant: str | None, files: Files) -> Stage:
    layers = _last[0].layers if _last else Layers(files, path)
    layers.files = files
    if not _last or _last[0].variant != variant:
        _last[:] = [Stage(layers, variant)]
    return _last[0]
