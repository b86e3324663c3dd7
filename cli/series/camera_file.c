#include "series/camera_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool is_camera_file(const char *value) {
    const char *extension = value ? strrchr(value, '.') : NULL;
    return extension && strcasecmp(extension, ".json") == 0;
}

// Reading.

static bool is_normalized(const json_t *top) {
    const json_t *normalization = json_object_get(top, "normalization");
    const json_t *scale = json_object_get(normalization, "scale");
    return scale && (json_number_value(scale) != 1 ||
                     length(vector_of(json_object_get(normalization, "center"))) != 0);
}

static Outcome warn(const Arguments *arguments, const char *path, const char *words) {
    if (arguments_have(arguments, "--strict"))
        return stop(FAILED, "%s: %s", path, words);
    if (!arguments_have(arguments, "--quiet"))
        say("warning: %s: %s", path, words);
    return DONE;
}

// On a scene of their own, so that a bad one is found before the first picture is made.
static Outcome try_cameras(const char *path, const CameraFile *file) {
    ir_context *context = required(ir_context_create());
    ir_scene *scene;
    Outcome outcome = outcome_of(context, ir_scene_create(context, &scene));
    for (size_t i = 0; outcome == DONE && i < file->count; i++)
        if (ir_scene_set_camera(scene, file->cameras[i]) != IR_OK)
            outcome = stop(FAILED, "%s: camera %zu: %s", path, i, ir_error(context));
    ir_scene_destroy(scene);
    ir_context_destroy(context);
    return outcome;
}

static Outcome read_cameras(const Arguments *arguments, const char *path, json_t *top,
                            CameraFile *file) {
    const json_t *frames = json_is_array(top) ? top : json_object_get(top, "frames");
    file->count = frames ? json_array_size(frames) : 1;
    if (file->count == 0)
        return stop(FAILED, "%s: the file has no camera; list some under 'frames'", path);
    file->cameras = required(calloc(file->count, sizeof *file->cameras));
    json_t *shared = json_is_object(top) ? required(json_copy(top)) : NULL;
    json_object_del(shared, "frames");
    bool is_timed = false;
    for (size_t i = 0; i < file->count; i++) {
        json_t *keys = required(json_object());
        json_object_update(keys, shared);
        json_object_update(keys, json_array_get(frames, i));
        is_timed |= json_number_value(json_object_get(keys, "time")) != 0;
        file->cameras[i] = required(json_dumps(keys, JSON_COMPACT));
        json_decref(keys);
    }
    json_decref(shared);
    if (try_cameras(path, file) != DONE)
        return FAILED;
    if (is_timed &&
        warn(arguments, path, "'time' is ignored; only --frames poses the scene") != DONE)
        return FAILED;
    if (is_normalized(top) && !arguments_have(arguments, "--normalize"))
        return warn(arguments, path, "its cameras are for a normalised scene; add --normalize");
    return DONE;
}

Outcome camera_file_read(const Arguments *arguments, CameraFile *file) {
    const char *path = arguments_value(arguments, "--camera");
    *file = (CameraFile){0};
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return stop(FAILED, "%s: cannot read the file: %s", path, strerror(errno));
    (void)!fscanf(stream, "\xef\xbb\xbf"); // A byte-order mark.
    json_error_t error;
    json_t *top = json_loadf(stream, 0, &error);
    fclose(stream);
    char *quote = top ? NULL : strstr(error.text, " near '"); // It could be any file.
    if (quote)
        *quote = '\0';
    Outcome outcome = top ? read_cameras(arguments, path, top, file)
                          : stop(FAILED, "%s:%d: this is not JSON at column %d: %s", path,
                                 error.line, error.column, error.text);
    json_decref(top);
    return outcome;
}

void camera_file_free(CameraFile *file) {
    for (size_t i = 0; i < file->count; i++)
        free(file->cameras[i]);
    free(file->cameras);
}

// Applying.

static bool focus_on(Vector middle, ir_scene *scene) {
    const double least_depth = 1e-6; // Of the coordinates' size, so that `at` keeps the direction.
    ir_object *camera;
    double a[3], b[3];
    if (ir_scene_find(scene, "camera", &camera) != IR_OK ||
        ir_get_numbers(camera, "from", a, 3) != IR_OK ||
        ir_get_numbers(camera, "at", b, 3) != IR_OK)
        return false;
    Vector from = {a[0], a[1], a[2]}, forward = plus((Vector){b[0], b[1], b[2]}, -1, from);
    double depth = dot(plus(middle, -1, from), forward);
    return depth <= least_depth * length(from) ||
           set_vector(scene, "camera", "at", plus(from, depth, forward));
}

Outcome file_camera_apply(const char *camera, Vector middle, const Arguments *arguments,
                          ir_context *context, ir_scene *scene) {
    if (ir_scene_set_camera(scene, camera) != IR_OK || !focus_on(middle, scene))
        return stop(FAILED, "%s: %s", arguments_value(arguments, "--camera"), ir_error(context));
    Outcome outcome = arguments_apply_again(arguments, "--size", context, scene);
    return outcome == DONE ? arguments_apply_again(arguments, "--fov", context, scene) : outcome;
}
