// Where photons matter to the picture, from the places where a few thousand paths look for them.
#pragma once

#include "render/engine.h"

enum { IMPORTANCE_CELLS = 1 << 16, MOST_SURVEY_ROUNDS = 4 };

// What light in a cell adds to the picture's mean.
typedef struct {
    uint32_t key;         // 0 for a free one.
    float sharp, blurred; // By paths that have been blurred on the way, or not.
} ImportanceCell;

typedef struct {
    // A pixel's width at a point is `pixel_width + pixel_angle` times its distance from the eye.
    Vec3 eye;
    double pixel_width, pixel_angle;
    double pixels; // Of the whole picture.

    double brightness; // The mean radiance without the brightest samples, and so without caustics.
    double cover;      // The share of the picture that is not bare backdrop.
    Vec3 center;       // Of what the camera sees,
    double spread;     // and how far from there that typically is.
    ImportanceCell *cells; // A hashed grid. A cell has the same size in the picture wherever it is.
} Importance;

// Sets the brightness and the cover alone, from a few samples. The engine must have started.
void importance_glance(Engine *engine, const Kernel *kernel, const Job *job,
                       Importance *importance);

// Sets the rest, from 1 to MOST_SURVEY_ROUNDS rounds of samples. False when memory is out.
bool importance_survey(Engine *engine, const Kernel *kernel, const Job *job, uint32_t rounds,
                       Importance *importance);

void importance_free(Importance *importance);

static inline double pixel_width_at(const Importance *importance, Vec3 point) {
    return importance->pixel_width +
           importance->pixel_angle * vec3_length(vec3_sub(point, importance->eye));
}

// What a photon is worth.
typedef struct {
    double light; // That it adds to the picture's mean.
    double value; // The same, weighed by how much its noise would show. Never 0.
} Worth;

Worth photon_worth(const Importance *importance, const Photon *photon);
