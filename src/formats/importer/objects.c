// The objects and values in an importer's messages.
#include "base/limits.h"
#include "formats/importer/parser.h"
#include "scene/array.h"
#include "scene/placement.h"

enum {
    VALUE_TEXT = 't',
    VALUE_NUMBERS = 'n',
    VALUE_LARGE_ARRAY = 'N',
    VALUE_FILE = 'b',
    VALUE_SAME_FILE = 'B',
    VALUE_OBJECTS = 'o'
};
enum { OBJECT_LINKED = 'l', OBJECT_NESTED = 'n' };

// Fields.

bool parser_refuse(Parser *parser) {
    return report_error(parser->scene->report, parser->scene->at,
                        "the importer's output is damaged; please report this, with the file");
}

const void *parser_bytes(Parser *parser, uint64_t count, size_t item_size) {
    if (!report_ok(parser->scene->report) || !parser->next || count > parser->left / item_size) {
        parser_refuse(parser);
        return NULL;
    }
    const char *bytes = parser->next;
    parser->next += count * item_size;
    parser->left -= count * item_size;
    return bytes;
}

static void take_into(Parser *parser, void *value, size_t size) {
    const void *bytes = parser_bytes(parser, 1, size);
    if (bytes)
        memcpy(value, bytes, size);
}

uint8_t parser_byte(Parser *parser) {
    uint8_t byte = 0;
    take_into(parser, &byte, sizeof byte);
    return byte;
}

uint64_t parser_count(Parser *parser) {
    uint64_t count = 0;
    take_into(parser, &count, sizeof count);
    return count;
}

double parser_double(Parser *parser) {
    double number = 0;
    take_into(parser, &number, sizeof number);
    return number;
}

const char *parser_text(Parser *parser) {
    size_t length = parser->left > 0 ? strnlen(parser->next, parser->left) : 0;
    const char *text = parser_bytes(parser, length + 1, 1);
    return length > 0 ? text : NULL;
}

// Values. With a NULL object, each is read and dropped.

static bool take_word(Parser *parser, Object *object, const Param *param) {
    const char *text = parser_text(parser);
    if (!text || !object)
        return text || parser_refuse(parser);
    bool holds_text = param->type == PARAM_TEXT || param->type == PARAM_PATH;
    const char *old = holds_text ? object_text(object, param->name) : NULL;
    bool is_same = holds_text
                       ? old && strcmp(old, text) == 0
                       : param->words && object_has(object, param->name) &&
                             param_find_word(param, text) >= 0 &&
                             object_word(object, param->name) == param_find_word(param, text);
    return is_same || object_set_text(object, param->name, text);
}

// Files often hold a roughness of 1.01, or a colour a little under 0.
static bool set_numbers(Parser *parser, Object *object, const Param *param, Source source) {
    enum { MATRIX = 16, AFFINE = 12 };
    double numbers[MATRIX];
    if (source.format != FORMAT_FLOAT64 || source.count > MATRIX)
        return parser_refuse(parser);
    memcpy(numbers, source.data, source.count * sizeof *numbers);
    size_t count = source.count == MATRIX ? AFFINE : source.count;
    for (size_t i = 0; param->low < param->high && i < count; i++)
        numbers[i] = fmin(fmax(numbers[i], param->low), param->high);
    bool is_whole = count > 0 && count == (size_t)param_number_count(param);
    return is_whole && object->kind != KIND_SETTINGS
               ? placement_drive(object, param->name, numbers, count)
               : object_set_numbers(object, param->name, numbers, count);
}

// An array that has not changed is left alone, so that what was compiled from it is kept. This is
// the digest of what the parameter was last given, or NULL after a report.
static MapValue *last_digest(Parser *parser, const Object *object, const Param *param) {
    const void *const key[] = {object, param};
    MapValue *digest = map_insert(&parser->stream->array_digests, key, sizeof key);
    if (!digest)
        report_set_no_memory(parser->scene->report);
    else if (!object_has(object, param->name))
        digest->number = 0;
    return digest;
}

