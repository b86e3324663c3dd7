// The spectra that a scene gives outright, gathered while it is compiled. An RGB render keeps only
// their colours. Failures go to the report, and give some finite value.
#pragma once

#include "base/map.h"
#include "image/spd.h"
#include "scene/object.h"
#include "world/spectra.h"

// Where catalogues give an index of refraction: helium's d line, in nanometres.
#define D_LINE 587.56

// A colour, and the number of the curve that is a factor of it.
typedef struct {
    Vec3 rgb;
    int32_t curve;
} Tint;

typedef struct {
    float at[SPD_COUNT], color[3];
    int32_t is_light; // Then it is relative to white.
} CurveSource;

// A zeroed one is empty, and for RGB.
typedef struct {
    bool is_spectral;
    LIST(CurveSource) sources; // Curve 1 is the first.
    Map known;
    LIST(Spd) measured; // Those of files and long arrays, which are read only once.
    Map known_measured;
} Curves;

// `color` stands for the spectrum in RGB.
Tint curves_add(Curves *curves, const Spd *spd, Vec3 color, bool is_light, Report *report);

// With a luminance of 1.
Tint curves_blackbody(Curves *curves, double kelvin, Report *report);

// The curve of a product of two colours.
int32_t curves_multiply(Curves *curves, int32_t a, int32_t b, Report *report);

void curves_free(Curves *curves);
