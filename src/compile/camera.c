#include "compile/camera.h"

#include <string.h>

#include "compile/distortion.h"
#include "compile/geometry/affine.h"
#include "compile/geometry/outline.h"
#include "scene/scene.h"

enum { AXIS_VERTICAL, AXIS_HORIZONTAL, AXIS_SHORTER };

typedef struct {
    Vec3 right, up, back;
} Axes;

// Looking straight along `up` is an ordinary wish; the stage's far side is then at the top.
static Axes axes_looking(Vec3 forward, Vec3 up, const World *world) {
    const double least_sine = 1e-9;
    Vec3 back = vec3_normalize(vec3_scale(forward, -1));
    Vec3 right = vec3_cross(vec3_normalize(up), back);
    if (vec3_length(right) < least_sine)
        right = vec3_cross(back, transform_column(&world->stage, 2));
    right = vec3_length(right) < least_sine ? vec3_perpendicular(back) : vec3_normalize(right);
    return (Axes){right, vec3_cross(back, right), back};
}

Vec3 camera_half_extent(const Object *object, const Settings *settings) {
    CameraType type = (CameraType)object_type_number(object);
    if (type == CAMERA_EQUIRECTANGULAR)
        return vec3(1, 1, 0);
    Vec3 half = {0};
    int given = object_numbers(object, type == CAMERA_ORTHOGRAPHIC ? "size" : "fov", half.axis);
    for (int i = 0; i < 2; i++)
        half.axis[i] = type == CAMERA_PERSPECTIVE ? tan(radians(half.axis[i]) / 2)
                       : type == CAMERA_FISHEYE   ? radians(half.axis[i]) / 2
                                                  : half.axis[i] / 2;
    if (given == 2)
        return half;
    double aspect = (double)settings->width / settings->height;
    int axis = object_word(object, "axis");
    bool is_horizontal = axis == AXIS_HORIZONTAL || (axis == AXIS_SHORTER && aspect < 1);
    return is_horizontal ? vec3(half.x, half.x / aspect, 0) : vec3(half.y * aspect, half.y, 0);
}

static Vec3 from_axes(Axes axes, Vec3 a) {
    return vec3_add(vec3_add(vec3_scale(axes.right, a.x), vec3_scale(axes.up, a.y)),
                    vec3_scale(axes.back, a.z));
}

// Slides the four sides of the view's pyramid inward until each touches the scene, and returns
// its apex. `slope` is of those sides. With `at`, the view stays centred on that point.
static Vec3 fit_pyramid(const World *world, Axes axes, Vec3 slope, const Vec3 *at) {
    const double closest = 0.05; // To the nearest point, as a share of the scene's size.
    const Vec3 sideways[] = {axes.right, axes.up};
    Vec3 normals[5] = {[4] = axes.back};
    for (int i = 0; i < 4; i++)
        normals[i] = vec3_add(vec3_scale(sideways[i / 2], i % 2 ? -1 : 1),
                              vec3_scale(axes.back, slope.axis[i / 2]));
    double reach[5];
    outline_reach(world, normals, 5, reach);
    Vec3 apex = {.z = reach[4] + closest * vec3_length(box_size(world->bounds))};
    for (int i = 0; i < 2; i++) {
        double one = reach[2 * i], other = reach[2 * i + 1];
        apex.axis[i] = at ? vec3_dot(*at, sideways[i]) : (one - other) / 2;
        apex.z = fmax(apex.z, fmax(one - apex.axis[i], other + apex.axis[i]) / slope.axis[i]);
    }
    return from_axes(axes, apex);
}

// Returns the middle of the scene as seen along the axes, and grows `half` to hold it all.
static Vec3 fit_box(const World *world, Axes axes, double fill, const Vec3 *at, Vec3 *half) {
    const Vec3 normals[] = {axes.right, vec3_scale(axes.right, -1), axes.up,
                            vec3_scale(axes.up, -1)};
    double reach[4], growth = 0;
    outline_reach(world, normals, 4, reach);
    Vec3 middle = {.z = vec3_dot(box_center(world->bounds), axes.back)};
    for (int i = 0; i < 2; i++) {
        double one = reach[2 * i], other = reach[2 * i + 1];
        middle.axis[i] = at ? vec3_dot(*at, normals[2 * i]) : (one - other) / 2;
        growth = fmax(growth, fmax(one - middle.axis[i], other + middle.axis[i]) / half->axis[i]);
    }
    *half = growth > 0 ? vec3_scale(*half, growth / fill) : *half;
    return from_axes(axes, middle);
}

