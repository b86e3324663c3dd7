// A light of any type, in the terms that the kernel can sample.
#pragma once

#include "scene/object.h"

// The first two shine from the light's `from`, and the last two from infinitely far. All but a
// point shine toward its `at`.
typedef enum { FORM_POINT, FORM_CONE, FORM_DISK, FORM_PARALLEL } LightForm;

typedef enum {
    PROFILE_NONE,
    PROFILE_IES,
    PROFILE_SLIDE,
    PROFILE_PANORAMA,
    PROFILE_EQUAL_AREA
} ProfileSource;

// A file that multiplies the intensity of a point or a cone in each direction. It is turned as a
// camera is, by the light's `at` and `up`.
typedef struct {
    ProfileSource source;
    const char *path;
    double fov; // Across a slide's shorter side.
    bool is_linear, is_monochrome;
    bool is_even; // A slide that lights a flat screen evenly. With no path, it is a white square.
} ProfileModel;

// Angles are in degrees.
typedef struct {
    LightForm form;
    // Multiplies the light's colour. It is the intensity of a point or a cone, and otherwise the
    // irradiance on a surface that faces the light.
    double strength;
    double range;              // By which a point or a cone has faded to nothing. 0 for never.
    double angle, inner_angle; // From a cone's axis to its edge, and to where it starts to fade.
    bool has_squared_fade;     // As in glTF. Otherwise the cone fades by a smoothstep.
    double diameter;           // Of a disk, which must have one.
    double radius;             // Of a point or a cone.
    ProfileModel profile;
} LightModel;

// Asks the type's file in plugins/light/.
LightModel light_model(const Object *light);
