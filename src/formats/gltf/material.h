// glTF's materials and textures, as principled materials and image textures.
#pragma once

#include "formats/gltf/document.h"

// Which TEXCOORD_n a material reads as a mesh's uvs, and which as its uvs2.
typedef struct {
    size_t numbers[2];
    int count;
} UvSets;

typedef struct {
    Object *object; // What shapes should use.
    UvSets uv_sets;
} Material;

// The material that `owner` gives a primitive: the primitive itself, or one of its mappings.
bool gltf_material(Gltf *gltf, const json_t *primitive, const json_t *owner, Material *material);

typedef struct {
    Mappings mappings;
    const UvSets *uv_sets; // For each mapping.
} PrimitiveMaterials;

// NULL after an error.
const PrimitiveMaterials *gltf_primitive_materials(Gltf *gltf, const json_t *primitive);
Mapping *gltf_new_mappings(Gltf *gltf, size_t count);

// NULL where the file has no variants.
json_t *gltf_variant_list(Gltf *gltf);

// Reads the materials that show when no variant is chosen, so that the scene lists them first.
bool gltf_read_own_materials(Gltf *gltf);

// A new image texture for the owner's textureInfo property, whose coordinates join `uv_sets`. NULL
// where there is no such property or the image is missing, and after an error.
Object *gltf_texture(Gltf *gltf, const json_t *owner, const char *key, UvSets *uv_sets);
