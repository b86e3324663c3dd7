// KHR_materials_variants. A file is read once, with the materials of all its variants, and a
// variant is then shown by changing links. Images are only decoded when a render uses them.
#pragma once

#include <jansson.h>

#include "scene/scene.h"

// Variants go by their positions. This stands for the primitives' own materials.
#define NO_VARIANT SIZE_MAX

typedef struct {
    size_t variant;
    Object *target;
} Mapping;

// What a link leads to in each variant. The first mapping is that of NO_VARIANT, and serves the
// variants that have none.
typedef struct {
    const Mapping *items;
    size_t count;
} Mappings;

// The links of one shape that depend on the variant. One that does not has no mappings.
typedef struct {
    Object *shape;
    Mappings material, of;
} VariantLinks;

typedef struct {
    const Object *original;
    Object *copy;
} ShapeCopy;

typedef struct {
    const char *path;
    Bytes encoded;
} KeptImage;

// What is kept of a file to switch its variant. It outlives the document.
typedef struct Variants {
    Scene *scene;
    json_t *list; // The file's "variants". NULL where it has none.
    Arena arena;  // For the mappings and the images.
    LIST(VariantLinks) links;
    LIST(KeptImage) images;
    size_t shown;

    // See variants_copy.
    Object **copied_contents; // For each variant, and then for NO_VARIANT. NULL until it is needed.
    LIST(ShapeCopy) copies;
} Variants;

// It shows NO_VARIANT. NULL after a report.
Variants *variants_create(Scene *scene, json_t *list);
void variants_free(Variants *variants);

Object *mappings_target(Mappings mappings, size_t variant);
bool mappings_equal(Mappings a, Mappings b);

// Links a new shape as NO_VARIANT has it, and keeps the other mappings. False for a NULL shape.
bool variants_link(Variants *variants, VariantLinks links);

// Changes the shapes' links, except those that the user has set. Nothing else changes.
bool variants_show(Variants *variants, size_t variant);

// The image cache forgets what no render uses, and a model's folder may be gone by the time that a
// variant needs it. The first keeps the bytes of an image file, and
// the second hands the cache those whose files have gone.
bool variants_keep_image(Variants *variants, const char *path);
bool variants_restore_images(const Variants *variants);

// For `file` shapes that show one file in different variants at once: a group like `contents`, with
// the links of that variant. It shares their meshes, lights and materials. NULL after a report.
Object *variants_copy(Variants *variants, Object *contents, size_t variant);

// Gives the copies the transforms that their originals now have.
bool variants_move_copies(const Variants *variants);
