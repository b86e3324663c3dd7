// What hair's two pigments absorb in each radius of a fibre, in pbrt and in Mitsuba: d'Eon et al.,
// "An Energy-Conserving Hair Reflectance Model" (2011).
#pragma once

#define EUMELANIN vec3(0.419, 0.697, 1.37)
#define PHEOMELANIN vec3(0.187, 0.4, 1.05)
#define USUAL_EUMELANIN 1.3 // The concentration of both programs' default brown.
