// The camera that the user steers. Drags are in heights of the picture, to the right and down.
#pragma once

#include "series/pose.h"

typedef struct {
    Pose pose;
    Vector axis;       // Of orbits.
    double handedness; // -1 for a camera that mirrors the picture.
    double slope;      // The height of the view, for each unit of distance.
    double fov;        // The vertical angle. 0 where --fov could not give this lens.
    double size[2];    // Of an orthographic view. Zeros for others.
} Orbit;

// From the "camera" in a render's description.
Orbit orbit_of(const json_t *camera, Vector stage_up);

void orbit_turn(Orbit *orbit, double right, double down);
void orbit_pan(Orbit *orbit, double right, double down);
void orbit_zoom(Orbit *orbit, double steps);

bool orbit_apply(const Orbit *orbit, ir_scene *scene);

// The options that give this camera, on stdout, with no end of line.
void orbit_print(const Orbit *orbit);
