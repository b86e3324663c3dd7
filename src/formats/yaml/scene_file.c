#include "formats/yaml/scene_file.h"

#include <string.h>

#include "base/spelling.h"
#include "formats/yaml/contents.h"
#include "formats/yaml/reader.h"
#include "scene/setting_types.h"

enum { FILE_VERSION = 1 };

static bool check_version(YamlReader *reader, const Node *node) {
    double version;
    if (!node_number(node, &version) || version < 1)
        return reader_error(reader, node, "'version' must be %d", FILE_VERSION);
    if (version > FILE_VERSION)
        return reader_error(reader, node,
                            "the file is version %g, and this Irradia reads version %d; upgrade it",
                            version, FILE_VERSION);
    return true;
}

static Spelling compare_with_headings(const char *name) {
    Spelling spelling = {name};
    spelling_offer(&spelling, "version");
    for (int i = 0; i < SLOT_COUNT; i++)
        spelling_offer(&spelling, slot_headings[i].name);
    for (int i = 0; i < SECTION_COUNT; i++)
        spelling_offer(&spelling, section_headings[i].name);
    return spelling;
}

static const char *advice_on_anchor(const Node *value) {
    return value->has_anchor ? " (a key that only holds an anchor starts with x-)" : "";
}

// Such keys are the user's own, as a place for anchors.
static bool is_own_key(const char *name) {
    return strncmp(name, "x-", 2) == 0;
}

// Errors quote the text, so it must first look like a scene, and not like any other file.
static bool check_is_scene(YamlReader *reader) {
    const Node *root = reader->tree.items, *key, *value;
    if (node_is_nothing(root) || (root->kind == NODE_MAP && root->size == 1))
        return true;
    if (root->kind != NODE_MAP)
        return reader_error(reader, root, "the scene must be a map of `key: value`, not %s",
                            root->kind == NODE_LIST ? "a list" : "plain text");
    const Node *last = root, *place = root;
    const char *nearest = NULL;
    bool has_other_keys = false;
    FOR_PAIRS (key, value, root) {
        const char *name = node_text(key);
        Spelling spelling = compare_with_headings(name);
        if (is_scene_key(name) || strcmp(name, "<<") == 0)
            return true;
        if (!nearest && spelling_is_near(&spelling) && !is_own_key(name)) {
            nearest = spelling.nearest;
            place = key;
        }
        has_other_keys |= !is_own_key(name);
        last = value;
    }
    Spelling headings = compare_with_headings(nearest ? nearest : "");
    return !has_other_keys ||
           reader_error(reader, place, "the file has none of a scene's keys; %s%s",
                        spelling_advice(&headings), advice_on_anchor(last));
}

static bool check_heading(YamlReader *reader, Field field) {
    const Node *key = field.key;
    const char *name = node_text(key);
    if (is_scene_key(name) || is_own_key(name))
        return true;
    Spelling spelling = compare_with_headings(name);
    return reader_error(reader, key, "a scene has no '%.100s'; %s%s", name,
                        spelling_advice(&spelling), advice_on_anchor(field.value));
}

// Returns the object that the name stands for in the file, which for a material may be the user's
// replacement.
static Object *hand_over(Import *import, Section section, Object *object, const char *name) {
    switch (section) {
    case SECTION_OBJECTS:
        return import_shape(import, object, name) ? object : NULL;
    case SECTION_LIGHTS:
        return import_light(import, object, name) ? object : NULL;
    case SECTION_MATERIALS:
        return import_material(import, object, name);
    default:
        if (import->is_whole_scene)
            return scene_list(import->scene, section, object, name) ? object : NULL;
        return object_set_name(object, name) ? object : NULL;
    }
}

// The name is that of the definition that comes next.
static bool reserve_name(YamlReader *reader, Kind kind, const char *name, const Node *where) {
    const MapValue *earlier = map_find(&reader->names[kind], name, strlen(name));
    if (earlier)
        return reader_error(reader, where, "the %s on line %d is named '%.100s' too; rename one",
                            kind_table(kind)->name,
                            (int)reader->definitions.items[earlier->number].node->line, name);
    MapValue *position = map_insert(&reader->names[kind], name, strlen(name));
    if (!position)
        return report_no_memory(reader->scene->report);
    position->number = reader->definitions.count;
    return true;
}

static bool define(YamlReader *reader, Definition definition) {
    return list_push(&reader->definitions, definition) || report_no_memory(reader->scene->report);
}

// `key` is NULL for a member of a list.
static bool declare(YamlReader *reader, Import *import, Section section, const Node *key,
                    const Node *node) {
    Kind kind = section_headings[section].kind;
    Object *object = declare_object(reader, kind, node);
    if (!object)
        return false;
    const char *name = key ? node_text(key) : object->name;
    Object *used = hand_over(import, section, object, name);
    if (!used || (name && !reserve_name(reader, kind, name, key ? key : node)) ||
        !share_object(reader, used, node))
        return false;
    return (used == object || define(reader, (Definition){used, node, .is_replacement = true})) &&
           define(reader, (Definition){object, node});
}

