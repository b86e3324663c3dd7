#include "formats/reading.h"

#include <string.h>

#include "formats/formats.h"
#include "formats/gltf/choice.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/variants.h"
#include "scene/shape_types.h"

const char *const import_choices[CHOICE_COUNT] = {"animation", "scene"};

static void free_reading(Reading *reading) {
    gltf_free(reading->animated);
    variants_free(reading->variants);
    free(reading->file.data);
    list_free(&reading->listed);
}

static void free_readings(Scene *scene) {
    for (Reading *reading = scene->readings; reading; reading = reading->next)
        free_reading(reading);
}

Reading *reading_begin(Scene *scene, bool is_placed) {
    Reading *reading = scene_alloc(scene, 1, sizeof *reading);
    if (!reading)
        return NULL;
    *reading =
        (Reading){scene->readings, .is_placed = is_placed,
                  .first = {scene->sections[SECTION_MATERIALS].count, scene->file_shapes.count,
                            scene->animations.count, scene->variants.count}};
    scene->free_readings = free_readings;
    return scene->readings = reading;
}

static bool note_objects(Reading *reading, const ObjectList *list, size_t first) {
    while (first < list->count && list_push(&reading->listed, list->items[first]))
        first++;
    return first == list->count;
}

static bool note_texts(Reading *reading, const TextList *list, size_t first) {
    while (first < list->count && list_push(&reading->listed, list->items[first]))
        first++;
    return first == list->count;
}

bool reading_end(Reading *reading, const Import *import, Bytes file) {
    const Scene *scene = import->scene;
    reading->path = import->path;
    reading->variants = import->variants;
    reading->z_is_up = import->z_is_up;
    reading->time = import->time;
    reading->animated = import->animated;
    if (import->animated)
        reading->file = file;
    else
        free(file.data);
    for (int i = 0; i < CHOICE_COUNT; i++)
        reading->choices[i] = object_text(import->options, import_choices[i]);
    return !reading->is_placed ||
           (note_objects(reading, &scene->sections[SECTION_MATERIALS], reading->first.materials) &&
            note_objects(reading, &scene->file_shapes, reading->first.file_shapes) &&
            note_texts(reading, &scene->animations, reading->first.animations) &&
            note_texts(reading, &scene->variants, reading->first.variants)) ||
           report_no_memory(scene->report);
}

// Posing.

double reading_time_for(const Object *options) {
    const Object *clock =
        object_has(options, "time") ? options : options->scene->slots[SLOT_IMPORT];
    return object_has(clock, "time") ? object_number(clock, "time") : NAN;
}

static bool is_at(const Reading *reading, double time) {
    return !reading->animated || reading->time == time || (isnan(reading->time) && isnan(time));
}

static bool pose(Scene *scene, Reading *reading, double time) {
    if (is_at(reading, time))
        return true;
    Location before = scene->at;
    bool was_reading = scene->provenance.is_reading;
    scene->provenance.is_reading = true;
    bool has_moved = false, ok = gltf_pose(reading->animated, time, &has_moved);
    scene->provenance.is_reading = was_reading;
    scene->at = before;
    scene->poses += has_moved;
    reading->time = ok ? time : INFINITY;
    return ok;
}

static void warn_of_late_choices(Scene *scene, const Reading *latest) {
    for (int i = 0; i < CHOICE_COUNT; i++) {
        const char *choice = object_text(scene->slots[SLOT_IMPORT], import_choices[i]);
        if (choice && !(latest->choices[i] && strcmp(choice, latest->choices[i]) == 0))
            report_warning(scene->report, NOWHERE,
                           "import.%s is ignored; set it before loading the file",
                           import_choices[i]);
    }
}

bool formats_pose(Scene *scene) {
    if (!undo_check_closed(scene))
        return false;
    bool is_latest = true;
    for (Reading *reading = scene->readings; reading; reading = reading->next) {
        if (reading->is_placed)
            continue;
        if (is_latest)
            warn_of_late_choices(scene, reading);
        is_latest = false;
        if (!pose(scene, reading, reading_time_for(scene->slots[SLOT_IMPORT])))
            return false;
    }
    return report_ok(scene->report);
}

