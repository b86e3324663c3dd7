#include "scene/identity.h"

#include <inttypes.h>
#include <stdio.h>

#include "scene/edits.h"
#include "scene/setting_types.h"

#define SCENE_FILE "the scene file"
#define CAMERA "the choice of camera"
#define CAMERAS_SCENE "the scene or time that the camera is from"

typedef struct {
    char text[96];
} Text;

typedef struct {
    const Scene *scene;
    Identity *identity;
    Edits edits;
} Builder;

static Text text_of_digest(Digest digest) {
    Text result;
    snprintf(result.text, sizeof result.text, "#%016" PRIx64, digest);
    return result;
}

static Text text_of(const char *text, size_t length) {
    Text result;
    snprintf(result.text, sizeof result.text, "%.*s", (int)length, text);
    return length < sizeof result.text ? result : text_of_digest(digest_bytes(0, text, length));
}

#define TEXT(text) text_of(text, strlen(text))

static const char *copy(Identity *identity, const char *text) {
    return arena_text(&identity->arena, text, strlen(text));
}

static void add(const Builder *builder, IdentityEntries *entries, IdentityEntry entry) {
    Identity *identity = builder->identity;
    entry = (IdentityEntry){copy(identity, entry.name), copy(identity, entry.value),
                            copy(identity, entry.source)};
    if (!entry.name || !entry.value || !entry.source || !list_push(entries, entry))
        report_set_no_memory(builder->scene->report);
}

static void add_given(const Builder *builder, const char *name, Text value) {
    add(builder, &builder->identity->entries, (IdentityEntry){name, value.text, ""});
}

static void add_digest(const Builder *builder, const char *name, Digest digest) {
    if (digest != 0)
        add_given(builder, name, text_of_digest(digest));
}

const IdentityEntry *identity_find(const IdentityEntries *entries, const char *name) {
    for (size_t i = 0; i < entries->count; i++)
        if (strcmp(entries->items[i].name, name) == 0)
            return &entries->items[i];
    return NULL;
}

// Slots, parameter by parameter.

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// The choices among `import` count as they were when a file was loaded: see provenance.h.
static bool affects_samples(Slot slot, const Param *param) {
    return !param->keeps_samples && !param->is_retired &&
           !(slot == SLOT_IMPORT && param->type == PARAM_TEXT);
}

bool identity_is_retired(const char *name) {
    for (size_t i = 0; i < settings_table.type_count; i++) {
        const ObjectType *type = &settings_table.types[i];
        size_t length = strlen(type->name);
        if (starts_with(name, type->name) && name[length] == '.') {
            const Param *param = type_find_param(type, name + length + 1);
            return param && param->is_retired;
        }
    }
    return false;
}

static Text text_of_numbers(const Object *object, const Param *param) {
    double numbers[3];
    int given = object_numbers(object, param->name, numbers), count = param_number_count(param);
    if (param->type == PARAM_FLAG)
        return TEXT(numbers[0] != 0 ? "true" : "false");
    // Two equal angles of view are not the same as one.
    bool may_be_one = param->type == PARAM_PAIR ? given < 2 : param->type > PARAM_VECTOR;
    if (may_be_one && numbers[0] == numbers[1] && numbers[0] == numbers[count - 1])
        count = 1;
    Text result = {""};
    for (int i = 0; i < count; i++) {
        size_t used = strlen(result.text);
        const char *gap = i == 0 ? "" : param->type == PARAM_SIZE ? "x" : " ";
        snprintf(result.text + used, sizeof result.text - used, "%s%.15g", gap, numbers[i] + 0);
    }
    for (char *comma; (comma = strchr(result.text, ','));) // As some locales write it.
        *comma = '.';
    return result;
}

// A backdrop's colour shapes no sample, unless it decides whether there is a floor.
static const char *kind_of_background(const Scene *scene) {
    if (object_word(scene->slots[SLOT_IMAGE], "background") == BACKGROUND_ENV)
        return "env";
    bool is_automatic = object_word(scene->slots[SLOT_STAGE], "ground") == GROUND_AUTO;
    return is_automatic && scene_ground(scene) == GROUND_PLANE ? "black with a floor"
                                                               : "a backdrop";
}

