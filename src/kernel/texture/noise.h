// Fractal gradient noise (Perlin 2002), with hashed gradients in place of a table.
#pragma once

#include "kernel/sampling/sampler.h"

// Between about -1 and 1, and 0 at whole coordinates.
static vfloat gradient_noise(V3 p) {
    const float farthest = 1e9f; // Cells must fit in an integer.
    V3 cell = {vfloor(p.x), vfloor(p.y), vfloor(p.z)}, t = sub(p, cell);
    vuint x = (vuint)to_int(vclamp(cell.x, -farthest, farthest));
    vuint y = (vuint)to_int(vclamp(cell.y, -farthest, farthest));
    vuint z = (vuint)to_int(vclamp(cell.z, -farthest, farthest));
    V3 fade = {polynomial(t.x, 0, 0, 0, 10, -15, 6), polynomial(t.y, 0, 0, 0, 10, -15, 6),
               polynomial(t.z, 0, 0, 0, 10, -15, 6)};
    vfloat sum = {0};
    for (uint32_t corner = 0; corner < 8; corner++) {
        uint32_t i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
        vuint bits = hash32((x + i) * 0x8da6b343u + (y + j) * 0xd8163841u + (z + k) * 0xcb1ab31fu);
        V3 gradient = {unit_float(bits) - 0.5f, unit_float(bits << 10) - 0.5f,
                       unit_float(bits << 20) - 0.5f};
        vfloat weight =
            (i ? fade.x : 1 - fade.x) * (j ? fade.y : 1 - fade.y) * (k ? fade.z : 1 - fade.z);
        sum += weight * dot(gradient, sub(t, v3((float)i, (float)j, (float)k)));
    }
    return 3 * sum;
}

static vfloat fractal_noise(V3 p, vfloat octaves, vfloat gain) {
    vfloat sum = {0}, total = {0}, amplitude = splat(1);
    for (int octave = 0; any((float)octave < octaves); octave++) {
        vmask is_wanted = (float)octave < octaves;
        sum = vselect(is_wanted, sum + amplitude * gradient_noise(p), sum);
        total += only_where(is_wanted, square(amplitude));
        amplitude *= gain;
        // Each octave is shifted, so that their zeros do not line up.
        p = add_scaled(v3(0.37f, 0.61f, 0.19f), p, splat(2));
    }
    return sum / vsqrt(total);
}
