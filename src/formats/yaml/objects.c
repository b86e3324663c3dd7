// Objects, from their names or from maps of their parameters.
#include <string.h>

#include "base/spelling.h"
#include "formats/importer/importer.h"
#include "formats/yaml/reader.h"

const char *read_type(YamlReader *reader, Kind kind, const Node *map, const Fields *fields) {
    const KindTable *table = kind_table(kind);
    const Node *type = fields_find(fields, "type");
    reader_visit(reader, type ? type : map);
    if (type && type->kind == NODE_TEXT)
        return node_text(type);
    if (!type && (kind == KIND_CAMERA || kind == KIND_MATERIAL || kind == KIND_TEXTURE ||
                  kind == KIND_MEDIUM))
        return table->types[0].name;
    const char *example = kind == KIND_SHAPE ? "sphere" : table->types[0].name;
    if (kind != KIND_LIGHT && fields_find(fields, "path"))
        example = kind == KIND_SHAPE ? "file" : "image";
    report_set_error(reader->scene->report, reader->scene->at,
                     "the %s needs a type, such as `type: %s`", table->name, example);
    return NULL;
}

static bool set_name(YamlReader *reader, Object *object, const Node *name) {
    if (!node_is_scalar(name) || name->kind == NODE_EMPTY)
        return reader_error(reader, name, "a name must be text");
    return object_set_name(object, node_text(name));
}

// Where ".mtlx" ends in a material that is "FILE.mtlx" or "FILE.mtlx#NAME". NULL for all else.
static const char *end_of_material_file(Kind kind, const Node *node) {
    enum { LENGTH = sizeof ".mtlx" - 1 };
    if (kind != KIND_MATERIAL || node->kind != NODE_TEXT)
        return NULL;
    const char *text = node_text(node), *hash = strrchr(text, '#');
    const char *end = hash && !path_has_extension(text, ".mtlx") ? hash : text + strlen(text);
    return end - text > LENGTH && strncasecmp(end - LENGTH, ".mtlx", LENGTH) == 0 ? end : NULL;
}

static Object *read_material_file(YamlReader *reader, const Node *node) {
    const char *text = node_text(node), *end = end_of_material_file(KIND_MATERIAL, node);
    const char *name = arena_text(&reader->paths, text, (size_t)(end - text));
    const char *path = name ? path_beside(&reader->paths, reader->path, name) : NULL;
    reader_visit(reader, node);
    if (!path)
        report_set_no_memory(reader->scene->report);
    return path ? importer_read_material(reader->scene, path, *end ? end + 1 : NULL) : NULL;
}

// All shapes that name the same one get one object.
static Object *share_material_file(YamlReader *reader, const Node *node) {
    const char *text = node_text(node);
    MapValue *known = map_insert(&reader->shared[KIND_MATERIAL], text, strlen(text));
    if (!known)
        report_set_no_memory(reader->scene->report);
    else if (!known->pointer)
        known->pointer = read_material_file(reader, node);
    return known ? known->pointer : NULL;
}

Object *declare_object(YamlReader *reader, Kind kind, const Node *map) {
    if (end_of_material_file(kind, map))
        return read_material_file(reader, map);
    Fields fields;
    if (!read_fields(reader, map, kind_table(kind)->name, &fields))
        return NULL;
    const char *type = read_type(reader, kind, map, &fields);
    Object *object = type ? object_create(reader->scene, kind, type) : NULL;
    if (!object)
        return NULL;
    object->location.line = (int)map->line;
    const Node *name = fields_find(&fields, "name");
    return !name || set_name(reader, object, name) ? object : NULL;
}

bool fill_object(YamlReader *reader, Object *object, const Node *map) {
    if (end_of_material_file(object->kind, map))
        return true;
    Fields fields;
    if (!read_fields(reader, map, object->type->name, &fields))
        return false;
    for (int i = 0; i < fields.count; i++) {
        const char *key = node_text(fields.items[i].key);
        if (object->kind != KIND_SETTINGS && (strcmp(key, "type") == 0 || strcmp(key, "name") == 0))
            continue;
        reader_visit(reader, fields.items[i].key);
        const Param *param = object_param(object, key);
        if (!param || !read_parameter(reader, object, param, fields.items[i].value))
            return false;
    }
    return true;
}

static Object *create_object(YamlReader *reader, Kind kind, const Node *map) {
    Object *object = declare_object(reader, kind, map);
    return object && fill_object(reader, object, map) ? object : NULL;
}

static const Definition *find_definition(const YamlReader *reader, Kind kind, const char *name) {
    const MapValue *found = map_find(&reader->names[kind], name, strlen(name));
    return found ? &reader->definitions.items[found->number] : NULL;
}

static bool scene_section_is_visible(const YamlReader *reader, int section, Kind kind) {
    return reader->sees_scene_names && section_headings[section].kind == kind;
}

