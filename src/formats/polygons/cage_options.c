// What the import settings, or a `file` shape, ask of a model's surfaces.
#include "formats/polygons/cages.h"
#include "scene/shape_types.h"

static bool asks_for(const Import *import, const char *word) {
    const char *given = object_text(import->options, "subdivide");
    return given && strcmp(given, word) == 0;
}

CageKind cages_wanted(const Import *import) {
    if (object_has(import->options, "subdivide") && !asks_for(import, "none"))
        return CAGE_OF_POLYGONS;
    return shape_is_displaced(import->options) ? CAGE_OF_TRIANGLES : NO_CAGE;
}

static bool choose_scheme(const Import *import, Object *mesh) {
    const char *scheme = object_text(import->options, "subdivide");
    if (asks_for(import, "auto"))
        scheme = shape_subdivision(mesh) != SUBDIVISION_NONE ? NULL
                 : object_has(mesh, "corners")               ? "catmull-clark"
                                                             : "loop";
    return !scheme || object_set_text(mesh, "subdivision", scheme);
}

static bool copy_displacement(const Object *options, Object *shape) {
    for (size_t i = 0; i < DISPLACEMENT_PARAM_COUNT; i++) {
        const char *name = displacement_params[i].name;
        if (!object_has(options, name))
            continue;
        Object *texture = object_link(options, name);
        if (!(texture ? object_set_object(shape, name, texture)
                      : object_set_number(shape, name, object_number(options, name))))
            return false;
    }
    return true;
}

Digest cages_digest_displacement(const Object *file) {
    Digest digest = (uintptr_t)object_link(file, "displacement");
    for (size_t i = 0; i < DISPLACEMENT_PARAM_COUNT; i++) {
        const char *name = displacement_params[i].name;
        if (object_has(file, name))
            digest = digest_bytes(digest + i, &(double){object_number(file, name)}, sizeof(double));
    }
    return digest;
}

bool cages_apply_options(const Import *import, size_t first) {
    const Object *options = import->options;
    if (!object_has(options, "subdivide") && !shape_is_displaced(options) &&
        !object_has(options, "edge_length"))
        return true;
    const ObjectList *objects = &import->scene->heap.objects;
    for (size_t i = first; i < objects->count; i++) {
        Object *shape = objects->items[i];
        if (shape->kind == KIND_SHAPE && type_find_param(shape->type, "displacement") &&
            !(copy_displacement(options, shape) &&
              (object_type_number(shape) != SHAPE_MESH || choose_scheme(import, shape))))
            return false;
    }
    return true;
}