static Text text_of_value(const Builder *builder, const Object *object, const Param *param) {
    const char *name = param->name, *text = object_text(object, name);
    if (object == builder->scene->slots[SLOT_IMAGE] && strcmp(name, "background") == 0)
        return TEXT(kind_of_background(builder->scene));
    if (text && param->type != PARAM_PATH)
        return TEXT(text);
    if (object_word(object, name) == 0)
        return text_of(param->words, strcspn(param->words, "|"));
    int count = param_number_count(param);
    bool is_short = count > 0 && count <= 3 && !object_link(object, name);
    if (!object_has(object, name))
        return is_short && !param->is_optional ? text_of_numbers(object, param) : TEXT("not set");
    return is_short ? text_of_numbers(object, param)
                    : text_of_digest(edits_digest_value(&builder->edits, object, param));
}

static void add_parameter(const Builder *builder, Slot slot, const char *name, Text value,
                          Origin origin) {
    static const char *const sources[] = {[ORIGIN_DEFAULT] = FROM_DEFAULT,
                                          [ORIGIN_FILE] = FROM_FILE,
                                          [ORIGIN_USER] = "",
                                          [ORIGIN_UNSET] = FROM_UNSET};
    Digest view = builder->scene->provenance.view;
    bool is_of_view = view && origin == ORIGIN_USER && (slot == SLOT_CAMERA || slot == SLOT_STAGE);
    Text path, source = is_of_view ? text_of_digest(view) : TEXT(sources[origin]);
    snprintf(path.text, sizeof path.text, "%s.%s", slot_headings[slot].name, name);
    add(builder, &builder->identity->entries, (IdentityEntry){path.text, value.text, source.text});
}

// Which object stands in the slot, since its parameters count only where the user set them.
static Text text_of_choice(const Scene *scene, const Object *object) {
    if (!object)
        return TEXT("none");
    if (object->authorship >= REPLACED_BY_USER)
        return TEXT("a new one");
    const ObjectList *cameras = &scene->sections[SECTION_CAMERAS];
    Text result = {"the scene's"};
    for (size_t i = 0; i < cameras->count; i++)
        if (cameras->items[i] == object)
            snprintf(result.text, sizeof result.text, "%zu", i);
    return object->name && scene_named(scene, SECTION_CAMERAS, object->name) == object
               ? TEXT(object->name)
               : result;
}

static void add_slot(const Builder *builder, Slot slot) {
    const Object *object = builder->scene->slots[slot];
    if (slot == SLOT_CAMERA || slot == SLOT_ENVIRONMENT)
        add_given(builder, slot == SLOT_CAMERA ? CAMERA : "the environment",
                  text_of_choice(builder->scene, object));
    if (!object)
        return;
    if (object->kind != KIND_SETTINGS)
        add_parameter(builder, slot, "type", TEXT(object->type->name),
                      object->authorship == MADE_BY_READER ? ORIGIN_FILE : ORIGIN_USER);
    const Param *param;
    for (size_t i = 0; (param = type_param(object->type, i)); i++)
        if (affects_samples(slot, param))
            add_parameter(builder, slot, param->name, text_of_value(builder, object, param),
                          object_origin(object, param->name));
}

// The whole scene.

// Those that the user named count by their contents alone, wherever they are given.
static void add_files(const Builder *builder) {
    const Scene *scene = builder->scene;
    const char *first = scene->provenance.first_file, *slash = first ? strrchr(first, '/') : NULL;
    size_t folder = slash ? (size_t)(slash + 1 - first) : 0;
    for (size_t i = 0; i < scene->files.count; i++) {
        const char *path = scene->files.items[i];
        Digest contents = provenance_of_file(scene, path);
        if (!contents || map_find(&scene->provenance.named, path, strlen(path)))
            continue;
        path += slash && strncmp(path, first, folder) == 0 ? folder : 0;
        Text value = text_of_digest(contents);
        add(builder, &builder->identity->files, (IdentityEntry){path, value.text, ""});
    }
    if (first && !(builder->identity->first_file = copy(builder->identity, first)))
        report_set_no_memory(scene->report);
}

