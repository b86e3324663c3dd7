"""Values that vary over a prim, and those that it inherits."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pxr import UsdGeom

from .stage import Moment

USUAL_UV_NAMES = ("st", "st0", "st_0", "UVMap", "uv", "UV0", "map1")


class Primvar(NamedTuple):
    values: NDArray[Any]  # A row for each element.
    interpolation: str


def flatten(moment: Moment, primvar: Any) -> Primvar | None:
    """None for one that has no numbers."""
    value = primvar.Get(moment.time)
    values = np.asarray(() if value is None else value)
    if values.size == 0 or values.dtype.kind not in "fiub":
        return None
    values = values.reshape(len(values) if primvar.GetTypeName().isArray else 1, -1)
    if primvar.IsIndexed():
        indices = np.asarray(primvar.GetIndices(moment.time) or (), np.int32)
        if indices.size and not 0 <= indices.min() <= indices.max() < len(values):
            prim = primvar.GetAttr().GetPrim()
            moment.warn(
                prim, f"'{primvar.GetPrimvarName()}' is left out: its indices are out of range"
            )
            return None
        values = values.take(indices, axis=0) if indices.size else values
    return Primvar(values, primvar.GetInterpolation())


def finite(values: NDArray[Any]) -> NDArray[Any]:
    is_clean = values.dtype.kind != "f" or np.isfinite(values.sum())
    return values if is_clean else np.nan_to_num(values, posinf=0, neginf=0)


def authored(moment: Moment, prim: Any, is_constant: bool) -> Iterator[tuple[str, Primvar]]:
    for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues():
        if (primvar.GetInterpolation() == "constant") == is_constant and (
            values := flatten(moment, primvar)
        ):
            yield primvar.GetPrimvarName(), values


class Primvars:
    """Those of one prim. `counts` has how many elements each interpolation takes on it."""

    def __init__(
        self, moment: Moment, prim: Any, inherited: Mapping[str, Primvar], counts: Mapping[str, int]
    ) -> None:
        self._moment, self._prim = moment, prim
        self._inherited, self._counts = inherited, counts
        self._api = UsdGeom.PrimvarsAPI(prim)
        self._known: dict[str, Primvar | None] = {}

    def get(self, name: str) -> Primvar | None:
        if name not in self._known:
            primvar = self._api.GetPrimvar(name)
            is_own = primvar and primvar.HasAuthoredValue()
            found = flatten(self._moment, primvar) if is_own else self._inherited.get(name)
            self._known[name] = self._checked(name, found)
        return self._known[name]

    def built_in(self, name: str) -> Primvar | None:
        """Normals or widths, which are a primvar or else a plain attribute."""
        if found := self.get(name):
            return found
        values = self._moment.array(self._prim, name)
        if values.size == 0:
            return None
        interpolation = self._prim.GetAttribute(name).GetMetadata("interpolation") or "vertex"
        return self._checked(name, Primvar(values.reshape(len(values), -1), interpolation))

    def uvs(self, name: str) -> Primvar | None:
        """Where it has none of that name, its main set stands in."""
        typed = (
            primvar.GetPrimvarName()
            for primvar in self._api.GetPrimvarsWithAuthoredValues()
            if primvar.GetTypeName().role == "TextureCoordinate"
        )
        for names in ([name] if name else [], USUAL_UV_NAMES, typed):
            for primvar in map(self.get, names):
                if primvar and primvar.values.shape[1] >= 2:
                    return Primvar(primvar.values[:, :2], primvar.interpolation)
        return None

    def _checked(self, name: str, primvar: Primvar | None) -> Primvar | None:
        if not primvar:
            return None
        count = len(primvar.values)
        if count == 1 or primvar.interpolation == "constant" or not self._counts:
            return Primvar(primvar.values[:1], "constant")
        if count == self._counts.get(primvar.interpolation):
            return primvar
        for interpolation in self._counts:  # Exporters often leave the default in place.
            if count == self._counts[interpolation]:
                return Primvar(primvar.values, interpolation)
        self._moment.warn(
            self._prim, f"'{name}' is left out: its {count} values do not fit the prim"
        )
        return None
