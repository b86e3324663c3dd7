// Collects a file's splats straight into the arrays that their shape takes over.
#pragma once

#include "formats/import.h"

// As the `splats` shape has it.
typedef struct {
    Vec3 center, scales;
    Quaternion rotation;
    double opacity;
    Vec3 color;
} Splat;

typedef struct {
    Import *import;
    size_t count, added, flawed;
    size_t harmonic_count; // For each splat, without the constant term.
    Vec3 offset;           // Is added to the centres.
    float *centers, *scales, *rotations, *opacities, *colors, *harmonics;
    bool has_harmonics; // That are not 0.
} SplatList;

// Makes room for `count` splats, whose file has `harmonic_count` for each. Only whole degrees up to
// the third are kept. False after a report. splat_list_free is due either way.
bool splat_list_begin(SplatList *list, Import *import, size_t count, size_t harmonic_count);
void splat_list_free(SplatList *list);

// One with a number that is not finite is kept invisible, so that the others keep their numbers.
void splat_list_add(SplatList *list, const Splat *splat);

static inline void splat_list_set_harmonic(SplatList *list, size_t splat, size_t harmonic,
                                           int channel, double value) {
    if (value != 0 && fabs(value) <= FLT_MAX) {
        list->harmonics[3 * (splat * list->harmonic_count + harmonic) + channel] = (float)value;
        list->has_harmonics = true;
    }
}

// Adds the shape, once all splats are there. `upright` takes the file's axes to those of the model.
bool splat_list_finish(SplatList *list, Transform upright);

// From the coefficient of the constant spherical harmonic.
static inline double splat_color(double coefficient) {
    return 0.5 + coefficient / (2 * sqrt(M_PI));
}

// Captures keep the axes of COLMAP's cameras, in which y is down.
static inline Transform splat_half_turn(void) {
    return transform_scale(vec3(1, -1, -1));
}
