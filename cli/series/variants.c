#include "series/variants.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Labels.

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

// Letters of any script, digits, '+' and '-' stay, and each run of anything else becomes one '_'.
// So a label can hold no folder, extension or mark, and does not start like an option.
static char *safe_name(const char *name) {
    enum { MOST_BYTES = 64 };
    char *safe = formatted("%s", name), *end = safe;
    for (const char *c = name; *c && (end - safe < MOST_BYTES || continues_character(*c)); c++) {
        bool is_control = is_c1_control(c);
        if (!is_control && (!isascii(*c) || isalnum(*c) || *c == '+' || (*c == '-' && end > safe)))
            *end++ = *c;
        else if (end > safe && end[-1] != '_')
            *end++ = '_';
        c += is_control;
    }
    end[end > safe && end[-1] == '_' ? -1 : 0] = '\0';
    return safe;
}

// Adds the text to a set, and tells whether it is new. Some file systems ignore letter case.
static bool is_new_label(json_t *taken, const char *label) {
    char *key = formatted("%s", label);
    for (char *c = key; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    bool is_new = !json_object_get(taken, key);
    json_object_set_new_nocheck(taken, key, json_true());
    free(key);
    return is_new;
}

static char *distinct_label(json_t *taken, const char *name, size_t position) {
    char *label = safe_name(name);
    while (!*label || !is_new_label(taken, label)) {
        char *longer = formatted("%s%s%zu", label, *label ? "-" : "", position);
        free(label);
        label = longer;
    }
    return label;
}

// Choices.

// The name, so that checkpoints match those of `--variant NAME`. Where an earlier variant has the
// same, the position, with zeros in front until no variant has that for its name.
static char *distinct_choice(const json_t *first_positions, const char *name, size_t position) {
    if (json_integer_value(json_object_get(first_positions, name)) == (json_int_t)position)
        return formatted("%s", name);
    for (int digits = 1;; digits++) {
        char *choice = formatted("%0*zu", digits, position);
        if (!json_object_get(first_positions, choice))
            return choice;
        free(choice);
    }
}

SceneVariants variants_of_file(ir_context *context, const char *path) {
    const char *text;
    json_t *names = ir_describe_variants(context, path, &text) == IR_OK
                        ? required(json_loads(text, 0, NULL))
                        : NULL;
    size_t count = json_array_size(names);
    SceneVariants variants = {required(calloc(count + 1, sizeof(SceneVariant))), count};
    json_t *first_positions = required(json_object()), *labels = required(json_object());
    for (size_t i = count; i-- > 0;)
        json_object_set_new(first_positions, json_string_value(json_array_get(names, i)),
                            json_integer((json_int_t)i));
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        variants.items[i] = (SceneVariant){path, distinct_choice(first_positions, name, i),
                                           distinct_label(labels, name, i), true};
    }
    json_decref(labels);
    json_decref(first_positions);
    json_decref(names);
    return variants;
}

void scene_variants_free(SceneVariants *variants) {
    for (size_t i = 0; i < variants->count; i++) {
        free(variants->items[i].choice);
        free(variants->items[i].label);
    }
    free(variants->items);
    *variants = (SceneVariants){0};
}

size_t variants_find(const SceneVariants *variants, const char *choice) {
    for (size_t i = 0; choice && i < variants->count; i++)
        if (strcmp(variants->items[i].choice, choice) == 0)
            return i;
    char *end = NULL;
    size_t position = choice ? strtoul(choice, &end, 10) : 0;
    return end && !*end && position < variants->count ? position : variants->count;
}

static SceneVariants only(SceneVariant variant) {
    SceneVariants variants = {required(malloc(sizeof variant)), 1};
    *variants.items = variant;
    return variants;
}

SceneVariants variants_to_render(const Arguments *arguments, ir_context *context,
                                 const char *path) {
    const char *choice = arguments_setting(arguments, "--variant", "import.variant");
    bool wants_all = choice && choice == arguments_value(arguments, "--variant") &&
                     strcmp(choice, ALL_VARIANTS) == 0;
    bool has_mark = arguments_mention(arguments, VARIANT_MARK);
    if (!wants_all && !has_mark)
        return only((SceneVariant){path});
    SceneVariants offered = variants_of_file(context, path);
    size_t found = variants_find(&offered, choice);
    bool is_found = found < offered.count;
    if (wants_all && offered.count > 0 && (has_mark || !is_found))
        return offered;
    // One of them, which may really be named "all", or else the file as it is.
    SceneVariant variant = {path, wants_all && is_found ? formatted(ALL_VARIANTS) : NULL,
                            formatted("%s", is_found ? offered.items[found].label : "default"),
                            wants_all && !is_found};
    scene_variants_free(&offered);
    return only(variant);
}

bool variant_apply(const SceneVariant *variant, ir_scene *scene) {
    ir_object *import;
    return !variant->choice || (ir_scene_find(scene, "import", &import) == IR_OK &&
                                ir_set_string(import, "variant", variant->choice) == IR_OK);
}
