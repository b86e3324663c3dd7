#include "render/develop/preview.h"

#include "base/list.h"
#include "base/random.h"
#include "image/color.h"

// Middlebury's colours. White is no flow, red is to the right, and yellow is down.
static double flow_shade(const float flow[2], double longest, int channel) {
    static const struct {
        double steps, color[3]; // The steps from this colour to the next, of 55 in all.
    } wheel[] = {{15, {1, 0, 0}}, {6, {1, 1, 0}}, {4, {0, 1, 0}}, {11, {0, 1, 1}},
                 {13, {0, 0, 1}}, {6, {1, 0, 1}}, {0, {1, 0, 0}}};
    if (isnan(flow[0]))
        return 0;
    double step = 55 * (atan2f(-flow[1], -flow[0]) / M_PI + 1) / 2;
    size_t i = 0;
    for (; i + 2 < COUNT_OF(wheel) && step > wheel[i].steps; i++)
        step -= wheel[i].steps;
    double from = wheel[i].color[channel], to = wheel[i + 1].color[channel];
    double hue = from + (to - from) * step / wheel[i].steps;
    return longest > 0 ? 1 - (1 - hue) * hypotf(flow[0], flow[1]) / longest : 1;
}

// From 0 to 1. `low` and `high` bound the pass's values, and 0 too. A flow's is its length.
static double shade_of(Pass pass, const float *values, int channel, double low, double high) {
    switch (pass) {
    case PASS_ALBEDO:
        return linear_to_srgb(values[channel]);
    case PASS_NORMAL:
        return 0.5 + 0.5 * values[channel];
    case PASS_UV:
        return channel < 2 ? values[channel] - floorf(values[channel]) : 0;
    case PASS_OBJECT:
    case PASS_MATERIAL:
        return (double)(hash64((uint64_t)values[0]) >> 8 * channel & 255) / 255;
    case PASS_ALPHA:
    case PASS_ROUGHNESS:
    case PASS_METALNESS:
        return values[0];
    case PASS_FLOW:
    case PASS_BACKWARD_FLOW:
        return flow_shade(values, high, channel);
    default:
        return high > low ? (values[pass == PASS_POSITION ? channel : 0] - low) / (high - low) : 0;
    }
}

bool pass_preview(Pass pass, const Image *image, Image *picture, Report *report) {
    if (!image_create(picture, image->width, image->height, 3, PIXEL_U8, NULL, report))
        return false;
    const float *values = image->pixels;
    size_t count = (size_t)image->width * (size_t)image->height, step = (size_t)image->channels;
    float low = 0, high = 0;
    for (size_t i = 0; i < count * step; i++) {
        low = fminf(low, values[i]);
        high = fmaxf(high, values[i]);
    }
    for (size_t i = 0; (pass == PASS_FLOW || pass == PASS_BACKWARD_FLOW) && i < count; i++)
        high = fmaxf(high, hypotf(values[2 * i], values[2 * i + 1]));
    uint8_t *to = picture->pixels;
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            *to++ =
                (uint8_t)lround(255 * clamp(shade_of(pass, values + i * step, c, low, high), 0, 1));
    return true;
}
