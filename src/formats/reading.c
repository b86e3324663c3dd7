// The life of a reading: made as a file is read, and freed once nothing shows that file.
#include "formats/reading.h"

#include <string.h>

#include "formats/gltf/variants.h"

const char *const import_choices[CHOICE_COUNT] = {"animation", "scene", "subdivide"};

SceneCounts scene_counts(const Scene *scene) {
    return (SceneCounts){scene->heap.objects.count, scene->heap.shared_arrays.count,
                         scene->sections[SECTION_MATERIALS].count, scene->file_shapes.count};
}

// Frees all that the reading has for showing its file.
static void empty_reading(Reading *reading) {
    if (reading->animated.document)
        reading->animated.free(reading->animated.document);
    variants_free(reading->variants);
    free(reading->file.data);
    list_free(&reading->animation_names);
    list_free(&reading->variant_names);
    list_free(&reading->kept_objects);
    list_free(&reading->kept_arrays);
    reading->animated = (Animated){0};
    reading->variants = NULL;
    reading->file = (Bytes){0};
    reading->contents = NULL;
    reading->is_unused = true;
}

static void free_reading(Reading *reading) {
    empty_reading(reading);
    list_free(&reading->materials);
    free(reading);
}

void formats_free(Loader *loader) {
    for (Reading *reading; (reading = loader->readings);) {
        loader->readings = reading->next;
        free_reading(reading);
    }
}

// Making one.

static bool append_from(ObjectList *to, const ObjectList *from, size_t first) {
    if (!list_reserve(to, from->count - first))
        return false;
    while (first < from->count)
        to->items[to->count++] = from->items[first++];
    return true;
}

static bool keep_all_new(Reading *reading, const Scene *scene, SceneCounts before) {
    const ArrayDataList *arrays = &scene->heap.shared_arrays;
    bool ok = append_from(&reading->kept_objects, &scene->heap.objects, before.objects);
    for (size_t i = before.shared_arrays; ok && i < arrays->count; i++)
        ok = list_push(&reading->kept_arrays, arrays->items[i]);
    return ok || report_no_memory(scene->report);
}

static bool note_choices(Reading *reading, const Import *import) {
    const char *variant = object_text(import->options, "variant");
    if (variant && reading->animated.choose_variant &&
        !(reading->posed_variant = scene_intern(import->scene, variant, strlen(variant))))
        return false;
    for (int i = 0; i < CHOICE_COUNT; i++) {
        const char *choice = object_text(import->options, import_choices[i]);
        if (choice && !(reading->choices[i] = scene_intern(import->scene, choice, strlen(choice))))
            return false;
    }
    return true;
}

static bool note_what_was_made(Reading *reading, const Scene *scene, SceneCounts before) {
    if (reading->is_placed &&
        !append_from(&reading->materials, &scene->sections[SECTION_MATERIALS], before.materials))
        return report_no_memory(scene->report);
    if (reading->animated.document || reading->variant_names.count > 0)
        return keep_all_new(reading, scene, before);
    // Even those that the file does not use have been read, and have listed their materials.
    return !reading->is_placed ||
           append_from(&reading->kept_objects, &scene->file_shapes, before.file_shapes) ||
           report_no_memory(scene->report);
}

Reading *reading_add(Loader *loader, Import *import, Bytes file, SceneCounts before) {
    bool keeps_file = import->animated.document && !import->animated.objects;
    Reading made = {
        .next = loader->readings,
        .path = import->path,
        .is_placed = !import->is_whole_scene,
        .z_is_up = import->z_is_up,
        .animated = import->animated,
        .file = keeps_file ? file : (Bytes){0},
        .time = import->time,
        .variants = import->variants,
        .animation_names = import->animation_names,
        .variant_names = import->variant_names,
    };
    import->animation_names = import->variant_names = (TextList){0};
    if (!keeps_file)
        free(file.data);
    Reading *reading = malloc(sizeof *reading);
    if (reading && note_choices(&made, import) &&
        note_what_was_made(&made, loader->scene, before)) {
        *reading = made;
        return loader->readings = reading;
    }
    report_set_no_memory(loader->scene->report);
    empty_reading(&made);
    list_free(&made.materials);
    free(reading);
    return NULL;
}

Reading *readings_latest(const Loader *loader) {
    Reading *latest = loader->readings;
    while (latest && latest->is_placed)
        latest = latest->next;
    return latest;
}