static Spelling compare_with_names(const YamlReader *reader, Kind kind, const char *name) {
    Spelling spelling = {name};
    for (size_t i = 0; i < reader->definitions.count; i++) {
        const Object *object = reader->definitions.items[i].object;
        if (object->kind == kind && object->name)
            spelling_offer(&spelling, object->name);
    }
    for (int section = 0; section < SECTION_COUNT; section++) {
        const ObjectList *members = &reader->scene->sections[section];
        if (!scene_section_is_visible(reader, section, kind))
            continue;
        for (size_t i = 0; i < members->count; i++)
            if (members->items[i]->name)
                spelling_offer(&spelling, members->items[i]->name);
    }
    return spelling;
}

// The last that holds the kind, so "shapes" rather than "objects".
static const char *section_of(Kind kind) {
    int section = SECTION_COUNT - 1;
    while (section > 0 && section_headings[section].kind != kind)
        section--;
    return section_headings[section].name;
}

static bool report_unknown_name(YamlReader *reader, Kind kind, const Node *node) {
    const KindTable *table = kind_table(kind);
    const char *name = node_text(node);
    Spelling spelling = compare_with_names(reader, kind, name);
#define UNKNOWN "there is no %s named '%.100s'; "
    for (size_t i = 0; i < table->type_count; i++)
        if (strcmp(table->types[i].name, name) == 0)
            return reader_error(reader, node, UNKNOWN "for a new one write {type: %s}", table->name,
                                name, name);
    if (kind == KIND_TEXTURE && strchr(name, '.'))
        return reader_error(reader, node, UNKNOWN "for an image write {path: %.100s}", table->name,
                            name, name);
    if (spelling.nearest)
        return reader_error(reader, node, UNKNOWN "%s", table->name, name,
                            spelling_advice(&spelling));
    return reader_error(reader, node, UNKNOWN "define it under `%s`%s", table->name, name,
                        section_of(kind), kind == KIND_TEXTURE ? ", or give numbers" : "");
#undef UNKNOWN
}

static Object *find_object(YamlReader *reader, Kind kind, const Node *name) {
    const Definition *definition = find_definition(reader, kind, node_text(name));
    Object *object = definition ? definition->object : NULL;
    for (int section = 0; !object && section < SECTION_COUNT; section++)
        if (scene_section_is_visible(reader, section, kind))
            object = scene_named(reader->scene, (Section)section, node_text(name));
    if (!object && end_of_material_file(kind, name))
        return share_material_file(reader, name);
    if (!object)
        report_unknown_name(reader, kind, name);
    return object;
}

bool share_object(YamlReader *reader, Object *object, const Node *map) {
    if (!map->has_anchor || (object->kind != KIND_MATERIAL && object->kind != KIND_TEXTURE &&
                             object->kind != KIND_MEDIUM))
        return true;
    MapValue *shared = map_insert(&reader->shared[object->kind], &map, sizeof(const Node *));
    if (!shared)
        return report_no_memory(reader->scene->report);
    if (!shared->pointer)
        shared->pointer = object;
    return true;
}

Object *read_object(YamlReader *reader, Kind kind, const Node *node) {
    if (node->kind == NODE_TEXT)
        return find_object(reader, kind, node);
    const MapValue *shared = map_find(&reader->shared[kind], &node, sizeof(const Node *));
    if (shared)
        return shared->pointer;
    Object *object = create_object(reader, kind, node);
    return object && share_object(reader, object, node) ? object : NULL;
}

// An object has one name, so giving it another makes a copy.
static Object *read_object_as(YamlReader *reader, Kind kind, const Node *name, const Node *node) {
    if (node->kind == NODE_TEXT && !end_of_material_file(kind, node)) {
        const Definition *definition = find_definition(reader, kind, node_text(node));
        if (!definition) {
            if (find_object(reader, kind, node))
                reader_error(reader, node, "'%.100s' cannot be renamed here; give its parameters",
                             node_text(node));
            return NULL;
        }
        node = definition->node;
    }
    Object *object = create_object(reader, kind, node);
    return object && set_name(reader, object, name) ? object : NULL;
}

static bool add_object(YamlReader *reader, ObjectList *objects, Object *object) {
    return object && (list_push(objects, object) || report_no_memory(reader->scene->report));
}

static bool read_named_materials(YamlReader *reader, const Node *map, ObjectList *materials) {
    FieldList named = {0};
    bool ok = read_named(reader, map, &named);
    for (size_t i = 0; ok && i < named.count; i++) {
        Field field = named.items[i];
        ok = add_object(reader, materials,
                        read_object_as(reader, KIND_MATERIAL, field.key, field.value));
    }
    list_free(&named);
    return ok;
}

bool read_object_list(YamlReader *reader, Kind kind, const Node *node, ObjectList *objects) {
    if (node->kind == NODE_MAP && kind == KIND_MATERIAL)
        return read_named_materials(reader, node, objects);
    if (node->kind != NODE_LIST)
        return reader_error(reader, node, "a list of %ss belongs here; start each with `- `",
                            kind_table(kind)->name);
    const Node *member;
    FOR_MEMBERS (member, node)
        if (!add_object(reader, objects, read_object(reader, kind, member)))
            return false;
    return true;
}