static Vec3 point_or(const Object *object, const char *name, const World *world, Vec3 otherwise) {
    return object_has(object, name) ? user_to_world(world, object_vec3(object, name)) : otherwise;
}

static Vec3 vector_or(const Object *object, const char *name, Vec3 otherwise) {
    return object_has(object, name) ? object_vec3(object, name) : otherwise;
}

static double world_length(const Object *object, const char *name, const World *world) {
    return object_number(object, name) / world->user_scale;
}

// Sets `from` and `at`, in the world, and may resize an orthographic view.
static void place(const Object *object, const World *world, Camera *camera, Vec3 *half) {
    Vec3 middle = box_center(world->bounds), orbit = object_vec3(object, "orbit");
    double size = vec3_length(box_size(world->bounds));
    double azimuth = radians(orbit.x), elevation = radians(orbit.y);
    double fill = 1 - 2 * object_number(object, "margin");
    camera->is_framed = !object_has(object, "from");
    bool has_distance = camera->is_framed && object_has(object, "distance");
    bool stays_centered = object_has(object, "at") || has_distance || !camera->is_framed;
    const Vec3 *fixed_at = stays_centered ? &camera->at : NULL;
    camera->at = point_or(object, "at", world, middle);
    camera->from = point_or(object, "from", world, middle);

    Vec3 back = transform_vector(&world->stage, vec3(sin(azimuth) * cos(elevation), sin(elevation),
                                                     cos(azimuth) * cos(elevation)));
    if (!camera->is_framed)
        back = vec3_sub(camera->from, camera->at);
    Axes axes = axes_looking(vec3_scale(back, -1), camera->up, world);
    if (camera->type == CAMERA_ORTHOGRAPHIC) {
        Vec3 fitted = *half;
        middle = fit_box(world, axes, fill, fixed_at, &fitted);
        *half = object_has(object, "size") ? vec3_scale(*half, 1 / world->user_scale) : fitted;
    }
    if (has_distance)
        camera->from =
            vec3_add(camera->at, vec3_scale(axes.back, world_length(object, "distance", world)));
    if (has_distance || !camera->is_framed)
        return;

    if (camera->type == CAMERA_PERSPECTIVE || camera->type == CAMERA_FISHEYE)
        camera->from = fit_pyramid(world, axes, slopes_in_view(camera, *half, fill), fixed_at);
    else // Far enough back for the ground to fill the bottom of an orthographic view.
        camera->from = vec3_add(middle, vec3_scale(axes.back, 4 * size));
    if (!isfinite(vec3_length(camera->from))) // There are only planes.
        camera->from = vec3_add(camera->at, vec3_scale(axes.back, 4 * size));
    double distance = vec3_dot(vec3_sub(camera->from, camera->at), axes.back);
    camera->at = vec3_sub(camera->from, vec3_scale(axes.back, distance > 0 ? distance : size));
}

static bool pose(const Object *object, const World *world, Vec3 from, Vec3 at, Vec3 up,
                 Transform *to_world) {
    Vec3 forward = vec3_sub(at, from);
    if (vec3_length(forward) == 0)
        return report_error(object->scene->report, object->location,
                            "the camera's 'from' and 'at' are the same point; move one of them");
    if (!(vec3_length(from) <= FLT_MAX && vec3_length(forward) <= FLT_MAX))
        return report_error(object->scene->report, object->location,
                            "the camera is too far from the scene; check its place and its view");
    Axes axes = axes_looking(forward, up, world);
    *to_world = transform_from_axes(vec3_scale(axes.right, object_flag(object, "mirror") ? -1 : 1),
                                    axes.up, axes.back, from);
    return true;
}

