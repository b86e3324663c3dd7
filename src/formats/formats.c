#include "formats/formats.h"

#include <string.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "base/spelling.h"
#include "formats/3mf/3mf.h"
#include "formats/assimp/assimp.h"
#include "formats/fbx/fbx.h"
#include "formats/gltf/gltf.h"
#include "formats/hair/hair.h"
#include "formats/import.h"
#include "formats/importer/importer.h"
#include "formats/las/las.h"
#include "formats/mitsuba/mitsuba.h"
#include "formats/obj/obj.h"
#include "formats/off/off.h"
#include "formats/padding.h"
#include "formats/pbrt/pbrt.h"
#include "formats/ply/ply.h"
#include "formats/polygons/cages.h"
#include "formats/reading.h"
#include "formats/splats/splats.h"
#include "formats/stl/stl.h"
#include "formats/vdb/vdb.h"
#include "formats/xyz/xyz.h"
#include "formats/yaml/scene_file.h"
#include "scene/setting_types.h"

typedef struct {
    const char *extensions; // Separated by spaces.
    Reader *read;
    bool is_scene;    // It brings its own light and backdrop, so it gets no studio.
    bool is_raw;      // It may start with any bytes, so they are not checked as text.
    bool has_scanner; // Which sees to padding itself.
    bool has_choices; // Of animation and scene.
} FileFormat;

static const FileFormat file_formats[] = {
    {"yaml yml", yaml_read, .is_scene = true},
    {"pbrt", pbrt_read, .is_scene = true},
    {"xml", mitsuba_read, .is_scene = true},
    {"gltf glb", gltf_read, .has_choices = true},
    {"fbx", fbx_read, .has_choices = true},
    {"obj", obj_read, .has_scanner = true},
    {"ply", ply_read, .has_scanner = true},
    {"off", off_read, .has_scanner = true},
    {XYZ_EXTENSIONS, xyz_read, .has_scanner = true},
    {"las laz", las_read},
    {"splat", splat_read, .is_raw = true},
    {"spz", spz_read, .is_raw = true},
    {"hair", hair_read, .is_raw = true},
    {"vdb nvdb", vdb_read, .is_raw = true},
    {"stl", stl_read, .is_raw = true},
    {"3mf", threemf_read, .has_choices = true},
    {ASSIMP_EXTENSIONS, assimp_read},
    {"usd usda usdc usdz step stp", importer_read},
    {"blend mtlx", importer_read, .has_choices = true},
};

// Reading one file.

static const FileFormat *find_format(const char *path) {
    for (size_t i = 0; i < COUNT_OF(file_formats); i++)
        if (word_is_among(import_extension(path), file_formats[i].extensions))
            return &file_formats[i];
    return NULL;
}

static void warn_of_unused_choices(const Import *import) {
    for (int i = 0; i < OFFERED_CHOICE_COUNT; i++)
        if (object_has(import->options, import_choices[i]))
            report_warning(import->scene->report, import->scene->at, IGNORED_CHOICE,
                           import_choices[i]);
}

// As bad_download_kind, for what only one of the readers takes.
static const char *find_disguise(Bytes bytes, Reader *read) {
    if (read != assimp_read && read != threemf_read && read != importer_read && bytes.size >= 4 &&
        memcmp(bytes.data, "PK\3\4", 4) == 0)
        return "a zip archive; unpack it";
    if (read != gltf_read && bytes.size >= 8 && memcmp(bytes.data, "glTF\2\0\0\0", 8) == 0)
        return "binary glTF; give it the extension .glb";
    return NULL;
}

static bool run_reader(Import *import, const FileFormat *format) {
    Report *report = import->scene->report;
    Location where = import->scene->at = (Location){import->path, 0};
    const char *disguise = find_disguise(import->bytes, format ? format->read : NULL);
    if (disguise)
        return report_error(report, where, "the file is %s", disguise);
    if (!format)
        return report_error(report, where,
                            "the extension is not that of a scene or model; export it as a format "
                            "such as .glb, .gltf, .usdz, .obj, .ply, .stl, .fbx, .pbrt or .yaml");
    if (!format->is_raw && !import_check_text(import, import->path, &import->bytes))
        return false;
    if (!format->is_raw && !format->has_scanner)
        padding_remove(report, import->path, &import->bytes);
    if (import->bytes.size == 0)
        return report_error(report, where, "the file is empty; copy or export it again");
    if (!format->has_choices)
        warn_of_unused_choices(import);
    if (!format->read(import) || !report_ok(report))
        return false;
    if (format->is_scene || import->shapes.count > 0)
        return true;
    if (import->lights.count == 0)
        return report_error(report, where,
                            "the file holds nothing to render; export it with its meshes");
    return !import->is_whole_scene ||
           report_error(report, where,
                        "the file holds nothing to render but lights; export it with its meshes, "
                        "or place it in a scene as a 'file' shape");
}

