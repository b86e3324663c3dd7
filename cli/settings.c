#include "settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "series/camera_file.h"

enum { MOST_NUMBERS = 4 }; // One more than any option takes, so that the library refuses them.

static const char *problem_of(const Setting *setting, ir_status status) {
    return status == IR_OK ? NULL : ir_error(setting->context);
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

const char *set_context_option(const Setting *setting) {
    return problem_of(setting, ir_context_set(setting->context, setting->option->parameter,
                                              setting->value ? setting->value : "true"));
}

const char *set_parameter(const Setting *setting) {
    ir_object *object;
    ir_status status = ir_scene_find(setting->scene, setting->option->object, &object);
    if (status == IR_OK)
        status = set_from_text(object, setting->option->parameter,
                               setting->value ? setting->value : "1");
    return problem_of(setting, status);
}

const char *clear_flag(const Setting *setting) {
    return set_parameter(&(Setting){setting->option, "0", setting->context, setting->scene});
}

const char *set_text(const Setting *setting) {
    ir_object *object;
    ir_status status = ir_scene_find(setting->scene, setting->option->object, &object);
    if (status == IR_OK)
        status = ir_set_string(object, setting->option->parameter, setting->value);
    return problem_of(setting, status);
}

// Sets the option's parameter, and takes away others that the file chose to go with the old value.
static const char *set_and_unset(const Setting *setting, const char *const *others) {
    ir_object *object;
    ir_status status = ir_scene_find(setting->scene, setting->option->object, &object);
    for (; status == IR_OK && *others; others++)
        status = ir_unset(object, *others);
    return status == IR_OK ? set_parameter(setting) : problem_of(setting, status);
}

const char *set_sample_count(const Setting *setting) {
    return set_and_unset(setting, (const char *[]){"noise", "time", NULL});
}

const char *set_filter(const Setting *setting) {
    return set_and_unset(setting, (const char *[]){"filter_radius", NULL});
}

const char *set_field_of_view(const Setting *setting) {
    if (strchr(setting->value, ','))
        return "it must be one number, with a point for decimals";
    const char *problem = set_parameter(setting);
    return problem ? problem
                   : problem_of(setting, ir_scene_set(setting->scene, "camera.axis", "vertical"));
}

// The file's near plane suits only the file's pose. From elsewhere it would cut the model.
const char *set_viewpoint(const Setting *setting) {
    return set_and_unset(setting, (const char *[]){"near", NULL});
}

static const char *const pose_names[] = {"from",   "at",     "up",   "from_end",
                                         "at_end", "up_end", "near", NULL};

static const char *set_framing(const Setting *setting) {
    return set_and_unset(setting, pose_names);
}

// Passes over the names that this type of camera lacks.
static void unset_on_camera(const Setting *setting, const char *const *names) {
    ir_object *camera;
    for (; *names && ir_scene_find(setting->scene, "camera", &camera) == IR_OK; names++)
        ir_unset(camera, *names);
}

// A dataset's light must stay fixed in the world. Most environments have no `follow`, and refuse.
const char *prepare_for_views(const Setting *setting) {
    unset_on_camera(setting, pose_names);
    unset_on_camera(setting, (const char *[]){"size", NULL});
    set_numbers(setting->scene, "environment", "follow", &(double){0}, 1);
    return NULL;
}

// The file's camera is in the file's coordinates, so its pose and lengths go.
const char *normalize(const Setting *setting) {
    unset_on_camera(setting, pose_names);
    unset_on_camera(setting,
                    (const char *[]){"aperture", "focus_distance", "distance", "size", NULL});
    return set_parameter(setting);
}

// An orthographic camera frames by its size.
const char *set_margin(const Setting *setting) {
    unset_on_camera(setting, (const char *[]){"size", NULL});
    return set_framing(setting);
}

const char *set_orbit(const Setting *setting) {
    double angles[MOST_NUMBERS];
    return parse_numbers(setting->value, angles) == 2
               ? set_framing(setting)
               : "it must be an azimuth and an elevation, such as 35,20";
}

const char *set_size(const Setting *setting) {
    static const char digits[] = "0123456789";
    const char *width = setting->value, *cross = width + strspn(width, digits);
    const char *height = *cross == 'x' || *cross == 'X' ? cross + 1 : NULL;
    if (cross == width || (height ? !*height || height[strspn(height, digits)] : *cross != '\0'))
        return "it must be WIDTHxHEIGHT or WIDTH, such as 800x600";

    ir_object *image;
    double old[2];
    if (ir_scene_find(setting->scene, "image", &image) != IR_OK ||
        ir_get_numbers(image, "size", old, 2) != IR_OK)
        return ir_error(setting->context);
    double size[2] = {(double)strtol(width, NULL, 10)};
    size[1] = height ? (double)strtol(height, NULL, 10) : fmax(1, round(size[0] * old[1] / old[0]));
    return problem_of(setting, ir_set_numbers(image, "size", size, 2));
}

const char *set_environment(const Setting *setting) {
    const char *value = setting->value;
    if (strcmp(value, "studio") == 0 || strcmp(value, "sky") == 0 || strcmp(value, "none") == 0)
        return problem_of(setting, ir_scene_set(setting->scene, "environment", value));
    double color[MOST_NUMBERS];
    bool is_color = value[0] == '#' || parse_numbers(value, color) > 0;
    if (!is_color && !strpbrk(value, "./"))
        return "it must be a panorama's file, studio, sky, none or R,G,B";
    ir_object *environment;
    ir_status status = ir_scene_add(setting->scene, "environment", is_color ? "constant" : "image",
                                    NULL, &environment);
    if (status == IR_OK)
        status = set_from_text(environment, is_color ? "color" : "path", value);
    return problem_of(setting, status);
}

// A JSON string is a YAML string too, and keeps a name such as "Main: [wide]" from being parsed.
const char *choose_camera(const Setting *setting) {
    if (is_camera_file(setting->value)) // The command gives the scene each of its poses in turn.
        return prepare_for_views(setting);
    json_t *name = json_string(setting->value);
    if (!name)
        return "a name must be UTF-8 text";
    char *quoted = required(json_dumps(name, JSON_ENCODE_ANY));
    ir_status status = ir_scene_set(setting->scene, "camera", quoted);
    free(quoted);
    json_decref(name);
    return problem_of(setting, status);
}

const char *set_anything(const Setting *setting) {
    const char *equals = strchr(setting->value, '=');
    if (!equals || !equals[1])
        return "it must be PATH=VALUE, such as materials.glass.ior=1.7";
    char *path = required(strndup(setting->value, (size_t)(equals - setting->value)));
    // Numbers with commas are a list here too, as in the other options.
    double numbers[MOST_NUMBERS];
    char *list = parse_numbers(equals + 1, numbers) > 1 ? formatted("[%s]", equals + 1) : NULL;
    ir_status status = ir_scene_set(setting->scene, path, list ? list : equals + 1);
    free(list);
    free(path);
    return problem_of(setting, status);
}
