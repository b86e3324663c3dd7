// Gives a scene's camera the pose and intrinsics of NeRF or OpenCV. docs/cameras.md lists the keys.
#include <string.h>
#include <strings.h>

#include "api/context.h"
#include "api/scene.h"

// Matrices that were typed, or printed with few digits, are still this near to a rotation.
#define MOST_SKEW 0.01

typedef struct {
    const char *type;
    Transform pose; // Camera to world, with OpenGL's axes.
    // Pairs across and down the picture. Each is 0 where it is not given, but the principal point,
    // which is then NaN.
    double pixels[2], focal[2], principal[2], angle[2];
    double size[2], shift[2]; // Of an orthographic one.
} GivenCamera;

// Reading.

typedef struct {
    const json_t *object;
    const char *bad_key; // One that should have held a number.
} Keys;

static const json_t *value_of(const Keys *keys, const char *key) {
    return json_object_get(keys->object, key);
}

static double number_or(Keys *keys, const char *key, double otherwise) {
    const json_t *value = value_of(keys, key);
    if (value && !json_is_number(value))
        keys->bad_key = key;
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

static double number_at(const json_t *list, size_t position) {
    return json_number_value(json_array_get(list, position));
}

// One that is absent is zeros.
static bool read_pair(const json_t *list, double pair[2]) {
    return !list || json_unpack((json_t *)list, "[FF!]", &pair[0], &pair[1]) == 0;
}

// The first three rows.
static bool read_rows(const json_t *rows, size_t columns, double matrix[3][4]) {
    for (size_t i = 0; i < 3; i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t j = 0; j < columns; j++) {
            if (json_array_size(row) != columns || !json_is_number(json_array_get(row, j)))
                return false;
            matrix[i][j] = number_at(row, j);
        }
    }
    return true;
}

static bool is_pose(const Transform *t) {
    for (int i = 0; i < 3; i++) {
        Vec3 a = transform_column(t, i), b = transform_column(t, (i + 1) % 3);
        if (!(fabs(vec3_dot(a, b)) < MOST_SKEW * vec3_length(a) * vec3_length(b)))
            return false;
    }
    return true;
}

// These return NULL, or what is wrong.

static const char *read_pose(const Keys *keys, GivenCamera *camera) {
    const json_t *opengl = value_of(keys, "transform_matrix");
    const json_t *rows = opengl ? opengl : value_of(keys, "world_to_camera");
    const json_t *last = json_array_get(rows, 3);
    if (!read_rows(rows, 4, camera->pose.m))
        return "it needs 'transform_matrix' or 'world_to_camera', as 3 or 4 rows of 4 numbers";
    if (vec3_length(vec3(number_at(last, 0), number_at(last, 1), number_at(last, 2))) > MOST_SKEW)
        return "its matrix does not end in the row 0, 0, 0, 1; if it is transposed, write it row "
               "by row";
    // OpenCV's camera has y down, and looks along +z.
    bool is_flat = transform_determinant(&camera->pose) == 0;
    if (!opengl && !is_flat)
        camera->pose =
            transform_compose(transform_inverse(&camera->pose), transform_scale(vec3(1, -1, -1)));
    return is_pose(&camera->pose)
               ? NULL
               : "its matrix is not a pose; the camera's axes must be at right angles";
}

static const char *read_type(const Keys *keys, GivenCamera *camera) {
    static const char *const known[][2] = {
        {"perspective", "perspective"},    {"pinhole", "perspective"},
        {"simple_pinhole", "perspective"}, {"opencv", "perspective"},
        {"orthographic", "orthographic"},  {"equirectangular", "equirectangular"}};
    const char *name = json_string_value(value_of(keys, "type"));
    name = name ? name : json_string_value(value_of(keys, "camera_model"));
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcasecmp(name ? name : "perspective", known[i][0]) == 0)
            camera->type = known[i][1];
    return camera->type ? NULL
                        : "its 'type' or 'camera_model' must be perspective, pinhole, opencv, "
                          "orthographic or equirectangular";
}

static const char *read_pinhole(Keys *keys, GivenCamera *camera) {
    static const char *const names[2][3] = {{"fl_x", "cx", "camera_angle_x"},
                                            {"fl_y", "cy", "camera_angle_y"}};
    double k[3][4] = {{[2] = NAN}, {[2] = NAN}};
    if (value_of(keys, "K") && (!read_rows(value_of(keys, "K"), 3, k) || k[0][1] != 0 ||
                                k[2][0] != 0 || k[2][1] != 0 || k[2][2] != 1))
        return "'K' must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]";
    for (int i = 0; i < 2; i++) {
        camera->focal[i] = number_or(keys, names[i][0], k[i][i]);
        camera->principal[i] = number_or(keys, names[i][1], k[i][2] + 0.5);
        camera->angle[i] = number_or(keys, names[i][2], 0);
        if (camera->focal[i] < 0)
            return "a focal length cannot be negative";
        if (camera->angle[i] < 0 || camera->angle[i] >= M_PI)
            return "a camera_angle must be between 0 and pi, in radians";
    }
    return NULL;
}

