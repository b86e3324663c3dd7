// The kinds of message that an importer sends.
#include "formats/importer/parser.h"

enum {
    MESSAGE_MEMBER = 'm',
    MESSAGE_SLOT = 's',
    MESSAGE_DESCRIPTION = 'd',
    MESSAGE_WARNING = 'w',
    MESSAGE_QUESTION = 'q',
    MESSAGE_ERROR = 'e',
    MESSAGE_END = '.'
};

enum { FIND_TEXTURE = 't', FIND_FILE = 'f', REQUIRE_FILE = 'r' };

void stream_free(Stream *stream) {
    map_free(&stream->positions);
    map_free(&stream->array_digests);
    list_free(&stream->known);
    list_free(&stream->objects);
}

// Members and slots.

// A placed file takes its materials off the scene's list as it goes, but knows only the first ones.
static bool list_material(Parser *parser, Known *known) {
    Import *import = parser->import;
    const char *name = known->object->name;
    const MapValue *other = name ? map_find(&import->replacements, name, strlen(name)) : NULL;
    known->shown = other ? other->pointer : known->object;
    return (!import->is_whole_scene && parser->stream->pass > 1) ||
           import_material(import, known->object, name);
}

static bool list_member(Parser *parser, Section section, Known *known, double aspect) {
    Import *import = parser->import;
    Object *object = known->object;
    if (known->is_listed)
        return true;
    known->is_listed = import->is_whole_scene || section == SECTION_MATERIALS;
    switch (section) {
    case SECTION_OBJECTS:
        return import_shape(import, object, NULL);
    case SECTION_LIGHTS:
        return import_light(import, object, NULL);
    case SECTION_MATERIALS:
        return list_material(parser, known);
    case SECTION_CAMERAS:
        return !import->is_whole_scene ||
               import_camera(import, object, aspect > 0 && aspect < 1e4 ? aspect : 0, object->name);
    default:
        return true;
    }
}

static bool take_member(Parser *parser) {
    const char *heading = parser_text(parser);
    int section = heading ? heading_find(section_headings, SECTION_COUNT, heading) : -1;
    double aspect = parser_double(parser);
    size_t position;
    if (section < 0)
        return parser_refuse(parser);
    return parser_object(parser, section_headings[section].kind, 0, &position) &&
           (list_push(&parser->written, position) || report_no_memory(parser->scene->report)) &&
           list_member(parser, (Section)section, &parser->stream->known.items[position], aspect);
}

static bool take_slot(Parser *parser) {
    Scene *scene = parser->scene;
    const char *heading = parser_text(parser);
    int slot = heading ? heading_find(slot_headings, SLOT_COUNT, heading) : -1;
    bool is_first_pass = parser->stream->pass == 1;
    if (slot < 0 || slot == SLOT_CAMERA || slot == SLOT_IMPORT)
        return parser_refuse(parser);
    if (!parser->import->is_whole_scene)
        return true;
    if (slot != SLOT_ENVIRONMENT)
        return !is_first_pass || parser_settings(parser, scene->slots[slot]);
    size_t position;
    if (!parser_object(parser, KIND_ENVIRONMENT, 0, &position))
        return false;
    Object *old = scene->slots[slot], *environment = parser->stream->known.items[position].object;
    if (is_first_pass || (old && old != environment && old->authorship == MADE_BY_READER))
        scene_set_slot(scene, SLOT_ENVIRONMENT, environment);
    return true;
}

static bool unlist_what_has_gone(const Parser *parser) {
    Stream *stream = parser->stream;
    for (size_t i = 0; parser->import->is_whole_scene && i < stream->known.count; i++) {
        Known *known = &stream->known.items[i];
        if (!known->is_listed || known->last_pass == stream->pass)
            continue;
        known->is_listed = false;
        if (!scene_unlist(parser->scene, known->object))
            return false;
    }
    return true;
}

// The rest.

static bool take_description(Parser *parser) {
    Import *import = parser->import;
    import->z_is_up = parser_byte(parser);
    double seconds = parser_double(parser);
    parser->stream->seconds = seconds > 0 && isfinite(seconds) ? seconds : 0;
    if (parser->stream->seconds > 0 && import->animation_names.count == 0 &&
        !list_push(&import->animation_names, "timeline"))
        return report_no_memory(parser->scene->report);
    for (const char *name; (name = parser_text(parser));) {
        const char *kept = scene_intern(parser->scene, name, strlen(name));
        if (!kept || !list_push(&import->variant_names, kept))
            return report_no_memory(parser->scene->report);
    }
    return report_ok(parser->scene->report);
}

// A file that the child reads itself must count in the scene's identity too.
static bool note_contents(const Parser *parser, const char *path) {
    Bytes file = {0};
    bool ok = map_find(&parser->scene->known_files, path, strlen(path)) && parser->stream->pass > 1;
    ok = ok || scene_read_file(parser->scene, path, &file);
    free(file.data);
    return ok;
}

static bool answer_question(Parser *parser) {
    Import *import = parser->import;
    uint8_t question = parser_byte(parser);
    const char *name = parser_text(parser), *beside = parser_text(parser), *path = NULL;
    if (!report_ok(parser->scene->report))
        return false;
    beside = beside ? beside : import->path;
    if (name)
        path = question == FIND_TEXTURE ? import_find_texture(import, beside, name)
               : question == FIND_FILE  ? import_probe_file(import, beside, name)
                                        : import_require_file(import, beside, name);
    if (!report_ok(parser->scene->report) ||
        (path && question == REQUIRE_FILE && !note_contents(parser, path)))
        return false;
    struct stat status;
    if (path && parser->child->requests <= 1 &&
        confined_stat(parser->scene->confinement, path, &status) == 0)
        child_allow(parser->child, (double)status.st_size);
    child_send(parser->child, &path, 1);
    return true;
}

static bool take_complaint(Parser *parser, bool is_error) {
    Report *report = parser->scene->report;
    const char *message = parser_text(parser), *path = parser_text(parser);
    uint64_t line = parser_count(parser);
    if (!message || line > INT32_MAX || !report_ok(report))
        return parser_refuse(parser);
    Location where = {path ? path : parser->import->path, (int)line};
    if (is_error)
        return report_error(report, where, "%s", message);
    report_warning(report, where, "%s", message);
    return report_ok(report);
}

static bool take_message(Parser *parser, uint8_t kind) {
    switch (kind) {
    case MESSAGE_MEMBER:
        return take_member(parser);
    case MESSAGE_SLOT:
        return take_slot(parser);
    case MESSAGE_DESCRIPTION:
        return take_description(parser);
    case MESSAGE_QUESTION:
        return answer_question(parser);
    case MESSAGE_WARNING:
    case MESSAGE_ERROR:
        return take_complaint(parser, kind == MESSAGE_ERROR);
    case MESSAGE_END:
        return unlist_what_has_gone(parser);
    default:
        return parser_refuse(parser);
    }
}

bool stream_read(Stream *stream, Child *child, Import *import) {
    Parser parser = {stream, child, import, import->scene};
    Message message = {0};
    uint8_t kind = 0, last = stream->wants_only_description ? MESSAGE_DESCRIPTION : MESSAGE_END;
    bool ok = true;
    stream->pass++;
    while (ok && kind != last && kind != MESSAGE_END) {
        ok = child_receive(child, import->scene, &message);
        parser.next = message.items;
        parser.left = message.count;
        ok = ok && take_message(&parser, kind = parser_byte(&parser));
    }
    list_free(&message);
    list_free(&parser.written);
    list_free(&parser.embedded);
    return ok;
}
