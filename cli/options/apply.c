#include "options/apply.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "series/camera_file.h"

enum { MOST_NUMBERS = 4 }; // One more than any option takes, so that the library refuses them.

static const char *problem_of(const OptionUse *use, ir_status status) {
    return status == IR_OK ? NULL : ir_error(use->context);
}

// How many numbers the text is, or 0 if it is anything else.
static size_t parse_numbers(const char *text, double numbers[MOST_NUMBERS]) {
    for (size_t count = 1; count <= MOST_NUMBERS; count++) {
        char *end;
        numbers[count - 1] = strtod(text, &end);
        if (end == text || (*end && *end != ','))
            break;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static ir_status set_from_text(ir_object *object, const char *name, const char *text) {
    double numbers[MOST_NUMBERS];
    size_t count = parse_numbers(text, numbers);
    return count > 0 ? ir_set_numbers(object, name, numbers, count)
                     : ir_set_string(object, name, text);
}

const char *set_context_option(const OptionUse *use) {
    return problem_of(use, ir_context_set(use->context, use->option->parameter,
                                          use->value ? use->value : "true"));
}

const char *set_parameter(const OptionUse *use) {
    ir_object *object;
    ir_status status = ir_scene_find(use->scene, use->option->object, &object);
    if (status == IR_OK)
        status = set_from_text(object, use->option->parameter, use->value ? use->value : "1");
    return problem_of(use, status);
}

const char *clear_flag(const OptionUse *use) {
    return set_parameter(&(OptionUse){use->option, "0", use->context, use->scene});
}

const char *set_text(const OptionUse *use) {
    ir_object *object;
    ir_status status = ir_scene_find(use->scene, use->option->object, &object);
    if (status == IR_OK)
        status = ir_set_string(object, use->option->parameter, use->value);
    return problem_of(use, status);
}

// Sets the option's parameter, and takes away others that the file chose to go with the old value.
static const char *set_and_unset(const OptionUse *use, const char *const *others) {
    ir_object *object;
    ir_status status = ir_scene_find(use->scene, use->option->object, &object);
    for (; status == IR_OK && *others; others++)
        status = ir_unset(object, *others);
    return status == IR_OK ? set_parameter(use) : problem_of(use, status);
}

const char *set_in_place_of_others(const OptionUse *use) {
    size_t count = json_array_size(use->option->unsets);
    const char **others = required(calloc(count + 1, sizeof *others));
    for (size_t i = 0; i < count; i++)
        others[i] = json_string_value(json_array_get(use->option->unsets, i));
    const char *problem = set_and_unset(use, others);
    free(others);
    return problem;
}

const char *set_field_of_view(const OptionUse *use) {
    if (strchr(use->value, ','))
        return "it must be one number, with a point for decimals";
    const char *problem = set_parameter(use);
    return problem ? problem : problem_of(use, ir_scene_set(use->scene, "camera.axis", "vertical"));
}

// The file's near plane suits only the file's pose. From elsewhere it would cut the model.
const char *set_viewpoint(const OptionUse *use) {
    return set_and_unset(use, (const char *[]){"near", NULL});
}

static const char *const pose_names[] = {"from",   "at",     "up",   "from_end",
                                         "at_end", "up_end", "near", NULL};

static const char *set_framing(const OptionUse *use) {
    return set_and_unset(use, pose_names);
}

// Passes over the names that this type of camera lacks.
static void unset_on_camera(const OptionUse *use, const char *const *names) {
    ir_object *camera;
    for (; *names && ir_scene_find(use->scene, "camera", &camera) == IR_OK; names++)
        ir_unset(camera, *names);
}

// A dataset's light must stay fixed in the world. Most environments have no `follow`, and refuse.
const char *prepare_for_views(const OptionUse *use) {
    unset_on_camera(use, pose_names);
    unset_on_camera(use, (const char *[]){"size", NULL});
    set_numbers(use->scene, "environment", "follow", &(double){0}, 1);
    return NULL;
}

// The file's camera is in the file's coordinates, so its pose and lengths go.
const char *normalize(const OptionUse *use) {
    unset_on_camera(use, pose_names);
    unset_on_camera(use, (const char *[]){"aperture", "focus_distance", "distance", "size", NULL});
    return set_parameter(use);
}

// An orthographic camera frames by its size.
const char *set_margin(const OptionUse *use) {
    unset_on_camera(use, (const char *[]){"size", NULL});
    return set_framing(use);
}

const char *set_orbit(const OptionUse *use) {
    double angles[MOST_NUMBERS];
    return parse_numbers(use->value, angles) == 2
               ? set_framing(use)
               : "it must be an azimuth and an elevation, such as 35,20";
}

const char *set_size(const OptionUse *use) {
    static const char digits[] = "0123456789";
    const char *width = use->value, *cross = width + strspn(width, digits);
    const char *height = *cross == 'x' || *cross == 'X' ? cross + 1 : NULL;
    if (cross == width || (height ? !*height || height[strspn(height, digits)] : *cross != '\0'))
        return "it must be WIDTHxHEIGHT or WIDTH, such as 800x600";

    ir_object *image;
    double old[2];
    if (ir_scene_find(use->scene, "image", &image) != IR_OK ||
        ir_get_numbers(image, "size", old, 2) != IR_OK)
        return ir_error(use->context);
    double size[2] = {(double)strtol(width, NULL, 10)};
    size[1] = height ? (double)strtol(height, NULL, 10) : fmax(1, round(size[0] * old[1] / old[0]));
    return problem_of(use, ir_set_numbers(image, "size", size, 2));
}

const char *set_environment(const OptionUse *use) {
    const char *value = use->value;
    if (strcmp(value, "studio") == 0 || strcmp(value, "sky") == 0 || strcmp(value, "none") == 0)
        return problem_of(use, ir_scene_set(use->scene, "environment", value));
    double color[MOST_NUMBERS];
    bool is_color = value[0] == '#' || parse_numbers(value, color) > 0;
    if (!is_color && !strpbrk(value, "./"))
        return "it must be a panorama's file, studio, sky, none or R,G,B";
    ir_object *environment;
    ir_status status = ir_scene_add(use->scene, "environment", is_color ? "constant" : "image",
                                    NULL, &environment);
    if (status == IR_OK)
        status = set_from_text(environment, is_color ? "color" : "path", value);
    return problem_of(use, status);
}

// A JSON string is a YAML string too, and keeps a name such as "Main: [wide]" from being parsed.
const char *choose_camera(const OptionUse *use) {
    if (is_camera_file(use->value)) // The command gives the scene each of its poses in turn.
        return prepare_for_views(use);
    json_t *name = json_string(use->value);
    if (!name)
        return "a name must be UTF-8 text";
    char *quoted = required(json_dumps(name, JSON_ENCODE_ANY));
    ir_status status = ir_scene_set(use->scene, "camera", quoted);
    free(quoted);
    json_decref(name);
    return problem_of(use, status);
}

const char *set_anything(const OptionUse *use) {
    const char *equals = strchr(use->value, '=');
    if (!equals || !equals[1])
        return "it must be PATH=VALUE, such as materials.glass.ior=1.7";
    char *path = required(strndup(use->value, (size_t)(equals - use->value)));
    // Numbers with commas are a list here too, as in the other options.
    double numbers[MOST_NUMBERS];
    char *list = parse_numbers(equals + 1, numbers) > 1 ? formatted("[%s]", equals + 1) : NULL;
    ir_status status = ir_scene_set(use->scene, path, list ? list : equals + 1);
    free(list);
    free(path);
    return problem_of(use, status);
}
