// Gives the files that have been read the poses and variants that the scene now asks for.
#include <string.h>

#include "formats/gltf/choice.h"
#include "formats/gltf/variants.h"
#include "formats/reading.h"

// Posing.

double reading_time_for(const Object *options) {
    const Object *clock =
        object_has(options, "time") ? options : options->scene->slots[SLOT_IMPORT];
    return object_has(clock, "time") ? object_number(clock, "time") : NAN;
}

// A file that was loaded whole keeps its variant once another has been.
static const char *variant_to_pose(const Reading *reading, const Object *options, bool is_chosen) {
    return reading->animated.choose_variant && is_chosen ? object_text(options, "variant")
                                                         : reading->posed_variant;
}

static bool is_at(const Reading *reading, double time, const char *variant) {
    const char *posed = reading->posed_variant;
    return !reading->animated.document ||
           ((reading->time == time || (isnan(reading->time) && isnan(time))) &&
            (variant && posed ? strcmp(variant, posed) == 0 : variant == posed));
}

static bool pose(Scene *scene, Reading *reading, double time, const char *variant) {
    if (is_at(reading, time, variant))
        return true;
    if (variant && !(variant = scene_intern(scene, variant, strlen(variant))))
        return false;
    if (reading->animated.choose_variant)
        reading->animated.choose_variant(reading->animated.document,
                                         reading->posed_variant = variant);
    Location before = scene->at;
    bool was_reading = scene->provenance.is_reading;
    scene->provenance.is_reading = true;
    bool ok = reading->animated.pose(reading->animated.document, time);
    scene->provenance.is_reading = was_reading;
    scene->at = before;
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

bool formats_pose(Loader *loader) {
    Scene *scene = loader->scene;
    if (!undo_check_closed(scene))
        return false;
    const Reading *latest = readings_latest(loader);
    if (latest)
        warn_of_late_choices(scene, latest);
    const Object *options = scene->slots[SLOT_IMPORT];
    for (Reading *reading = loader->readings; reading; reading = reading->next)
        if (!reading->is_placed && !pose(scene, reading, reading_time_for(options),
                                         variant_to_pose(reading, options, reading == latest)))
            return false;
    return report_ok(scene->report);
}

double readings_seconds(const Loader *loader) {
    double seconds = 0;
    for (const Reading *reading = loader->readings; reading; reading = reading->next)
        if (reading->animated.document)
            seconds = fmax(seconds, reading->animated.seconds(reading->animated.document));
    return seconds;
}

bool reading_turn_upright(const Reading *reading, bool host_z_is_up) {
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

// Maps contents, and their copies for other variants, to their readings. Clears `is_shown`.
static bool index_readings(const Loader *loader, Map *index) {
    bool ok = true;
    for (Reading *reading = loader->readings; ok && reading; reading = reading->next) {
        ok = index_contents(index, reading->contents, reading);
        const Variants *variants = reading->variants;
        for (size_t i = 0; ok && variants && i < variants->copies.count; i++)
            if (variants->copies.items[i].original == reading->contents)
                ok = index_contents(index, variants->copies.items[i].copy, reading);
        reading->is_shown = false;
    }
    return ok || report_no_memory(loader->scene->report);
}

// NULL for a shape that has not been read, or that the scene does not use.
static Reading *reading_of(const Map *index, const Object *shape) {
    if (!shape->contents || shape->reach != REACHED_BY_SCENE)
        return NULL;
    return map_find(index, &shape->contents, sizeof(Object *))->pointer;
}

bool readings_pose_placed(Loader *loader, bool z_is_up) {
    Scene *scene = loader->scene;
    Map index = {0};
    bool ok = index_readings(loader, &index);
    for (size_t i = 0; ok && i < scene->file_shapes.count; i++) {
        Object *shape = scene->file_shapes.items[i];
        Reading *reading = reading_of(&index, shape);
        const char *variant = reading ? variant_to_pose(reading, shape, true) : NULL;
        if (reading && !reading->is_shown) {
            reading->is_shown = true;
            ok = pose(scene, reading, reading_time_for(shape), variant) &&
                 (!reading->is_on_stage || reading_turn_upright(reading, z_is_up));
        } else if (reading && !is_at(reading, reading_time_for(shape), variant)) {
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
        return choices_pick(gltf_choices(reading->variants->list), options, "variant", variant);
    if (object_has(options, "variant") && !reading->animated.choose_variant)
        report_warning(scene->report, scene->at, IGNORED_CHOICE, "variant");
    return report_ok(scene->report);
}

static bool show_loaded_variant(const Loader *loader) {
    Scene *scene = loader->scene;
    const Reading *latest = readings_latest(loader);
    size_t variant;
    if (!latest || latest->is_unused)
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
        if (!reading->is_shown)
            reading->variant = variant;
        reading->has_mixed_variants =
            reading->is_shown && (reading->has_mixed_variants || variant != reading->variant);
        reading->is_shown = true;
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

bool readings_show_variants(Loader *loader) {
    Scene *scene = loader->scene;
    Map index = {0};
    bool ok = show_loaded_variant(loader) && index_readings(loader, &index) &&
              find_wanted_variants(scene, &index);
    for (size_t i = 0; ok && i < scene->file_shapes.count; i++) {
        const Reading *reading = reading_of(&index, scene->file_shapes.items[i]);
        if (reading && reading->variants)
            ok = show_placed_variant(reading, scene->file_shapes.items[i]);
    }
    for (const Reading *reading = loader->readings; ok && reading; reading = reading->next)
        ok = !reading->variants || (variants_move_copies(reading->variants) &&
                                    variants_restore_images(reading->variants));
    map_free(&index);
    return ok;
}
