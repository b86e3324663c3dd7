// Gives a parameter or a slot the value of a node, in the form that its table asks for.
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "formats/yaml/reader.h"
#include "scene/array.h"

static bool refuse(YamlReader *reader, const Param *param, const Node *value, const char *advice) {
    char wanted[256];
    param_describe(param, wanted, sizeof wanted);
    if (value->kind == NODE_EMPTY)
        return reader_error(reader, value, "'%s' has no value; it must be %s%s", param->name,
                            wanted, advice);
    if (value->kind == NODE_TEXT)
        return reader_error(reader, value, "'%s' must be %s, not '%.100s'%s", param->name, wanted,
                            node_text(value), advice);
    return reader_error(reader, value, "'%s' must be %s, not a %s%s", param->name, wanted,
                        value->kind == NODE_MAP ? "map" : "list", advice);
}

// 1 or 0, as YAML 1.1 spells them, or -1.
static int find_truth(const char *text) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}

static bool read_link(YamlReader *reader, Object *object, const Param *param, const Node *value) {
    Object *linked = read_object(reader, param->kind, value);
    return linked && object_set_object(object, param->name, linked);
}

static bool read_links(YamlReader *reader, Object *object, const Param *param, const Node *value) {
    ObjectList linked = {0};
    bool ok = read_object_list(reader, param->kind, value, &linked) &&
              object_set_objects(object, param->name, linked.items, linked.count);
    list_free(&linked);
    return ok;
}

// Text that is not a number, for a parameter that mostly takes numbers.
static bool read_word(YamlReader *reader, Object *object, const Param *param, const Node *value) {
    const char *text = node_text(value);
    if (param->type == PARAM_FLAG && find_truth(text) >= 0)
        return object_set_number(object, param->name, find_truth(text));
    if (text[0] == '#' || param_find_word(param, text) >= 0)
        return object_set_text(object, param->name, text);
    double size[2];
    const char *end = param->type == PARAM_SIZE ? parse_double(text, &size[0]) : NULL;
    if (end && *end == 'x' && (end = parse_double(end + 1, &size[1])) && !*end)
        return object_set_numbers(object, param->name, size, 2);
    if (strstr(text, TYPESET_MINUS))
        return refuse(reader, param, value, "; type a plain - for the minus sign");
    if (strpbrk(text, "0123456789") && !text[strspn(text, "0123456789+-.,x() ")])
        return refuse(reader, param, value,
                      param_number_count(param) > 1 ? "; write a list as [1, 2.5, ...]"
                                                    : "; write decimals with a point");
    return param->kind ? read_link(reader, object, param, value) : refuse(reader, param, value, "");
}

static bool read_numeric(YamlReader *reader, Object *object, const Param *param,
                         const Node *value) {
    double number;
    if (node_number(value, &number))
        return object_set_number(object, param->name, number);
    if (value->kind == NODE_TEXT)
        return read_word(reader, object, param, value);
    if (value->kind == NODE_MAP)
        return param->kind ? read_link(reader, object, param, value)
                           : refuse(reader, param, value, "");
    return read_numbers(reader, value, param->name, 1) &&
           object_set_numbers(object, param->name, reader->numbers.items, reader->numbers.count);
}

// A list of words, for a parameter that takes them with commas between.
static bool read_words(YamlReader *reader, Object *object, const Param *param, const Node *list) {
    char text[1024] = "";
    const Node *word;
    FOR_MEMBERS (word, list) {
        if (word->kind != NODE_TEXT || param_find_word(param, node_text(word)) < 0)
            return refuse(reader, param, word, "");
        size_t used = strlen(text);
        if (used + strlen(node_text(word)) + sizeof "," > sizeof text)
            return reader_error(reader, word, "'%s' is too long; give each word once", param->name);
        snprintf(text + used, sizeof text - used, "%s%s", used ? "," : "", node_text(word));
    }
    return object_set_text(object, param->name, text);
}

