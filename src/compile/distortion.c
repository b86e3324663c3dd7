#include "compile/distortion.h"

// A perspective lens ends just short of a right angle to its axis, as its `fov` does.
#define WIDEST_PINHOLE_ANGLE radians(89.95)

enum { BISECTIONS = 40 };

// Of a ray at this angle to the axis, before distortion.
static double ideal_radius(CameraType type, double angle) {
    return type == CAMERA_FISHEYE ? angle : tan(angle);
}

static double denominator_at(const Distortion *lens, double r) {
    const float *d = lens->denominator;
    return 1 + r * r * (d[0] + r * r * (d[1] + r * r * d[2]));
}

static double distorted_radius(const Distortion *lens, double r) {
    const float *n = lens->numerator;
    return r * (1 + r * r * (n[0] + r * r * (n[1] + r * r * (n[2] + r * r * n[3])))) /
           denominator_at(lens, r);
}

static bool is_growing_at(const Distortion *lens, double r) {
    const double further = r * (1 + 1e-6);
    return denominator_at(lens, further) > 0 &&
           distorted_radius(lens, further) > distorted_radius(lens, r);
}

// The terms are a fit to what a calibration saw. Further out they may turn back, and would show
// the scene a second time, so the range ends at the first turn.
static double find_range(const Distortion *lens, CameraType type, double widest_angle) {
    const int steps = 1024;
    int step = 1;
    while (step <= steps && is_growing_at(lens, ideal_radius(type, widest_angle * step / steps)))
        step++;
    double low = ideal_radius(type, widest_angle * (step - 1) / steps);
    double high = ideal_radius(type, widest_angle * step / steps);
    for (int i = 0; i < BISECTIONS && step <= steps; i++)
        *(is_growing_at(lens, (low + high) / 2) ? &low : &high) = (low + high) / 2;
    return low;
}

Distortion distortion_compile(const Object *object, CameraType type) {
    if (type != CAMERA_PERSPECTIVE && type != CAMERA_FISHEYE)
        return (Distortion){0};
    const bool is_fisheye = type == CAMERA_FISHEYE;
    Distortion lens = {0};
    const struct {
        const char *name;
        float *value;
    } terms[] = {{"k1", &lens.numerator[0]},
                 {"k2", &lens.numerator[1]},
                 {"k3", &lens.numerator[2]},
                 {"k4", is_fisheye ? &lens.numerator[3] : &lens.denominator[0]},
                 {"k5", &lens.denominator[1]},
                 {"k6", &lens.denominator[2]},
                 {"radial8", &lens.numerator[3]},
                 {"p1", &lens.p1},
                 {"p2", &lens.p2}};
    bool is_distorted = is_fisheye;
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        if (type_find_param(object->type, terms[i].name)) {
            *terms[i].value = (float)object_number(object, terms[i].name);
            is_distorted |= *terms[i].value != 0;
        }
    }
    if (!is_distorted)
        return (Distortion){0};
    lens.max_fov = is_fisheye ? (float)object_number(object, "max_fov") : 0;
    double range =
        find_range(&lens, type, is_fisheye ? radians(lens.max_fov / 2) : WIDEST_PINHOLE_ANGLE);
    lens.range = (float)range;
    lens.distorted_range = (float)fmin(distorted_radius(&lens, range), FLT_MAX);
    return lens;
}

bool distortion_equal(const Distortion *a, const Distortion *b) {
    bool is_equal = a->p1 == b->p1 && a->p2 == b->p2 && a->max_fov == b->max_fov;
    for (size_t i = 0; i < COUNT_OF(a->numerator); i++)
        is_equal &= a->numerator[i] == b->numerator[i];
    for (size_t i = 0; i < COUNT_OF(a->denominator); i++)
        is_equal &= a->denominator[i] == b->denominator[i];
    return is_equal;
}

Vec3 distortion_apply(const Distortion *lens, double x, double y) {
    double r = hypot(x, y), gain = r > 0 ? distorted_radius(lens, r) / r : 1;
    return vec3(x * gain + 2 * x * y * lens->p1 + (r * r + 2 * x * x) * lens->p2,
                y * gain + 2 * x * y * lens->p2 + (r * r + 2 * y * y) * lens->p1, 0);
}

// Framing.

// Whether the ray with these slopes lands within `half` of the middle. OpenCV's y is down.
static bool shows_ray(const Camera *camera, double range, Vec3 half, double x, double y) {
    double slope = hypot(x, y), r = ideal_radius(camera->type, atan(slope));
    Vec3 landing = distortion_apply(&camera->distortion, x * (r / slope), y * (r / slope));
    return r <= range && fabs(landing.x) <= half.x && fabs(landing.y) <= half.y;
}

static bool shows_pyramid(const Camera *camera, double range, Vec3 half, Vec3 slopes) {
    const int steps = 4; // From the middle of a side to its corner.
    bool shows = true;
    for (int i = -steps; i <= steps; i++)
        for (int side = -1; side <= 1; side += 2)
            shows = shows &&
                    shows_ray(camera, range, half, side * slopes.x, slopes.y * i / steps) &&
                    shows_ray(camera, range, half, slopes.x * i / steps, side * slopes.y);
    return shows;
}

Vec3 slopes_in_view(const Camera *camera, Vec3 half, double fill) {
    half = vec3_scale(half, fill);
    if (!has_distortion(camera))
        return half;
    // The margin is also kept from the rim of a fisheye's circle.
    double range = camera->distortion.range * fmin(fill, 1);
    // The pyramid opens in the picture's shape until it meets an edge, and then each way alone.
    const Vec3 ways[] = {vec3_normalize(vec3(half.x, half.y, 0)), vec3(1, 0, 0), vec3(0, 1, 0)};
    Vec3 slopes = {0};
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        double low = 0, high = WIDEST_PINHOLE_ANGLE;
        for (int i = 0; i < BISECTIONS; i++) {
            Vec3 wider = vec3_add(slopes, vec3_scale(ways[way], tan((low + high) / 2)));
            *(shows_pyramid(camera, range, half, wider) ? &low : &high) = (low + high) / 2;
        }
        slopes = vec3_add(slopes, vec3_scale(ways[way], tan(low)));
    }
    return slopes;
}
