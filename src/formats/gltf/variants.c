#include "formats/gltf/variants.h"

#include <string.h>

Variants *variants_create(Scene *scene, json_t *list) {
    Variants *variants = malloc(sizeof *variants);
    if (variants)
        *variants = (Variants){scene, json_incref(list), .shown = NO_VARIANT};
    else
        report_set_no_memory(scene->report);
    return variants;
}

void variants_free(Variants *variants) {
    if (!variants)
        return;
    json_decref(variants->list);
    arena_free(&variants->arena);
    list_free(&variants->links);
    list_free(&variants->images);
    list_free(&variants->copies);
    free(variants);
}

Object *mappings_target(Mappings mappings, size_t variant) {
    for (size_t i = 0; i < mappings.count; i++)
        if (mappings.items[i].variant == variant)
            return mappings.items[i].target;
    return mappings.items[0].target;
}

bool mappings_equal(Mappings a, Mappings b) {
    return a.count == b.count && memcmp(a.items, b.items, a.count * sizeof *a.items) == 0;
}

static bool set_link(Object *shape, const char *name, Mappings mappings, size_t variant) {
    return mappings.count == 0 ||
           object_set_object(shape, name, mappings_target(mappings, variant));
}

bool variants_link(Variants *variants, VariantLinks links) {
    if (!set_link(links.shape, "material", links.material, NO_VARIANT) ||
        !set_link(links.shape, "of", links.of, NO_VARIANT))
        return false;
    bool is_constant = links.material.count <= 1 && links.of.count <= 1;
    return is_constant || list_push(&variants->links, links) ||
           report_no_memory(variants->scene->report);
}

static bool switch_link(Object *shape, const char *name, Mappings mappings, size_t variant) {
    return mappings.count == 0 || object_origin(shape, name) != ORIGIN_FILE ||
           object_link(shape, name) == mappings_target(mappings, variant) ||
           set_link(shape, name, mappings, variant);
}

bool variants_show(Variants *variants, size_t variant) {
    const size_t partly_switched = NO_VARIANT - 1;
    if (variant == variants->shown)
        return true;
    variants->shown = partly_switched;
    for (size_t i = 0; i < variants->links.count; i++) {
        VariantLinks links = variants->links.items[i];
        if (!switch_link(links.shape, "material", links.material, variant) ||
            !switch_link(links.shape, "of", links.of, variant))
            return false;
    }
    variants->shown = variant;
    return true;
}

// Images.

bool variants_keep_image(Variants *variants, const char *path) {
    Scene *scene = variants->scene;
    Bytes file;
    if (!variants->list)
        return true;
    if (!scene_read_file(scene, path, &file))
        return false;
    return (arena_adopt(&variants->arena, file.data) &&
            (path = arena_text(&variants->arena, path, strlen(path))) &&
            list_push(&variants->images, (KeptImage){path, file})) ||
           report_no_memory(scene->report);
}

bool variants_restore_images(const Variants *variants) {
    Scene *scene = variants->scene;
    for (size_t i = 0; i < variants->images.count; i++) {
        KeptImage kept = variants->images.items[i];
        if (!file_is_missing(scene->confinement, kept.path))
            continue;
        CachedImage *cached =
            image_cache_find(&scene->image_cache, scene->confinement, kept.path, NULL);
        if (cached && (cached->image.pixels || cached->file.data))
            continue;
        if (!cached || !(cached->file.data = malloc(kept.encoded.size + 1)))
            return report_no_memory(scene->report);
        memcpy(cached->file.data, kept.encoded.data, kept.encoded.size + 1); // With its NUL.
        cached->file.size = kept.encoded.size;
    }
    return true;
}
