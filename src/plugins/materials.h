// The list of the types of material. docs/adding-a-material.md tells how to write one.
//
// Each file declares its type with the macros below, and has a section of code for each layer that
// needs any. This list is included many times. An includer first defines the one macro or section
// that it wants, and the headers that it needs; the others expand to nothing.
//
//   MATERIAL_TYPE(NAME, name, description, shared parameters, INPUT(CONSTANT, a Param's fields)...)
//   WITH_RULE(NAME, name)               COMPILE_SECTION has a rule: see compile/material/rules.c.
//   WITH_BSDF(NAME, name, Struct)       KERNEL_SECTION scatters light: see kernel/bsdf/bsdf.h,
//   WITH_MIRROR(NAME, name)             with lobes that may be deltas,
//   WITH_TRANSMISSION(NAME, name)       with lobes that pass light through the surface,
//   WITH_REFRACTION(NAME, name, INDEX)  or as a solid, whose index is the input INDEX.

#ifndef MATERIAL_TYPE
#define MATERIAL_TYPE(...)
#endif
#ifndef WITH_RULE
#define WITH_RULE(...)
#endif
#ifndef WITH_BSDF
#define WITH_BSDF(...)
#endif
#ifndef WITH_MIRROR
#define WITH_MIRROR(...)
#endif
#ifndef WITH_TRANSMISSION
#define WITH_TRANSMISSION(...)
#endif
#ifndef WITH_REFRACTION
#define WITH_REFRACTION(...)
#endif

// The first is the default. Add new ones at the end.
// clang-format off
#include "plugins/material/principled.h"
#include "plugins/material/diffuse.h"
#include "plugins/material/metal.h"
#include "plugins/material/glass.h"
#include "plugins/material/emissive.h"
#include "plugins/material/mix.h"
#include "plugins/material/volume.h"
#include "plugins/material/hair.h"
// clang-format on

#undef MATERIAL_TYPE
#undef WITH_RULE
#undef WITH_BSDF
#undef WITH_MIRROR
#undef WITH_TRANSMISSION
#undef WITH_REFRACTION
#undef INPUT
#undef COMPILE_SECTION
#undef KERNEL_SECTION
