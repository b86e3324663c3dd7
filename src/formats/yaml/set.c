// Changes one part of a scene, from a path and YAML text.
#include <string.h>

#include "formats/formats.h"
#include "formats/yaml/reader.h"

// In place, so that everything that uses the member sees the change.
static bool replace_member(YamlReader *reader, Object *member, const Node *map) {
    Fields fields;
    if (!read_fields(reader, map, kind_table(member->kind)->name, &fields))
        return false;
    const char *type = read_type(reader, member->kind, map, &fields);
    return type && object_replace(member, type) && fill_object(reader, member, map);
}

static bool change_members(YamlReader *reader, const char *path, const Node *map) {
    ObjectList members;
    bool ok = scene_find_all(reader->scene, path, &members);
    for (size_t i = 0; ok && i < members.count; i++)
        ok = map->kind == NODE_NULL ? scene_unlist(reader->scene, members.items[i])
                                    : replace_member(reader, members.items[i], map);
    list_free(&members);
    return ok;
}

static bool set_member(YamlReader *reader, Section section, const char *path, const Node *map) {
    Scene *scene = reader->scene;
    const char *name = strchr(path, '.') + 1, *digits = name + (*name == '-');
    bool is_position = digits[strspn(digits, "0123456789")] == '\0';
    if (is_position || map->kind == NODE_NULL || scene_named(scene, section, name))
        return change_members(reader, path, map);
    Object *member = declare_object(reader, section_headings[section].kind, map);
    if (!member)
        return false;
    name = strcmp(name, "+") == 0 ? member->name : name;
    if (name && scene_named(scene, section, name))
        return reader_error(reader, map, "there is already a '%.100s' in %s", name,
                            section_headings[section].name);
    return fill_object(reader, member, map) && scene_list(scene, section, member, name);
}

static bool set_parameter(YamlReader *reader, Object *object, const char *name, const Node *value) {
    if (object->kind != KIND_SETTINGS && strcmp(name, "type") == 0)
        return value->kind == NODE_TEXT ? object_set_type(object, node_text(value))
                                        : reader_error(reader, value, "a type must be a name");
    const Param *param = object_param(object, name);
    return param && read_parameter(reader, object, param, value);
}

static bool set_on_all(YamlReader *reader, const char *path, const char *name, const Node *value) {
    Report *report = reader->scene->report;
    ObjectList owners;
    size_t done = 0;
    bool ok = scene_find_all(reader->scene, path, &owners);
    while (ok && done < owners.count &&
           (ok = set_parameter(reader, owners.items[done], name, value)))
        done++;
    if (!ok && done > 0 && report->failure == FAILURE_INPUT) { // It suits some of them.
        char why[REPORT_MESSAGE_SIZE];
        memcpy(why, report->message, sizeof why);
        report_clear(report);
        report_set_error(report, NOWHERE,
                         "%.200s stands for %zu objects, so name one by its position, or give what "
                         "suits them all: %.600s",
                         path, owners.count, why);
    }
    list_free(&owners);
    return ok;
}

static bool set_path(YamlReader *reader, char *path, const Node *value) {
    Scene *scene = reader->scene;
    char *first_dot = strchr(path, '.'), *last_dot = strrchr(path, '.');
    if (!first_dot) {
        int slot = heading_find(slot_headings, SLOT_COUNT, path);
        if (slot >= 0 && value->kind == NODE_NULL)
            return reader_error(reader, value, "'%s' cannot be null%s", path,
                                slot == SLOT_ENVIRONMENT ? "; to have none, write none" : "");
        // Any other single word is an error, which scene_find puts into words.
        return slot >= 0 ? read_slot(reader, (Slot)slot, value) : scene_find(scene, path) != NULL;
    }
    *first_dot = '\0';
    int section = heading_find(section_headings, SECTION_COUNT, path);
    *first_dot = '.';
    const char *rest = first_dot + 1;
    if (section >= 0 && (first_dot == last_dot || scene_named(scene, (Section)section, rest)))
        return set_member(reader, (Section)section, path, value);
    *last_dot = '\0';
    return set_on_all(reader, path, last_dot + 1, value);
}

bool formats_set(Scene *scene, const char *path, const char *yaml) {
    // On its own, #rrggbb can only be meant as a colour.
    char quoted[sizeof "'#rrggbb'"];
    if (yaml[0] == '#' && strlen(yaml) == strlen("#rrggbb")) {
        snprintf(quoted, sizeof quoted, "'%.7s'", yaml);
        yaml = quoted;
    }
    scene->at = NOWHERE;
    YamlReader reader = {scene, .sees_scene_names = true};
    if (!undo_begin(scene))
        return false;
    char *steps = strdup(path);
    bool ok = (steps || report_no_memory(scene->report)) &&
              reader_open(&reader, yaml, strlen(yaml)) &&
              set_path(&reader, steps, reader.tree.items);
    free(steps);
    reader_close(&reader);
    scene->at = NOWHERE;
    return undo_end(scene, ok);
}
