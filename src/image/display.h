// From the film's linear light to the values in a picture file.
#pragma once

#include "base/pool.h"
#include "image/image.h"

typedef enum { TONEMAP_NEUTRAL, TONEMAP_ACES, TONEMAP_AGX, TONEMAP_NONE } Tonemap;

typedef struct {
    Tonemap tonemap;      // TONEMAP_NONE only clips and rounds, with no dither.
    float exposure;       // In stops.
    bool linear_encoding; // Leave out the sRGB curve.
    bool dither;
    bool keep_alpha;   // Give 4 channels. Otherwise give 3, with the picture laid over `backdrop`.
    float backdrop[3]; // Linear. Laid in after exposure and tone mapping, so 1 is pure white.
} Display;

// In all three, `film` is linear premultiplied float RGBA. It may have three more channels: the
// share of the backdrop that is transmitted through the covered part of the pixel, as by glass.
// With `keep_alpha`, the grey part of that lowers alpha, and the rest colours the pixel as it would
// over a white page.
enum { FIRST_TRANSMITTED = 4, FILM_CHANNELS = 7 };

// Exposes, tone-maps and encodes to 8 bits with straight alpha.
bool display_to_bytes(const Image *film, const Display *display, Pool *pool, Image *picture,
                      Report *report);

// For float files, which stay scene-linear: only `keep_alpha` and `backdrop` apply.
bool display_to_floats(const Image *film, const Display *display, Image *picture, Report *report);

// One such pixel, with `keep_alpha`.
void display_cut_out(const float pixel[FILM_CHANNELS], float rgba[4]);

// What to assume where nothing is known of the surfaces. It puts the picture at middle grey.
#define USUAL_REFLECTANCE 0.24

// The exposure in stops that shows the covered pixels well, given their typical reflectance.
float display_auto_exposure(const Image *film, double reflectance);