bool identity_take(const Scene *scene, Identity *identity) {
    static const char *const kind_names[KIND_COUNT] = {[KIND_SHAPE] = "the geometry",
                                                       [KIND_MATERIAL] = "the materials",
                                                       [KIND_TEXTURE] = "the textures",
                                                       [KIND_MEDIUM] = "the media",
                                                       [KIND_LIGHT] = "the lights"};
    *identity = (Identity){.before_views = scene->provenance.before_views};
    Builder builder = {scene, identity};
    if (edits_find(scene, &builder.edits)) {
        add_digest(&builder, SCENE_FILE, scene->provenance.loaded);
        add_digest(&builder, "the file's animation, variant or scene", scene->provenance.choices);
        add_digest(&builder, "what was taken out", scene->provenance.removed);
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            if (kind_names[kind])
                add_digest(&builder, kind_names[kind], builder.edits.of_kind[kind]);
        for (Slot slot = 0; slot < SLOT_COUNT; slot++)
            add_slot(&builder, slot);
        add_files(&builder);
    }
    edits_free(&builder.edits);
    return report_ok(scene->report);
}

void identity_free(Identity *identity) {
    list_free(&identity->entries);
    list_free(&identity->files);
    arena_free(&identity->arena);
}

// Updating.

static bool is_replaced_by_update(const char *name) {
    return starts_with(name, "camera.") || starts_with(name, "image.") ||
           strcmp(name, CAMERA) == 0 || strcmp(name, CAMERAS_SCENE) == 0;
}

static Digest digest_origin(const IdentityEntries *entries) {
    const IdentityEntry *file = identity_find(entries, SCENE_FILE),
                        *time = identity_find(entries, "import.time");
    return digest_text(digest_text(0, file ? file->value : ""), time ? time->value : "");
}

bool identity_update(const Identity *old, const Scene *scene, Identity *identity) {
    *identity = (Identity){.before_views = scene->provenance.before_views};
    Builder builder = {scene, identity};
    add_digest(&builder, SCENE_FILE, scene->provenance.loaded);
    add_slot(&builder, SLOT_IMPORT);
    Digest origin = digest_origin(&identity->entries);
    identity->entries.count = 0;

    if (origin != digest_origin(&old->entries))
        add_digest(&builder, CAMERAS_SCENE, origin);
    add_slot(&builder, SLOT_CAMERA);
    add_slot(&builder, SLOT_IMAGE);
    for (size_t i = 0; i < old->entries.count; i++)
        if (!is_replaced_by_update(old->entries.items[i].name))
            add(&builder, &identity->entries, old->entries.items[i]);
    for (size_t i = 0; i < old->files.count; i++)
        add(&builder, &identity->files, old->files.items[i]);
    if (old->first_file && !(identity->first_file = copy(identity, old->first_file)))
        report_set_no_memory(scene->report);
    return report_ok(scene->report);
}

Digest identity_digest(const Identity *identity) {
    Digest digest = identity->before_views;
    for (size_t i = 0; i < identity->entries.count; i++) {
        const IdentityEntry *entry = &identity->entries.items[i];
        bool is_in_view = identity->before_views && (starts_with(entry->name, "camera.") ||
                                                     starts_with(entry->name, "stage."));
        if (!is_in_view && (!entry->source[0] || strcmp(entry->source, FROM_UNSET) == 0))
            digest +=
                digest_text(digest_text(0, entry->name), entry->source[0] ? "" : entry->value);
    }
    for (size_t i = 0; i < identity->files.count; i++)
        digest = digest_text(digest, identity->files.items[i].value);
    return digest;
}

void identity_name_view(Scene *scene, const char *name) {
    Provenance *provenance = &scene->provenance;
    if (!provenance->view) {
        Identity before = {0};
        Builder builder = {scene, &before};
        if (edits_find(scene, &builder.edits)) {
            add_slot(&builder, SLOT_CAMERA);
            add_slot(&builder, SLOT_STAGE);
        }
        provenance->before_views = identity_digest(&before) | 1;
        edits_free(&builder.edits);
        identity_free(&before);
    }
    provenance->view = digest_text(provenance->before_views, name) | 1;
}