static bool read_text(YamlReader *reader, Object *object, const Param *param, const Node *value) {
    if (value->kind == NODE_LIST && param->type == PARAM_TEXT && param->words)
        return read_words(reader, object, param, value);
    if (value->kind != NODE_TEXT)
        return refuse(reader, param, value, "");
    if (param->type != PARAM_PATH)
        return object_set_text(object, param->name, node_text(value));
    char *path = path_beside(&reader->paths, reader->path, node_text(value));
    return path ? object_set_text(object, param->name, path)
                : report_no_memory(reader->scene->report);
}

static bool read_array(YamlReader *reader, Object *object, const Param *param, const Node *value) {
    if (value->kind != NODE_LIST)
        return refuse(reader, param, value, "");
    int width = array_width(param);
    if (!read_numbers(reader, value, param->name, width))
        return false;
    size_t count = reader->numbers.count;
    if (count % (size_t)width != 0)
        return reader_error(reader, value, "'%s' has %zu numbers, which is not a multiple of %d",
                            param->name, count, width);
    return object_set_array(object, param->name, FORMAT_FLOAT64, reader->numbers.items,
                            count / (size_t)width, 0);
}

bool read_parameter(YamlReader *reader, Object *object, const Param *param, const Node *value) {
    bool is_list = param->type == PARAM_OBJECTS || param->type == PARAM_TRANSFORM;
    if (value->kind == NODE_NULL || (value->kind == NODE_EMPTY && is_list))
        return object_unset(object, param->name);
    if (value->kind == NODE_EMPTY && param->type == PARAM_COLOR)
        return reader_error(reader, value,
                            "'%s' has no value, as # starts a comment; put a colour in quotes, as "
                            "\"#rrggbb\"",
                            param->name);
    if (value->kind == NODE_EMPTY)
        return refuse(reader, param, value, "");

    Transform transform;
    switch (param->type) {
    case PARAM_TRANSFORM:
        return read_transform(reader, value, &transform) &&
               object_set_transform(object, param->name, transform);
    case PARAM_WORD:
    case PARAM_TEXT:
    case PARAM_PATH:
        return read_text(reader, object, param, value);
    case PARAM_OBJECT:
        return read_link(reader, object, param, value);
    case PARAM_OBJECTS:
        return read_links(reader, object, param, value);
    case PARAM_POINTS:
    case PARAM_FLOATS:
    case PARAM_INDICES:
    case PARAM_BYTES:
        return read_array(reader, object, param, value);
    default:
        return read_numeric(reader, object, param, value);
    }
}

// What --env takes is easily written here too.
static bool check_environment(YamlReader *reader, const Node *value) {
    const char *text = value->kind == NODE_TEXT ? node_text(value) : "";
    if (value->kind == NODE_LIST || text[0] == '#' || node_number(value, &(double){0}))
        return reader_error(reader, value, "for an even sky write {type: constant, color: ...}");
    return !strchr(text, '.') ||
           reader_error(reader, value, "for a panorama write {type: image, path: %.100s}", text);
}

bool read_slot(YamlReader *reader, Slot slot, const Node *value) {
    Scene *scene = reader->scene;
    Kind kind = slot_headings[slot].kind;
    reader_visit(reader, value);
    if (kind == KIND_SETTINGS)
        return fill_object(reader, scene->slots[slot], value);
    if (node_is_nothing(value))
        return true;
    if (slot == SLOT_ENVIRONMENT && value->kind == NODE_TEXT &&
        strcmp(node_text(value), "none") == 0) {
        scene_set_slot(scene, slot, NULL);
        return true;
    }
    if (slot == SLOT_ENVIRONMENT && !check_environment(reader, value))
        return false;
    Object *object;
    if (value->kind != NODE_TEXT)
        object = read_object(reader, kind, value);
    else if (slot == SLOT_CAMERA)
        object = scene_member(scene, SECTION_CAMERAS, node_text(value));
    else
        object = object_create(scene, kind, node_text(value));
    if (object)
        scene_set_slot(scene, slot, object);
    return object;
}
