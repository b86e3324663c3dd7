// Arithmetic on inputs. Constants are worked out now; anything else becomes a texture.
#pragma once

#include "formats/pbrt/description.h"
#include "image/spd.h"

struct Measured {
    float pairs[SPD_COUNT][2]; // First, since `spectrum` textures share it as their `values`.
    Vec3 color;                // What stands for it in RGB.
};

static inline Input input_color(Vec3 color) {
    return (Input){color};
}

static inline Input input_number(double x) {
    return input_color(vec3(x, x, x));
}

static inline double input_mean(Input constant) {
    return (constant.value.x + constant.value.y + constant.value.z) / 3;
}

// A constant with a spectrum of its own. Equal spectra share their memory.
Input input_measured(Pbrt *pbrt, const Spd *spd, Vec3 color);

// Of a constant that is not a light: its own, or the one that pbrt-v4 would give its colour.
Spd input_spectrum(Input constant);

// The most that a constant reaches, in a channel or in its own spectrum.
double input_peak(Input constant);

// Whether it is the constant x in every channel.
bool input_is(Input input, double x);

// Whether its channels may differ.
bool input_has_hue(Input input);

Input input_plus(Scene *scene, Input a, Input b);
Input input_times(Scene *scene, Input a, Input b);
Input input_power(Scene *scene, Input base, double exponent);
Input input_complement(Scene *scene, Input a); // 1 - a
// From a to b: by the mean of `amount`, or in each channel by its own.
Input input_mix(Scene *scene, Input a, Input b, Input amount);
Input input_blend(Scene *scene, Input a, Input b, Input amount);

// The number, colour or texture that a parameter has.
Input input_get(const Object *object, const char *name);

// Sets a number or colour. A constant is clamped to the parameter's range, with a warning.
bool input_set(Object *object, const char *name, Input input);
