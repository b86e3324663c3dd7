// The materials of a primitive in all the file's variants.
#include "formats/gltf/material.h"
#include "formats/gltf/node.h"

static const char extension[] = "KHR_materials_variants";

json_t *gltf_variant_list(Gltf *gltf) {
    return gltf_objects(gltf, gltf_extension(gltf, gltf->root, extension), "variants");
}

bool gltf_read_own_materials(Gltf *gltf) {
    const json_t *nodes = gltf_get(gltf->root, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const Node *node = gltf_node(gltf, json_array_get(nodes, i));
        if (!node->in_scene || !node->is_visible)
            continue;
        const json_t *primitives =
            gltf_objects(gltf, gltf_link(gltf, node->json, "mesh", "meshes"), "primitives");
        bool *is_read = gltf_memo(gltf, primitives, sizeof *is_read);
        if (!is_read || *is_read)
            continue;
        *is_read = true;
        for (size_t j = 0; j < json_array_size(primitives); j++) {
            const json_t *primitive = json_array_get(primitives, j);
            if (!gltf_material(gltf, primitive, primitive, &(Material){0}))
                return false;
        }
    }
    return gltf_ok(gltf);
}

static bool read_mappings(Gltf *gltf, const json_t *primitive, PrimitiveMaterials *materials) {
    const json_t *variants = gltf->variants->list;
    const json_t *mappings =
        variants ? gltf_objects(gltf, gltf_extension(gltf, primitive, extension), "mappings")
                 : NULL;
    size_t count = 1;
    for (size_t i = 0; i < json_array_size(mappings); i++)
        count += json_array_size(gltf_array(gltf, json_array_get(mappings, i), "variants"));
    Mapping *items = gltf_new_mappings(gltf, count);
    UvSets *uv_sets = gltf_alloc(gltf, count, sizeof *uv_sets);
    Material material;
    if (!items || !uv_sets || !gltf_material(gltf, primitive, primitive, &material))
        return false;
    *materials = (PrimitiveMaterials){{items, count}, uv_sets};
    *items++ = (Mapping){NO_VARIANT, material.object};
    *uv_sets++ = material.uv_sets;

    for (size_t i = 0; i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i);
        const json_t *numbers = gltf_get(mapping, "variants");
        for (size_t j = 0; j < json_array_size(numbers); j++) {
            const json_t *number = json_array_get(numbers, j);
            if (!gltf_pick(gltf, mapping, "variants", number, variants) ||
                !gltf_material(gltf, primitive, mapping, &material))
                return false;
            *items++ = (Mapping){(size_t)json_number_value(number), material.object};
            *uv_sets++ = material.uv_sets;
        }
    }
    return true;
}

const PrimitiveMaterials *gltf_primitive_materials(Gltf *gltf, const json_t *primitive) {
    PrimitiveMaterials *materials = gltf_memo(gltf, primitive, sizeof *materials);
    return materials && (materials->uv_sets || read_mappings(gltf, primitive, materials))
               ? materials
               : NULL;
}

// Only those that the variants keep outlive the document.
Mapping *gltf_new_mappings(Gltf *gltf, size_t count) {
    Mapping *items = ARENA_NEW(count > 1 ? &gltf->variants->arena : &gltf->arena, Mapping, count);
    if (!items)
        report_set_no_memory(gltf->scene->report);
    return items;
}
