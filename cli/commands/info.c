// irradia info [SCENE]
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"

static void collect_warning(void *warnings, const char *message) {
    json_t *text = json_string(message);
    if (!text) { // It quotes a file that is not UTF-8, which JSON must be.
        char *ascii = required(strdup(message));
        for (char *c = ascii; *c; c++)
            *c = (unsigned char)*c < 0x80 ? *c : '?';
        text = required(json_string(ascii));
        free(ascii);
    }
    json_array_append_new(warnings, text);
}

#define LABEL "%-12s"

static void print_corner(const json_t *corner) {
    for (size_t i = 0; i < json_array_size(corner); i++)
        printf("%s%.9g", i > 0 ? "," : "", json_number_value(json_array_get(corner, i)));
}

static void print_bounds(const json_t *bounds) {
    if (!json_object_get(bounds, "low"))
        return;
    printf(LABEL, "bounds");
    print_corner(json_object_get(bounds, "low"));
    fputs(" to ", stdout);
    print_corner(json_object_get(bounds, "high"));
    putchar('\n');
}

// One to a line. The numbers are those that options take in place of names.
static void print_list(const json_t *summary, const char *key, bool is_numbered) {
    const json_t *list = json_object_get(summary, key);
    if (json_array_size(list) == 0)
        printf(LABEL "none\n", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *text = json_string_value(json_array_get(list, i));
        printf(LABEL, i == 0 ? key : "");
        if (is_numbered)
            printf("%zu: ", i);
        print_plain(stdout, text && *text ? text : "(no name)");
        putchar('\n');
    }
}

static void print_readably(const json_t *summary) {
    static const char *const counts[] = {"objects",   "triangles", "spheres",  "strands", "splats",
                                         "instances", "materials", "textures", "lights",  "lamps"};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++)
        printf(LABEL "%.0f\n", counts[i], json_number_value(json_object_get(summary, counts[i])));
    print_bounds(json_object_get(summary, "bounds"));
    print_list(summary, "cameras", true);
    print_list(summary, "animations", true);
    double seconds = json_number_value(json_object_get(summary, "animation_seconds"));
    if (seconds > 0)
        printf(LABEL "%.6g s\n", "plays for", seconds);
    print_list(summary, "variants", true);
    printf(LABEL "%.1f MB\n", "memory",
           1e-6 * json_number_value(json_object_get(summary, "memory_bytes")));
    print_list(summary, "warnings", false);
}

static Outcome print_scene(const Arguments *arguments, ir_context *context) {
    json_t *warnings = required(json_array());
    ir_on_warning(context, collect_warning, warnings);
    ir_scene *scene;
    const char *description;
    Outcome outcome = arguments_load(arguments, context, arguments->files[0], &scene);
    if (outcome == DONE)
        outcome = outcome_of(context, ir_scene_describe(scene, &description));
    if (outcome == DONE) {
        json_t *summary = required(json_loads(description, 0, NULL));
        json_object_set(summary, "warnings", warnings);
        if (arguments_have(arguments, "--json"))
            print_json(summary);
        else
            print_readably(summary);
        json_decref(summary);
    }
    ir_on_warning(context, NULL, NULL);
    ir_scene_destroy(scene);
    json_decref(warnings);
    return outcome;
}

static Outcome print_types(ir_context *context) {
    const char *json;
    Outcome outcome = outcome_of(context, ir_describe_types(context, &json));
    if (outcome == DONE)
        puts(json);
    return outcome;
}

static void print_device(const json_t *device) {
    const char *name = json_string_value(json_object_get(device, "name"));
    const char *problem = json_string_value(json_object_get(device, "problem"));
    const json_t *threads = json_object_get(device, "threads");
    printf(LABEL, json_string_value(json_object_get(device, "device")));
    print_plain(stdout, problem ? problem : name);
    if (threads)
        printf(", %.0f threads", json_number_value(threads));
    else if (!problem)
        printf(", %.1f GB, compute capability %s",
               1e-9 * json_number_value(json_object_get(device, "memory_bytes")),
               json_string_value(json_object_get(device, "compute_capability")));
    putchar('\n');
}

static Outcome print_devices(const Arguments *arguments, ir_context *context) {
    const char *json;
    Outcome outcome = outcome_of(context, ir_describe_devices(context, &json));
    if (outcome != DONE)
        return outcome;
    json_t *devices = required(json_loads(json, 0, NULL));
    if (arguments_have(arguments, "--json"))
        print_json(devices);
    else
        for (size_t i = 0; i < json_array_size(devices); i++)
            print_device(json_array_get(devices, i));
    json_decref(devices);
    return DONE;
}

Outcome run_info(const Arguments *arguments, ir_context *context) {
    bool wants_types = arguments_have(arguments, "--types");
    if (arguments->file_count > (wants_types ? 0 : 1))
        return stop(WRONG_USAGE,
                    "info takes one scene, or --types, or nothing to list the devices");
    return wants_types                  ? print_types(context)
           : arguments->file_count == 0 ? print_devices(arguments, context)
                                        : print_scene(arguments, context);
}
