// Reads the `spectrum` type of texture. Failures go to the scene's report, and give black.
#pragma once

#include "compile/spectrum/curves.h"

bool is_spectrum(const Object *texture);

// Its values, held to the range of the parameter that it stands in for.
Spd spectrum_values(Curves *curves, const Object *spectrum, const Param *param);

// As a colour: of a light, or else of a reflectance or any other ratio.
Tint spectrum_tint(Curves *curves, const Object *spectrum, const Param *param, bool is_light);

// As a number: its value at the d line.
double spectrum_number(Curves *curves, const Object *spectrum, const Param *param);

// Of a parameter that is marked SPECTRUM, whichever it holds.
Tint object_tint(Curves *curves, const Object *object, const char *name);

Tint tint_product(Curves *curves, Tint a, Tint b, Report *report);
