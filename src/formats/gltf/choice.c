#include "formats/gltf/choice.h"

#include <string.h>

#include "base/number.h"

enum { NUMBER_SIZE = 24 };

static const char *own_name(const json_t *list, size_t position) {
    const char *name = json_string_value(json_object_get(json_array_get(list, position), "name"));
    return name ? name : "";
}

static const char *name_or_position(const json_t *list, size_t position, char number[NUMBER_SIZE]) {
    const char *name = own_name(list, position);
    snprintf(number, NUMBER_SIZE, "%zu", position);
    return *name ? name : number;
}

bool gltf_list_names(Scene *scene, const json_t *list, TextList *names) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        char number[NUMBER_SIZE];
        const char *name = name_or_position(list, i, number);
        const char *kept = scene_intern(scene, name, strlen(name));
        if (!kept || !list_push(names, kept))
            return report_no_memory(scene->report);
    }
    return true;
}

static bool report_unknown(const Scene *scene, const json_t *list, const char *option,
                           const char *wanted) {
    char known[600] = "none", number[NUMBER_SIZE];
    for (size_t i = 0, length = 0; i < json_array_size(list); i++, length = strlen(known))
        snprintf(known + length, sizeof known - length, "%s'%s'", i > 0 ? ", " : "",
                 name_or_position(list, i, number));
    return report_error(scene->report, scene->at, "there is no %s '%.100s'; the file has %s",
                        option, wanted, known);
}

bool gltf_choose(const json_t *list, const Object *options, const char *option, size_t *position) {
    const char *wanted = object_text(options, option);
    if (!wanted)
        return true;
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (strcmp(wanted, own_name(list, i)) == 0) {
            *position = i;
            return true;
        }
    }
    int64_t number;
    const char *end = parse_integer(wanted, &number);
    if (!end || *end || number < 0 || (size_t)number >= json_array_size(list))
        return report_unknown(options->scene, list, option, wanted);
    *position = (size_t)number;
    return true;
}