double readings_seconds(const Scene *scene) {
    double seconds = 0;
    for (const Reading *reading = scene->readings; reading; reading = reading->next)
        if (reading->animated)
            seconds = fmax(seconds, gltf_seconds(reading->animated));
    return seconds;
}

bool reading_stand(const Reading *reading, bool host_z_is_up) {
    if (!reading->contents || reading->z_is_up == host_z_is_up)
        return object_unset(reading->contents, "transform");
    double turn = host_z_is_up ? 1 : -1;
    return object_set_transform(
        reading->contents, "transform",
        transform_from_axes(vec3(1, 0, 0), vec3(0, 0, turn), vec3(0, -turn, 0), vec3(0, 0, 0)));
}

static bool index_contents(Map *index, Object *contents, Reading *reading) {
    MapValue *entry = map_insert(index, &contents, sizeof(Object *));
    if (entry)
        entry->pointer = reading;
    return entry;
}

// Maps contents, and their copies for other variants, to their readings. Marks all as unused.
static bool index_readings(Scene *scene, Map *index) {
    bool ok = true;
    for (Reading *reading = scene->readings; ok && reading; reading = reading->next) {
        ok = index_contents(index, reading->contents, reading);
        const Variants *variants = reading->variants;
        for (size_t i = 0; ok && variants && i < variants->copies.count; i++)
            if (variants->copies.items[i].original == reading->contents)
                ok = index_contents(index, variants->copies.items[i].copy, reading);
        reading->is_in_use = false;
    }
    return ok || report_no_memory(scene->report);
}

static Reading *reading_of(const Map *index, Object *shape) {
    if (object_type_number(shape) != SHAPE_FILE)
        shape->contents = NULL;
    return shape->contents ? map_find(index, &shape->contents, sizeof(Object *))->pointer : NULL;
}

bool readings_pose_placed(Scene *scene, bool z_is_up) {
    Map index = {0};
    bool ok = index_readings(scene, &index);
    for (size_t i = 0; ok && i < scene->file_shapes.count; i++) {
        Object *shape = scene->file_shapes.items[i];
        Reading *reading = reading_of(&index, shape);
        if (reading && !reading->is_in_use) {
            reading->is_in_use = true;
            ok = pose(scene, reading, reading_time_for(shape)) &&
                 (!reading->is_on_stage || reading_stand(reading, z_is_up));
        } else if (reading && !is_at(reading, reading_time_for(shape))) {
            shape->contents = NULL;
        }
    }
    map_free(&index);
    return ok;
}

// Variants.

// The variant of the file that `options` ask for.
static bool choose_variant(const Reading *reading, const Object *options, size_t *variant) {
    Scene *scene = options->scene;
    scene->at = (Location){reading->path};
    *variant = NO_VARIANT;
    if (reading->variants)
        return gltf_choose(reading->variants->list, options, "variant", variant);
    if (object_has(options, "variant"))
        report_warning(scene->report, scene->at, IGNORED_CHOICE, "variant");
    return report_ok(scene->report);
}

static bool show_loaded_variant(Scene *scene) {
    Reading *latest = scene->readings;
    while (latest && (latest->is_placed || !latest->path)) // Or it could not be opened.
        latest = latest->next;
    size_t variant;
    if (!latest)
        return true;
    if (!choose_variant(latest, scene->slots[SLOT_IMPORT], &variant) ||
        (latest->variants && !variants_show(latest->variants, variant)))
        return false;
    provenance_note_variant(scene);
    return true;
}