static bool is_underneath(const Camera *camera, const World *world) {
    Vec3 up = transform_column(&world->stage, 1);
    Vec3 level = camera->type == CAMERA_ORTHOGRAPHIC ? camera->at : world->bounds.low;
    return vec3_dot(camera->from, up) < vec3_dot(level, up);
}

// The kernel has floats, in which the picture's edges can run together.
static bool check_lens(const Object *object, const Camera *camera) {
    Report *report = object->scene->report;
    if (!isnormal(camera->right - camera->left) || !isnormal(camera->top - camera->bottom))
        return report_error(
            report, object->location,
            "the camera's view is too narrow, too wide or shifted too far to trace");
    return isfinite(camera->lens_radius + camera->focus_distance + camera->near) ||
           report_error(report, object->location,
                        "the camera's 'aperture', 'focus_distance' or 'near' is too large");
}

bool camera_compile(const Object *object, const World *world, const Settings *settings,
                    Camera *camera) {
    *camera = (Camera){.type = (CameraType)object_type_number(object),
                       .near = (float)world_length(object, "near", world),
                       .up = vector_or(object, "up", transform_column(&world->stage, 1))};
    camera->distortion = distortion_compile(object, camera->type);
    Vec3 half = camera_half_extent(object, settings), shift = {0};
    place(object, world, camera, &half);
    camera->is_underneath = is_underneath(camera, world);

    Transform start, end;
    if (!pose(object, world, camera->from, camera->at, camera->up, &start) ||
        !pose(object, world, point_or(object, "from_end", world, camera->from),
              point_or(object, "at_end", world, camera->at),
              vector_or(object, "up_end", camera->up), &end))
        return false;
    camera->key_count = motion_key_count(&start, &end);
    for (uint32_t i = 0; i < camera->key_count; i++) {
        Transform key = motion_key(&start, &end, i, camera->key_count);
        camera->keys[i] = affine_narrow(&key);
    }

    if (camera->type != CAMERA_EQUIRECTANGULAR) {
        shift = object_vec3(object, "shift");
        camera->lens_radius = (float)world_length(object, "aperture", world) / 2;
        camera->focus_distance = (float)(object_has(object, "focus_distance")
                                             ? world_length(object, "focus_distance", world)
                                             : vec3_length(vec3_sub(camera->at, camera->from)));
    }
    camera->left = (float)(half.x * (2 * shift.x - 1));
    camera->right = (float)(half.x * (2 * shift.x + 1));
    camera->bottom = (float)(half.y * (2 * shift.y - 1));
    camera->top = (float)(half.y * (2 * shift.y + 1));
    camera->from = world_to_user(world, camera->from);
    camera->at = world_to_user(world, camera->at);
    camera->pose = transform_from_axes(transform_column(&start, 0), transform_column(&start, 1),
                                       transform_column(&start, 2), camera->from);
    return check_lens(object, camera);
}

bool camera_equal(const Camera *a, const Camera *b) {
    return a->type == b->type && a->left == b->left && a->right == b->right &&
           a->bottom == b->bottom && a->top == b->top && a->lens_radius == b->lens_radius &&
           a->focus_distance == b->focus_distance && a->near == b->near &&
           distortion_equal(&a->distortion, &b->distortion) && a->is_framed == b->is_framed &&
           a->key_count == b->key_count &&
           memcmp(a->keys, b->keys, a->key_count * sizeof *a->keys) == 0;
}

void camera_install(const Camera *camera, World *world) {
    world->camera = *camera;
    Lights *lights = &world->lights;
    if (!lights->follows_camera)
        return;
    Vec3 back = vec3_sub(camera->from, camera->at);
    double azimuth = atan2(vec3_dot(back, transform_column(&world->stage, 0)),
                           vec3_dot(back, transform_column(&world->stage, 2)));
    Transform turn = transform_rotate(transform_column(&world->stage, 1), azimuth / radians(1));
    for (int i = 0; i < 3; i++)
        vec3_store(lights->environment.axes[i], transform_vector(&turn, lights->front_axes[i]));
}
