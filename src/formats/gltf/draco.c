// KHR_draco_mesh_compression. The decoded mesh decides the counts and types, as exporters often
// leave the accessors with those from before compression.
#include "base/limits.h"
#include "formats/gltf/accessor.h"
#include "formats/gltf/buffer.h"
#include "formats/gltf/draco_adapter.h"

// Gives the accessor that `owner` names room for its elements, and returns that room.
static void *set_elements(Gltf *gltf, const json_t *owner, const char *key, size_t count,
                          DracoLayout layout) {
    const json_t *json = gltf_required_link(gltf, owner, key, "accessors");
    Accessor *accessor = gltf_memo(gltf, json, sizeof *accessor);
    char *data = accessor ? gltf_alloc(gltf, count, layout.element_size) : NULL;
    if (!data)
        return NULL;
    *accessor = (Accessor){json, count, layout.width, gltf_flag(gltf, json, "normalized", false),
                           .dense = {data, layout.element_size, (Component)layout.component}};
    gltf->bytes_held += count * layout.element_size;
    return data;
}

static bool fill_accessors(Gltf *gltf, const json_t *primitive, json_t *ids,
                           const DracoMesh *mesh) {
    const json_t *attributes = gltf_object(gltf, primitive, "attributes");
    const char *semantic;
    json_t *value;
    json_object_foreach (ids, semantic, value) {
        uint32_t id = (uint32_t)gltf_size(gltf, ids, semantic, 0);
        DracoLayout layout = draco_mesh_layout(mesh, id);
        if (!gltf_get(attributes, semantic) || semantic[0] == '_')
            continue;
        if (!layout.component)
            return gltf_error(gltf, ids, "the Draco data has no attribute %u for %.100s", id,
                              semantic);
        char *data =
            set_elements(gltf, attributes, semantic, draco_mesh_vertex_count(mesh), layout);
        if (!data)
            return false;
        draco_mesh_copy_attribute(mesh, id, data);
    }
    uint32_t *indices = set_elements(gltf, primitive, "indices", draco_mesh_index_count(mesh),
                                     (DracoLayout){COMPONENT_UINT32, 1, sizeof(uint32_t)});
    if (indices)
        draco_mesh_copy_indices(mesh, indices);
    return gltf_ok(gltf);
}

// The library allocates by the counts before it has seen any data.
static bool check_counts(Gltf *gltf, const json_t *compression, Bytes packed) {
    enum { ELEMENT_SIZE = 12 }; // A face's three indices, or a vertex's position.
    double elements = (double)draco_claimed_elements(packed.data, packed.size);
    if (elements == 0)
        return gltf_error(gltf, compression,
                          "the Draco data is damaged, or not of version 2.2 as glTF requires");
    return elements * ELEMENT_SIZE <= most_expanded((double)packed.size, DRACO_ALLOWANCE) ||
           gltf_error(gltf, compression,
                      "the Draco data unpacks to too much; the limit is " EXPANSION_LIMIT,
                      DRACO_ALLOWANCE >> 20, MOST_EXPANSION);
}

bool gltf_unpack_draco(Gltf *gltf, const json_t *primitive) {
    const json_t *compression = gltf_extension(gltf, primitive, "KHR_draco_mesh_compression");
    bool *is_unpacked = gltf_memo(gltf, compression, sizeof *is_unpacked);
    if (!is_unpacked || *is_unpacked)
        return gltf_ok(gltf);
    Bytes packed;
    if (!gltf_require(gltf, compression, "attributes") ||
        !gltf_view_bytes(gltf, compression, &packed) || !check_counts(gltf, compression, packed))
        return false;
    char problem[200];
    DracoMesh *mesh = draco_mesh_decode(packed.data, packed.size, problem, sizeof problem);
    if (!mesh && !problem[0])
        return report_no_memory(gltf->scene->report);
    if (!mesh)
        return gltf_error(gltf, compression, "the Draco data is damaged (%s)", problem);
    *is_unpacked =
        fill_accessors(gltf, primitive, gltf_object(gltf, compression, "attributes"), mesh);
    draco_mesh_free(mesh);
    return *is_unpacked;
}