// Collecting.

// A file's materials stay listed after all that showed them has gone, so they do not count.
static bool is_any_in_use(const ObjectList *objects) {
    for (size_t i = 0; objects && i < objects->count; i++) {
        const Object *object = objects->items[i];
        if (object->reach != UNREACHED &&
            (object->kind == KIND_SHAPE || object->kind == KIND_LIGHT ||
             object->kind == KIND_CAMERA))
            return true;
    }
    return false;
}

static bool is_in_use(const Reading *reading, const Reading *latest) {
    if (reading->contents && reading->contents->reach != UNREACHED)
        return true;
    for (size_t i = 0; reading->variants && i < reading->variants->copies.count; i++)
        if (reading->variants->copies.items[i].copy->reach != UNREACHED)
            return true;
    if (is_any_in_use(&reading->kept_objects) || is_any_in_use(reading->animated.objects))
        return true;
    return reading == latest && reading->kept_objects.count == 0; // It checks `import.variant`.
}

static void keep(const Reading *reading, Collection *collection) {
    collection_keep_object(collection, reading->contents);
    for (size_t i = 0; reading->variants && i < reading->variants->copies.count; i++)
        collection_keep_object(collection, reading->variants->copies.items[i].copy);
    for (size_t i = 0; i < reading->kept_objects.count; i++)
        collection_keep_object(collection, reading->kept_objects.items[i]);
    for (size_t i = 0; reading->animated.objects && i < reading->animated.objects->count; i++)
        collection_keep_object(collection, reading->animated.objects->items[i]);
    collection_keep_arrays(&reading->kept_arrays);
}

// A file keeps its own `file` shapes, which may put more files in use.
static void keep_readings_in_use(const Loader *loader, Collection *collection) {
    const Reading *latest = readings_latest(loader);
    for (Reading *reading = loader->readings; reading; reading = reading->next)
        reading->is_kept = false;
    for (bool has_kept_more = true; has_kept_more;) {
        has_kept_more = false;
        for (Reading *reading = loader->readings; reading; reading = reading->next) {
            if (reading->is_kept || reading->is_unused || !is_in_use(reading, latest))
                continue;
            keep(reading, collection);
            reading->is_kept = has_kept_more = true;
        }
    }
}

bool formats_collect(Loader *loader) {
    Collection collection;
    if (!collection_begin(&collection, loader->scene))
        return false;
    keep_readings_in_use(loader, &collection);
    for (Reading *reading = loader->readings; reading; reading = reading->next) {
        collection_prune(&reading->materials);
        if (!reading->is_kept && !reading->is_unused) {
            empty_reading(reading);
            loader->has_unused_readings = true;
        }
    }
    collection_end(&collection);
    return true;
}

// Retiring. When a collection runs depends on the size of the scene, so this is apart from it: the
// list of materials changes only as the scene is refreshed.

static bool forget_unused(Loader *loader) {
    const Reading *latest = readings_latest(loader);
    ObjectList materials = {0};
    bool ok = true;
    for (const Reading *reading = loader->readings; ok && reading; reading = reading->next)
        ok = !reading->is_unused || append_from(&materials, &reading->materials, 0);
    ok = ok && scene_unlist_all(loader->scene, SECTION_MATERIALS, &materials);
    list_free(&materials);
    for (Reading **link = &loader->readings, *reading; ok && (reading = *link);) {
        if (reading->is_unused && reading != latest) {
            *link = reading->next;
            free_reading(reading);
        } else {
            link = &reading->next;
        }
    }
    loader->has_unused_readings = !ok;
    return ok;
}

// A `file` shape that only a handle led to may have been linked again since.
static bool has_detached_file_shape(const Scene *scene) {
    for (size_t i = 0; i < scene->file_shapes.count; i++)
        if (scene->file_shapes.items[i]->reach != REACHED_BY_SCENE)
            return true;
    return false;
}

bool readings_retire_unused(Loader *loader) {
    const Scene *scene = loader->scene;
    bool must_collect = scene->heap.has_large_drop || has_detached_file_shape(scene);
    bool ok = (!must_collect || formats_collect(loader)) &&
              (!loader->has_unused_readings || forget_unused(loader)) &&
              (!scene->heap.has_large_drop || formats_collect(loader)); // For their materials.
    return ok || report_no_memory(scene->report);
}
