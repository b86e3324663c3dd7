#include "compile/light/studio.h"

#include "base/list.h"
#include "compile/light/build.h"

// A rectangle that faces the subject. All are in degrees, with azimuth toward the camera's right.
typedef struct {
    double azimuth, elevation, width, height;
    double radiance; // In its middle, in addition to the room's.
} SoftBox;

static const SoftBox boxes[] = {
    {-52, 44, 58, 52, 4.7},    // Key
    {65, 15, 50, 60, 0.5},     // Fill
    {135, 35, 22, 56, 2.4},    // Rim
    {-170, 24, 100, 50, 0.45}, // The backdrop, which level surfaces mirror
};

// The room's radiance, from straight down to straight up in equal steps of height.
static const double room[] = {0.45, 0.45, 0.44, 0.38, 0.12, 0.14, 0.22, 0.34, 0.50};

// How much of a box's half width fades out, and how much dimmer its edges are than its middle.
#define FEATHER 0.3
#define EDGE_DIMMING 0.3

// A direction's dot products with these, divided by that with `toward`, are 1 at the box's edges.
typedef struct {
    Vec3 toward, across, up;
} BoxAxes;

static BoxAxes box_axes(const SoftBox *box) {
    Vec3 toward = direction_from_angles(box->azimuth, box->elevation);
    Vec3 across = direction_from_angles(box->azimuth + 90, 0);
    return (BoxAxes){toward, vec3_scale(across, 1 / tan(radians(box->width / 2))),
                     vec3_scale(vec3_cross(toward, across), 1 / tan(radians(box->height / 2)))};
}

static double box_profile(double offset) {
    double t = clamp((1 - fabs(offset)) / FEATHER, 0, 1);
    return t * t * (3 - 2 * t) * (1 - EDGE_DIMMING * offset * offset);
}

static double box_cover(const BoxAxes *axes, Vec3 direction) {
    double depth = vec3_dot(direction, axes->toward);
    double x = vec3_dot(direction, axes->across), y = vec3_dot(direction, axes->up);
    return fabs(x) < depth && fabs(y) < depth ? box_profile(x / depth) * box_profile(y / depth) : 0;
}

static double room_radiance(double height) {
    const size_t steps = COUNT_OF(room) - 1;
    double place = (height + 1) / 2 * steps;
    size_t below = (size_t)fmin(place, steps - 1);
    return room[below] + (room[below + 1] - room[below]) * (place - below);
}

void studio_paint(const Panorama *map) {
    BoxAxes axes[COUNT_OF(boxes)];
    for (size_t i = 0; i < COUNT_OF(boxes); i++)
        axes[i] = box_axes(&boxes[i]);
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            Vec3 direction = panorama_direction(map, x, y);
            double radiance = room_radiance(direction.y);
            for (size_t i = 0; i < COUNT_OF(boxes); i++)
                radiance += boxes[i].radiance * box_cover(&axes[i], direction);
            vec3_store(panorama_row(map, y)[x].radiance, vec3(radiance, radiance, radiance));
        }
    }
}
