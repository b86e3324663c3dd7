// What all kinds of light take and give.
#pragma once

#include "kernel/learned/cells.h"
#include "kernel/spectrum/wavelengths.h"
#include "world/lights.h"

// The point that is being lit.
typedef struct {
    V3 point;
    V3 normal; // The unit shading normal on the lit side, or zero where both sides count.
    vint cell;
    const Learned *learned; // If not NULL, lights are sampled as the cell has learned.
} Receiver;

// Where `pdf` is 0 there is no sample, and the other members mean nothing.
typedef struct {
    V3 direction;     // Unit, from the receiver.
    V3 target;        // Where a shadow ray must stop: just off the lamp, on the receiver's side.
    vmask is_distant; // No target: the shadow ray has no end.
    vmask is_delta;   // No ray can find it, and `radiance / pdf` estimates irradiance.
    vmask surrounds;  // The receiver is inside its ball.
    Color radiance;   // White for a textured emitter.
    vfloat pdf;       // In solid angle, times the chance of choosing this light.
    vint source;      // A lamp's number, SOURCE_ENVIRONMENT or SOURCE_SUN.
    vmask is_textured;
    vint primitive; // These three are for looking up the texture.
    V2 barycentric; // The weights of the second and third vertex.
    V3 point;
    vmask is_glowing;  // It is in a medium, whose Glow has the number of `primitive`.
    vfloat glow_scale; // Times the medium's emission there, this corrects the radiance. Else 0.
} LightSample;

typedef struct {
    Color radiance;
    vfloat pdf;
} DistantValue;

INLINE vmask is_two_sided(const Receiver *receiver) {
    return dot(receiver->normal, receiver->normal) == 0;
}

// A fibre is two-sided too, and is told by the sign of its zero.
#define FIBRE_NORMAL v3(-0.f, 0, 0)

INLINE vmask is_on_fibre(const Receiver *receiver) {
    return is_two_sided(receiver) & has_sign_bit(receiver->normal.x);
}

// Photons start from two-sided receivers, and neither they nor media have bounces to find the sky.
INLINE vmask bounces_find_sky(const Receiver *receiver) {
    return ~is_two_sided(receiver) | has_sign_bit(receiver->normal.x);
}

INLINE void set_incoming(LightSample *sample, vmask mask, V3 direction, vfloat pdf) {
    sample->direction = v3_select(mask, direction, sample->direction);
    sample->pdf = vselect(mask, pdf, sample->pdf);
}

INLINE void set_distant(LightSample *sample, vmask mask, int32_t source, V3 direction,
                        Color radiance, vfloat pdf) {
    sample->source = vselect_int(mask, source, sample->source);
    set_incoming(sample, mask, direction, pdf);
    sample->radiance = color_select(mask, radiance, sample->radiance);
    sample->is_distant |= mask;
}

INLINE void set_lamp_point(LightSample *sample, vmask mask, V3 point, V3 target) {
    sample->point = v3_select(mask, point, sample->point);
    sample->target = v3_select(mask, target, sample->target);
}

// A lamp for each lane.
typedef struct {
    vint index;
    const Lamp *records;
    bool is_alone; // The scene has no other, so nothing need be gathered.
} ChosenLamps;

// What every kind of lamp has.
typedef struct {
    V3 position;
    vint flags;
    V3 radiance;
    vint primitive;
} LampLanes;
LANES_OF(LampLanes, Lamp, position, flags, radiance, primitive);

INLINE LampLanes load_lamps(const ChosenLamps *lamps) {
    return lamps->is_alone ? broadcast_lanes(LampLanes, lamps->records)
                           : load_lanes(LampLanes, lamps->records, lamps->index);
}

// What only one kind has.
#define load_lamp_member(Lanes, lamps, member)                                                     \
    ((lamps)->is_alone ? broadcast_lanes(Lanes, &(lamps)->records->member)                         \
                       : load_member(Lanes, (lamps)->records, (lamps)->index, member))
