#include "options/setting_options.h"

#include <stdlib.h>
#include <string.h>

#include "messages.h"
#include "options/apply.h"

// NULL for null.
static const char *text_at(const json_t *owner, const char *key) {
    return json_string_value(json_object_get(owner, key));
}

static json_t *item_named(const json_t *list, const char *name) {
    size_t i;
    json_t *item;
    json_array_foreach (list, i, item) {
        if (strcmp(text_at(item, "name"), name) == 0)
            return item;
    }
    return NULL;
}

// The types of the kind "settings": image, render and so on.
static const json_t *setting_groups(void) {
    static json_t *groups;
    if (!groups) {
        ir_context *context = required(ir_context_create());
        const char *text;
        groups = required(ir_describe_settings(context, &text) == IR_OK ? json_loads(text, 0, NULL)
                                                                        : NULL);
        ir_context_destroy(context);
    }
    return groups;
}

const json_t *setting_words(const char *group, const char *name) {
    const json_t *settings = json_object_get(item_named(setting_groups(), group), "parameters");
    return json_object_get(item_named(settings, name), "words");
}

static Option option_of(const char *group, const json_t *setting, const json_t *declared) {
    Option option = {.name = text_at(declared, "name"),
                     .value = text_at(declared, "value"),
                     .help = text_at(declared, "help"),
                     .commands = RENDER,
                     .phase = PHASE_ADJUST,
                     .apply = set_parameter,
                     .object = group,
                     .parameter = text_at(setting, "name"),
                     .heading = text_at(declared, "heading"),
                     .unsets = json_object_get(declared, "unsets")};
    if (json_is_true(json_object_get(setting, "merge_may_change")))
        option.commands |= MERGE;
    if (strcmp(text_at(setting, "form"), "text") == 0)
        option.apply = set_text;
    if (strncmp(option.name, "--no-", strlen("--no-")) == 0)
        option.apply = clear_flag;
    if (json_array_size(option.unsets) > 0) { // Early, so that other options can set those again.
        option.apply = set_in_place_of_others;
        option.phase = PHASE_CHOOSE;
    }
    if (strcmp(group, "import") == 0) {
        option.commands |= INFO;
        option.phase = PHASE_IMPORT;
    }
    return option;
}

const Option *setting_options(size_t *count) {
    static Option *all;
    static size_t all_count;
    const json_t *groups = all ? NULL : setting_groups(), *group, *setting, *declared;
    size_t i, j, k;
    json_array_foreach (groups, i, group)
        json_array_foreach (json_object_get(group, "parameters"), j, setting)
            json_array_foreach (json_object_get(setting, "options"), k, declared) {
                all = required(reallocarray(all, all_count + 1, sizeof *all));
                all[all_count++] = option_of(text_at(group, "name"), setting, declared);
            }
    *count = all_count;
    return all;
}