// Where `own` holds the source's data, that may be taken over.
static bool set_array(Parser *parser, Object *object, const Param *param, Source source,
                      Message *own) {
    size_t width = (size_t)array_width(param), size = array_format_size(source.format);
    if (source.count % width != 0)
        return parser_refuse(parser);
    MapValue *known = last_digest(parser, object, param);
    Digest digest = digest_bytes(source.format, source.data, source.count * size) | 1;
    if (!known || known->number == digest)
        return known;
    source = (Source){source.format, source.data, source.count / width, width * size};
    bool ok;
    if (own && array_is_ready(param, &source)) {
        *own = (Message){0};
        ok = object_adopt_array(object, param->name, (Array){source.data, source.count});
    } else {
        ok = object_set_array(object, param->name, source.format, source.data, source.count, 0);
    }
    known->number = ok ? digest : 0;
    return ok;
}

static bool take_numbers(Parser *parser, Object *object, const Param *param) {
    Source source = {parser_byte(parser)};
    source.count = parser_count(parser);
    size_t size = array_format_size(source.format);
    if (size == 0 || !(source.data = parser_bytes(parser, source.count, size)))
        return parser_refuse(parser);
    return !object || (param->type >= PARAM_POINTS ? set_array(parser, object, param, source, NULL)
                                                   : set_numbers(parser, object, param, source));
}

// It is the next message, whose memory then becomes the array's.
static bool take_large_array(Parser *parser, Object *object, const Param *param) {
    Format format = parser_byte(parser);
    size_t size = array_format_size(format);
    if (size == 0 || param->type < PARAM_POINTS)
        return parser_refuse(parser);
    Message data = {0};
    bool ok = child_receive(parser->child, parser->scene, &data) &&
              (data.count > 0 || parser_refuse(parser)) &&
              (!object || set_array(parser, object, param,
                                    (Source){format, data.items, data.count / size}, &data));
    list_free(&data);
    return ok;
}

// Its digest is even, which tells it from an array that is not shared.
static bool take_new_file(Parser *parser, const Object *object, const Param *param) {
    uint64_t size = parser_count(parser);
    const void *bytes = parser_bytes(parser, size, 1);
    const MapValue *known = object ? last_digest(parser, object, param) : &(MapValue){0};
    if (!bytes || !known)
        return false;
    Embedded file = {{.count = size}, digest_bytes(0, bytes, size) << 2 | 2};
    if (known->number == file.digest) {
        file.array = object_array(object, param->name);
    } else {
        void *copy = array_alloc_shared(parser->scene, size, 1);
        if (!copy)
            return false;
        file.array.data = memcpy(copy, bytes, size);
    }
    return list_push(&parser->embedded, file) || report_no_memory(parser->scene->report);
}

static bool take_file(Parser *parser, Object *object, const Param *param, bool is_new) {
    uint64_t number = is_new ? parser->embedded.count : parser_count(parser);
    if (param->type != PARAM_BYTES || (is_new && !take_new_file(parser, object, param)) ||
        number >= parser->embedded.count)
        return parser_refuse(parser);
    if (!object)
        return true;
    Embedded file = parser->embedded.items[number];
    MapValue *known = last_digest(parser, object, param);
    if (!known ||
        (known->number != file.digest && !object_share_array(object, param->name, file.array)))
        return false;
    known->number = file.digest;
    return true;
}

static Object *take_link(Parser *parser, Kind kind, int depth) {
    uint8_t form = parser_byte(parser);
    size_t position;
    if (form == OBJECT_NESTED)
        return parser_object(parser, kind, depth + 1, &position)
                   ? parser->stream->known.items[position].shown
                   : NULL;
    uint64_t number = parser_count(parser);
    if (form == OBJECT_LINKED && number < parser->written.count)
        return parser->stream->known.items[parser->written.items[number]].shown;
    parser_refuse(parser);
    return NULL;
}

static bool has_links(const Object *object, const Param *param, const ObjectList *links) {
    size_t count;
    Object *const *old = object_links(object, param->name, &count);
    return count == links->count &&
           (count == 0 || memcmp(old, links->items, count * sizeof(Object *)) == 0);
}

static bool take_links(Parser *parser, Object *object, const Param *param, int depth) {
    ObjectList links = {0};
    bool ok = param->kind != KIND_NONE || parser_refuse(parser);
    for (uint64_t count = parser_count(parser); ok && count > 0; count--) {
        Object *link = take_link(parser, param->kind, depth);
        ok = link && (list_push(&links, link) || report_no_memory(parser->scene->report));
    }
    ok = ok && (!object || has_links(object, param, &links) ||
                object_set_objects(object, param->name, links.items, links.count));
    list_free(&links);
    return ok;
}