// The caller frees the import, whatever the result. NULL after a report.
static Reading *read_file(Loader *loader, Import *import, const char *path) {
    Scene *scene = import->scene;
    Location named_at = scene->at;
    SceneCounts before = scene_counts(scene);
    Bytes file;
    import->path = scene_intern(scene, path, strlen(path));
    if (!import->path || !scene_read_file(scene, path, &file))
        return NULL;
    import->bytes = file;
    import->time = reading_time_for(import->options);
    bool ok = run_reader(import, find_format(path));
    // A file that is read again for each pose would undo all but the user's own settings.
    scene->provenance.is_reading = !import->animated.objects;
    ok = ok && cages_apply_options(import, before.objects);
    scene->provenance.is_reading = true;
    scene->at = named_at;
    Reading *reading = reading_add(loader, import, file, before);
    return ok ? reading : NULL;
}

bool formats_list_variants(Scene *scene, const char *path, TextList *names) {
    const FileFormat *format = find_format(path);
    Bytes file;
    if (!format || (format->read != gltf_read && format->read != importer_read))
        return true;
    if (!scene_read_file(scene, path, &file))
        return false;
    Import import = {scene, .path = path, .bytes = file};
    scene->at = (Location){path};
    bool ok = import_check_text(&import, path, &import.bytes) &&
              (format->read == gltf_read ? gltf_read_variant_names
                                         : importer_read_variant_names)(&import);
    scene->at = NOWHERE;
    *names = import.variant_names;
    import.variant_names = (TextList){0};
    import_free(&import);
    free(file.data);
    return ok;
}

// Placing files.

// A file whose own `file` shapes are being read.
typedef struct Host {
    const struct Host *outer;
    struct stat identity;
    bool z_is_up;
} Host;

typedef struct {
    Loader *loader;
    Pool *pool;
    Map readings; // By the key of a `file` shape.
    Map folders;  // For the imports.
} Placer;

typedef LIST(char) Key;

static bool key_add(Key *key, const void *data, size_t size) {
    if (!list_reserve(key, sizeof size + size))
        return false;
    memcpy(key->items + key->count, &size, sizeof size);
    if (size > 0)
        memcpy(key->items + key->count + sizeof size, data, size);
    key->count += sizeof size + size;
    return true;
}

// Where the reading is kept for all shapes that would read the same. NULL when memory is out.
static MapValue *shared_reading(Placer *placer, const Object *shape, const Host *host) {
    static const char *const texts[] = {"path", "animation", "scene", "subdivide", "variant"};
    const FileFormat *format = find_format(object_text(shape, "path"));
    bool reads_one_variant = format && format->read == importer_read;
    double numbers[] = {object_has(shape, "time"), object_number(shape, "time"), host->z_is_up,
                        !host->outer};
    size_t count;
    Object *const *materials = object_links(shape, "materials", &count);
    Key key = {0};
    bool ok = key_add(&key, numbers, sizeof numbers) &&
              key_add(&key, materials, count * sizeof(Object *));
    for (size_t i = 0; i < COUNT_OF(texts) - !reads_one_variant; i++) {
        const char *text = object_text(shape, texts[i]);
        ok = ok && key_add(&key, text, text ? strlen(text) + 1 : 0);
    }
    Digest displacement = cages_digest_displacement(shape);
    ok = ok && key_add(&key, &displacement, sizeof displacement);
    MapValue *value = ok ? map_insert(&placer->readings, key.items, key.count) : NULL;
    list_free(&key);
    return value;
}

static bool check_nesting(const Scene *scene, const char *path, Host *host) {
    if (confined_stat(scene->confinement, path, &host->identity) != 0)
        return true; // Reading it will say why.
    int depth = 0;
    for (const Host *outer = host->outer; outer; outer = outer->outer, depth++)
        if (outer->identity.st_dev == host->identity.st_dev &&
            outer->identity.st_ino == host->identity.st_ino)
            return report_error(scene->report, scene->at,
                                "%s would be placed inside itself; remove one of the links", path);
    return depth <= DEEPEST_PLACED_FILE ||
           report_error(scene->report, scene->at,
                        "files are placed more than %d deep; place %s from an outer one",
                        DEEPEST_PLACED_FILE, path);
}

