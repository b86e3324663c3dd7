// Point and spot lights. A spot fades over the cosine of the angle from its axis, by pbrt's
// smoothstep or by glTF's square. A range fades either kind by the window that glTF recommends.
#pragma once

#include "kernel/light/sample.h"
#include "kernel/surface/clearance.h"

typedef struct {
    V3 axis;
    vfloat inverse_range, edge_depth, fade_rate;
} SpotLanes;
LANES_OF(SpotLanes, SpotLamp, axis, inverse_range, edge_depth, fade_rate);

// Scales the intensity that is already in `sample->radiance`.
INLINE void punctual_lamp_sample(const ChosenLamps *lamps, const LampLanes *lamp, V3 from,
                                 vmask mask, LightSample *sample) {
    V3 position = lamp->position, offset = sub(position, from);
    vfloat distance = length(offset), inverse = 1 / distance;
    V3 direction = scale(offset, inverse);

    SpotLanes spot = load_lamp_member(SpotLanes, lamps, spot);
    V3 chord = add(direction, spot.axis);
    vfloat t = vclamp((spot.edge_depth - 0.5f * dot(chord, chord)) * spot.fade_rate, 0, 1);
    vfloat fade = square(t) * vselect(has_flag(lamp->flags, LAMP_SQUARED_FADE), 1, 3 - 2 * t);
    fade *= vmax(1 - square(square(distance * spot.inverse_range)), 0);

    // Stopping short lets a light that is set exactly in a wall shine out of it.
    vfloat gap = ROUNDING_BOUND * (distance + largest(v3_abs(position)));
    set_incoming(sample, mask, direction, only_where((fade > 0) & (distance > gap), splat(1)));
    set_lamp_point(sample, mask, position, add_scaled(position, direction, -gap));
    sample->radiance = color_scale(sample->radiance, vselect(mask, fade * square(inverse), 1));
    sample->is_delta |= mask;
}
