// Point and spot lights. A spot fades over the cosine of the angle from its axis, by pbrt's
// smoothstep or by glTF's square. A range fades either kind by the window that glTF recommends.
#pragma once

#include "kernel/light/profile.h"
#include "kernel/sampling/warp.h"
#include "kernel/surface/clearance.h"

typedef struct {
    V3 axis;
    vfloat inverse_range, edge_depth, fade_rate, radius;
    vint profile;
} SpotLanes;
LANES_OF(SpotLanes, SpotLamp, axis, inverse_range, edge_depth, fade_rate, radius, profile);

// The way from a receiver to the point of a light that it gets its sample from.
typedef struct {
    V3 direction, point;
    vfloat distance;
    vfloat falloff; // Turns intensity into irradiance.
} Approach;

// A light with a radius is a ball that no ray can meet. Its radiance in any direction is its
// intensity there over the area of its outline. From inside, it fills the sky.
INLINE void approach_ball(vfloat radius, V3 from, V2 u, vmask mask, Approach *to) {
    vmask is_outside = to->distance > radius;
    vfloat sine = radius / to->distance, fill = 1 / (1 + safe_sqrt(1 - square(sine)));
    V3 local = warp_to_cap(u, vselect(is_outside, square(sine) * fill, 2));
    Frame frame = frame_around(to->direction);
    V3 direction = to_world(&frame, local);
    vfloat half_chord =
        safe_sqrt(square(radius) - square(to->distance) * (square(local.x) + square(local.y)));
    vfloat distance = vfma(to->distance, local.z, vselect(is_outside, -half_chord, half_chord));
    vfloat falloff = vselect(is_outside, 2 * fill * to->falloff, 4 / square(radius));
    *to = (Approach){v3_select(mask, direction, to->direction),
                     v3_select(mask, add_scaled(from, direction, distance), to->point),
                     vselect(mask, distance, to->distance), vselect(mask, falloff, to->falloff)};
}

// Scales the intensity that is already in `sample->radiance`.
INLINE void punctual_lamp_sample(const Profiles *profiles, const ChosenLamps *lamps,
                                 const LampLanes *lamp, V3 from, V2 u, vmask mask,
                                 LightSample *sample) {
    V3 offset = sub(lamp->position, from);
    vfloat distance = length(offset), inverse = 1 / distance;
    Approach to = {scale(offset, inverse), lamp->position, distance, square(inverse)};
    SpotLanes spot = load_lamp_member(SpotLanes, lamps, spot);
    vmask is_ball = mask & (spot.radius > 0),
          has_profile = mask & has_flag(lamp->flags, LAMP_PROFILED);
    if (__builtin_expect(any(is_ball), 0))
        approach_ball(spot.radius, from, u, is_ball, &to);

    V3 chord = add(to.direction, spot.axis);
    vfloat t = vclamp((spot.edge_depth - 0.5f * dot(chord, chord)) * spot.fade_rate, 0, 1);
    vfloat fade = square(t) * vselect(has_flag(lamp->flags, LAMP_SQUARED_FADE), 1, 3 - 2 * t);
    fade *= vmax(1 - square(square(distance * spot.inverse_range)), 0);
    if (__builtin_expect(any(has_profile), 0)) {
        V3 tint = profile_evaluate(profiles, spot.profile & has_profile, negate(to.direction));
        V3 rgb = sample->radiance.rgb, tinted = {rgb.x * tint.x, rgb.y * tint.y, rgb.z * tint.z};
        sample->radiance.rgb = v3_select(has_profile, tinted, rgb);
        fade = only_where(~has_profile | (largest(tint) > 0), fade);
    }

    // Stopping short lets a light that is set exactly in a wall shine out of it.
    vfloat gap = ROUNDING_BOUND * (to.distance + largest(v3_abs(to.point)));
    vmask is_lit = (fade > 0) & (vmin(distance, to.distance) > gap);
    set_incoming(sample, mask, to.direction, only_where(is_lit, splat(1)));
    set_lamp_point(sample, mask, to.point, add_scaled(to.point, to.direction, -gap));
    sample->radiance = color_scale(sample->radiance, vselect(mask, fade * to.falloff, 1));
    sample->is_delta |= mask;
    sample->surrounds |= is_ball & (distance <= spot.radius);
}