// Where names repeat, the first wins. False after a report.
static bool index_by_name(Scene *scene, Object *const *objects, size_t first, size_t end,
                          Map *index) {
    for (size_t i = end; i-- > first;) {
        const char *name = objects[i]->name;
        MapValue *entry = name ? map_insert(index, name, strlen(name)) : &(MapValue){0};
        if (!entry)
            return report_no_memory(scene->report);
        entry->pointer = objects[i];
    }
    return true;
}

// The file's own materials are those that the scene lists from `first` on.
static void warn_of_unused_replacement(Scene *scene, const char *path, const char *name,
                                       size_t first) {
    const ObjectList *listed = &scene->sections[SECTION_MATERIALS];
    Spelling spelling = {name};
    for (size_t i = first; i < listed->count; i++)
        if (listed->items[i]->name)
            spelling_offer(&spelling, listed->items[i]->name);
    if (spelling.nearest)
        report_warning(scene->report, scene->at, "%s has no material '%s' to replace; %s", path,
                       name, spelling_advice(&spelling));
    else
        report_warning(scene->report, scene->at,
                       "%s has no named material to replace; use 'material' to replace them all",
                       path);
}

static void warn_of_unused_replacements(Scene *scene, const Object *shape, size_t first) {
    enum { MOST_NAMED = 20 }; // Each takes a search of all the materials.
    const ObjectList *listed = &scene->sections[SECTION_MATERIALS];
    const char *path = object_text(shape, "path");
    size_t count, unused = 0;
    Object *const *replacements = object_links(shape, "materials", &count);
    if (count == 0)
        return;
    if (object_has(shape, "material"))
        report_warning(
            scene->report, scene->at,
            "'material' replaces every material, so 'materials' has no effect; keep one");
    Map own = {0};
    bool ok = index_by_name(scene, listed->items, first, listed->count, &own);
    for (size_t i = 0; ok && i < count; i++) {
        const char *name = replacements[i]->name ? replacements[i]->name : "";
        if (!map_find(&own, name, strlen(name)) && ++unused <= MOST_NAMED)
            warn_of_unused_replacement(scene, path, name, first);
    }
    map_free(&own);
    if (unused > MOST_NAMED)
        report_warning(scene->report, scene->at, "%s lacks %zu more of the materials to replace",
                       path, unused - MOST_NAMED);
}

static Object *group_of_import(const Import *import) {
    Object *group = object_create(import->scene, KIND_SHAPE, "group");
    object_set_objects(group, "objects", import->shapes.items, import->shapes.count);
    object_set_objects(group, "lights", import->lights.items, import->lights.count);
    return report_ok(import->scene->report) ? group : NULL;
}

static bool place_files(Placer *placer, size_t first, const Host *host);

static Reading *read_contents(Placer *placer, const Object *shape, const Host *outer) {
    Scene *scene = placer->loader->scene;
    const char *path = object_text(shape, "path");
    size_t first_file = scene->file_shapes.count;
    size_t first_material = scene->sections[SECTION_MATERIALS].count;
    Host host = {outer};
    Import import = {scene, placer->pool, .options = shape, .folders = &placer->folders};
    size_t count;
    Object *const *replacements = object_links(shape, "materials", &count);
    bool ok = check_nesting(scene, path, &host) &&
              index_by_name(scene, replacements, 0, count, &import.replacements);
    Reading *reading = ok ? read_file(placer->loader, &import, path) : NULL;
    if (reading) {
        warn_of_unused_replacements(scene, shape, first_material);
        reading->contents = group_of_import(&import);
        reading->is_on_stage = !outer->outer;
    }
    import_free(&import);
    host.z_is_up = import.z_is_up;
    return reading && reading_turn_upright(reading, outer->z_is_up) &&
                   place_files(placer, first_file, &host)
               ? reading
               : NULL;
}

