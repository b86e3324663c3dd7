// Sensors, and the film, sampler and integrator that become the scene's settings.
#pragma once

#include "formats/mitsuba/plugin.h"

// In pixels.
typedef struct {
    int size[2];
    int crop_size[2], crop_offset[2]; // From the top left corner.
} Film;

// ---- settings.c ----

Film mitsuba_film(const Element *sensor);

// Takes the size, filter and samples from the sensor.
bool mitsuba_set_sampling(const Element *sensor);

// Even a placed file needs it, since it decides whether there are media.
bool mitsuba_read_integrator(Mitsuba *mitsuba);

// ---- sensors.c ----

// Of a sensor's whole film or a projector's picture, at a distance of 1.
double mitsuba_view_width(const Element *sensor, double aspect);

// Lists it as a camera. The first is the one that the scene is seen by.
bool mitsuba_add_sensor(const Element *sensor, bool is_first);
