// Maps from uniform numbers in [0, 1) to common shapes.
#pragma once

#include "kernel/lanes/vector.h"

// Whatever an idle lane holds becomes a number in [0, 1).
INLINE vfloat unit_interval(vfloat u) {
    return vclamp(u, 0, ALMOST_ONE);
}

// Uniform on the unit disk. Concentric squares become circles, which keeps strata compact
// (Shirley and Chiu 1997).
INLINE V2 warp_to_disk(V2 u) {
    vfloat x = 2 * u.x - 1, y = 2 * u.y - 1;
    vmask wide = vabs(x) > vabs(y);
    vfloat radius = vselect(wide, x, y);
    vfloat eighths = only_where(radius != 0, vselect(wide, y, x) / radius);
    SinCos angle = sincos_turns(0.125f * vselect(wide, eighths, 2 - eighths));
    return (V2){radius * angle.cos, radius * angle.sin};
}

// Around +z, with the density z / pi.
INLINE V3 warp_to_cosine_hemisphere(V2 u) {
    V2 disk = warp_to_disk(u);
    return (V3){disk.x, disk.y, safe_sqrt(1 - square(disk.x) - square(disk.y))};
}

// Uniform on the cap around +z that is `height` = 1 - cos(angle) deep, so its density is
// 1 / (2 pi height). A height of 2 is the whole sphere.
INLINE V3 warp_to_cap(V2 u, vfloat height) {
    vfloat depth = u.x * height, radius = safe_sqrt(depth * (2 - depth));
    SinCos angle = sincos_turns(u.y);
    return (V3){radius * angle.cos, radius * angle.sin, 1 - depth};
}