// Reads the scene's `file` shapes from `first` on, which all stand in `host`.
static bool place_files(Placer *placer, size_t first, const Host *host) {
    Scene *scene = placer->loader->scene;
    for (size_t i = first, end = scene->file_shapes.count; i < end; i++) {
        Object *shape = scene->file_shapes.items[i];
        if (shape->contents || shape->reach != REACHED_BY_SCENE)
            continue;
        scene->at = shape->location;
        if (!object_text(shape, "path"))
            return report_error(scene->report, scene->at, "a file shape needs a 'path'");
        MapValue *reading = shared_reading(placer, shape, host);
        if (!reading)
            return report_no_memory(scene->report);
        if (!reading->pointer && !(reading->pointer = read_contents(placer, shape, host)))
            return false;
        shape->contents = ((const Reading *)reading->pointer)->contents;
        scene->revisions[KIND_SHAPE] = ++scene->revision;
    }
    return true;
}

bool formats_has_work(const Loader *loader) {
    const Scene *scene = loader->scene;
    return loader->file_revision != scene->file_revision || loader->has_unused_readings ||
           scene->heap.has_large_drop;
}

bool formats_refresh(Loader *loader, Pool *pool) {
    Scene *scene = loader->scene;
    loader->file_revision = 0; // After a failure there is still work, which fails the same way.
    if (!undo_check_closed(scene) || !readings_retire_unused(loader) || !formats_pose(loader))
        return false;
    Location before = scene->at;
    Placer placer = {loader, pool};
    Host stage = {.z_is_up = object_word(scene->slots[SLOT_STAGE], "up") == UP_Z};
    scene->provenance.is_reading = true;
    bool ok = readings_pose_placed(loader, stage.z_is_up) && place_files(&placer, 0, &stage) &&
              readings_show_variants(loader);
    scene->provenance.is_reading = false;
    map_free(&placer.readings);
    map_free(&placer.folders);
    scene->at = before;
    if (!ok) { // Nothing leads to what a reader made before it failed.
        heap_note_large_drop(scene);
        readings_retire_unused(loader);
        return false;
    }
    loader->file_revision = scene->file_revision;
    return true;
}

// Loading a whole scene.

static bool set_up_studio(Scene *scene, bool z_is_up) {
    Object *stage = scene->slots[SLOT_STAGE], *image = scene->slots[SLOT_IMAGE];
    if (!scene->slots[SLOT_ENVIRONMENT])
        scene->slots[SLOT_ENVIRONMENT] = object_create(scene, KIND_ENVIRONMENT, "studio");
    if (!object_has(stage, "ground"))
        object_set_text(stage, "ground", "shadow");
    if (!object_has(stage, "up") && z_is_up)
        object_set_text(stage, "up", "z");
    if (!object_has(image, "background"))
        object_set_number(image, "background", 1);
    if (!object_has(image, "exposure"))
        object_set_text(image, "exposure", "incident");
    return report_ok(scene->report);
}

// Real lamps have thousands of candelas, which would leave the picture white.
static bool meter_real_lamps(Scene *scene) {
    Object *image = scene->slots[SLOT_IMAGE];
    const ObjectList *objects = &scene->heap.objects;
    for (size_t i = 0; i < objects->count && !object_has(image, "exposure"); i++)
        if (objects->items[i]->kind == KIND_LIGHT && object_has(objects->items[i], "ies"))
            object_set_text(image, "exposure", "auto");
    return report_ok(scene->report);
}

static bool read_whole(Loader *loader, const char *path, Pool *pool) {
    Scene *scene = loader->scene;
    Map folders = {0};
    Import import = {scene, pool, .options = scene->slots[SLOT_IMPORT], .is_whole_scene = true,
                     .folders = &folders};
    scene->provenance.is_reading = true;
    bool ok = read_file(loader, &import, path) && provenance_note_load(scene, path) &&
              import_list_found(&import) &&
              (find_format(path)->is_scene ? meter_real_lamps(scene)
                                           : set_up_studio(scene, import.z_is_up));
    scene->provenance.is_reading = false;
    import_free(&import);
    map_free(&folders);
    return ok;
}

bool formats_load(Loader *loader, const char *path, Pool *pool) {
    Scene *scene = loader->scene;
    if (!undo_check_closed(scene))
        return false;
    bool is_first = !readings_latest(loader), is_read = read_whole(loader, path, pool);
    loader->file_revision = 0;
    if (!is_read)
        heap_note_large_drop(scene);
    else if (!is_first) // It may have replaced the camera and the environment.
        scene->heap.pressure += HEAP_LARGE_DROP;
    return is_read && formats_refresh(loader, pool);
}
