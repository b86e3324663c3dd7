#include "formats/yaml/reader.h"

#include <string.h>

bool reader_open(YamlReader *reader, const char *text, size_t size) {
    return tree_parse(text, size, reader->path, &reader->tree, reader->scene->report);
}

void reader_close(YamlReader *reader) {
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        map_free(&reader->names[kind]);
        map_free(&reader->shared[kind]);
    }
    list_free(&reader->tree);
    list_free(&reader->definitions);
    list_free(&reader->numbers);
    arena_free(&reader->paths);
}

// Its position, or the count where there is none.
static int find_field(const Fields *fields, const char *key) {
    int i = 0;
    while (i < fields->count && strcmp(node_text(fields->items[i].key), key) != 0)
        i++;
    return i;
}

const Node *fields_find(const Fields *fields, const char *key) {
    int i = find_field(fields, key);
    return i < fields->count ? fields->items[i].value : NULL;
}

static bool is_merge(const Node *key) {
    return strcmp(node_text(key), "<<") == 0;
}

static bool check_is_mergeable(YamlReader *reader, const Node *source) {
    return !node_is_scalar(source) ||
           reader_error(reader, source, "<< must be given a map's alias, as in <<: *name");
}

static bool refuse_repeat(YamlReader *reader, const Node *key, const Node *earlier) {
    return reader_error(reader, key, "'%.100s' is already given on line %d; remove one",
                        node_text(key), (int)earlier->line);
}

// Inside braces, YAML takes what a slip leaves between two commas for a key with no value.
static bool check_is_key(YamlReader *reader, const Node *key, const Node *value) {
    if (value->kind != NODE_EMPTY)
        return true;
    if (strchr(node_text(key), ':'))
        return reader_error(reader, key, "'%.100s' needs a space after its colon", node_text(key));
    return !node_number(key, &(double){0}) ||
           reader_error(reader, key,
                        "%.100s stands alone after a comma; write decimals with a point, and "
                        "lists as [1, 2.5, 3]",
                        node_text(key));
}

// A key that is written out wins over a merged one, and an earlier merge over a later. Either way
// it keeps the earlier place, which matters to the steps of a transform.
static bool add_field(YamlReader *reader, Field field, Fields *fields) {
    int i = find_field(fields, node_text(field.key));
    if (i == MOST_FIELDS)
        return reader_error(reader, field.key, "this map has too many keys; check its indentation");
    Field *place = &fields->items[i];
    if (i == fields->count)
        fields->count++;
    else if (field.is_merged)
        return true;
    else if (!place->is_merged)
        return refuse_repeat(reader, field.key, place->key);
    *place = field;
    return true;
}

static bool add_fields(YamlReader *reader, const Node *map, Fields *fields);

static bool merge(YamlReader *reader, const Node *source, Fields *fields) {
    if (source->kind == NODE_LIST) {
        const Node *member;
        FOR_MEMBERS (member, source)
            if (!merge(reader, member, fields))
                return false;
        return true;
    }
    Fields merged;
    merged.count = 0;
    bool ok = check_is_mergeable(reader, source) && add_fields(reader, source, &merged);
    for (int i = 0; ok && i < merged.count; i++)
        ok = add_field(reader, (Field){merged.items[i].key, merged.items[i].value, true}, fields);
    return ok;
}

static bool add_fields(YamlReader *reader, const Node *map, Fields *fields) {
    const Node *key, *value;
    FOR_PAIRS (key, value, map)
        if (!(is_merge(key) ? merge(reader, value, fields)
                            : check_is_key(reader, key, value) &&
                                  add_field(reader, (Field){key, value}, fields)))
            return false;
    return true;
}

bool read_fields(YamlReader *reader, const Node *map, const char *what, Fields *fields) {
    fields->count = 0;
    if (map->kind == NODE_TEXT)
        return reader_error(reader, map, "the %s must be a map of `key: value`, not '%.100s'", what,
                            node_text(map));
    if (map->kind == NODE_LIST)
        return reader_error(reader, map, "the %s must be a map of `key: value`, not a list", what);
    return add_fields(reader, map, fields);
}

// `positions` has those of the names so far, from 1.
static bool add_named(YamlReader *reader, const Node *node, Map *positions, FieldList *named) {
    const Node *key, *value;
    if (node->kind == NODE_LIST) {
        FOR_MEMBERS (value, node)
            if (!add_named(reader, value, positions, named))
                return false;
        return true;
    }
    size_t earlier_count = named->count;
    FOR_PAIRS (key, value, node) {
        if (is_merge(key))
            continue;
        MapValue *position = map_insert(positions, node_text(key), strlen(node_text(key)));
        if (!position || (!position->number && !list_push(named, ((Field){key, value}))))
            return report_no_memory(reader->scene->report);
        if (position->number > earlier_count)
            return refuse_repeat(reader, key, named->items[position->number - 1].key);
        position->number = position->number ? position->number : named->count;
    }
    FOR_PAIRS (key, value, node)
        if (is_merge(key) && !add_named(reader, value, positions, named))
            return false;
    return check_is_mergeable(reader, node);
}

bool read_named(YamlReader *reader, const Node *map, FieldList *named) {
    Map positions = {0};
    bool ok = add_named(reader, map, &positions, named);
    map_free(&positions);
    return ok;
}