static bool take_value(Parser *parser, Object *object, const Param *param, int depth) {
    uint8_t form = parser_byte(parser);
    switch (form) {
    case VALUE_TEXT:
        return take_word(parser, object, param);
    case VALUE_NUMBERS:
        return take_numbers(parser, object, param);
    case VALUE_LARGE_ARRAY:
        return take_large_array(parser, object, param);
    case VALUE_FILE:
    case VALUE_SAME_FILE:
        return take_file(parser, object, param, form == VALUE_FILE);
    case VALUE_OBJECTS:
        return take_links(parser, object, param, depth);
    default:
        return parser_refuse(parser);
    }
}

// Objects.

// What an animation drives stays the file's when the user moves the object.
static bool is_the_users(const Object *object, const Param *param) {
    return object->authorship != MADE_BY_READER ||
           (object_origin(object, param->name) >= ORIGIN_USER &&
            !object_is_driven(object, param->name));
}

enum { MOST_PARAMS = 128 }; // More than any type has.

typedef struct {
    const Param *items[MOST_PARAMS];
    size_t count;
} Given;

// `type` is the file's, which is the object's unless the user has changed that.
static bool take_values(Parser *parser, Object *object, const ObjectType *type, int depth,
                        Given *given) {
    for (const char *name; (name = parser_text(parser));) {
        const Param *param = type_find_param(type, name);
        if (!param)
            return object_param(object, name) && parser_refuse(parser);
        if (given->count == MOST_PARAMS)
            return parser_refuse(parser);
        given->items[given->count++] = param;
        bool is_kept = object->kind == KIND_SETTINGS
                           ? object_origin(object, name) >= ORIGIN_USER
                           : parser->stream->pass > 1 && is_the_users(object, param);
        if (!take_value(parser, is_kept ? NULL : object, param, depth))
            return false;
    }
    return report_ok(parser->scene->report);
}

static bool unset_the_rest(Object *object, const Given *given) {
    const Param *param;
    for (size_t i = 0; (param = type_param(object->type, i)); i++) {
        size_t j = 0;
        while (j < given->count && given->items[j] != param)
            j++;
        if (j == given->count && !is_the_users(object, param) && !object_unset(object, param->name))
            return false;
    }
    return true;
}

static const ObjectType *find_type(Kind kind, const char *name) {
    const KindTable *table = kind_table(kind);
    for (size_t i = 0; i < table->type_count; i++)
        if (strcmp(table->types[i].name, name) == 0)
            return &table->types[i];
    return NULL;
}

// `key` runs on into the type, since an object of another type is another object.
static bool find_or_make(Parser *parser, Kind kind, const char *key, const char *type,
                         const char *name, size_t *position) {
    Stream *stream = parser->stream;
    MapValue *entry = map_insert(&stream->positions, key, (size_t)(type - key) + strlen(type));
    if (!entry || !list_reserve(&stream->known, 1) || !list_reserve(&stream->objects, 1))
        return report_no_memory(parser->scene->report);
    if (!entry->number) {
        Object *object = object_create(parser->scene, kind, type);
        if (!object_set_name(object, name))
            return false;
        stream->objects.items[stream->objects.count++] = object;
        stream->known.items[stream->known.count++] = (Known){object, object};
        entry->number = stream->known.count;
    }
    *position = entry->number - 1;
    return stream->known.items[*position].object->kind == kind || parser_refuse(parser);
}

bool parser_object(Parser *parser, Kind kind, int depth, size_t *position) {
    if (depth > DEEPEST_SHAPE)
        return report_error(parser->scene->report, parser->scene->at,
                            "objects are nested more than %d deep; flatten them", DEEPEST_SHAPE);
    const char *key = parser_text(parser), *type = parser_text(parser), *name = parser_text(parser);
    if (!key || !type || !report_ok(parser->scene->report))
        return parser_refuse(parser);
    if (!find_or_make(parser, kind, key, type, name, position))
        return false;
    Known *known = &parser->stream->known.items[*position];
    Object *object = known->object;
    bool is_new = known->last_pass == 0;
    known->last_pass = parser->stream->pass;
    Given given;
    given.count = 0;
    return take_values(parser, object, find_type(kind, type), depth, &given) &&
           (is_new || unset_the_rest(object, &given));
}

bool parser_settings(Parser *parser, Object *settings) {
    return take_values(parser, settings, settings->type, 0, &(Given){0});
}