static bool declare_named(YamlReader *reader, Import *import, Section section, const Node *map) {
    FieldList named = {0};
    bool ok = read_named(reader, map, &named);
    for (size_t i = 0; ok && i < named.count; i++)
        ok = declare(reader, import, section, named.items[i].key, named.items[i].value);
    list_free(&named);
    return ok;
}

static bool declare_section(YamlReader *reader, Import *import, Section section, const Node *node) {
    const char *heading = section_headings[section].name;
    bool is_list = section == SECTION_OBJECTS || section == SECTION_LIGHTS;
    Members members = node_members(node);
    if (node->kind != NODE_TEXT && !members_next(&members))
        return true;
    if (is_list && node->kind != NODE_LIST)
        return reader_error(reader, node, "'%s' must be a list; start each member with `- `",
                            heading);
    if (!is_list && node->kind != NODE_MAP)
        return reader_error(reader, node, "'%s' must be a map; write each member as `name: {...}`",
                            heading);
    if (!is_list)
        return declare_named(reader, import, section, node);
    const Node *member;
    FOR_MEMBERS (member, node)
        if (!declare(reader, import, section, NULL, member))
            return false;
    return true;
}

static bool read_sections(YamlReader *reader, Import *import, const Fields *fields) {
    for (int i = 0; i < fields->count; i++) {
        int section =
            heading_find(section_headings, SECTION_COUNT, node_text(fields->items[i].key));
        if (section < 0 || (section == SECTION_CAMERAS && !import->is_whole_scene))
            continue;
        if (!declare_section(reader, import, (Section)section, fields->items[i].value))
            return false;
    }
    for (size_t i = 0; i < reader->definitions.count; i++) {
        Definition definition = reader->definitions.items[i];
        if (!definition.is_replacement && !fill_object(reader, definition.object, definition.node))
            return false;
    }
    return true;
}

static bool read_slots(YamlReader *reader, const Fields *fields, size_t first_camera) {
    Scene *scene = reader->scene;
    if (first_camera < scene->sections[SECTION_CAMERAS].count)
        scene->slots[SLOT_CAMERA] = scene->sections[SECTION_CAMERAS].items[first_camera];
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const Node *value = fields_find(fields, slot_headings[slot].name);
        scene->provenance.is_reading = !contents_leave_out(slot_headings[slot].name);
        bool ok = !value || read_slot(reader, (Slot)slot, value);
        scene->provenance.is_reading = true;
        if (!ok)
            return false;
    }
    return true;
}

// Of a placed file's settings only this one matters: it says how to stand the contents upright.
static bool read_up_axis(YamlReader *reader, Import *import, const Node *node) {
    if (!node)
        return true;
    Object *stage = object_create(reader->scene, KIND_SETTINGS, "stage");
    if (!stage || !fill_object(reader, stage, node))
        return false;
    import->z_is_up = object_word(stage, "up") == UP_Z;
    return true;
}

// Also where the reader will not go: under "x-" keys, and in a placed file's settings.
static bool note_paths(YamlReader *reader) {
    Scene *scene = reader->scene;
    const Node *node = reader->tree.items, *end = node + reader->tree.count, *key, *value;
    for (; node < end; node += node_is_scalar(node) ? node->size : 1) {
        if (node->kind != NODE_MAP)
            continue;
        FOR_PAIRS (key, value, node) {
            if (value->kind != NODE_TEXT || strcmp(node_text(key), "path") != 0)
                continue;
            const char *path = path_beside(&reader->paths, reader->path, node_text(value));
            if (!path || !scene_note_input(scene, path))
                return report_no_memory(scene->report);
        }
    }
    return true;
}

static bool read_scene(YamlReader *reader, Import *import) {
    Fields fields;
    if (!check_is_scene(reader) || !note_paths(reader) ||
        !read_fields(reader, reader->tree.items, "scene", &fields))
        return false;
    const Node *version = fields_find(&fields, "version");
    if (version && !check_version(reader, version))
        return false;
    for (int i = 0; i < fields.count; i++)
        if (!check_heading(reader, fields.items[i]))
            return false;
    size_t first_camera = reader->scene->sections[SECTION_CAMERAS].count;
    return read_sections(reader, import, &fields) &&
           (import->is_whole_scene ? read_slots(reader, &fields, first_camera) &&
                                         contents_note(reader, &fields, import->path)
                                   : read_up_axis(reader, import, fields_find(&fields, "stage")));
}

bool yaml_read(Import *import) {
    YamlReader reader = {import->scene, import->path, .sees_scene_names = import->is_whole_scene};
    bool ok =
        reader_open(&reader, import->bytes.data, import->bytes.size) && read_scene(&reader, import);
    reader_close(&reader);
    return ok;
}