static bool find_wanted_variants(const Scene *scene, const Map *index) {
    for (size_t i = 0; i < scene->file_shapes.count; i++) {
        Object *shape = scene->file_shapes.items[i];
        Reading *reading = reading_of(index, shape);
        size_t variant;
        if (!reading)
            continue;
        if (!choose_variant(reading, shape, &variant))
            return false;
        if (!reading->is_in_use)
            reading->variant = variant;
        reading->has_mixed_variants =
            reading->is_in_use && (reading->has_mixed_variants || variant != reading->variant);
        reading->is_in_use = true;
    }
    return true;
}

// Where the shapes of one reading disagree, all get copies, so that the result does not depend on
// which of them changed.
static bool show_placed_variant(const Reading *reading, Object *shape) {
    size_t variant;
    if (!choose_variant(reading, shape, &variant))
        return false;
    Object *contents = reading->contents;
    if (!(reading->has_mixed_variants
              ? (contents = variants_copy(reading->variants, contents, variant)) != NULL
              : variants_show(reading->variants, variant)))
        return false;
    if (shape->contents != contents)
        shape->scene->revisions[KIND_SHAPE] = ++shape->scene->revision;
    shape->contents = contents;
    return true;
}

bool readings_show_variants(Scene *scene) {
    Map index = {0};
    bool ok = show_loaded_variant(scene) && index_readings(scene, &index) &&
              find_wanted_variants(scene, &index);
    for (size_t i = 0; ok && i < scene->file_shapes.count; i++) {
        const Reading *reading = reading_of(&index, scene->file_shapes.items[i]);
        if (reading && reading->variants)
            ok = show_placed_variant(reading, scene->file_shapes.items[i]);
    }
    for (const Reading *reading = scene->readings; ok && reading; reading = reading->next)
        ok = !reading->variants || (variants_move_copies(reading->variants) &&
                                    variants_restore_images(reading->variants));
    map_free(&index);
    return ok;
}

// Retiring.

static void drop_objects(ObjectList *list, const Map *gone) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!map_find(gone, &list->items[i], sizeof(void *)))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void drop_texts(TextList *list, const Map *gone) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!map_find(gone, &list->items[i], sizeof(void *)))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static bool unlist(Scene *scene, const Map *gone) {
    ObjectList *materials = &scene->sections[SECTION_MATERIALS];
    drop_objects(materials, gone);
    drop_objects(&scene->file_shapes, gone);
    drop_texts(&scene->animations, gone);
    drop_texts(&scene->variants, gone);
    map_free(&scene->names[SECTION_MATERIALS]);
    for (size_t i = materials->count; i-- > 0;) { // Of two with one name, the first keeps it.
        const char *name = materials->items[i]->name;
        MapValue *named =
            name ? map_insert(&scene->names[SECTION_MATERIALS], name, strlen(name)) : NULL;
        if (named)
            named->pointer = materials->items[i];
        else if (name)
            return report_no_memory(scene->report);
    }
    return true;
}

// Collects what they had listed.
static bool remove_unused(Scene *scene, Map *gone) {
    Map index = {0};
    bool ok = index_readings(scene, &index);
    for (size_t i = 0; ok && i < scene->file_shapes.count; i++) {
        Reading *reading = reading_of(&index, scene->file_shapes.items[i]);
        if (reading)
            reading->is_in_use = true;
    }
    map_free(&index);
    for (Reading **link = &scene->readings, *reading; ok && (reading = *link);) {
        if (!reading->is_placed || reading->is_in_use) {
            link = &reading->next;
            continue;
        }
        for (size_t i = 0; ok && i < reading->listed.count; i++)
            ok = map_insert(gone, &reading->listed.items[i], sizeof(void *)) ||
                 report_no_memory(scene->report);
        *link = reading->next;
        free_reading(reading);
    }
    return ok;
}

// A file that goes takes its own `file` shapes with it, which may leave more unused.
bool readings_retire_unused(Scene *scene) {
    Map gone = {0};
    bool ok = remove_unused(scene, &gone), has_gone = gone.count > 0;
    ok = (!has_gone || unlist(scene, &gone)) && ok;
    map_free(&gone);
    return ok && (!has_gone || readings_retire_unused(scene));
}
