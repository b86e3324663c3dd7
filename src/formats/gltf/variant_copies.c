// A placed file's shapes, copied for each variant that shows at once. Users cannot reach into a
// placed file, so its shapes are as the reader made them: meshes and spheres, under a few levels of
// groups and instances.
#include "formats/gltf/variants.h"
#include "scene/shape_types.h"

typedef struct {
    Variants *variants;
    size_t variant;
    Map links;  // By shape.
    Map copies; // By original, so that what the file shares stays shared.
} Copier;

static Object *copy_shape(Copier *copier, Object *shape);

static Object *new_copy(Copier *copier, const Object *original, const char *type) {
    Variants *variants = copier->variants;
    Object *copy = object_create(variants->scene, KIND_SHAPE, type);
    if (copy && list_push(&variants->copies, (ShapeCopy){original, copy}))
        return copy;
    report_set_no_memory(variants->scene->report);
    return NULL;
}

static Object *copy_group(Copier *copier, Object *group) {
    size_t count, light_count;
    Object *const *members = object_links(group, "objects", &count);
    Object *const *lights = object_links(group, "lights", &light_count);
    Object **copies = ARENA_NEW(&copier->variants->arena, Object *, count);
    if (!copies) {
        report_set_no_memory(group->scene->report);
        return NULL;
    }
    bool is_same = true;
    for (size_t i = 0; i < count; i++) {
        if (!(copies[i] = copy_shape(copier, members[i])))
            return NULL;
        is_same &= copies[i] == members[i];
    }
    if (is_same)
        return group;
    Object *copy = new_copy(copier, group, "group");
    return object_set_objects(copy, "objects", copies, count) &&
                   object_set_objects(copy, "lights", lights, light_count)
               ? copy
               : NULL;
}

// A mesh gets its other material from an instance, since the outermost material wins.
static Object *copy_as_instance(Copier *copier, Object *shape) {
    const MapValue *found = map_find(&copier->links, &shape, sizeof(Object *));
    const VariantLinks *links = found ? found->pointer : NULL;
    Object *target = shape, *material = object_link(shape, "material");
    if (object_type_number(shape) == SHAPE_INSTANCE) {
        Object *of = links && links->of.count > 0 ? mappings_target(links->of, copier->variant)
                                                  : object_link(shape, "of");
        target = copy_shape(copier, of);
        if (!target || (!links && target == of))
            return target ? shape : NULL;
    } else if (!links) {
        return shape;
    }
    if (links)
        material = mappings_target(links->material, copier->variant);
    Object *copy = new_copy(copier, shape, "instance");
    return object_set_object(copy, "of", target) &&
                   (!material || object_set_object(copy, "material", material))
               ? copy
               : NULL;
}

// The shape itself, where nothing in it depends on the variant. NULL after a report.
static Object *copy_shape(Copier *copier, Object *shape) {
    MapValue *known = map_insert(&copier->copies, &shape, sizeof(Object *));
    if (!known) {
        report_set_no_memory(shape->scene->report);
        return NULL;
    }
    if (!known->pointer)
        known->pointer = object_type_number(shape) == SHAPE_GROUP ? copy_group(copier, shape)
                                                                  : copy_as_instance(copier, shape);
    return known->pointer;
}

static bool index_links(const Variants *variants, Map *index) {
    for (size_t i = 0; i < variants->links.count; i++) {
        VariantLinks *links = &variants->links.items[i];
        MapValue *entry = map_insert(index, &links->shape, sizeof(Object *));
        if (!entry)
            return report_no_memory(variants->scene->report);
        entry->pointer = links;
    }
    return true;
}

Object *variants_copy(Variants *variants, Object *contents, size_t variant) {
    size_t count = json_array_size(variants->list);
    if (!variants->copied_contents &&
        !(variants->copied_contents = ARENA_NEW(&variants->arena, Object *, count + 1))) {
        report_set_no_memory(variants->scene->report);
        return NULL;
    }
    Object **copy = &variants->copied_contents[variant == NO_VARIANT ? count : variant];
    Copier copier = {variants, variant};
    if (!*copy && index_links(variants, &copier.links))
        *copy = copy_shape(&copier, contents);
    map_free(&copier.links);
    map_free(&copier.copies);
    return *copy;
}

bool variants_move_copies(const Variants *variants) {
    for (size_t i = 0; i < variants->copies.count; i++) {
        ShapeCopy pair = variants->copies.items[i];
        if (!(object_has(pair.original, "transform")
                  ? object_set_transform(pair.copy, "transform",
                                         object_transform(pair.original, "transform"))
                  : object_unset(pair.copy, "transform")))
            return false;
    }
    return true;
}
