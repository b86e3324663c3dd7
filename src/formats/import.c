#include "formats/import.h"

#include <string.h>

#include "base/bad_download.h"
#include "image/image.h"

void import_free(Import *import) {
    list_free(&import->shapes);
    list_free(&import->lights);
    list_free(&import->animation_names);
    list_free(&import->variant_names);
    map_free(&import->replacements);
    arena_free(&import->arena);
}

void *import_alloc(Import *import, size_t count, size_t item_size) {
    void *memory = arena_alloc(&import->arena, count, item_size);
    if (!memory)
        report_set_no_memory(import->scene->report);
    return memory;
}

char *import_text(Import *import, const char *text, size_t length) {
    char *copy = arena_text(&import->arena, text, length);
    if (!copy)
        report_set_no_memory(import->scene->report);
    return copy;
}

Word import_extension(const char *path) {
    size_t length = strlen(path) - (path_has_extension(path, ".gz") ? strlen(".gz") : 0);
    const char *dot = memrchr(path, '.', length);
    return dot ? (Word){dot + 1, (size_t)(path + length - dot - 1)} : (Word){path, 0};
}

static bool starts_with(Bytes bytes, const char *prefix) {
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

bool import_check_text(Import *import, const char *path, Bytes *bytes) {
    Report *report = import->scene->report;
    Location where = {path, 0};
    if (starts_with(*bytes, "\xff\xfe") || starts_with(*bytes, "\xfe\xff"))
        return report_error(report, where, "the file is UTF-16 text; save it as UTF-8");
    if (starts_with(*bytes, "\xef\xbb\xbf"))
        *bytes = (Bytes){bytes->data + 3, bytes->size - 3};
    const char *bad_download = bad_download_kind(*bytes);
    return !bad_download || report_error(report, where, "the file is %s", bad_download);
}

bool import_refuse_unrecognised(Import *import, const char *format) {
    Report *report = import->scene->report;
    if (report->failure == FAILURE_INPUT)
        report_clear(report);
    return report_error(report, (Location){import->path, 0},
                        "the file is not %s; check its contents and its extension", format);
}

static bool add_named(Scene *scene, ObjectList *list, Object *object, const char *name) {
    if (!object || (name && !object_set_name(object, name)))
        return false;
    return list_push(list, object) || report_no_memory(scene->report);
}

bool import_shape(Import *import, Object *shape, const char *name) {
    return add_named(import->scene, &import->shapes, shape, name);
}

bool import_light(Import *import, Object *light, const char *name) {
    return add_named(import->scene, &import->lights, light, name);
}

static bool list_all(Scene *scene, Section section, const ObjectList *objects) {
    for (size_t i = 0; i < objects->count; i++)
        if (!scene_list(scene, section, objects->items[i], objects->items[i]->name))
            return false;
    return true;
}

bool import_list_found(const Import *import) {
    return list_all(import->scene, SECTION_OBJECTS, &import->shapes) &&
           list_all(import->scene, SECTION_LIGHTS, &import->lights);
}

// The longer side stays at the default.
static void set_picture_shape(Object *image, double aspect) {
    if (aspect <= 0 || object_has(image, "size"))
        return;
    double longer = object_number(image, "size");
    double size[2] = {ceil(longer * fmin(aspect, 1) - 0.5), ceil(longer / fmax(aspect, 1) - 0.5)};
    object_set_numbers(image, "size", (double[]){fmax(size[0], 1), fmax(size[1], 1)}, 2);
}

bool import_camera(Import *import, Object *camera, double aspect, const char *name) {
    Scene *scene = import->scene;
    if (scene->sections[SECTION_CAMERAS].count == 0) {
        scene->slots[SLOT_CAMERA] = camera;
        set_picture_shape(scene->slots[SLOT_IMAGE], aspect);
    }
    return scene_list(scene, SECTION_CAMERAS, camera, name);
}

Object *import_material(Import *import, Object *material, const char *name) {
    if (!scene_list(import->scene, SECTION_MATERIALS, material, name))
        return NULL;
    const MapValue *replacement = name ? map_find(&import->replacements, name, strlen(name)) : NULL;
    return replacement ? replacement->pointer : material;
}

// Satin clay: dark enough to stand out from white, with a highlight broad enough to show form.
Object *import_make_default_material(Scene *scene, bool vertex_colors) {
    Object *material = object_create(scene, KIND_MATERIAL, "principled");
    if (vertex_colors)
        object_set_object(material, "color", object_create(scene, KIND_TEXTURE, "vertex_color"));
    else
        object_set_vec3(material, "color", vec3(0.42, 0.40, 0.37));
    object_set_number(material, "roughness", vertex_colors ? 0.6 : 0.42);
    return report_ok(scene->report) ? material : NULL;
}

void import_use_vertex_alpha(Object *material) {
    Object *alphas = object_create(material->scene, KIND_TEXTURE, "vertex_color");
    object_set_text(alphas, "channel", "a");
    object_set_object(material, "alpha", alphas);
}

static Object *default_material(Import *import, bool vertex_colors, bool vertex_alpha) {
    Object **known = &import->default_materials[vertex_colors][vertex_alpha];
    if (*known)
        return *known;
    Object *material = import_make_default_material(import->scene, vertex_colors);
    if (material && vertex_alpha)
        import_use_vertex_alpha(material);
    return *known = import_material(import, material, vertex_colors ? "vertex_colors" : "default");
}

Object *import_default_material(Import *import, bool vertex_colors) {
    return default_material(import, vertex_colors, false);
}

Object *import_gather(Import *import, const ObjectList *shapes) {
    if (shapes->count == 1)
        return shapes->items[0];
    Object *group = object_create(import->scene, KIND_SHAPE, "group");
    return object_set_objects(group, "objects", shapes->items, shapes->count) ? group : NULL;
}

bool import_bare_shape(Import *import, Object *shape, Object *material, const char *name) {
    if (shape && !material)
        material =
            default_material(import, object_has(shape, "colors"),
                             type_find_param(shape->type, "alphas") && object_has(shape, "alphas"));
    return object_set_object(shape, "material", material) && import_shape(import, shape, name);
}

Vec3 import_camera_up(const Transform *pose, Vec3 vertical) {
    const double most_roll = 1e-5; // What printing a rotation to six digits leaves.
    const double least_rise = 0.1; // Nearer to straight down, that would turn the picture.
    Vec3 right = vec3_normalize(transform_column(pose, 0));
    Vec3 up = vec3_normalize(transform_column(pose, 1));
    bool is_level =
        fabs(vec3_dot(right, vertical)) < most_roll && vec3_dot(up, vertical) > least_rise;
    return is_level ? vertical : up;
}

bool import_can_show(Import *import, const char *path, Bytes embedded) {
    Scene *scene = import->scene;
    if (!path)
        return !image_warn_if_unsupported(embedded, NULL, scene->at, scene->report);
    CachedImage *cached = image_cache_find(&scene->image_cache, scene->confinement, path, NULL);
    if (!cached)
        return report_no_memory(scene->report);
    Bytes file = {0};
    if (!cached->facts.is_supported && scene_read_file(scene, path, &file))
        cached->facts.is_supported =
            !image_warn_if_unsupported(file, path, scene->at, scene->report);
    if (file.data && cached->facts.is_supported && !cached->image.pixels)
        cached->file = file;
    else
        free(file.data);
    return cached->facts.is_supported;
}

const char *import_find_texture(Import *import, const char *beside, const char *name) {
    const char *path = import_find_file(import, beside, name);
    return path && import_can_show(import, path, (Bytes){0}) ? path : NULL;
}