static const char *read_camera(Keys *keys, GivenCamera *camera) {
    camera->pixels[0] = number_or(keys, "w", 0);
    camera->pixels[1] = number_or(keys, "h", 0);
    if ((value_of(keys, "w") || value_of(keys, "h")) &&
        !(camera->pixels[0] >= 1 && camera->pixels[1] >= 1))
        return "'w' and 'h' must both be numbers of pixels";
    const char *problem = read_pose(keys, camera);
    problem = problem ? problem : read_type(keys, camera);
    if (!problem && strcmp(camera->type, "orthographic") == 0 &&
        !(read_pair(value_of(keys, "size"), camera->size) &&
          read_pair(value_of(keys, "shift"), camera->shift)))
        return "its 'size' and 'shift' must each be a list of two numbers";
    return problem ? problem : read_pinhole(keys, camera);
}

static bool has_distortion(Keys *keys) {
    for (const char *const *key = (const char *[]){"k1", "k2", "k3", "k4", "p1", "p2", NULL}; *key;
         key++)
        if (number_or(keys, *key, 0) != 0)
            return true;
    return false;
}

// Programs disagree on the units and axes of these, so a lens or size given only by one is not
// read.
static const char *unread_key(const Keys *keys, const GivenCamera *camera) {
    static const char *const lens[] = {"fov", "fx", "fy", "focal", "focal_length", "intrinsics"};
    bool has_lens = camera->focal[0] + camera->focal[1] + camera->angle[0] + camera->angle[1] > 0;
    for (size_t i = 0; i < COUNT_OF(lens); i++)
        if (!has_lens && strcmp(camera->type, "perspective") == 0 && value_of(keys, lens[i]))
            return lens[i];
    return camera->pixels[0] == 0 && value_of(keys, "width") ? "width" : NULL;
}

// Applying.

static bool apply_pose(const Transform *pose, Object *object) {
    Vec3 from = transform_column(pose, 3), back = vec3_normalize(transform_column(pose, 2));
    return object_unset(object, "from_end") && object_unset(object, "at_end") &&
           object_unset(object, "up_end") && object_set_vec3(object, "from", from) &&
           object_set_vec3(object, "at", vec3_sub(from, back)) &&
           object_set_vec3(object, "up", transform_column(pose, 1)) &&
           object_set_number(object, "mirror", transform_determinant(pose) < 0);
}

static bool apply_pinhole(const GivenCamera *camera, Vec3 pixels, Object *object) {
    double focal[2], fov[2], shift[2];
    for (int i = 0; i < 2; i++) {
        double half = pixels.axis[i] / 2;
        double of_angle = camera->angle[i] > 0 ? half / tan(camera->angle[i] / 2) : 0;
        focal[i] = camera->focal[i] > 0 ? camera->focal[i] : of_angle;
    }
    for (int i = 0; i < 2; i++) {
        fov[i] = 2 * atan2(pixels.axis[i] / 2, focal[i] > 0 ? focal[i] : focal[1 - i]) / radians(1);
        double off_center =
            isnan(camera->principal[i]) ? 0 : camera->principal[i] / pixels.axis[i] - 0.5;
        shift[i] = i == 0 ? -off_center : off_center;
    }
    return (focal[0] + focal[1] == 0 || object_set_numbers(object, "fov", fov, 2)) &&
           object_set_numbers(object, "shift", shift, 2);
}

static bool apply(const GivenCamera *camera, Scene *scene) {
    Object *object = scene->slots[SLOT_CAMERA], *image = scene->slots[SLOT_IMAGE];
    if ((camera->pixels[0] > 0 && !object_set_numbers(image, "size", camera->pixels, 2)) ||
        !object_set_type(object, camera->type) || !apply_pose(&camera->pose, object))
        return false;
    if (strcmp(camera->type, "orthographic") == 0)
        return object_set_numbers(object, "size", camera->size, 2) &&
               object_set_numbers(object, "shift", camera->shift, 2);
    return strcmp(camera->type, "perspective") != 0 ||
           apply_pinhole(camera, object_vec3(image, "size"), object);
}

ir_status ir_scene_set_camera(ir_scene *scene, const char *json) {
    ir_context *context = scene_begin(scene);
    json_error_t error;
    json_t *object = json_parsed(json, strlen(json), JSON_DECODE_ANY, &error, scene->report);
    Keys keys = {object};
    GivenCamera camera = {0};
    const char *problem = read_camera(&keys, &camera);
    bool is_distorted = has_distortion(&keys);
    if (!object)
        report_set_error(scene->report, NOWHERE, "the camera is not JSON: %s", error.text);
    else if (keys.bad_key)
        report_set_error(scene->report, NOWHERE, "'%s' must be a number", keys.bad_key);
    else if (problem)
        report_set_error(scene->report, NOWHERE, "%s", problem);
    else if (is_distorted)
        report_warning(scene->report, NOWHERE, "the camera's lens distortion is ignored");
    const char *unread = problem ? NULL : unread_key(&keys, &camera);
    if (unread)
        report_warning(scene->report, NOWHERE,
                       "the camera's '%s' is ignored; give its size as 'w' and 'h', and its lens "
                       "as 'fl_x', 'K' or 'camera_angle_x'",
                       unread);
    if (!problem && report_ok(scene->report) && undo_begin(scene))
        undo_end(scene, apply(&camera, scene));
    json_decref(object);
    return context_status(context);
}
